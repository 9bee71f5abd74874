"""Runs a declared function: supplies what it needs, and turns failures into VaultErrors."""

from collections.abc import Mapping
from contextlib import ExitStack
from functools import cache, partial
from typing import Any

from msgspec.structs import replace

from vaultkit.core.call import Call
from vaultkit.core.transaction import Transaction
from vaultkit.core.view import Grounding, View
from vaultkit.declare.arguments import checked_arguments
from vaultkit.declare.declaration import Verb
from vaultkit.declare.registry import find_command, find_grounder, triggered_by
from vaultkit.editing.capture import Capture
from vaultkit.errors import VaultError
from vaultkit.index.failures import IndexFailure, Outdated, is_damage
from vaultkit.index.read.page import Page
from vaultkit.results import Listing, Result, Written

# An agent that gives no limit gets about what fits one reply; a person gets everything.
AGENT_PAGE_SIZE = 50
_ATTEMPTS = 5


def dispatch(context: Call, wanted: str | Verb, args: Mapping[str, Any] | None = None) -> Result:
    """`context` gives the vault, the caller, the sources and the default initiative."""
    verb = find_command(wanted) if isinstance(wanted, str) else wanted
    call, values = _prepared(context, verb, args or {})
    for _ in range(_ATTEMPTS):
        try:
            return _run(verb, call, values)
        except Outdated:
            call.workspace.sweep_next()
        except IndexFailure as error:
            if not is_damage(error):
                raise VaultError("io", f"The index cannot be used: {error}.") from error
            call.workspace.discard_sidecar()
        except OSError as error:
            cause = f"{error.strerror}: {error.filename}" if error.filename else error
            raise VaultError("io", f"{verb.name} failed. {cause}.") from error
    raise VaultError("busy", "The files keep changing while they are read. Try again.")


def dispatch_once(context: Call, verb: Verb, args: Mapping[str, Any]) -> Result:
    """For a call within a call. If the index fails, it is the outer one that must start again."""
    return _run(verb, *_prepared(context, verb, args))


def _prepared(context: Call, verb: Verb, args: Mapping[str, Any]) -> tuple[Call, dict[str, Any]]:
    values = checked_arguments(verb, args)
    initiative = values.get("initiative", context.initiative or "").strip()
    scope = None if initiative in ("", "*") else initiative
    call = replace(context, verb=verb.name, initiative=scope, why=values.get("why", ""), grounding=None)
    if "initiative" in values:
        call = replace(call, is_initiative_typed=True)
    if verb.for_people and call.caller.agent:
        raise VaultError("forbidden", f"{verb.name} is for people. Ask a person to run it.")
    if verb.writes:
        call.require_writer()
    return replace(call, grounding=cache(partial(_grounding, call))), values


def _grounding(call: Call) -> Grounding:
    return find_grounder().function(call)


def _run(verb: Verb, call: Call, values: dict[str, Any]) -> Result:
    own = {
        each.python_name: values[name]
        for name, each in verb.parameters.items()
        if name in values and not each.common
    }
    with ExitStack() as opened:
        supplied = [_supply(need, verb, call, values, opened) for need in verb.needs]
        result = verb.function(*supplied, **own)
    if isinstance(result, Written):
        for trigger in triggered_by(values):
            result = trigger.function(call, result)
    read = next((each for each in supplied if isinstance(each, View)), call.workspace)
    if not verb.writes and (notice := read.missing_notice or _scope_notice(verb, call, result)):
        return replace(result, notices=(*result.notices, notice))
    return result


def _scope_notice(verb: Verb, call: Call, result: Result) -> str | None:
    """An agent whose initiative was set for it would take an empty list for an empty vault."""
    if (
        isinstance(result, Listing)
        and not result.total
        and not verb.counts_outside
        and call.initiative
        and View in verb.needs
        and not any(each.names_note for each in verb.parameters.values())
    ):
        return f'Only the initiative "{call.present_initiative()}" was read; initiative=* reads all.'
    return None


def _require_preconditions(values: dict[str, Any], tx: Transaction, path: str) -> None:
    for trigger in triggered_by(values):
        trigger.precondition(tx, path)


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
        tx.precondition = partial(_require_preconditions, values)
        return tx
    if need is Page:
        return Page(
            values.get("limit"), values.get("offset", 0), AGENT_PAGE_SIZE if call.caller.agent else None
        )
    if need is Capture:
        return Capture(**{name: values[name] for name in Capture.__struct_fields__ if name in values})
    return call if need is Call else need.for_call(call)
