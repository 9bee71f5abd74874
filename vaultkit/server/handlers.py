"""What the server answers, whatever the transport: tools, resources and prompts."""

import asyncio
import logging
import time
from base64 import b64encode
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from importlib.metadata import version
from typing import Any, TypeVar
from urllib.parse import unquote

from mcp import MCPError, types
from mcp.server import Server, ServerRequestContext

from vaultkit.config import load_config
from vaultkit.core.call import Call
from vaultkit.declare.declaration import Verb
from vaultkit.declare.registry import all_verbs
from vaultkit.errors import VaultError
from vaultkit.features.team import cloud_names
from vaultkit.results import Result, clip
from vaultkit.server.admission import HOLDER_KEY
from vaultkit.server.prompts import get_prompt, list_prompts
from vaultkit.server.resources import STATE_RESOURCES
from vaultkit.server.tools import find_tool, listed_tools, verbs, would_publish
from vaultkit.showing.reading import Reading
from vaultkit.store.cancellation import Cancellation, stop_if_cancelled
from vaultkit.store.repository import Repository
from vaultkit.vault import Vault

INSTRUCTIONS = (
    "Your memory: markdown notes that people read too. Call awake when you start, gather before you answer "
    "from memory, and handoff before you stop. Keep what you learn with jot or cite; when a fact changes, "
    "supersede it. Give a lasting preference layer=core, and initiative=* if it holds in every project. "
    "Reads take when (what the vault knew then) and valid_at (what was true then). "
    "Give a fact about code its files: reads then say when that code has changed, and you check it again. "
    "verbs finds the verbs that are not listed."
)
# Clients give up on a call after 30 to 60 seconds.
INDEX_PATIENCE_SECONDS = 20.0
# A key of `_meta`, set on a request that held text which is not Unicode.
BROKEN_TEXT = "vaultkit/brokenText"
log = logging.getLogger("vaultkit")

Context = ServerRequestContext[Any, Any]
T = TypeVar("T")


