"""status: the state of the vault."""

from collections.abc import Iterator

from vaultkit.config import CONFIG_FILE
from vaultkit.core.call import Call
from vaultkit.core.protections import rule_warnings
from vaultkit.core.removals import HandEdits, added_secret, secret_hold
from vaultkit.core.view import View
from vaultkit.declare.declaration import verb
from vaultkit.index.read.commits import commits_known
from vaultkit.index.read.history import is_or_was_just_there
from vaultkit.index.read.initiatives import initiative_names
from vaultkit.index.read.pdfs import failed_pdfs, read_some_pdfs, waiting_pdfs
from vaultkit.index.read.where import marked, one_of
from vaultkit.results import Item, Report, counted

_MOST_NAMED = 20
_PAST_NOT_READ = "the present is up to date; the past is read when needed"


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
        not_valid = f" ({self.not_valid} not valid now)" if self.not_valid else ""
        counts = [counted(self.notes, "note") + not_valid, counted(self.initiatives, "initiative")]
        yield ", ".join(counts if self.commits is None else [*counts, counted(self.commits, "commit")])
        yield f"Index: {self.index}, watching for edits" if self.watching else f"Index: {self.index}"
        if self.uncommitted:
            more = ", …" if len(self.uncommitted) > _MOST_NAMED else ""
            paths = ", ".join(self.uncommitted[:_MOST_NAMED])
            yield f"{counted(len(self.uncommitted), 'uncommitted edit')}: {paths}{more}"
        if self.problems:
            yield f"{counted(len(self.problems), 'problem')}:"
            yield from (f"  {problem.path} · {problem.kind} · {problem.detail}" for problem in self.problems)
        if self.restricted:
            files = counted(len(self.restricted), "file")
            yield f"Rules follow {files} from elsewhere; `vaultkit reveal` opens a note or folder to agents:"
            yield from (f"  {each._text()}" for each in self.restricted)


@verb(everyday=True, cost="moderate")
def status(call: Call) -> Status:
    """Counts, the index's state, uncommitted edits, and files with problems."""
    with call.view() as view:
        index = view.index
        read_some_pdfs(view, served=call.workspace.watching)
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
        problems += [
            FileProblem(kind=problem.kind, path=node.path, detail=problem.detail)
            for node, problem in failed_pdfs(view)
        ]
        problems += _held_back(view, edits, uncommitted)
        return Status(
            vault=str(call.workspace.root),
            notes=valid + not_valid,
            not_valid=not_valid,
            initiatives=len(initiative_names(view)),
            commits=commits_known(view),
            index=_index_state(view),
            watching=call.workspace.watching,
            uncommitted=uncommitted,
            problems=problems,
            restricted=[] if view.hide else _restricted(view),
            notices=() if view.hide else tuple(map(str, rule_warnings(index))),
        )


def _index_state(view: View) -> str:
    state = "up to date" if view.index.has_past else _PAST_NOT_READ
    waiting = waiting_pdfs(view)
    return f"{state}, with {counted(len(waiting), 'PDF')} yet to read" if waiting else state


def _restricted(view: View) -> list[Restricted]:
    return [
        Restricted(path=each.path, level=each.rule.level, origin=each.origin, rule=str(each.rule))
        for each in view.index.access.followed()
    ]


def _held_back(view: View, edits: HandEdits, paths: list[str]) -> Iterator[FileProblem]:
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
            for_agents = "has vanished, and its removal waits for a person's `vaultkit snapshot`"
            kind, detail = ("vanished", for_agents) if view.hide else (hold.kind, hold.detail)
            yield FileProblem(kind=kind, path=path, detail=detail)


def _may_be_named(view: View, path: str) -> bool:
    return not view.hide or path == CONFIG_FILE or is_or_was_just_there(view, path)
