"""Versions as the access rules see them, and the origins that they carry.

A version's *origin* is another path whose rule applies to it: where the note was, or what it was made from.
"""

from typing import Any

from msgspec import Struct

from vaultkit.index.access.rules import STRICTNESS, Rules
from vaultkit.index.schema import NOW
from vaultkit.index.sidecar import Catalog

# In place of an origin, once a person has opened the note.
OPENED = ""
_COLUMNS = "v.path, v.first, v.last, v.lineage, v.key, v.kind, v.blob, v.content, v.note_id"


class Version(Struct, frozen=True, gc=False):
    path: str
    first: int
    last: int
    lineage: int | None
    key: str
    kind: str
    blob: str
    content: int  # 0 for an attachment
    note_id: str | None


class Versions:
    def __init__(self, db: Catalog, rules: Rules) -> None:
        self.db, self.rules = db, rules

    def where(self, condition: str, *values: Any) -> list[Version]:
        rows = self.db.execute(f"SELECT {_COLUMNS} FROM versions v WHERE {condition}", values)
        return [Version(*row) for row in rows]

    def latest(self, path: str, position: int = NOW) -> Version | None:
        """The last version to have been at this path by then."""
        found = self.where("path = ? AND first <= ? ORDER BY first DESC LIMIT 1", path, position)
        return found[0] if found else None

    def present(self, path: str) -> Version | None:
        latest = self.latest(path)
        return latest if latest and latest.last == NOW else None

    def under(self, folder: str, position: int = NOW) -> list[Version]:
        """All that have been in the folder by then."""
        # "0" is the character after "/".
        return self.where("path > ?1 || '/' AND path < ?1 || '0' AND +first <= ?2", folder, position)

    def present_under(self, folder: str) -> list[Version]:
        return [version for version in self.under(folder) if version.last == NOW]

    def beside(self, path: str, position: int, most: int) -> list[Version]:
        """The latest other notes that were in the path's own folder just before this position."""
        inside = "path > ?1 AND path < ?1 || x'f7' AND instr(substr(path, length(?1) + 1), '/') = 0"
        others = "path != ?2 AND +kind = 'note' AND +first < ?3 AND +last >= ?3 ORDER BY +first DESC LIMIT ?4"
        return self.where(f"{inside} AND {others}", path[: path.rfind("/") + 1], path, position, most)

    def ended_at(self, position: int) -> list[Version]:
        """Those that this position replaced or removed."""
        if position == NOW:
            return self.where(f"last = {NOW - 1}")
        paths = self.db.column("SELECT path FROM changes WHERE position = ?", position)
        earlier = (self.latest(path, position - 1) for path in paths)
        return [version for version in earlier if version and version.last == position - 1]

    def is_by_hand(self, position: int) -> bool:
        """A verb says where its notes come from; for any other commit it has to be guessed."""
        by_verb = """SELECT 1 FROM commits
            WHERE position = ? AND verb IS NOT NULL AND parents NOT LIKE '% %' AND NOT squashed"""
        return not self.db.one(by_verb, position)

    def carried(self, version: Version, until: int = NOW) -> str | None:
        """Its origin, or OPENED, as that was known at the position `until`."""
        latest = (
            "SELECT origin FROM origins WHERE path = ? AND first = ? AND position <= ? ORDER BY position DESC"
        )
        origin: str | None = self.db.one(latest, version.path, version.first, until)
        return origin

    def origin(self, version: Version, until: int = NOW) -> str:
        """The path whose rule decides: its own, unless it carries a stricter one."""
        return max(version.path, self.carried(version, until) or version.path, key=self.strictness)

    def strictness(self, path: str) -> int:
        return STRICTNESS[self.rules.at(path).level]

    def carry(self, version: Version, position: int, origin: str) -> None:
        row = (version.path, version.first, position, origin)
        self.db.execute("INSERT OR REPLACE INTO origins VALUES (?,?,?,?)", row)

    def tighten(self, version: Version, position: int, origin: str) -> bool:
        """Carries the origin if it is stricter than what the version has. Says whether it is."""
        stricter = self.strictness(origin) > self.strictness(self.origin(version, position))
        if stricter:
            self.carry(version, position, origin)
        return stricter
