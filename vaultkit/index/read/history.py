"""The versions of notes over time, and the steps from one to the next."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from vaultkit.index.build.moves import pairs_at
from vaultkit.index.read.commits import TOUCHED
from vaultkit.index.read.node import COLUMNS, Node
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.where import Where, among
from vaultkit.index.schema import NOW
from vaultkit.notes.resemblance import Candidates, is_move, word_pairs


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


def steps_of(reader: Reader, node: Node) -> list[Step]:
    """The note's recorded changes up to the reader's position, newest first, across renames."""
    return steps_of_lineage(reader, reader.with_history(node).lineage)


def steps_of_lineage(reader: Reader, lineage: int | None) -> list[Step]:
    sql = "SELECT DISTINCT position FROM changes WHERE lineage = ? AND position <= ? ORDER BY position DESC"
    positions = reader.past_db.column(sql, lineage, reader.position)
    versions = reader.versions(_of_lineage(lineage))
    starting, ending = {each.first: each for each in versions}, {each.last + 1: each for each in versions}
    steps = (Step(at, ending.get(at), starting.get(at), at - 1) for at in positions)
    return [step for step in steps if step.before or step.after]


def steps_at(reader: Reader, *positions: int) -> list[Step]:
    """What the commits at these positions changed, as far as the caller may see, oldest first."""
    wanted = among("c.position", positions) & reader.shown
    rows = reader.past_db.execute(
        f"SELECT c.position, {COLUMNS} FROM {TOUCHED} WHERE {wanted.sql}", wanted.values
    )
    touched: dict[int, list[Node]] = {}
    for position, *row in rows:
        touched.setdefault(position, []).append(Node(*row))
    return [step for at in sorted(touched) for step in _paired(touched[at], at - 1, at)]


def steps_between(reader: Reader, since: int, until: int) -> list[Step]:
    """The net change of each file, by path. Up to NOW, hand edits that are not committed count too."""
    changed = Where(
        "v.lineage IN (SELECT lineage FROM changes WHERE position > ? AND position <= ?)", (since, until)
    )
    versions = reader.versions(changed & _held_at_one_end(since, until))
    if until == NOW:
        for path in reader.index.uncommitted():
            versions += reader.versions(Where("v.path = ?", (path,)) & _held_at_one_end(since, until))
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


def in_initiative(reader: Reader, steps: Sequence[Step]) -> list[Step]:
    """Those steps whose note belonged to the reader's initiative, before or after."""
    if not reader.members:
        return list(steps)
    ids = [node.version for step in steps for node in (step.before, step.after) if node]
    members = set(reader.versions(among("v.id", ids) & reader.ever_in_initiative))
    return [step for step in steps if step.before in members or step.after in members]


def versions_with_pending_move(reader: Reader, node: Node) -> list[Node]:
    """Every version of the note, also those from before a move that is not committed yet."""
    node = reader.with_history(node)
    lineage = node.lineage or _lineage_to_come(reader, node)
    return reader.versions(_of_lineage(lineage) | Where("v.id = ?", (node.version,)))


def version_of(reader: Reader, lineage: int | None) -> Node | None:
    """The note as it is at the reader's position."""
    return next(iter(reader.versions(_of_lineage(lineage) & reader.visible)), None)


def first_named(reader: Reader, key: str, *, after: int) -> int | None:
    """The first later position at which a version with this name key began."""
    sql = f"SELECT min(first) FROM versions v WHERE v.key = ? AND v.first > ? AND {reader.shown.sql}"
    first: int | None = reader.past_db.one(sql, key, after)
    return first


def is_or_was_just_there(reader: Reader, path: str) -> bool:
    """Whether the caller may see a file at this path, now or in the last commit."""
    return any(reader.but(position=position).file(path) for position in (NOW, NOW - 1))


def hides_change(reader: Reader, position: int, old_path: str, new_path: str) -> bool:
    """Whether the caller may not know of a change, made on top of `position`, to the file at these paths."""
    if not reader.hide:
        return False
    node = reader.but(position=position, hide=False).file(old_path)
    return bool(node and node.hidden) or "hidden" in map(reader.index.access.level, (old_path, new_path))


def _lineage_to_come(reader: Reader, node: Node) -> int | None:
    """Of a note that was moved and edited by hand, the one that it will have once that is committed."""
    if node.kind != "note":
        return None
    db, store = reader.past_db, reader.index.store
    missing = f"""SELECT lineage, path, blob, first FROM versions WHERE kind = 'note' AND last = {NOW - 1}
        AND lineage NOT IN (SELECT lineage FROM versions WHERE last = {NOW} AND lineage IS NOT NULL)"""
    texts = {lineage: pairs_at(db, store, *old) for lineage, *old in db.execute(missing).fetchall()}
    pairs = word_pairs(reader.data(node))
    return next((each for each in Candidates(texts).near(pairs) if is_move(texts[each], pairs)), None)


def _of_lineage(lineage: int | None) -> Where:
    return Where("v.lineage = ?", (lineage,))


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
