"""Review: what was changed, by whom and why."""

from typing import Annotated

from vaultkit.core.lookup import resolve, resolve_ever
from vaultkit.core.view import View
from vaultkit.declare.declaration import NoteName, Time, verb
from vaultkit.features.review.differences import NoteChange, describe_step
from vaultkit.features.review.reversals import undone
from vaultkit.features.review.word_diff import matching_runs
from vaultkit.index.read.commits import find_commits, is_merge
from vaultkit.index.read.history import in_initiative, runs, steps_at, steps_between, steps_of
from vaultkit.index.read.moments import known_at, position_before
from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.results import Item, Listing
from vaultkit.showing.events import Event, event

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
            more = ", …" if self.files > 3 else ""
            cells["what"] += f" ({', '.join(self.paths[:3])}{more})"
        if self.undone:
            cells["what"] += " [undone]"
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
    of_note = None if name is None else [step.position for step in steps_of(view, resolve_ever(view, name))]
    positions = find_commits(
        view,
        after=None if since is None else position_before(view.index, since, view.workspace.clock()),
        positions=of_note,
        verbs=[] if verb is None else [verb.strip().lower().replace("-", "_")],
        actor=actor,
        words=(query or "").split()[:_MOST_QUERY_WORDS],
        in_initiative=name is None,
    )
    paths: dict[int, list[str]] = {position: [] for position in page.cut(positions)}
    for step in steps_at(view, *paths):
        paths[step.position].append(step.path)
    taken_back = undone(view)
    items = [
        event(view, at, AuditEvent, paths=each[:_MOST_PATHS], files=len(each), undone=at in taken_back)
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
    start, end = position_before(view.index, since, view.workspace.clock()), view.position
    if until is not None:
        position, moment = known_at(view.index, until, view.workspace.clock())
        end = min(end, position)
        view = view if view.valid_at_given else view.but(valid_at=min(moment, view.moment))
    if actor is None:
        steps = steps_between(view, start, max(start, end))
    else:
        positions = find_commits(view, after=start, until=end, actor=actor)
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
    node = view.with_history(resolve(view, name, ("note", "template")))
    lines, origins = _origins(view, node)
    shown = page.cut(range(len(lines)))
    committed = {origins[number] for number in shown if node.is_committed or origins[number] != node.first}
    events = {at: event(view, at, Event) for at in committed}
    fields = ("commit", "recorded_at", "role", "actor", "verb", "why")
    details = {at: {each: getattr(origin, each) for each in fields} for at, origin in events.items()}
    items = [BlamedLine(line=at + 1, text=lines[at], **details.get(origins[at], {})) for at in shown]
    return Listing(items=items, total=len(lines), offset=page.offset)


def _origins(view: View, node: Node) -> tuple[list[str], list[int]]:
    """The note's lines, and the position that brought each."""
    versions = [step.after for step in reversed(steps_of(view, node)) if step.after]
    if node not in versions:
        versions.append(node)
    lines, origins = list[str](), list[int]()
    ever: dict[str, int] = {}
    for version in versions:
        text = view.but(position=version.first).text(version)
        new = text.removesuffix("\n").split("\n") if text else []
        # What a merge brings back was written on one of its sides.
        merge = is_merge(view, version.first)
        new_origins = [ever.get(line, version.first) for line in new] if merge else [version.first] * len(new)
        for start, new_start, size in matching_runs(lines, new):
            new_origins[new_start : new_start + size] = origins[start : start + size]
        lines, origins = new, new_origins
        ever.update(zip(lines, origins, strict=True))
    return lines, origins


def _is_one_note(one: Node, other: Node) -> bool:
    return (one.lineage or one.path) == (other.lineage or other.path)
