"""Commits and their changes, as results show them."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import Any, TypeVar

from vaultkit.core.view import View
from vaultkit.index.read.commits import record_of
from vaultkit.index.read.history import Step
from vaultkit.index.read.node import Node
from vaultkit.results import Item


class Event(Item, frozen=True, kw_only=True):
    commit: str
    recorded_at: str
    role: str
    actor: str
    verb: str | None  # None for a hand edit or a commit made with plain git
    why: str | None
    subject: str
    session: str | None

    def _cells(self) -> dict[str, str]:
        return {
            "when": self.recorded_at[:16].replace("T", " "),
            "commit": self.commit[:10],
            "who": f"{self.actor} ({self.role})",
            "what": self.subject,
            "why": " ".join((self.why or "").split()),
        }


EventT = TypeVar("EventT", bound=Event)


def event(view: View, position: int, shape: type[EventT], /, **more: Any) -> EventT:
    commit = record_of(view, position)
    recorded_at = datetime.fromtimestamp(commit.time, view.zone).isoformat()
    return shape(
        commit=commit.id, recorded_at=recorded_at, role=commit.role, actor=commit.actor, verb=commit.verb,
        why=commit.why, subject=commit.subject, session=commit.session, **more,
    )  # fmt: skip


def age(view: View, moment: float) -> str:
    seconds = view.moment - moment
    for unit, length, least in (("days", 86400, 2), ("h", 3600, 1), ("min", 60, 1)):
        if seconds >= least * length:
            return f"{seconds // length:.0f} {unit} ago"
    return "just now"


def summary(view: View, step: Step) -> str:
    """What changed, in a few words."""
    if not (step.before and step.after):
        return step.change
    return "; ".join(_differences(view, step.before, step.after)) or "edited"


def _differences(view: View, before: Node, after: Node) -> Iterator[str]:
    if before.path != after.path:
        yield f"renamed from {before.path}"
    if before.content != after.content:
        old, new = view.properties(before), view.properties(after)
        if names := [name for name in old | new if old.get(name) != new.get(name)]:
            yield f"set {', '.join(names)}"
        # In this order, since a history runs backwards: the next step needs only the older one again.
        new_body, old_body = _body(view, after), _body(view, before)
        old_lines, new_lines = _changed_lines(old_body, new_body)
        if old_lines != new_lines:
            yield f"body +{(new_lines - old_lines).total()} -{(old_lines - new_lines).total()} lines"


def _body(view: View, node: Node) -> str:
    last = view.index.caches.get("summarised body")
    if not last or last[0] != node.version:
        last = view.index.caches["summarised body"] = node.version, view.but(position=node.first).body(node)
    return str(last[1])


def _changed_lines(old: str, new: str) -> tuple[Counter[str], Counter[str]]:
    """The lines of each, without those that both start and end with."""
    from rapidfuzz.distance import Postfix, Prefix

    start = old.rfind("\n", 0, Prefix.similarity(old, new)) + 1
    old, new = old[start:], new[start:]
    line_end = old.find("\n", len(old) - Postfix.similarity(old, new))
    shared = len(old) - line_end - 1 if line_end >= 0 else 0
    return Counter(old[: len(old) - shared].splitlines()), Counter(new[: len(new) - shared].splitlines())