class Handlers:
    def __init__(
        self, call: Call, *, every_tool: bool, read_only: bool, reply_bytes: int, shared: bool
    ) -> None:
        """`shared` is for several clients at once: their calls have no order. One client's calls queue."""
        self._call = call
        self._every_tool = every_tool
        self._read_only = read_only
        self._reply_bytes = reply_bytes
        self._workers = ThreadPoolExecutor(max_workers=None if shared else 1)
        all_verbs()  # Imports them now, so that looking one up never holds the event loop.
        self._told_of_no_cloud: set[str | None] = set()  # actors whose list says that captures stay here
        # Kept, since an actor's writes are one session.
        self._agent_named = lru_cache(1024)(
            Vault(call.workspace, call.caller, call.initiative, call.sources).as_agent
        )

    def server(self) -> Server[Any]:
        server: Server[Any] = Server(
            "vaultkit",
            version=version("vaultkit"),
            instructions=INSTRUCTIONS,
            get_tool_input_schema=lambda _name: None,  # No argument travels in an HTTP header.
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_resources=self._list_resources,
            on_list_resource_templates=self._list_templates,
            on_read_resource=self._read_resource,
            on_list_prompts=list_prompts,
            on_get_prompt=get_prompt,
        )
        server.middleware.clear()  # Its only entry traces every call.
        return server

    async def _list_tools(self, context: Context, _params: object) -> types.ListToolsResult:
        return await asyncio.to_thread(self._tools_for, self._agent(context))

    def _tools_for(self, agent: Vault) -> types.ListToolsResult:
        caller, cloud = agent.caller, self._has_cloud()
        if cloud:
            self._told_of_no_cloud.discard(caller.actor)
        else:
            self._told_of_no_cloud.add(caller.actor)
        tools = listed_tools(
            everything=self._every_tool, read_only=caller.read_only, canon=self._has_canon(), cloud=cloud
        )
        return types.ListToolsResult(tools=[types.Tool.model_validate(tool) for tool in tools])

    async def _call_tool(self, context: Context, params: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            tool = find_tool(params.name)
        except VaultError as error:
            raise MCPError(types.INVALID_PARAMS, self._refusal(error)) from error
        agent = self._agent(context)

        def work() -> types.CallToolResult:
            return self._reply(self._run(agent, tool, params.arguments or {}))

        try:
            _require_unicode(params)
            # `verbs` reads no note, so it waits neither for the index nor for other calls.
            return await (asyncio.to_thread(work) if tool is verbs else self._queued(work))
        except Exception as error:
            return types.CallToolResult(content=[types.TextContent(text=self._refusal(error))], is_error=True)

    def _run(self, agent: Vault, tool: Verb, arguments: dict[str, Any]) -> Result:
        """A client may let a tool run unasked because its list says that the tool stays on this machine."""
        is_listed_as_local = agent.caller.actor in self._told_of_no_cloud
        if is_listed_as_local and would_publish(tool, arguments) and self._has_cloud():
            raise VaultError(
                "forbidden",
                f"Nothing was done: a cloud was added after {tool.name} was listed as a tool that publishes "
                f"nothing. Call {tool.name} through run, or list the tools again.",
            )
        return agent.run(tool, arguments)

    def _reply(self, result: Result) -> types.CallToolResult:
        size = max(self._reply_bytes, result.asked_bytes())
        text = clip(result.reply(size), size)
        content: list[types.ContentBlock] = [types.TextContent(text=text)]
        if isinstance(result, Reading) and result.image and result.media_type:
            data = b64encode(result.image).decode()
            content.append(types.ImageContent(data=data, mime_type=result.media_type))
        return types.CallToolResult(content=content, is_error=False)

    async def _list_resources(self, _context: Context, _params: object) -> types.ListResourcesResult:
        resources = [
            types.Resource(name=name, uri=f"state://{name}", description=read.summary, mime_type="text/plain")
            for name, read in STATE_RESOURCES.items()
        ]
        return types.ListResourcesResult(
            resources=resources if await asyncio.to_thread(self._has_canon) else []
        )

    async def _list_templates(self, _context: Context, _params: object) -> types.ListResourceTemplatesResult:
        notes = types.ResourceTemplate(
            name="note", uri_template="vault://{+path}", description="A note, by its path in the vault"
        )
        return types.ListResourceTemplatesResult(resource_templates=[notes])

    async def _read_resource(
        self, context: Context, params: types.ReadResourceRequestParams
    ) -> types.ReadResourceResult:
        try:
            _require_unicode(params)
            contents = await self._queued(partial(self._contents, self._agent(context), params.uri))
        except Exception as error:
            raise MCPError(types.INVALID_PARAMS, self._refusal(error)) from error
        return types.ReadResourceResult(contents=[contents])

    def _contents(self, agent: Vault, uri: str) -> types.TextResourceContents | types.BlobResourceContents:
        scheme, _, name = uri.partition("://")
        if scheme == "state" and name in STATE_RESOURCES:
            text = _whole(agent.run(STATE_RESOURCES[name], {}))
            return types.TextResourceContents(uri=uri, text=text, mime_type="text/plain")
        if scheme != "vault":
            known = ", ".join(f"state://{each}" for each in STATE_RESOURCES)
            raise VaultError("not_found", f"There is no such resource. There are vault://PATH, {known}.")
        note = agent.call("at", {"name": unquote(name)})
        if isinstance(note, Reading) and note.image:
            blob = b64encode(note.image).decode()
            return types.BlobResourceContents(uri=uri, blob=blob, mime_type=note.media_type)
        return types.TextResourceContents(uri=uri, text=_whole(note), mime_type="text/markdown")

    async def _queued(self, work: Callable[[], T]) -> T:
        """Runs `work` in a worker thread, once the first index is built."""
        deadline, cancellation = time.monotonic() + INDEX_PATIENCE_SECONDS, Cancellation()

        def once_indexed() -> T:
            while not self._call.workspace.ready.wait(0.05):
                stop_if_cancelled()
                if time.monotonic() > deadline:
                    raise VaultError(
                        "busy", "Indexing is under way, so nothing was done yet. Call again soon."
                    )
            return work()

        try:
            return await asyncio.wrap_future(self._workers.submit(cancellation.run, once_indexed))
        except asyncio.CancelledError:
            cancellation.requested = True
            raise

    def _agent(self, context: Context) -> Vault:
        if holder := context.request and context.request.scope.get(HOLDER_KEY):
            return self._agent_named(holder.actor, read_only=self._read_only or holder.read_only)
        client = context.session.client_params
        actor = self._call.caller.actor or (client.client_info.name if client else None)
        return self._agent_named(actor, read_only=self._read_only)

    def _has_canon(self) -> bool:
        """Read from the file, since the workspace's copy would wait for the indexer."""
        try:
            return bool(self._call.sources or load_config(self._call.workspace.root).canon)
        except VaultError:  # Every call names the broken file; the list must still be given.
            return False

    def _has_cloud(self) -> bool:
        """Not through the workspace, for the same reason."""
        try:
            return bool(cloud_names(Repository(self._call.workspace.root)))
        except VaultError:  # There is no repository yet.
            return False

    def _refusal(self, error: Exception) -> str:
        if not isinstance(error, VaultError):
            log.error("A call failed", exc_info=error)
            # Its text could quote a note that this agent may not see.
            error = VaultError(
                "io", f"A fault in vaultkit ({type(error).__name__}). The server's log has more."
            )
        return clip(f"{error.code}: {error.message}", self._reply_bytes)


def _require_unicode(params: types.RequestParams) -> None:
    if params.meta and BROKEN_TEXT in params.meta:
        raise VaultError(
            "usage",
            "The request holds half of a surrogate pair, or bytes that are not UTF-8, so nothing was done. "
            "Send it again as valid Unicode.",
        )


def _whole(result: Result) -> str:
    """A resource takes no offset, so it is never cut. The SDK cannot send a lone surrogate."""
    return str(result).encode(errors="replace").decode()
