"""Recall: the state of the vault and of its initiatives."""

from collections.abc import Iterator

from vaultkit.config import CONFIG_FILE
from vaultkit.core.call import Call
from vaultkit.core.protections import rule_warnings
from vaultkit.core.removals import HandEdits, added_secret, secret_hold
from vaultkit.core.view import View
from vaultkit.declare.declaration import verb
from vaultkit.index.read.initiatives import hub_of, initiative_names
from vaultkit.index.read.page import Page
from vaultkit.index.read.where import EVERYTHING, marked, one_of
from vaultkit.index.schema import NOW
from vaultkit.results import Item, Listing, Report, counted

_MOST_NAMED = 20


class Initiative(Item, frozen=True, kw_only=True):
    name: str
    path: str | None  # of its hub
    notes: int
    open_tasks: int
    last_activity: str | None

    def _text(self) -> str:
        tasks = [counted(self.open_tasks, "open task")] * bool(self.open_tasks)
        active = [f"last active {self.last_activity[:10]}"] if self.last_activity else []
        return " · ".join((self.name, counted(self.notes, "note"), *tasks, *active))


class FileProblem(Item, frozen=True, kw_only=True):
    kind: str
    path: str
    detail: str


class Restricted(Item, frozen=True, kw_only=True):
    """A file that a rule has followed from elsewhere."""

    path: str
    level: str
    origin: str  # where it was, or what it was made from
    rule: str

    def _text(self) -> str:
        return f"{self.path} · {self.level} · it comes from {self.origin}, under {self.rule}"


class Status(Report, frozen=True, kw_only=True):
    vault: str
    notes: int
    not_valid: int
    initiatives: int
    commits: int | None  # None for an agent in a vault with hidden notes, which commits would give away
    index: str
    watching: bool
    uncommitted: list[str]
    problems: list[FileProblem]
    restricted: list[Restricted] = []  # for people only

    def _lines(self) -> Iterator[str]:
        yield f"Vault {self.vault}"
        counts = [counted(self.notes, "note") + f" ({self.not_valid} not valid now)" * bool(self.not_valid)]
        counts.append(counted(self.initiatives, "initiative"))
        yield ", ".join(counts if self.commits is None else [*counts, counted(self.commits, "commit")])
        yield f"Index: {self.index}" + ", watching for edits" * self.watching
        if self.uncommitted:
            more = ", …" * (len(self.uncommitted) > _MOST_NAMED)
            paths = ", ".join(self.uncommitted[:_MOST_NAMED])
            yield f"{counted(len(self.uncommitted), 'uncommitted edit')}: {paths}{more}"
        if self.problems:
            yield f"{counted(len(self.problems), 'problem')}:"
            yield from (f"  {problem.path} · {problem.kind} · {problem.detail}" for problem in self.problems)
        if self.restricted:
            files = counted(len(self.restricted), "file")
            yield f"Rules follow {files} from elsewhere; `vaultkit reveal` opens a note or folder to agents:"
            yield from (f"  {each._text()}" for each in self.restricted)


@verb(cost="moderate")
def initiatives(view: View, page: Page) -> Listing[Initiative]:
    """Each initiative, with its counts and last activity."""
    view.need_past()
    names = initiative_names(view)
    items = [_described(view.but(initiative=name), name) for name in page.cut(names)]
    return Listing(items=items, total=len(names), offset=page.offset)


@verb(everyday=True, cost="moderate")
def status(call: Call) -> Status:
    """Counts, the index's state, uncommitted edits, and files with problems."""
    with call.view() as view:
        index = view.index
        valid, not_valid = view.but(initiative=None).count()
        edits = HandEdits(index)
        edited = {*edits.ready, *edits.held, *(index.uncommitted() if index.has_past else ())}
        uncommitted = sorted(
            path for path in edited - index.store.ignored(edited) if _may_be_named(view, path)
        )
        problems = [
            FileProblem(kind=problem.kind, path=node.path, detail=problem.detail)
            for node in view.files(marked("problem") & one_of("kind", "note"))
            for problem in view.note(node).problems
        ]
        problems += _waiting(view, edits, uncommitted)
        discreet = view.hide and index.access.hides_anything
        return Status(
            vault=str(call.workspace.root),
            notes=valid + not_valid,
            not_valid=not_valid,
            initiatives=len(initiative_names(view)),
            commits=None if discreet else view.db.one("SELECT count(*) FROM commits"),
            index="up to date"
            if index.has_past
            else "the present is up to date; the past is read when needed",
            watching=call.workspace.watching,
            uncommitted=uncommitted,
            problems=problems,
            restricted=[] if view.hide else _restricted(view),
            notices=() if view.hide else tuple(map(str, rule_warnings(index))),
        )


def _restricted(view: View) -> list[Restricted]:
    if view.index.access.may_restrict:
        view.need_past()
    return [
        Restricted(path=each.path, level=each.rule.level, origin=each.origin, rule=str(each.rule))
        for each in view.index.access.followed()
    ]


def _waiting(view: View, edits: HandEdits, paths: list[str]) -> Iterator[FileProblem]:
    """Only the first files of a mass removal are listed; `uncommitted` has them all."""
    index, moved, vanished = view.index, set(edits.moves.values()), 0
    for path in paths:
        hold = edits.held.get(path)
        if path in edits.ready and path not in moved:
            secret = added_secret(index, path, index.store.read(path) or b"")
            hold = secret_hold(secret) if secret else None
        if hold and hold.kind == "secret":
            yield FileProblem(kind=hold.kind, path=path, detail=hold.detail)
        elif hold and (vanished := vanished + 1) <= _MOST_NAMED:
            if view.hide:
                detail = "has vanished, and its removal waits for a person's `vaultkit snapshot`"
                yield FileProblem(kind="vanished", path=path, detail=detail)
            else:
                yield FileProblem(kind=hold.kind, path=path, detail=hold.detail)


def _described(view: View, name: str) -> Initiative:
    hub = hub_of(view, name)
    latest = [node.first for node in view.but(valid_at=None).notes(EVERYTHING, Page(1), "recent")]
    active = (
        view.db.one("SELECT time FROM commits WHERE position <= ? ORDER BY position DESC", *latest)
        if latest
        else None
    )
    return Initiative(
        name=name,
        path=hub.path if hub else None,
        notes=view.count()[0],
        open_tasks=view.open_todos(),
        last_activity=view.time(view.moment if latest == [NOW] else active),
    )


def _may_be_named(view: View, path: str) -> bool:
    shown = f"SELECT 1 FROM versions WHERE path = ? AND last >= {NOW - 1} AND NOT hidden"
    return not view.hide or path == CONFIG_FILE or bool(view.db.one(shown, path))
