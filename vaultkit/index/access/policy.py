"""Keeps each version's access in step with the rules, the history and the files."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import closing
from hashlib import sha1

import msgspec
from msgspec import Struct

from vaultkit.config import CONFIG_FILE, Access
from vaultkit.errors import VaultError
from vaultkit.index.access.folders import MovedFolders
from vaultkit.index.access.following import HIDDEN, Following
from vaultkit.index.access.intent import Protections, follow_intent
from vaultkit.index.access.local_record import LocalRecord, Mark, has_record
from vaultkit.index.access.rules import InForce, Rule, Rules
from vaultkit.index.access.sightings import Outgoing, Sightings
from vaultkit.index.access.texts import Texts
from vaultkit.index.access.versions import Versions
from vaultkit.index.build.versions import is_in_supersession
from vaultkit.index.schema import HIDDEN_HERE, HIDDEN_LATER, NOW
from vaultkit.index.sidecar import Catalog
from vaultkit.store import Store

# In the catalog's state: the last position that has been followed, or none if all must be done anew.
_FOLLOWED = "access followed"


class Followed(Struct, frozen=True):
    """A file that is restricted because of where it was, or what it was made from."""

    path: str
    origin: str
    rule: Rule


class AccessPolicy:
    def __init__(self, db: Catalog, store: Store, complete_past: Callable[[], None]) -> None:
        self._db, self._store, self._complete_past = db, store, complete_past
        self._known: tuple[bytes, Versions] | None = None

    @property
    def rules(self) -> Rules:
        return self._versions.rules

    @property
    def may_restrict(self) -> bool:
        """If so, what an agent may see now depends on the whole history."""
        return self.rules.in_force.restricts or bool(self.rules.in_force.git_ignores)

    @property
    def hides_anything(self) -> bool:
        in_force = self.rules.in_force
        return "hidden" in (*in_force.written.values(), *in_force.intended.values()) or self._has_hidden

    def require_known(self, *, writing: bool) -> None:
        """Refuses an agent where the history that rules follow is cut off."""
        levels = {*self.rules.in_force.written.values(), *self.rules.in_force.intended.values()}
        if ("hidden" in levels or (writing and levels - {"write"})) and self._store.shallow:
            raise VaultError(
                "git_state",
                "This clone is shallow, so it cannot tell which notes the access rules have followed, and "
                "agents are kept out. Run `git fetch --unshallow`.",
            )

    def level(self, path: str) -> Access:
        """Of the file at this path, even if it has just been removed, else of a new one there."""
        versions = self._versions
        version = versions.latest(path)
        if version and version.last >= NOW - 1:
            return self.rules.at(versions.origin(version)).level
        paths = (path, *MovedFolders(versions).earlier_paths(path))
        return self.rules.at(max(paths, key=versions.strictness)).level

    def origin(self, path: str) -> str:
        """The path whose rule decides for the file that is here."""
        version = self._versions.present(path)
        return self._versions.origin(version) if version else path

    def followed(self) -> list[Followed]:
        if self.may_restrict:
            self._complete_past()
        versions = self._versions
        carrying = versions.where(f"last = {NOW} AND path IN (SELECT path FROM origins) ORDER BY path")
        origins = ((version.path, versions.origin(version)) for version in carrying)
        return [Followed(path, origin, self.rules.at(origin)) for path, origin in origins if origin != path]

    def followed_folders(self) -> list[str]:
        """Those in which a new note would be restricted, because the folder has moved."""
        folders = self._db.column("SELECT DISTINCT new FROM moved_folders ORDER BY new")
        samples = ((folder, f"{folder}/new note.md") for folder in folders)
        return [folder for folder, path in samples if self.level(path) != self.rules.at(path).level]

    def lost(self) -> dict[str, Protections]:
        """By file: the protections that still hold although the file no longer has them."""
        return msgspec.msgpack.decode(self._db.state("lost rules") or b"\x80", type=dict[str, Protections])

    def before_reveal(self, position: int) -> list[tuple[str, str]]:
        """(origin, path) that would restrict again what the commit at this position revealed."""
        versions, folders, found = self._versions, MovedFolders(self._versions), []
        revealed = "SELECT path FROM statements WHERE position = ? AND origin IS NULL"
        for path in self._db.column(revealed, position):
            if old := folders.came_from(path.removesuffix("/"), position - 1):
                found.append((f"{old}/", path))
            elif then := versions.latest(path, position):
                today = versions.where(f"lineage = ? AND +last = {NOW}", then.lineage)
                found += [(versions.origin(then, position - 1), each.path) for each in today]
        return found

    def unrecorded(self, committing: Collection[str]) -> list[tuple[str, str]]:
        """(origin, path) for what only this machine knows of files that git has, or is about to have."""
        if not has_record(self._store):
            return []
        with closing(LocalRecord(self._store)) as record:
            marks = [mark for mark in record.marks() if self._is_unknown_to_git(mark, committing)]
        # Once another device's commits stand among ours, a folder may no longer seem to have moved whole.
        moved = f"SELECT old || '/', new || '/' FROM moved_folders WHERE position = {NOW} AND old IS NOT NULL"
        folders = [
            row for row in self._db.execute(moved) if any(path.startswith(row[1]) for path in committing)
        ]
        return [*folders, *((mark.origin, mark.path) for mark in marks)]

    # For the indexer, which holds the lock and a transaction

    def read_rules(self) -> None:
        listed = "SELECT path, blob FROM files WHERE path LIKE '%.gitignore' ORDER BY path"
        inner = [row for row in self._db.execute(listed) if row[0].rpartition("/")[2] == ".gitignore"]
        found = follow_intent(self._store, [path for path, _ in inner])
        settings, lost = found[CONFIG_FILE], {path: rules.lost for path, rules in found.items()}
        git_rules = [*inner, *self._store.outer_ignore_rules()]
        in_force = InForce(
            written=settings.written.access,
            intended=settings.intended.access,
            lifted=settings.lifted,
            lost_ignores={
                path: found[path].intended.ignore for path, missing in lost.items() if missing.ignore
            },
            git_ignores=sha1(repr(git_rules).encode()).hexdigest() if git_rules else "",
        )
        if in_force != self.rules.in_force:
            self._db.set_state("rules", msgspec.msgpack.encode(in_force))
            self._db.set_state(_FOLLOWED, None)
        lost = {
            path: missing
            for path, missing in lost.items()
            if missing != Protections() and (self._store.root / path).parent.is_dir()
        }
        self._db.set_state("lost rules", msgspec.msgpack.encode(lost))

    def rewind(self, position: int) -> None:
        """The history has changed from this position on."""
        if (followed := self._db.state(_FOLLOWED)) is not None:
            self._db.set_state(_FOLLOWED, min(followed, position - 1))

    def outgoing(self, paths: Iterable[str]) -> dict[str, Outgoing]:
        """The restricted ones among these files, before their versions change."""
        if not (self.rules.in_force.restricts or self._has_hidden):
            return {}
        versions = self._versions
        present = list(filter(None, map(versions.present, paths)))
        self.rules.prepare(version.path for version in present)
        found = (Outgoing(version, versions.origin(version)) for version in present)
        return {each.version.path: each for each in found if versions.strictness(each.origin)}

    def follow(
        self, since: Mapping[str, int], lineages: set[int | None], outgoing: dict[str, Outgoing]
    ) -> None:
        """`since` has each path whose versions changed, with the first position that did."""
        db = self._db
        if not db.state("has_past"):
            db.set_state(_FOLLOWED, None)
            return
        followed, end = db.state(_FOLLOWED), db.one("SELECT max(position) FROM commits") or 0
        db.set_state(_FOLLOWED, end)
        touched, start = dict(since), followed or 0
        if followed is None:
            touched = dict.fromkeys(db.column("SELECT DISTINCT path FROM versions"), 0)
        undone = f"DELETE FROM origins WHERE position > ? AND position < {NOW} RETURNING path"
        touched |= dict.fromkeys(db.column(undone, start), 0)
        stated = db.execute("SELECT path, origin FROM statements WHERE position > ?", (start,)).fetchall()
        touched.update((path, 0) for path, origin in stated if origin is None)
        db.executemany(f"DELETE FROM origins WHERE path = ? AND position = {NOW}", zip(touched))
        db.execute(f"DELETE FROM moved_folders WHERE position > ? AND position < {NOW}", (start,))
        if not self._may_affect_access([*touched, *(origin for _, origin in stated if origin)]):
            return
        versions = self._versions
        texts = Texts(versions, self._store)
        following = Following(versions, texts, self._store)
        for position in range(start + 1, end + 1):
            following.follow_commit(position)
        revealed = set() if followed is None else {path for path, origin in stated if origin is None}
        with closing(LocalRecord(self._store)) as record:
            sightings = Sightings(versions, texts, record, revealed)
            # A new sidecar knows nothing of files that have gone since the last look.
            seen = dict.fromkeys(record.paths() if followed is None else (), 0)
            for mark in record.folder_marks():
                if mark.path not in revealed:
                    following.follow_folder(end, mark.path, mark.origin)
            following.follow_files(touched)
            for version, origin in following.left_behind:
                sightings.mark(version, origin)
            committed = {path: each for path, each in outgoing.items() if each.version.first != NOW}
            for mark in sightings.follow({*since, *seen}, committed):
                following.follow_folder(end, mark.path, mark.origin)
            touched |= seen | dict.fromkeys(following.changed, 0)
            touched |= dict.fromkeys(sightings.apply_marks(touched), 0)
            sightings.remember(touched)
        self._set_hidden(touched, lineages)

    def suppose(self, paths: Collection[str], outgoing: dict[str, Outgoing]) -> None:
        """For files that are only staged: each is hidden if its path is, or if it was."""
        for path in paths:
            if self._versions.strictness(outgoing[path].origin if path in outgoing else path) == HIDDEN:
                self._db.execute(
                    f"UPDATE versions SET hidden = {HIDDEN_HERE} WHERE path = ? AND last = {NOW}", (path,)
                )

    def _is_unknown_to_git(self, mark: Mark, committing: Collection[str]) -> bool:
        versions = self._versions
        if mark.path.endswith("/"):
            return not self._db.one(
                "SELECT 1 FROM statements WHERE path = ? AND origin = ?", mark.path, mark.origin
            )
        version, moved_to = versions.latest(mark.path), versions.present(mark.origin)
        if not version or version.blob != mark.blob or versions.origin(version) != mark.origin:
            return False
        if version.first == NOW:
            return mark.path in committing
        is_shown_by_commit = moved_to and mark.origin in committing and moved_to.lineage == version.lineage
        return not is_shown_by_commit and versions.origin(version, NOW - 1) != mark.origin

    def _may_affect_access(self, paths: list[str]) -> bool:
        """Most vaults restrict nothing, and pay for nothing."""
        self.rules.prepare(paths)
        restricted = self.rules.in_force.restricts or self._has_hidden or has_record(self._store)
        return bool(restricted or any(map(self._versions.strictness, paths)))

    def _set_hidden(self, touched: Mapping[str, int], lineages: set[int | None]) -> None:
        """A version is hidden by its origin, or because a later version of its note is."""
        db, versions, flipped = self._db, self._versions, list[tuple[int, str]]()
        for path, position in touched.items():
            start = versions.latest(path, position - 1)
            for version in versions.where("path = ? AND first >= ?", path, start.first if start else 0):
                bit = HIDDEN_HERE if versions.strictness(versions.origin(version)) == HIDDEN else 0
                flipped += db.execute(
                    f"""UPDATE versions SET hidden = hidden & {HIDDEN_LATER} | ?1
                    WHERE path = ?2 AND first = ?3 AND hidden & {HIDDEN_HERE} != ?1 RETURNING id, key""",
                    (bit, path, version.first),
                )
                lineages.add(version.lineage)
        for lineage in lineages - {None}:
            last_hidden = f"SELECT max(first) FROM versions WHERE lineage = ? AND +hidden & {HIDDEN_HERE}"
            flipped += db.execute(
                f"""UPDATE versions SET hidden = hidden & {HIDDEN_HERE} | iif(first < ?1, {HIDDEN_LATER}, 0)
                WHERE lineage = ?2 AND NOT hidden & {HIDDEN_HERE} AND (hidden != 0) != (first < ?1)
                RETURNING id, key""",
                (db.one(last_hidden, lineage) or 0, lineage),
            )
        db.executemany("INSERT OR IGNORE INTO unflushed VALUES (?)", [(id,) for id, _ in flipped])
        if flipped:
            db.mark_changed("versions")
        if any(is_in_supersession(db, key) for key in {key for _, key in flipped}):
            db.mark_changed("supersession")

    @property
    def _has_hidden(self) -> bool:
        return bool(self._db.one("SELECT 1 FROM versions WHERE hidden != 0"))

    @property
    def _versions(self) -> Versions:
        """With the rules that the catalog was last updated for, whichever process did that."""
        stored = self._db.state("rules") or b"\x80"
        if not self._known or self._known[0] != stored:
            rules = Rules(msgspec.msgpack.decode(stored, type=InForce), self._store)
            self._known = stored, Versions(self._db, rules)
        return self._known[1]
