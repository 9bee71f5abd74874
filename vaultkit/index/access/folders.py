"""A rule follows its folder: once Diary/ is Journal/, a new entry there is as hidden as the old ones."""

from bisect import insort
from collections import Counter
from collections.abc import Iterator, Sequence
from operator import itemgetter

from vaultkit.index.schema import NOW
from vaultkit.index.sidecar import Catalog

# "0" is the character after "/".
_UNDER = "path > ?1 || '/' AND path < ?1 || '0'"


class MovedFolders:
    def __init__(self, db: Catalog) -> None:
        self._db = db
        self._moves: list[tuple[int, str, str | None]] = db.execute(
            "SELECT position, new, old FROM moved_folders ORDER BY position"
        ).fetchall()

    def earlier_paths(self, path: str, position: int = NOW) -> Iterator[str]:
        """What the path would have been before each move of a folder above it."""
        for moved_at, new, old in reversed(self._moves):
            if moved_at <= position and path.startswith(f"{new}/"):
                if old is None:
                    return
                yield (path := old + path[len(new) :])

    def notice(self, position: int, moves: Sequence[tuple[str, str]]) -> None:
        """Records each folder that most of its files left for one new folder, with none staying behind."""
        counts = Counter(pair for old, new in moves for pair in _folder_pairs(old, new))
        # A few files may be renamed on the way, as an initiative's hub is.
        for old, new in moves:
            (old_folder, _, old_name), (new_folder, _, new_name) = old.rpartition("/"), new.rpartition("/")
            if old_name != new_name and (old_folder, new_folder) in counts:
                counts[old_folder, new_folder] += 1
        noticed: list[str] = []
        for (old, new), moved in sorted(counts.items(), key=lambda item: len(item[0][1])):
            held, stayed = self._held(old, position)
            is_covered = any(new.startswith(f"{above}/") for above in noticed)
            if 2 * moved > held and not stayed and not is_covered and not self._held(new, position)[0]:
                self._record(position, new, old)
                noticed.append(new)

    def reveal(self, position: int, folder: str) -> None:
        self._record(position, folder, None)

    def _held(self, folder: str, position: int) -> tuple[int, int]:
        """How many files it had just before the position, and how many of them it still has."""
        counts = f"""SELECT count(*), total(last >= ?2) FROM versions
            WHERE {_UNDER} AND +first < ?2 AND +last >= ?2 - 1"""
        held, stayed = self._db.execute(counts, (folder, position)).fetchone()
        return held, int(stayed)

    def _record(self, position: int, new: str, old: str | None) -> None:
        insort(self._moves, (position, new, old), key=itemgetter(0))
        self._db.execute("INSERT INTO moved_folders VALUES (?,?,?)", (position, new, old))


def _folder_pairs(old: str, new: str) -> Iterator[tuple[str, str]]:
    """The moves of a folder that would explain this move of a file."""
    while True:
        (old, _, old_name), (new, _, new_name) = old.rpartition("/"), new.rpartition("/")
        if old_name != new_name or not (old and new):
            return
        yield old, new
