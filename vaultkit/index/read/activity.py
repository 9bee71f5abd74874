"""What changed lately, and who changed it."""

from itertools import groupby

from vaultkit.core.view import View
from vaultkit.index.read.history import Event, event
from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.index.read.where import EVERYTHING, Where
from vaultkit.index.schema import NOW
from vaultkit.results import Item, clip

_NOTES_LOOKED_AT = 40
_COMMITS_LOOKED_AT = 100  # for removals, which leave no note to find them by


class Activity(Item, frozen=True, kw_only=True):
    commit: str | None  # None for a hand edit that is not committed yet
    recorded_at: str | None
    age: str
    role: str
    actor: str | None
    what: str

    def _text(self) -> str:
        return f"{self.age} · {f'{self.actor} ({self.role})' if self.actor else 'by hand'} · {self.what}"


def latest(view: View, where: Where, most: int) -> list[Node]:
    # In the past, the bound lets SQLite start there instead of passing over all that came later.
    until = EVERYTHING if view.position == NOW else Where("v.first <= ?", (view.position,))
    return view.notes(where & until, Page(most), "recent")


def latest_notes(view: View) -> list[Node]:
    """The initiative's most recently changed notes, valid or not."""
    view = view.but(valid_at=None)
    return view.remember_here("latest", lambda: latest(view, EVERYTHING, _NOTES_LOOKED_AT))


def latest_activity(view: View, most: int) -> list[Activity]:
    """Newest first, one for each commit that touched the initiative."""

    def touched() -> list[tuple[int, str]]:
        found = {position: f"removed {_named(nodes)}" for position, nodes in _removals(view)}
        for position, nodes in groupby(latest_notes(view), lambda node: node.first):
            found.setdefault(position, _named(list(nodes)))
        return sorted(found.items(), reverse=True)

    return [_activity(view, *each) for each in view.remember_here("touched", touched)[:most]]


def recorded_at(view: View, position: int) -> float:
    return view.db.one("SELECT time FROM commits WHERE position = ?", position) or view.moment


def age(view: View, moment: float) -> str:
    seconds = view.moment - moment
    for unit, length, least in (("days", 86400, 2), ("h", 3600, 1), ("min", 60, 1)):
        if seconds >= least * length:
            return f"{seconds // length:.0f} {unit} ago"
    return "just now"


def _activity(view: View, position: int, notes: str) -> Activity:
    if position == NOW:
        return Activity(
            commit=None, recorded_at=None, age="uncommitted", role="person", actor=None, what=notes
        )
    commit = event(view, position, Event)
    names_its_notes = commit.verb and commit.subject != commit.verb
    return Activity(
        commit=commit.commit,
        recorded_at=commit.recorded_at,
        age=age(view, recorded_at(view, position)),
        role=commit.role,
        actor=commit.actor,
        what=clip(commit.subject, 140) if names_its_notes else notes,
    )


def _removals(view: View) -> list[tuple[int, list[Node]]]:
    last = min(view.position, view.db.one("SELECT max(position) FROM commits") or 0)
    positions = view.db.execute(
        "SELECT DISTINCT position FROM changes WHERE position > ? AND position <= ? AND blob IS NULL",
        (max(last - _COMMITS_LOOKED_AT, 1), last),
    )
    # A rename removes a path too, but gives its lineage another.
    gone = "v.lineage IN (SELECT lineage FROM changes WHERE position = ? GROUP BY 1 HAVING count(blob) = 0)"
    return [
        (position, nodes)
        for (position,) in positions.fetchall()
        if (nodes := view.but(position=position - 1, valid_at=None).notes(Where(gone, (position,)), Page(3)))
    ]


def _named(nodes: list[Node]) -> str:
    return ", ".join(node.name for node in nodes[:2]) + " and more" * (len(nodes) > 2)
