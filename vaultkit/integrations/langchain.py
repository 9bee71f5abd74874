"""A vault for LangChain: its verbs as tools, and a retriever. Both call as an agent."""

from base64 import b64encode
from collections.abc import Iterable
from typing import Any, cast

from vaultkit.declare.registry import all_verbs, find_verb
from vaultkit.declare.schema import input_schema
from vaultkit.errors import VaultError
from vaultkit.features.search import Hit, Hits
from vaultkit.results import clip
from vaultkit.showing.reading import Reading
from vaultkit.vault import Vault

try:
    from langchain_core.callbacks import CallbackManagerForRetrieverRun
    from langchain_core.documents import Document
    from langchain_core.retrievers import BaseRetriever
    from langchain_core.runnables import run_in_executor
    from langchain_core.tools import BaseTool, ToolException
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "vaultkit.integrations.langchain needs the extra: in vaultkit's folder, run "
        "`pip install '.[langchain]'`.",
        name=error.name,
    ) from error

__all__ = ["VaultRetriever", "vault_tools"]

_REPLY_BYTES = 8192
_ABOUT_A_HIT = (
    "name",
    "type",
    "snippet",
    "score",
    "valid_from",
    "valid_to",
    "under_review",
    "forked_with",
    "grounded",
)


def vault_tools(vault: Vault, verbs: Iterable[str] | None = None) -> list[BaseTool]:
    """A tool for each verb named, or for all that an agent may call. A read-only vault gives no write."""
    agent = vault.as_agent(vault.caller.actor or "langchain")
    allowed = [it for it in all_verbs() if not it.for_people and not (it.writes and agent.caller.read_only)]
    chosen = allowed if verbs is None else list(map(find_verb, [verbs] if isinstance(verbs, str) else verbs))
    for each in chosen:
        if each not in allowed:
            cause = "is for people" if each.for_people else "writes, and this vault is read-only"
            raise VaultError("forbidden", f"{each.name} {cause}, so it cannot be a tool.")
    return [
        _VerbTool(
            name=each.name,
            description=each.description,
            args_schema=input_schema(each),
            metadata={
                "writes": each.writes or (each.may_write and not agent.caller.read_only),
                "destructive": each.destructive,
                "cost": each.cost,
            },
            handle_tool_error=True,
            agent=agent,
        )
        for each in chosen
    ]


class _VerbTool(BaseTool):
    agent: Vault

    def _run(self, /, **arguments: Any) -> str | list[dict[str, str]]:
        try:
            result = self.agent.call(self.name, arguments)
        except VaultError as error:
            raise ToolException(clip(f"{error.code}: {error.message}", _REPLY_BYTES)) from error
        text = result.reply(max(_REPLY_BYTES, result.asked_bytes()))
        if isinstance(result, Reading) and result.image and result.media_type:
            data = b64encode(result.image).decode()
            return [
                {"type": "text", "text": text},
                {"type": "image", "base64": data, "mime_type": result.media_type},
            ]
        return text

    async def _arun(self, /, **arguments: Any) -> str | list[dict[str, str]]:
        # The inherited one mistakes some names that a model may send for its own arguments.
        return await run_in_executor(None, lambda: self._run(**arguments))


class VaultRetriever(BaseRetriever):
    """The `k` notes that `search` finds best, each as a Document whose id is its path.

    `search_kwargs` are further arguments of `search`, and so are the keywords of `invoke`.
    """

    vault: Vault
    k: int = 4
    search_kwargs: dict[str, Any] = {}
    max_characters: int = 8000  # a longer note gives the part around its match

    def _get_relevant_documents(
        self, query: str, *, run_manager: CallbackManagerForRetrieverRun, k: int | None = None, **named: Any
    ) -> list[Document]:
        agent = self.vault.as_agent(read_only=True)
        args = self.search_kwargs | named | {"query": query, "limit": self.k if k is None else k}
        times = {name: args.get(name) for name in ("when", "valid_at")}
        return [
            self._document(hit, cast(Reading, agent.call("at", {"name": hit.path} | times)))
            for hit in cast(Hits, agent.call("search", args)).items
        ]

    async def _aget_relevant_documents(self, query: str, *, run_manager: Any, **named: Any) -> list[Document]:
        # The inherited one drops the keywords.
        find = self._get_relevant_documents
        return await run_in_executor(None, lambda: find(query, run_manager=run_manager.get_sync(), **named))

    def _document(self, hit: Hit, note: Reading) -> Document:
        spare = max(len(note.body) - self.max_characters, 0)
        start = min(max(_place_of(hit, note.body) - self.max_characters // 4, 0), spare) if spare else 0
        metadata = {name: value for name in _ABOUT_A_HIT if (value := getattr(hit, name)) is not None}
        return Document(
            note.body[start : start + self.max_characters],
            id=hit.path,
            metadata={"source": hit.path, "start_index": start, **metadata},
        )


def _place_of(hit: Hit, body: str) -> int:
    """A snippet has lost its line breaks and markup, so it is found by its rarest word."""
    section = max(body.find(f"# {hit.heading}"), 0) if hit.heading else 0
    counts = {word: body.count(word, section) for word in hit.snippet.replace("…", " ").split()}
    rarest = min(filter(counts.__getitem__, counts), key=counts.__getitem__, default="")
    return body.find(rarest, section)
