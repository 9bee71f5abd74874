"""Review: what was changed, by whom and why."""

from typing import Annotated

from vaultkit.core.lookup import resolve, resolve_ever
from vaultkit.core.view import View
from vaultkit.declare.declaration import NoteName, Time, verb
from vaultkit.features.review.differences import NoteChange, describe_step
from vaultkit.features.review.undoing import undone
from vaultkit.features.review.word_diff import matching_runs
from vaultkit.index.read.history import (
    Event,
    commits_where,
    event,
    in_initiative,
    made_by,
    runs,
    steps_at,
    steps_between,
    steps_of,
    touching,
    touching_hidden,
)
from vaultkit.index.read.moments import known_at, position_before
from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.index.read.where import EVERYTHING, Where, among, member_of
from vaultkit.index.schema import NOW
from vaultkit.notes.names import fold
from vaultkit.results import Item, Listing

Actor = Annotated[str, "Only what this actor did"]
_MOST_PATHS = 20
_MOST_QUERY_WORDS = 50


class AuditEvent(Event, frozen=True, kw_only=True):
    paths: list[str]  # the first of them; `at` on the commit gives all
    files: int
    undone: bool

    def _cells(self) -> dict[str, str]:
        cells = super()._cells()
        if not self.verb and self.paths:
            cells["what"] += f" ({', '.join(self.paths[:3])}{', …' * (self.files > 3)})"
        cells["what"] += " [undone]" * self.undone
        return cells | {"session": f"session {self.session}" if self.session else ""}


class BlamedLine(Item, frozen=True, kw_only=True):
    line: int
    text: str
    commit: str | None = None  # None for a hand edit that is not committed yet
    recorded_at: str | None = None
    role: str = "person"
    actor: str | None = None
    verb: str | None = None
    why: str | None = None

    def _cells(self) -> dict[str, str]:
        return {
            "line": str(self.line),
            "commit": self.commit[:10] if self.commit else "not committed",
            "when": (self.recorded_at or "")[:10],
            "who": f"{self.actor} ({self.role})" if self.actor else self.role,
            "why": " ".join((self.why or "").split()),
            "text": self.text,
        }


@verb(cost="moderate")
def audit(
    view: View,
    page: Page,
    since: Time | None = None,
    actor: Actor | None = None,
    verb: Annotated[str | None, "Only writes of this verb"] = None,
    name: NoteName | None = None,
    query: Annotated[str | None, "Words of the subject or why"] = None,
) -> Listing[AuditEvent]:
    """Commits as events, newest first, hand edits included. `at` on a commit id shows one in full."""
    where = Where("position > ?", (_start(view, since),)) if since is not None else EVERYTHING
    if actor is not None:
        where &= made_by(actor)
    if verb is not None:
        where &= Where("verb = ?", (verb.strip().lower().replace("-", "_"),))
    if query is not None:
        for word in fold(query).split()[:_MOST_QUERY_WORDS]:
            where &= Where("instr(fold(subject || ' ' || why), ?)", (word,))
        if view.hide:
            where &= ~touching_hidden(view)
    if name is not None:
        positions = [step.position for step in steps_of(view, resolve_ever(view, name))]
        where &= among("position", positions)
    elif view.members:
        where &= touching(member_of(view.members) & Where("NOT v.hidden" if view.hide else "1"))
    positions = commits_where(view, where)
    paths: dict[int, list[str]] = {position: [] for position in page.cut(positions)}
    for step in steps_at(view, *paths):
        paths[step.position].append(step.path)
    taken_back = undone(view)
    items = [
        event(
            view,
            at,
            AuditEvent,
            paths=each[:_MOST_PATHS],
            files=len(each),
            undone=at in taken_back,
        )
        for at, each in paths.items()
    ]
    return Listing(items=items, total=len(positions), offset=page.offset)


@verb(cost="moderate")
def diff(
    view: View,
    page: Page,
    since: Annotated[Time, "A date, 2h, or the commit before the changes"],
    until: Annotated[Time | None, "Default: the files as they are"] = None,
    name: NoteName | None = None,
    actor: Actor | None = None,
) -> Listing[NoteChange]:
    """What changed in meaning: notes, properties, edges and validity, with word diffs of bodies."""
    start, end = _start(view, since), view.position
    if until is not None:
        position, moment = known_at(view.index, until, view.workspace.clock())
        end = min(end, position)
        view = view if view.valid_at_given else view.but(valid_at=min(moment, view.moment))
    if actor is None:
        steps = steps_between(view, start, max(start, end))
    else:
        positions = commits_where(
            view, Where("position > ? AND position <= ?", (start, end)) & made_by(actor)
        )
        steps = sorted((step for step, _ in runs(steps_at(view, *positions))), key=lambda step: step.path)
    if name is None:
        steps = in_initiative(view, steps)
    else:
        node = resolve_ever(view, name)
        steps = [step for step in steps if _is_one_note(step.node, node)]
    items = [describe_step(view, step, NoteChange) for step in page.cut(steps)]
    return Listing(items=items, total=len(steps), offset=page.offset)


@verb(cost="moderate")
def blame(view: View, page: Page, name: NoteName) -> Listing[BlamedLine]:
    """Who wrote each line of a note, when and why. Follows renames."""
    view.need_past()
    lines, origins = _origins(view, resolve(view, name, ("note", "template")))
    shown = page.cut(range(len(lines)))
    events = {at: event(view, at, Event) for at in {origins[number] for number in shown} - {NOW}}
    items = []
    for number in shown:
        origin = events.get(origins[number])
        fields = ("commit", "recorded_at", "role", "actor", "verb", "why") if origin else ()
        items.append(
            BlamedLine(
                line=number + 1, text=lines[number], **{each: getattr(origin, each) for each in fields}
            )
        )
    return Listing(items=items, total=len(lines), offset=page.offset)


def _origins(view: View, node: Node) -> tuple[list[str], list[int]]:
    """The note's lines, and the position that brought each."""
    versions = [step.after for step in reversed(steps_of(view, node)) if step.after]
    lines, origins = list[str](), list[int]()
    ever: dict[str, int] = {}
    for version in versions + [node] * (node not in versions):
        text = view.but(position=version.first).text(version)
        new = text.removesuffix("\n").split("\n") if text else []
        # What a merge brings back was written on one of its sides.
        merge = view.db.one("SELECT parents LIKE '% %' FROM commits WHERE position = ?", version.first)
        new_origins = [ever.get(line, version.first) for line in new] if merge else [version.first] * len(new)
        for start, new_start, size in matching_runs(lines, new):
            new_origins[new_start : new_start + size] = origins[start : start + size]
        lines, origins = new, new_origins
        ever.update(zip(lines, origins, strict=True))
    return lines, origins


def _start(view: View, since: str) -> int:
    return position_before(view.index, since, view.workspace.clock())


def _is_one_note(one: Node, other: Node) -> bool:
    return (one.lineage or one.path) == (other.lineage or other.path)
