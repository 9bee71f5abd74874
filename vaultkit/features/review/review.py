"""Review: what agents changed, and a person's acceptance of it."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Annotated

from msgspec import Struct

from vaultkit.core.transaction import Transaction
from vaultkit.core.view import View
from vaultkit.declare.declaration import NoteName, Time, verb
from vaultkit.errors import VaultError
from vaultkit.features.review.acceptance import acceptance, unaccepted
from vaultkit.features.review.choosing import Changes, change_id, lineage_named, steps_with_ids
from vaultkit.features.review.differences import NoteChange, describe_step
from vaultkit.index.read.commits import find_commits, record_of
from vaultkit.index.read.history import Step, in_initiative, runs
from vaultkit.index.read.moments import known_at, position_before
from vaultkit.index.read.page import Page
from vaultkit.results import Listing, Report, Written, counted
from vaultkit.showing.events import Event, event


class ReviewedChange(NoteChange, frozen=True, kw_only=True):
    """What one session did to one note."""

    session: str | None
    actor: str
    recorded_at: str  # of the last commit
    commits: list[Event]  # oldest first
    covers: list[str]  # what `changes` takes, to accept or undo just this
    together: str | None  # the commit, if it was a list of writes

    def _session(self) -> str:
        return f"session {self.session or 'unknown'} · {self.actor}"

    def _title(self) -> str:
        verbs = ", ".join(dict.fromkeys(each.verb or each.subject for each in self.commits))
        return f"{super()._title()} · {verbs} · {self.recorded_at[:16].replace('T', ' ')}"

    def _details(self) -> Iterator[str]:
        reasons = dict.fromkeys(" ".join(each.why.split()) for each in self.commits if each.why)
        yield from (f"why: {why}" for why in reasons)
        yield from super()._details()

    def _cells(self) -> dict[str, str]:
        return {"session": self._session().removeprefix("session "), **super()._cells()}

    def _text(self) -> str:
        return f"{self._session()} · {super()._text()}"


class Review(Listing[ReviewedChange], frozen=True, kw_only=True):
    sessions: int
    markdown: str | None = None

    def _asides(self) -> list[str]:
        return [counted(self.sessions, "session")] if self.total else ["nothing waits for review"]

    def _lines(self) -> Iterator[str]:
        if self.markdown is not None:
            yield self.markdown
            return
        yield self._heading(len(self.items))
        for session, changes in groupby(self.items, key=ReviewedChange._session):
            yield f"\n{session}"
            yield from (NoteChange._text(change) for change in changes)

    def _fitted(self, size: int) -> str:
        return super()._fitted(size) if self.markdown is None else Report._fitted(self, size)


class Accepted(Written, frozen=True, kw_only=True):
    accepted: list[str]  # the paths whose changes were accepted
    waiting: int  # files that still have changes to review

    def _lines(self) -> Iterator[str]:
        rest = f"; {self.waiting} still to review" if self.waiting else ""
        if self.commit:
            files = counted(len(self.accepted), "file")
            yield f"Accepted changes to {files}{rest} · commit {self.commit[:10]}"
        else:
            yield f"Nothing to accept{rest}."


@verb(cost="moderate")
def review(
    view: View,
    page: Page,
    since: Time | None = None,
    actor: Annotated[str | None, "Only what this agent did"] = None,
    markdown: Annotated[bool, "As a page for a pull request"] = False,
) -> Review:
    """Agents' changes that no person has accepted yet, by session and note, the latest session first."""
    after = None if since is None else position_before(view.index, since, view.workspace.clock())
    sessions = _by_session(view, in_initiative(view, unaccepted(view, actor=actor, after=after)))
    changes = [run for session in sessions for run in session]
    items = [_reviewed(view, run) for run in page.cut(changes)]
    return Review(
        items=items,
        total=len(changes),
        offset=page.offset,
        sessions=len(sessions),
        markdown="\n\n".join(_paragraphs(items, len(changes))) if markdown else None,
    )


