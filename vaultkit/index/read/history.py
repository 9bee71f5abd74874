"""Commits as events, and the versions of one note."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from typing import Any, TypeVar

from msgspec import Struct

from vaultkit.core.view import View
from vaultkit.index.read.node import COLUMNS, Node
from vaultkit.index.read.where import Where, among, member_of
from vaultkit.index.schema import NOW
from vaultkit.notes.names import fold
from vaultkit.results import Item

# Each change `c`, with the versions `v` that it began and ended. It goes by path, not by lineage,
# so that a note with thousands of versions costs no more than another.
_TOUCHED = """changes c CROSS JOIN versions v ON v.path = c.path
    AND v.first IN (c.position, (SELECT max(first) FROM versions WHERE path = c.path AND first < c.position))
    AND (+v.first = c.position OR +v.last = c.position - 1)"""
CHANGING_FILES = Where("EXISTS (SELECT 1 FROM changes WHERE position = commits.position)")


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


class Step(Struct, frozen=True):
    """What became of one file from the position `since` to `position`, which is mostly one commit later."""

    position: int
    before: Node | None
    after: Node | None
    since: int

    @property
    def node(self) -> Node:
        return next(node for node in (self.after, self.before) if node)

    @property
    def path(self) -> str:
        return self.node.path

    @property
    def change(self) -> str:
        if not (self.before and self.after):
            return "created" if self.after else "removed"
        return "edited" if self.before.path == self.after.path else "renamed"


def event(view: View, position: int, shape: type[EventT], /, **more: Any) -> EventT:
    """For an agent, a commit that also touched a hidden note loses its message, which may speak of it."""
    columns = "SELECT id, time, role, actor, verb, why, subject, session FROM commits WHERE position = ?"
    id, time, role, actor, verb, why, subject, session = view.db.execute(columns, (position,)).fetchone()
    if view.hide and commits_where(view, Where("position = ?", (position,)) & touching_hidden(view)):
        subject, why = verb or "edited", None
    recorded_at = datetime.fromtimestamp(time, view.zone).isoformat()
    return shape(
        commit=id, recorded_at=recorded_at, role=role, actor=actor, verb=verb, why=why or None,
        subject=subject, session=session, **more,
    )  # fmt: skip


def steps_of(view: View, node: Node) -> list[Step]:
    """The note's recorded changes up to the view's position, newest first, across renames."""
    view.need_past()
    positions = view.db.execute(
        "SELECT DISTINCT position FROM changes WHERE lineage = ? AND position <= ? ORDER BY position DESC",
        (node.lineage, view.position),
    )
    versions = _versions(view, Where("v.lineage = ?", (node.lineage,)))
    starting, ending = {each.first: each for each in versions}, {each.last + 1: each for each in versions}
    steps = (Step(at, ending.get(at), starting.get(at), at - 1) for (at,) in positions)
    return [step for step in steps if step.before or step.after]


def steps_at(view: View, *positions: int) -> list[Step]:
    """What the commits at these positions changed, as far as the caller may see, oldest first."""
    view.need_past()
    wanted = among("c.position", positions)
    rows = view.db.execute(
        f"SELECT c.position, {COLUMNS} FROM {_TOUCHED} WHERE {wanted.sql} {'AND NOT v.hidden' * view.hide}",
        wanted.values,
    )
    touched: dict[int, list[Node]] = {}
    for position, *row in rows:
        touched.setdefault(position, []).append(Node(*row))
    return [step for at in sorted(touched) for step in _paired(touched[at], at - 1, at)]


def steps_between(view: View, since: int, until: int) -> list[Step]:
    """The net change of each file, by path. Up to NOW, hand edits that are not committed count too."""
    view.need_past()
    changed = Where(
        "v.lineage IN (SELECT lineage FROM changes WHERE position > ? AND position <= ?)", (since, until)
    )
    versions = _versions(view, changed & _held_at_one_end(since, until))
    if until == NOW:
        for path in view.index.uncommitted():
            versions += _versions(view, Where("v.path = ?", (path,)) & _held_at_one_end(since, until))
    return [step for step in _paired(versions, since, until) if _differs(step)]


def runs(steps: Iterable[Step]) -> list[tuple[Step, list[int]]]:
    """Joins a note's steps, oldest first, where nothing came between them. Gives each run's positions."""
    found: list[tuple[Step, list[int]]] = []
    latest: dict[int | None, int] = {}
    for step in steps:
        number = latest.get(step.node.lineage)
        if number is not None and found[number][0].after == step.before:
            earlier, positions = found[number]
            positions.append(step.position)
            found[number] = Step(step.position, earlier.before, step.after, earlier.since), positions
        else:
            latest[step.node.lineage] = len(found)
            found.append((step, [step.position]))
    return [run for run in found if _differs(run[0])]


def in_initiative(view: View, steps: Sequence[Step]) -> list[Step]:
    """Those steps whose note belonged to the view's initiative, before or after."""
    if not view.members:
        return list(steps)
    ids = [node.version for step in steps for node in (step.before, step.after) if node]
    members = set(_versions(view, among("v.id", ids) & member_of(view.members)))
    return [step for step in steps if step.before in members or step.after in members]


