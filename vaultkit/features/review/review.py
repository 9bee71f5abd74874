"""Review: what agents changed, and a person's acceptance of it."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Annotated

from vaultkit.core.lookup import resolve_ever
from vaultkit.core.transaction import Transaction
from vaultkit.core.view import View
from vaultkit.declare.declaration import NoteName, Time, verb
from vaultkit.errors import VaultError
from vaultkit.features.review.acceptance import acceptance, unaccepted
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
    by_session: dict[tuple[str | None, str], list[Step]] = {}
    waiting = in_initiative(view, unaccepted(view, actor=actor, after=after))
    for position, steps in groupby(waiting, key=lambda step: step.position):
        commit = record_of(view, position)
        by_session.setdefault((commit.session, commit.actor), []).extend(steps)
    latest_first = sorted(by_session.values(), key=lambda steps: -steps[-1].position)
    sessions = [sorted(runs(steps), key=lambda run: run[0].path) for steps in latest_first]
    changes = [run for session in sessions for run in session]
    items = [_reviewed(view, step, positions) for step, positions in page.cut(changes)]
    return Review(
        items=items,
        total=len(changes),
        offset=page.offset,
        sessions=sum(map(bool, sessions)),
        markdown="\n\n".join(_paragraphs(items, len(changes))) if markdown else None,
    )


@verb(for_people=True)
def accept(
    tx: Transaction,
    name: NoteName | None = None,
    session: Annotated[str | None, "As review shows it"] = None,
    until: Annotated[Time | None, "Only changes up to this time or commit"] = None,
) -> Accepted:
    """Mark agents' changes as reviewed: all of them, or those of one note, one session or up to a time."""
    view = tx.view
    waiting = unaccepted(view)
    if name is None:
        chosen = in_initiative(view, waiting)
    else:
        lineage = resolve_ever(view, name).lineage
        chosen = [step for step in waiting if step.node.lineage == lineage]
    if session is not None:
        if not (positions := set(find_commits(view, session=session))):
            raise VaultError("not_found", f'No session "{session[:50]}" has written here. review lists them.')
        chosen = [step for step in chosen if step.position in positions]
    if until is not None:
        end = known_at(view.index, until, view.moment)[0]
        chosen = [step for step in chosen if step.position <= end]
    paths = sorted({step.path for step in chosen})
    subject = f"accept: changes to {counted(len(paths), 'file')}"
    written = tx.commit(subject, trailers=acceptance(view, chosen, waiting), allow_empty=bool(chosen))
    left = {step.node.lineage for step in set(waiting) - set(chosen)}
    return Accepted(path=None, paths=[], commit=written.commit, accepted=paths, waiting=len(left))


def _reviewed(view: View, step: Step, positions: list[int]) -> ReviewedChange:
    commits = [event(view, position, Event) for position in positions]
    last = commits[-1]
    return describe_step(
        view, step, ReviewedChange, session=last.session, actor=last.actor, recorded_at=last.recorded_at,
        commits=commits,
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
