"""Follows restricted files from look to look, where git shows no move: uncommitted, or by a checkout."""

from collections import Counter
from collections.abc import Collection, Mapping

from msgspec import Struct
from msgspec.structs import replace

from vaultkit.index.access.folders import folder_pairs
from vaultkit.index.access.local_record import LocalRecord, Mark, Sighting
from vaultkit.index.access.texts import Departed, Text, Texts
from vaultkit.index.access.versions import OPENED, Version, Versions
from vaultkit.index.schema import NOW


class Outgoing(Struct, frozen=True):
    """A restricted file, as it was before the index looked again."""

    version: Version
    origin: str


class Sightings:
    def __init__(
        self, versions: Versions, texts: Texts, record: LocalRecord, revealed: Collection[str]
    ) -> None:
        """`revealed` are the paths that commits have opened since the last look."""
        self._versions, self._texts, self._record, self._revealed = versions, texts, record, revealed

    def mark(self, version: Version, origin: str) -> None:
        self._record.mark(Mark(version.path, version.blob, origin, version.last == NOW))

    def follow(self, paths: Collection[str], outgoing: Mapping[str, Outgoing]) -> list[Mark]:
        """Marks each of these files that is more open than the file that it was. Gives folders that moved."""
        present = {path: version for path in paths if (version := self._versions.present(path))}
        uncommitted = self._record.uncommitted(paths)
        # git knows nothing of these origins, so an opening in its history does not speak of them.
        local = {mark.path: mark.origin for mark in self._record.marks(paths) if mark.present}
        local |= {path: seen.origin for path, seen in uncommitted.items()}
        blobs = {path: each.version.blob for path, each in outgoing.items()}
        blobs |= {path: seen.blob for path, seen in uncommitted.items()}
        left: dict[Text, str] = {}
        for path, origin in ({path: each.origin for path, each in outgoing.items()} | local).items():
            new = present.get(path)
            if path in blobs and not (new and new.blob == blobs[path]):
                seen = uncommitted.get(path)
                text = seen.text if seen else self._texts.of(replace(outgoing[path].version, last=NOW - 1))
                if not (new and text.lives_on_in(self._texts.of(new))):
                    left[text] = origin
                    # A checkout can put another note here. One that a person rewrites is the same note.
                    new = new if new and new.first == NOW else None
            if new:
                self._keep(new, origin, is_local=path in local)
        arrived = [new for path, new in present.items() if blobs.get(path) != new.blob]
        moves = self._follow_moves(arrived, left, local)
        for text, origin in left.items():
            if text.path in uncommitted:
                self._record.add_gone(text, origin)
        return self._moved_folders([move for move in moves if move[0] in uncommitted], arrived)

    def apply_marks(self, paths: Collection[str]) -> set[str]:
        """Applies those at these paths, drops those that are no longer needed, and gives their paths."""
        versions, marks = self._versions, self._record.marks(paths)
        for mark in marks:
            marked = versions.where("path = ? AND +blob = ?", mark.path, mark.blob)
            present = any(version.last == NOW for version in marked)
            if mark.path in self._revealed or not (marked or mark.path.endswith("/")):
                self._record.unmark(mark)
                continue
            if marked and not present and all(map(self._was_committed_into_hiding, marked)):
                self._record.unmark(mark)
            elif present != mark.present:
                self._record.mark(replace(mark, present=present))
            for version in marked:
                versions.tighten(version, NOW, mark.origin)
        return {mark.path for mark in marks}

    def remember(self, paths: Collection[str]) -> None:
        """Keeps what a restricted, uncommitted file is recognised by, since its bytes go with it."""
        versions = self._versions
        present = (version for version in map(versions.present, paths) if version and version.first == NOW)
        sightings = [
            Sighting(version.blob, origin, self._texts.of(version, hashed=False))
            for version in present
            if versions.strictness(origin := versions.origin(version))
        ]
        self._record.see(paths, sightings)

    def _follow_moves(
        self, arrived: list[Version], left: dict[Text, str], local: Collection[str]
    ) -> list[tuple[str, str]]:
        by_hand = [new for new in arrived if self._versions.is_by_hand(new.first)]
        gone = self._record.gone() if by_hand else {}
        departed, origins, moves = Departed(left, gone), gone | left, []
        for new in arrived if left else by_hand if gone else ():
            text, earlier = self._texts.of(new), self._versions.latest(new.path, new.first - 1)
            is_edit = earlier is not None and earlier.last == new.first - 1
            for found in departed.found_in(text):
                if is_edit and not (found in left and found.lives_on_in(text)):
                    continue
                if self._texts.is_telling(found, new) and not self._versions.rules.opens(
                    new.path, origins[found]
                ):
                    is_local = found in left and found.path in local
                    self._keep(new, origins[found], is_local=is_local)
                    # Whatever else restricts it now, only this machine knows where it was.
                    if is_local and self._versions.origin(new) == origins[found] != new.path:
                        self.mark(new, origins[found])
                    moves.append((found.path, new.path))
        return moves

    def _moved_folders(self, moves: list[tuple[str, str]], arrived: list[Version]) -> list[Mark]:
        """Those that all their files have left for a new one. git would not know, having none of them."""
        marks: list[Mark] = []
        counts = Counter(pair for move in set(moves) for pair in folder_pairs(*move))
        for (old, new), moved in sorted(counts.items(), key=lambda item: len(item[0][1])):
            inside = self._versions.present_under(new)
            is_new = set(inside) <= set(arrived) and 2 * moved > len(inside)
            is_covered = any(f"{new}/".startswith(mark.path) for mark in marks)
            if is_new and not is_covered and not self._versions.present_under(old):
                marks.append(Mark(f"{new}/", "", f"{old}/", present=False))
                self._record.mark(marks[-1])
        return marks

    def _keep(self, version: Version, origin: str, *, is_local: bool) -> None:
        is_open = version.path in self._revealed or (
            not is_local and self._versions.carried(version) == OPENED
        )
        if not is_open and self._versions.tighten(version, NOW, origin):
            self.mark(version, origin)

    def _was_committed_into_hiding(self, version: Version) -> bool:
        versions = self._versions
        later = versions.where(
            f"lineage = ? AND +first > ? AND +first < {NOW}", version.lineage, version.first
        )
        return any(versions.rules.at(each.path).level == "hidden" for each in later)
