"""A rule follows its folder: once Diary/ is Journal/, a new entry there is as hidden as the old ones."""

from bisect import insort
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from operator import itemgetter

from vaultkit.index.access.versions import Version, Versions
from vaultkit.index.schema import NOW


class MovedFolders:
    def __init__(self, versions: Versions) -> None:
        self._versions = versions
        self._moves: list[tuple[int, str, str | None]] = versions.db.execute(
            "SELECT position, new, old FROM moved_folders ORDER BY position"
        ).fetchall()

    def earlier_paths(self, path: str, position: int = NOW) -> Iterator[str]:
        """What the path would have been before each move of a folder above it."""
        for moved_at, new, old in reversed(self._moves):
            if moved_at <= position and path.startswith(f"{new}/"):
                if old is None:
                    return
                yield (path := old + path[len(new) :])

    def came_from(self, folder: str, position: int = NOW) -> str | None:
        moves = (
            old for moved_at, new, old in reversed(self._moves) if new == folder and moved_at <= position
        )
        return next(moves, None)

    def record(self, position: int, new: str, old: str | None) -> None:
        """No `old` means that the folder is revealed."""
        insort(self._moves, (position, new, old), key=itemgetter(0))
        self._versions.db.execute("INSERT INTO moved_folders VALUES (?,?,?)", (position, new, old))

    def notice(
        self, position: int, moves: Sequence[tuple[str, str]], is_in_commit: Callable[[str], bool]
    ) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
        """Records each folder that these moves empty into one that held nothing else.

        Gives (old, new) of those, and of the folders that half or more of their files have left in that way.
        """
        counts = Counter(pair for old, new in moves for pair in folder_pairs(old, new))
        # A few files may be renamed on the way, as an initiative's hub is.
        for old, new in moves:
            (old_folder, _, old_name), (new_folder, _, new_name) = old.rpartition("/"), new.rpartition("/")
            if old_name != new_name and (old_folder, new_folder) in counts:
                counts[old_folder, new_folder] += 1
        whole: list[tuple[str, str]] = []
        in_part: list[tuple[str, str]] = []
        for (old, new), moved in sorted(counts.items(), key=lambda item: len(item[0][1])):
            if any(new.startswith(f"{above}/") for _, above in whole):
                continue
            ever = self._versions.under(old, position - 1)
            if not self._held_nothing_else(new, ever, position):
                continue
            left = sum(version.last == position - 1 for version in ever)
            stayed = [version.path for version in ever if version.last >= position]
            # What another device wrote there meanwhile may come earlier, yet not be in this commit.
            if 2 * moved > left and not any(map(is_in_commit, stayed)):
                self.record(position, new, old)
                whole.append((old, new))
            elif 2 * moved >= left + len(stayed):
                in_part.append((old, new))
        return whole, in_part

    def _held_nothing_else(self, new: str, ever: list[Version], position: int) -> bool:
        # A slow sync moves a folder in several steps.
        lineages = {version.lineage for version in ever}
        there = self._versions.under(new, position - 1)
        return all(version.lineage in lineages for version in there if version.last >= position - 1)


def folder_pairs(old: str, new: str) -> Iterator[tuple[str, str]]:
    """The moves of a folder that would explain this move of a file."""
    while True:
        (old, _, old_name), (new, _, new_name) = old.rpartition("/"), new.rpartition("/")
        if old_name != new_name or not (old and new):
            return
        yield old, new
