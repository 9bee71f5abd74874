"""The state:// resources. Each is read as a verb is, but no surface lists it as one."""

from collections.abc import Iterator

from vaultkit.canon.canon import Canon
from vaultkit.canon.digest import rules_of, schema_of
from vaultkit.canon.verbs import state_onboard
from vaultkit.core.call import Call
from vaultkit.declare.declaration import verb
from vaultkit.index.read.page import Page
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
    """Where work stands."""
    with call.view() as view:
        latest = view.notes(one_of("type", "handoff"), Page(limit=1), "recent")
        lines = [line for node in latest for line in (view.ref(node).as_text(), view.body(node).strip())]
    return _Lines(lines=lines or ["There is no handoff."])


STATE_RESOURCES = {"digest": state_onboard, "schema": schema, "rules": rules, "handoff": handoff}
