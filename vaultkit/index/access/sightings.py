"""What this machine has seen and git has not: restricted notes that moved uncommitted, or by a checkout."""

from collections.abc import Collection, Iterable

import msgspec
from msgspec import Struct

from vaultkit.index.access.texts import Departed, Text, Texts
from vaultkit.index.access.versions import OPENED, Version, Versions
from vaultkit.index.schema import NOW
from vaultkit.store import Store, durable

MARKS_FILE = "origins"
# A sync tool can remove a file long before it delivers it under its new name.
_MOST_GONE = 1000


class Mark(Struct, frozen=True):
    """The origin of the file that has this path and these bytes."""

    path: str
    blob: str
    origin: str
    present: bool  # the file is there, so its next edit inherits the mark


class Outgoing(Struct, frozen=True):
    """A restricted file, as it was before the index looked again."""

    version: Version
    origin: str


class Marks:
    """They are kept in git's folder: a sidecar can be deleted, and nothing could rebuild them."""

    def __init__(self, store: Store) -> None:
        self._store, self._file = store, store.own_file(MARKS_FILE)
        try:
            self._saved = msgspec.json.decode(self._file.read_bytes(), type=list[Mark])
        except (FileNotFoundError, msgspec.DecodeError):
            self._saved = []
        self.by_file = {(mark.path, mark.blob): mark for mark in self._saved}

    def add(self, version: Version, origin: str) -> None:
        self.by_file[version.path, version.blob] = Mark(
            version.path, version.blob, origin, version.last == NOW
        )

    def save(self) -> None:
        if (marks := list(self.by_file.values())) != self._saved and self._store.writable:
            durable.write_whole(self._file, msgspec.json.encode(marks))


class Sightings:
    def __init__(self, versions: Versions, texts: Texts, marks: Marks) -> None:
        self._versions, self._texts, self._marks, self._db = versions, texts, marks, versions.db

    def follow(self, paths: Collection[str], outgoing: dict[str, Outgoing]) -> None:
        """Marks each of these files that would otherwise be more open than the file that it was."""
        present = {path: version for path in paths if (version := self._versions.present(path))}
        origins = {mark.path: mark.origin for mark in self._marks.by_file.values() if mark.present}
        origins |= {path: each.origin for path, each in outgoing.items()}
        left: dict[Text, str] = {}
        for path in origins.keys() & paths:
            new, old = present.get(path), outgoing.get(path)
            text = (
                self._last_seen(old.version) if old and not (new and new.blob == old.version.blob) else None
            )
            replaced = bool(text and not (new and text.lives_on_in(self._texts.of(new))))
            if text and replaced:
                left[text] = origins[path]
            # A checkout can put another note at the path. A note that a person rewrites is the same note.
            if new and (new.first == NOW or not replaced):
                self._keep(new, origins[path])
        self._follow_moves(present.values(), left, outgoing)
        self._remember_gone(left)

    def apply_marks(self, paths: Collection[str]) -> set[str]:
        """Applies those at these paths, drops those that are no longer needed, and gives their paths."""
        marks, versions = self._marks.by_file, self._versions
        chosen = [mark for mark in marks.values() if mark.path in paths]
        for mark in chosen:
            marked = versions.where("path = ? AND +blob = ?", mark.path, mark.blob)
            present = next((version for version in marked if version.last == NOW), None)
            if not marked or (present and versions.carried(present) == OPENED):
                del marks[mark.path, mark.blob]
                continue
            marks[mark.path, mark.blob] = msgspec.structs.replace(mark, present=bool(present))
            if not present and all(map(self._was_committed_into_hiding, marked)):
                del marks[mark.path, mark.blob]
            for version in marked:
                versions.tighten(version, NOW, mark.origin)
        return {mark.path for mark in chosen}

    def _was_committed_into_hiding(self, version: Version) -> bool:
        versions = self._versions
        later = versions.where(
            f"lineage = ? AND +first > ? AND +first < {NOW}", version.lineage, version.first
        )
        return any(versions.rules.at(each.path).level == "hidden" for each in later)

    def remember(self, paths: Collection[str]) -> None:
        """Keeps what a restricted, uncommitted file is recognised by, since its bytes go with it."""
        db, versions = self._db, self._versions
        db.executemany("DELETE FROM sightings WHERE path = ? AND NOT gone", [(path,) for path in paths])
        for version in filter(None, map(versions.present, paths)):
            if version.first == NOW and versions.strictness(origin := versions.origin(version)):
                seen = msgspec.msgpack.encode(self._texts.of(version, hashed=False))
                db.execute("INSERT INTO sightings VALUES (?,?,?,0)", (version.path, seen, origin))

    def _follow_moves(
        self, present: Iterable[Version], left: dict[Text, str], outgoing: dict[str, Outgoing]
    ) -> None:
        arrived = [
            new for new in present if new.path not in outgoing or outgoing[new.path].version.blob != new.blob
        ]
        by_hand = [new for new in arrived if self._versions.is_by_hand(new.first)]
        rows = self._db.execute("SELECT text, origin FROM sightings WHERE gone").fetchall() if by_hand else []
        gone = {msgspec.msgpack.decode(text, type=Text): origin for text, origin in rows}
        if not (left or gone):
            return
        departed, origins = Departed(left, gone), gone | left
        for new in arrived if left else by_hand:
            text = self._texts.of(new)
            is_edit = new.lineage is not None and bool(
                self._versions.where(
                    "path = ? AND +last = ?", new.path, NOW - 1 if new.first == NOW else new.first - 1
                )
            )
            for found in departed.found_in(text):
                if is_edit and not (found in left and found.lives_on_in(text)):
                    continue
                if not self._versions.rules.opens(new.path, origins[found]):
                    self._keep(new, origins[found])

    def _keep(self, version: Version, origin: str) -> None:
        if self._versions.carried(version) != OPENED and self._versions.tighten(version, NOW, origin):
            self._marks.add(version, origin)

    def _last_seen(self, version: Version) -> Text | None:
        if version.first != NOW:
            return self._texts.of(msgspec.structs.replace(version, last=NOW - 1))
        text = self._db.one("SELECT text FROM sightings WHERE path = ? AND NOT gone", version.path)
        return msgspec.msgpack.decode(text, type=Text) if text else None

    def _remember_gone(self, left: dict[Text, str]) -> None:
        db = self._db
        for text, origin in left.items():
            if db.one("SELECT 1 FROM sightings WHERE path = ? AND NOT gone", text.path):
                row = (text.path, msgspec.msgpack.encode(text), origin)
                db.execute("INSERT INTO sightings VALUES (?,?,?,1)", row)
        if left:
            newest = f"SELECT rowid FROM sightings WHERE gone ORDER BY rowid DESC LIMIT {_MOST_GONE}"
            db.execute(f"DELETE FROM sightings WHERE gone AND rowid NOT IN ({newest})")