@verb(for_people=True)
def accept(
    tx: Transaction,
    name: NoteName | None = None,
    session: Annotated[str | None, "As review shows it"] = None,
    until: Annotated[Time | None, "Only changes up to this time or commit"] = None,
    changes: Changes = None,
) -> Accepted:
    """Mark agents' changes as reviewed: all of them, or those of one note, one session or up to a time."""
    view = tx.view
    waiting = unaccepted(view)
    if changes is not None:
        named = set(steps_with_ids(view, changes))
        chosen = [step for step in waiting if step in named]
    else:
        chosen = in_initiative(view, waiting) if name is None else waiting
    if session is not None:
        if not (positions := set(find_commits(view, session=session))):
            raise VaultError("not_found", f'No session "{session[:50]}" has written here. review lists them.')
        chosen = [step for step in chosen if step.position in positions]
    if name is not None:
        lineage = lineage_named(view, name, chosen)
        chosen = [step for step in chosen if step.node.lineage == lineage]
    if until is not None:
        end = known_at(view.index, until, view.moment)[0]
        chosen = [step for step in chosen if step.position <= end]
    paths = sorted({step.path for step in chosen})
    subject = f"accept: changes to {counted(len(paths), 'file')}"
    remaining = set(waiting).difference(chosen)
    sessions = _by_session(view, [step for step in waiting if step in remaining])
    left = {run.net.node.lineage for runs_of_session in sessions for run in runs_of_session}
    written = tx.commit(subject, trailers=acceptance(view, chosen), allow_empty=bool(chosen))
    return Accepted(path=None, paths=[], commit=written.commit, accepted=paths, waiting=len(left))


def waiting_changes(view: View) -> list[list[str]]:
    """The `covers` of all that review lists, without the cost of describing it."""
    sessions = _by_session(view, in_initiative(view, unaccepted(view)))
    return [[change_id(view, step) for step in run.steps] for session in sessions for run in session]


class _Run(Struct, frozen=True):
    """An entry of the review: one note's changes with nothing between them, and what they come to."""

    net: Step
    steps: list[Step]
    together: int = 0  # the position of its list of writes


def _by_session(view: View, waiting: Sequence[Step]) -> list[list[_Run]]:
    """The latest session first. A list of writes stays apart and in one piece, to be decided as one."""
    by_session: dict[tuple[str | None, str], list[Step]] = {}
    for position, steps in groupby(waiting, key=lambda step: step.position):
        commit = record_of(view, position)
        by_session.setdefault((commit.session, commit.actor), []).extend(steps)
    lists = set(find_commits(view, verbs=["together"]))
    sessions = []
    for session in sorted(by_session.values(), key=lambda steps: -steps[-1].position):
        step_at = {(step.position, step.node.lineage): step for step in session}
        found = [_Run(step, [step], step.position) for step in session if step.position in lists]
        found += (
            _Run(net, [step_at[at, net.node.lineage] for at in positions])
            for net, positions in runs(step for step in session if step.position not in lists)
        )
        sessions.append(sorted(found, key=lambda run: (run.together, run.net.path)))
    return list(filter(None, sessions))


def _reviewed(view: View, run: _Run) -> ReviewedChange:
    commits = [event(view, step.position, Event) for step in run.steps]
    last = commits[-1]
    return describe_step(
        view, run.net, ReviewedChange, session=last.session, actor=last.actor, recorded_at=last.recorded_at,
        commits=commits, covers=[change_id(view, step) for step in run.steps],
        together=last.commit if run.together else None,
    )  # fmt: skip


def _paragraphs(items: Sequence[ReviewedChange], total: int) -> Iterator[str]:
    """Whatever an agent wrote stands in code, where it cannot become a link, an image or a mention."""
    yield "# Changes by agents"
    shown = f", {len(items)} shown" if len(items) < total else ""
    yield f"{counted(total, 'change')} to review{shown}." if total else "Nothing waits for review."
    for (session, actor), changes in groupby(items, key=lambda item: (item.session, item.actor)):
        yield f"## {_code(actor)}, session {_code(session or 'unknown')}"
        for change in changes:
            yield f"### {_code(NoteChange._title(change))}"
            yield "\n".join(f"- {each.commit[:10]} {_code(each.subject)}" for each in change.commits)
            if details := "\n".join(change._details()):
                fence = "``" + _backticks(details)
                yield f"{fence}diff\n{details}\n{fence}"


def _code(text: str) -> str:
    ticks, text = _backticks(text), " ".join(text.split())
    return f"`{text}`" if len(ticks) == 1 else f"{ticks} {text} {ticks}"


def _backticks(text: str) -> str:
    """More than `text` has in a row."""
    return "`" + max(re.findall("`+", text), default="")