def commits_where(view: View, where: Where) -> list[int]:
    """The positions of the commits that meet `where`, newest first.

    An agent sees only those that changed a file that it may see.
    """
    view.need_past()
    where = Where("position <= ?", (view.position,)) & where
    if view.hide:
        where &= touching(Where("NOT v.hidden")) if _has_hidden(view) else CHANGING_FILES
    sql = f"SELECT position FROM commits WHERE {where.sql} ORDER BY position DESC"
    return [position for (position,) in view.db.execute(sql, where.values)]


def made_by(actor: str) -> Where:
    return Where("fold(actor) = ?", (fold(actor.strip()),))


def touching(version: Where) -> Where:
    """Commits that began or ended such a version."""
    sql = f"EXISTS (SELECT 1 FROM {_TOUCHED} WHERE c.position = commits.position AND {version.sql})"
    return Where(sql, version.values)


def touching_hidden(view: View) -> Where:
    return touching(Where("v.hidden")) if _has_hidden(view) else Where("0")


def commit_id(view: View, position: int) -> str:
    return str(view.db.one("SELECT id FROM commits WHERE position = ?", position))


def summary(view: View, step: Step) -> str:
    """What changed, in a few words."""
    return (
        "; ".join(_differences(view, step.before, step.after)) or "edited"
        if step.before and step.after
        else step.change
    )


def _differences(view: View, before: Node, after: Node) -> Iterator[str]:
    if before.path != after.path:
        yield f"renamed from {before.path}"
    if before.content != after.content:
        old, new = view.note(before).properties, view.note(after).properties
        if names := [name for name in old | new if old.get(name) != new.get(name)]:
            yield f"set {', '.join(names)}"
        old_lines, new_lines = (
            Counter(view.but(position=each.first).body(each).splitlines()) for each in (before, after)
        )
        if old_lines != new_lines:
            yield f"body +{(new_lines - old_lines).total()} -{(old_lines - new_lines).total()} lines"


def _versions(view: View, where: Where) -> list[Node]:
    sql = f"SELECT {COLUMNS} FROM versions v WHERE {where.sql} {'AND NOT v.hidden' * view.hide}"
    return [Node(*row) for row in view.db.execute(sql, where.values)]


def _held_at_one_end(since: int, until: int) -> Where:
    return Where("(? BETWEEN v.first AND v.last) != (? BETWEEN v.first AND v.last)", (since, until))


def _paired(versions: list[Node], since: int, until: int) -> list[Step]:
    # A file that was never committed has no lineage yet.
    before = {node.lineage or node.path: node for node in versions if node.first <= since}
    after = {node.lineage or node.path: node for node in versions if node.first > since}
    steps = (Step(until, before.get(note), after.get(note), since) for note in before | after)
    return sorted(steps, key=lambda step: (step.path, step.after is not None))


def _differs(step: Step) -> bool:
    before, after = ((node.path, node.blob) if node else None for node in (step.before, step.after))
    return before != after


def _has_hidden(view: View) -> bool:
    return bool(view.db.one("SELECT 1 FROM versions WHERE hidden != 0"))
