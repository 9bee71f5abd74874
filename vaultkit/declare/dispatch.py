"""Runs a declared function: supplies what it needs, and turns failures into VaultErrors."""

import sqlite3
from contextlib import ExitStack
from typing import Any

from msgspec.structs import replace

from vaultkit.core.call import Call
from vaultkit.core.transaction import Transaction
from vaultkit.core.view import Grounding, View
from vaultkit.declare.declaration import Verb
from vaultkit.editing.capture import Capture
from vaultkit.errors import VaultError
from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.index.sidecar import Outdated, is_damage
from vaultkit.results import Listing, Result, Written

# An agent that gives no limit gets about what fits one reply; a person gets everything.
AGENT_PAGE_SIZE = 50
_ATTEMPTS = 5


def dispatch(verb: Verb, call: Call, values: dict[str, Any]) -> Result:
    if verb.for_people and call.caller.agent:
        raise VaultError("forbidden", f"{verb.name} is for people. Ask a person to run it.")
    if verb.writes:
        call.require_writer()
    call = replace(call, grounding=_grounding(call))
    for _ in range(_ATTEMPTS):
        try:
            return _run(verb, call, values)
        except Outdated as outdated:
            call.workspace.look_again(outdated.path)
        except sqlite3.DatabaseError as error:
            if not is_damage(error):
                raise VaultError("io", f"The index cannot be used: {error}.") from error
            call.workspace.discard_sidecar()
        except OSError as error:
            cause = f"{error.strerror}: {error.filename}" if error.filename else error
            raise VaultError("io", f"{verb.name} failed. {cause}.") from error
    raise VaultError("busy", "The files keep changing while they are read. Try again.")


def _grounding(call: Call) -> Grounding:
    """The canon is loaded only when a read meets a note that has a check."""
    loaded: Grounding | None = None

    def verdict(view: View, node: Node) -> tuple[str | None, float | None]:
        from vaultkit.canon.grounding import grounding_for

        nonlocal loaded
        loaded = loaded or grounding_for(call)
        return loaded(view, node)

    return verdict


def _run(verb: Verb, call: Call, values: dict[str, Any]) -> Result:
    own = {
        each.python_name: values[name]
        for name, each in verb.parameters.items()
        if name in values and not each.common
    }
    with ExitStack() as opened:
        result = verb.function(*(_supply(need, verb, call, values, opened) for need in verb.needs), **own)
    if values.get("visibility") == "shared" and isinstance(result, Written):
        from vaultkit.features.team.verbs import share_captured

        return share_captured(call, result)
    if not verb.writes and (notice := call.workspace.missing_notice or _scope_notice(verb, call, result)):
        return replace(result, notices=(*result.notices, notice))
    return result


def _scope_notice(verb: Verb, call: Call, result: Result) -> str | None:
    """An agent whose initiative was set for it would take an empty list for an empty vault."""
    is_empty = isinstance(result, Listing) and not result.total and not hasattr(result, "elsewhere")
    if (
        is_empty
        and call.initiative
        and View in verb.needs
        and not any(each.names_note for each in verb.parameters.values())
    ):
        return f'Only the initiative "{call.initiative}" was read; initiative=* reads all.'
    return None


def _supply(need: Any, verb: Verb, call: Call, values: dict[str, Any], opened: ExitStack) -> object:
    if need is View:
        view = opened.enter_context(call.view(values.get("when"), values.get("valid_at")))
        if not verb.any_initiative:
            view.require_initiative()
        return view
    if need is Transaction:
        tx = opened.enter_context(call.transaction())
        if "if_hash" in values:
            named = [
                values[name] for name, each in verb.parameters.items() if each.names_note and values.get(name)
            ]
            if not named:
                raise VaultError("usage", "if_hash needs a note to be named.")
            tx.expect(named[0][0] if isinstance(named[0], list) else named[0], values["if_hash"])
        if values.get("visibility") == "shared":
            from vaultkit.features.team.gates import require_capture_may_be_shared

            tx.precondition = require_capture_may_be_shared
        return tx
    if need is Page:
        return Page(
            values.get("limit"), values.get("offset", 0), AGENT_PAGE_SIZE if call.caller.agent else None
        )
    if need is Capture:
        return Capture(**{name: values[name] for name in Capture.__struct_fields__ if name in values})
    return call if need is Call else need.for_call(call)
