"""The list of tools, and the three that reach the verbs which it leaves out."""

import re
from collections.abc import Iterator
from typing import Annotated, Any

from msgspec.structs import replace

from vaultkit.core.call import Call
from vaultkit.declare.arguments import checked_arguments
from vaultkit.declare.declaration import Verb, verb
from vaultkit.declare.registry import all_verbs, find_verb
from vaultkit.declare.schema import described, gist, input_schema
from vaultkit.errors import VaultError
from vaultkit.index.read.page import Page
from vaultkit.results import Item, Listing, Result
from vaultkit.vault import Vault

Arguments = Annotated[dict[str, Any] | None, "The verb's arguments"]


class VerbEntry(Item, frozen=True, kw_only=True):
    text: str


@verb(unlisted=("limit", "initiative"))
def verbs(
    call: Call, page: Page, query: Annotated[str | None, "A verb's name, or what you want to do"] = None
) -> Listing[VerbEntry]:
    """Find a verb and its arguments. There are many more than these tools; ask and run call them."""
    offered = _offered(read_only=call.caller.read_only)
    page = replace(page, default=None)
    if not query:
        return page.listing([VerbEntry(text=f"{_call_of(each)}: {gist(each)}") for each in offered])
    listing = page.listing([VerbEntry(text="\n  ".join(_in_full(each))) for each in _matches(offered, query)])
    names = " ".join(each.name for each in offered)
    return listing if listing.total else replace(listing, notices=(f"No verb matches. Try a name: {names}",))


@verb(cost="moderate", reaches_out=True)
def ask(call: Call, verb: str, args: Arguments = None) -> Result:
    """Call any verb that reads, listed or not."""
    wanted = verbs if verb == verbs.name else find_verb(verb)
    if wanted.writes:
        instead = "this server is read-only" if call.caller.read_only else "call it with run"
        raise VaultError("forbidden", f"{wanted.name} writes, and ask only reads: {instead}.")
    result = _vault_of(call).as_agent(call.caller.actor, read_only=True).run(wanted, args or {})
    missing = call.workspace.missing_notice  # The dispatcher is about to add it a second time.
    return replace(result, notices=tuple(notice for notice in result.notices if notice != missing))


@verb(cost="moderate", writes=True, destructive=True, reaches_out=True)
def run(call: Call, verb: str, args: Arguments = None) -> Result:
    """Call any verb that writes, listed or not.

    For several writes as one commit: verb together, args {"writes": [{"verb", "args"}, ...]}.
    """
    wanted = find_verb(verb)
    why = {"why": call.why} if call.why and wanted.writes else {}
    return _vault_of(call).run(wanted, why | (args or {}))


_GATEWAYS = {each.name: each for each in (verbs, ask, run)}


def find_tool(name: str) -> Verb:
    return _GATEWAYS.get(name) or find_verb(name)


def listed_tools(
    *, everything: bool, read_only: bool, canon: bool, cloud: bool = False
) -> list[dict[str, Any]]:
    chosen = [
        each
        for each in _offered(read_only=read_only)
        if everything or (canon if each.name.startswith("state_") else each.everyday)
    ]
    explained: set[str] = set()
    seldom = ("tier",) if cloud else ("tier", "visibility")
    return [
        _tool(
            each,
            _brief_schema(each, () if everything else (*seldom, *each.unlisted), explained),
            read_only=read_only,
            open_world=_reaches_out(each, canon=canon, cloud=cloud),
        )
        for each in (*chosen, verbs, ask, run)
        if not (read_only and each.writes)
    ]


def would_publish(tool: Verb, arguments: dict[str, Any]) -> bool:
    """Whether these arguments send something to a cloud through a tool that is otherwise local."""
    if tool.reaches_out:
        return False
    given = checked_arguments(tool, arguments)
    return given.get("visibility") == "shared" or given.get("cloud") is not None


def _reaches_out(tool: Verb, *, canon: bool, cloud: bool) -> bool:
    can_publish = not tool.parameters.keys().isdisjoint(("visibility", "cloud"))
    # Reading a grounded note runs its check against a live source.
    can_check = not tool.writes and tool is not verbs
    return tool.reaches_out or (cloud and can_publish) or (canon and can_check)


def _brief_schema(declared: Verb, left_out: tuple[str, ...], explained: set[str]) -> dict[str, Any]:
    """The list is in the model's context in every request, so a recurring argument is explained only once."""
    schema = input_schema(declared)
    for name, parameter in declared.parameters.items():
        if name in left_out:
            del schema["properties"][name]
        elif parameter.help in explained:
            schema["properties"][name].pop("description", None)
        else:
            explained.add(parameter.help)
    return schema


def _tool(declared: Verb, schema: dict[str, Any], *, read_only: bool, open_world: bool) -> dict[str, Any]:
    hints = {
        "readOnlyHint": read_only or not (declared.writes or declared.may_write),
        "openWorldHint": open_world,
    }
    if not hints["readOnlyHint"]:
        hints["destructiveHint"] = declared.destructive
    return {
        "name": declared.name,
        "description": declared.description.replace("\n\n", " "),
        "inputSchema": schema,
        "annotations": hints,
        "_meta": {"cost": declared.cost},
    }


def _offered(*, read_only: bool) -> list[Verb]:
    return [each for each in all_verbs() if not each.for_people and not (read_only and each.writes)]


def _vault_of(call: Call) -> Vault:
    return Vault(call.workspace, call.caller, call.initiative, call.sources)


def _matches(offered: list[Verb], query: str) -> list[Verb]:
    name = query.strip().lower().replace("-", "_")
    if named := [each for each in offered if name in (each.name, *each.aliases)]:
        return named
    # The first five letters stand in for a stem.
    stems = {word[:5].removesuffix("s") for word in re.findall(r"[^\W_]{3,}", _folded(query))}
    texts = {each: _folded(" ".join((each.name, each.description, *each.parameters))) for each in offered}
    scores = dict.fromkeys(offered, 0.0)
    for stem in stems:
        holders = [each for each in offered if stem in texts[each]]
        for each in holders:
            scores[each] += (1 + (stem in each.name)) / len(holders)
    return sorted(filter(scores.get, offered), key=lambda each: -scores[each])[:8]


def _folded(text: str) -> str:
    return text.lower().replace("-", "")


def _call_of(declared: Verb) -> str:
    return f"{'run' if declared.writes else 'ask'} {declared.name}"


def _in_full(declared: Verb) -> Iterator[str]:
    yield f"{_call_of(declared)}: {' '.join(declared.description.split())}"
    for name, each in declared.parameters.items():
        if not each.common:
            yield f"{name}{'' if each.required else '?'}: {described(each) or 'text'}"
    yield "also: " + ", ".join(f"{name}?" for name, each in declared.parameters.items() if each.common)
