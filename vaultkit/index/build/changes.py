"""What each commit changed, and which note each path was at the time."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from vaultkit.config import MAX_FILE_BYTES, Config
from vaultkit.index.build.abridging import add_abridged, is_long_note
from vaultkit.index.build.contents import UNREAD, add_contents, content_key, is_parsed
from vaultkit.index.build.moves import forks, with_edited_moves
from vaultkit.index.build.past_files import HAD_ATTRIBUTES, remember_filters, stored_at
from vaultkit.index.kinds import PathRules, is_dotted
from vaultkit.index.sidecar import Catalog
from vaultkit.notes.note import Problem
from vaultkit.store import Recorded, Store, stated_access

_LINEAGES_PER_COMMIT = 2**22


class _Held(Struct, frozen=True):
    """A path's latest change."""

    blob: str | None
    lineage: int
    note_id: str | None


def replay(
    db: Catalog, store: Store, rules: PathRules, config: Config, commits: Sequence[tuple[int, str]]
) -> dict[str, int]:
    """Fills `changes` for these (position, id). Gives each changed path with its first such position."""
    read = {position: commit for position, id in commits if (commit := store.read_commit(id))}
    with_dotted = store.recorded_by_each(list(read.values()))
    if any(each.path.endswith(".gitattributes") for changes in with_dotted for each in changes):
        db.set_state(HAD_ATTRIBUTES, True)
    recorded = {
        position: [each for each in changes if not is_dotted(each.path)]
        for position, changes in zip(read, with_dotted, strict=True)
    }
    keys = {
        (each.path, each.blob): content_key(rules.kind(each.path), each.blob)
        for changes in recorded.values()
        for each in changes
        if each.blob
    }

    def unparsed() -> Iterator[tuple[str, bytes | Problem]]:
        wanted = {
            key: stored_at(db, store, each.path, each.blob, position)
            for position, changes in reversed(recorded.items())
            for each in changes
            if each.blob and not is_parsed(db, key := keys[each.path, each.blob])
        }
        files, oldest_first = store.stored_files(), dict(reversed(wanted.items()))
        for key, data in zip(oldest_first, files.read_each(oldest_first.values()), strict=True):
            if not isinstance(data, bytes):
                remember_filters(db, store, locked=wanted[key])
                yield key, Problem("locked", data.detail)
            elif len(data) > MAX_FILE_BYTES:
                yield key, UNREAD["too_large"]
            elif is_long_note(key, data):
                add_abridged(db, key, data, config)
            else:
                yield key, data
        if files.met_filter:
            remember_filters(db, store)

    add_contents(db, unparsed(), config)
    changed: dict[str, int] = {}
    for position, changes in recorded.items():
        note_ids = {
            each.path: db.one("SELECT note_id FROM contents WHERE blob = ?", keys[each.path, each.blob])
            for each in changes
            if each.blob
        }
        commit = read[position]
        if len(commit.parents) > 1:
            ended = [(position, *fork) for fork in forks(db, store, position, changes)]
            db.executemany("INSERT INTO forks VALUES (?,?,?)", ended)
        elif commit.squashed or not commit.trailer("Verb"):
            changes = with_edited_moves(db, store, position, changes)
        for path in _record(db, position, changes, note_ids):
            changed.setdefault(path, position)
        stated = [(position, path, origin) for path, origin in stated_access(commit)]
        db.executemany("INSERT INTO statements VALUES (?,?,?)", stated)
    return changed


def _record(
    db: Catalog, position: int, changes: list[Recorded], note_ids: dict[str, str | None]
) -> list[str]:
    before = {each.path: held for each in changes if (held := _held(db, each.path))}
    # A merge records again what its sides have recorded already.
    changes = [
        each for each in changes if each.blob != ((each.path in before and before[each.path].blob) or None)
    ]
    lineages: dict[str, int] = {}
    for each in changes:
        held = before.get(each.path)
        if each.blob and held and held.blob and _may_be_one(held.note_id, note_ids[each.path]):
            lineages[each.path] = held.lineage
    vacated = {each.path for each in changes} - lineages.keys()
    taken = set(lineages.values())

    def is_free(lineage: int) -> bool:
        latest = "SELECT path, blob FROM changes WHERE lineage = ? ORDER BY position DESC, blob IS NULL"
        path, blob = db.execute(latest, (lineage,)).fetchone()
        return lineage not in taken and (blob is None or path in vacated)

    arrivals = [each for each in changes if each.blob and each.path not in lineages]
    # Stronger evidence is tried on every path before weaker evidence is tried on any.
    for evidence in (_same_id, _renamed, _same_path):
        for each in arrivals:
            if each.path not in lineages:
                candidates = evidence(db, each, note_ids[each.path], before)
                if (lineage := next(filter(is_free, candidates), None)) is not None:
                    lineages[each.path] = lineage
                    taken.add(lineage)
    for number, each in enumerate(changes):
        if each.blob:
            lineage = lineages.get(each.path, position * _LINEAGES_PER_COMMIT + number)
            row = each.path, position, each.blob, lineage, note_ids[each.path]
            db.execute("INSERT INTO changes VALUES (?,?,?,?,?)", row)
        else:
            gone = each.path, position, before[each.path].lineage, before[each.path].note_id
            db.execute("INSERT INTO changes VALUES (?,?,NULL,?,?)", gone)
    return [each.path for each in changes]


def _same_id(db: Catalog, change: Recorded, note_id: str | None, before: dict[str, _Held]) -> list[int]:
    return db.column("SELECT DISTINCT lineage FROM changes WHERE note_id = ? ORDER BY lineage", note_id)


def _renamed(db: Catalog, change: Recorded, note_id: str | None, before: dict[str, _Held]) -> list[int]:
    held = before.get(change.previous or "")
    return [held.lineage] if held and _may_be_one(held.note_id, note_id) else []


def _same_path(db: Catalog, change: Recorded, note_id: str | None, before: dict[str, _Held]) -> list[int]:
    held = before.get(change.path)
    if not held or held.blob:
        return [held.lineage] if held else []
    # A note that moved on before it was removed has no claim to the path.
    last_path = db.one("SELECT path FROM changes WHERE lineage = ? ORDER BY position DESC", held.lineage)
    return [held.lineage] if last_path == change.path and _may_be_one(held.note_id, note_id) else []


def _may_be_one(one_id: str | None, other_id: str | None) -> bool:
    return one_id is None or other_id is None or one_id == other_id


def _held(db: Catalog, path: str) -> _Held | None:
    latest = "SELECT blob, lineage, note_id FROM changes WHERE path = ? ORDER BY position DESC LIMIT 1"
    row = db.execute(latest, (path,)).fetchone()
    return _Held(*row) if row else None
