"""The state:// resources. Each is read as a verb is, but no surface lists it as one."""

from collections.abc import Iterator

from msgspec.structs import replace

from vaultkit.canon.canon import Canon
from vaultkit.canon.digest import last_decision_of, rules_of, schema_of
from vaultkit.canon.verbs import state_onboard
from vaultkit.core.call import Call
from vaultkit.declare.declaration import verb
from vaultkit.features.briefing import BranchHandoffs
from vaultkit.index.read.where import one_of
from vaultkit.results import Report


class _Lines(Report, frozen=True, kw_only=True):
    lines: list[str]

    def _lines(self) -> Iterator[str]:
        yield from self.lines


@verb
def schema(canon: Canon) -> _Lines:
    """The live domains and their fields."""
    return _Lines(lines=schema_of(canon))


@verb
def rules(canon: Canon) -> _Lines:
    """The rules in force."""
    return _Lines(lines=rules_of(canon) or ["There are no rules."])


@verb
def handoff(call: Call) -> _Lines:
    """Where work stands: the handoff, else the last decision."""
    with call.view() as view:
        handoffs = BranchHandoffs(call, view)
        for node in handoffs.nearest_first(view.notes(one_of("type", "handoff"), order="recent")):
            return _Lines(lines=[replace(handoffs.entry(node), text="").as_text(), view.body(node).strip()])
    return _Lines(lines=last_decision_of(Canon(call)) or ["There is no handoff."])


STATE_RESOURCES = {"digest": state_onboard, "schema": schema, "rules": rules, "handoff": handoff}
