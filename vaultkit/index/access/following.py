"""Follows restricted notes through the history, one position at a time, and gives each version its origin."""

from collections.abc import Collection
from functools import cached_property, partial

from vaultkit.index.access.folders import MovedFolders
from vaultkit.index.access.rules import STRICTNESS
from vaultkit.index.access.texts import Departed, Text, Texts
from vaultkit.index.access.versions import OPENED, Version, Versions
from vaultkit.index.schema import NOW
from vaultkit.notes.resemblance import TELLING_PAIRS
from vaultkit.store import Store, blob_id

HIDDEN = STRICTNESS["hidden"]
# A move can be split over commits, as by `git commit -a`. So many commits' removals are kept in mind.
_REMOVALS_REMEMBERED = 20


class Following:
    def __init__(self, versions: Versions, texts: Texts, store: Store) -> None:
        self._versions, self._texts, self._store, self._db = versions, texts, store, versions.db
        self._folders = MovedFolders(versions)
        self.changed: set[str] = set()  # paths at which an earlier version's origin changed
        self.left_behind: list[tuple[Version, str]] = []  # their text is in an uncommitted hidden file

    def follow_commit(self, position: int) -> None:
        self._follow(position, self._versions.where("first = ?", position))
        for removed, kept in self._db.execute(
            "SELECT removed, kept FROM forks WHERE position = ?", (position,)
        ).fetchall():
            old, new = (self._versions.latest(path, position) for path in (removed, kept))
            if old and new:
                self._join(old, new, position)
        stated = "SELECT path, origin FROM statements WHERE position = ? ORDER BY rowid"
        for path, origin in self._db.execute(stated, (position,)).fetchall():
            self._apply_statement(position, path, origin)

    def follow_folder(self, position: int, new: str, old: str) -> None:
        """For a move that only this machine has seen. Both paths end in "/"."""
        if self._folders.came_from(new[:-1], position) != old[:-1]:
            self._folders.record(position, new[:-1], old[:-1])

    def follow_files(self, paths: Collection[str]) -> None:
        """For those of these files that are not committed."""
        present = [self._versions.latest(path) for path in paths]
        gone = (version for version in present if version and version.last != NOW)
        has_removals = any(self._versions.is_by_hand(version.last + 1) for version in gone)
        if not all(version and version.first == NOW for version in present):
            moved = self._db.column(f"DELETE FROM moved_folders WHERE position = {NOW} RETURNING 1")
            self._folders = MovedFolders(self._versions)
            # A file that has just gone may be any of the new ones.
            if moved or has_removals:
                present = list(self._versions.where(f"first = {NOW}"))
        arrived = [version for version in present if version and version.first == NOW]
        if arrived or has_removals:
            self._follow(NOW, arrived)
            self.changed.update(version.path for version in arrived)

    def _follow(self, position: int, arrived: list[Version]) -> None:
        versions = self._versions
        ended = versions.ended_at(position)
        by_lineage = {version.lineage: version for version in ended}
        before = {new: self._predecessor(new, by_lineage.get(new.lineage)) for new in arrived}
        moves = [(old, new) for new, old in before.items() if old and old.path != new.path]
        # An attachment has no lineage at its new path until that is committed.
        attachments = {version.key: version for version in ended if not version.content}
        moves += [
            (attachments[new.key], new) for new in arrived if new.lineage is None and new.key in attachments
        ]
        restricted = [(old.path, new.path) for old, new in moves if self._was_restricted(old, position)]
        moved_folders, moved_in_part = self._folders.notice(
            position, restricted, partial(self._is_in_commit, position)
        )
        for new, old in before.items():
            if old and old.path == new.path:
                if (carried := versions.carried(old, position - 1)) is not None:
                    versions.carry(new, position, carried)
                continue
            if old and versions.carried(old, position - 1) == OPENED:
                versions.carry(new, position, OPENED)
            if old:
                self._arrive(new, position, versions.origin(old, position - 1))
            for earlier_path in self._folders.earlier_paths(new.path, position):
                versions.tighten(new, position, earlier_path)
        for old_folder, new_folder in moved_folders:
            self._follow_renamed_rule(position, old_folder, new_folder)
        born = [new for new, old in before.items() if old is None]
        for new in born:
            self._follow_twins(position, new)
            # After a rebase, a whole folder's move leaves behind what another device wrote there.
            for old_folder, new_folder in moved_in_part:
                if new.path.startswith(f"{new_folder}/") and versions.is_by_hand(position):
                    versions.tighten(new, position, old_folder + new.path[len(new_folder) :])
        if versions.is_by_hand(position):
            self._guess(position, before, ended)
        for new, old in before.items():
            if old and self._level(new, position) == HIDDEN > self._level(old, position):
                origin = versions.origin(new, position)
                self._hide_forks(old, position, origin)
                if position == NOW:  # git may never record this move.
                    self._hide_past(old, position, origin)

    def _predecessor(self, new: Version, old: Version | None) -> Version | None:
        """git takes any two notes that were made from one template for a rename."""
        if not old or old.key == new.key or not old.content or not self._versions.is_by_hand(new.first):
            return old
        if not self._level(old, new.first):
            return old
        text = self._texts.of(old)
        return old if text.lives_on_in(self._texts.of(new)) and self._texts.is_telling(text, new) else None

    def _was_restricted(self, version: Version, position: int) -> bool:
        return bool(self._level(version, position)) or self._versions.rules.was_restricted(version.path)

    def _follow_renamed_rule(self, position: int, old: str, new: str) -> None:
        """Whoever renames a folder and its rule means the rule to go on covering what was in the folder."""
        versions = self._versions
        for version in versions.under(old, position - 1):
            if versions.rules.was_restricted(version.path):
                origin = new + version.path[len(old) :]
                for later in self._descendants(version, position):
                    if later != version and (
                        versions.carried(later) == OPENED or versions.rules.opens(later.path, origin)
                    ):
                        break
                    versions.tighten(later, position, origin)
                    self.changed.add(later.path)

    def _descendants(self, version: Version, position: int) -> list[Version]:
        """The version, its note's later ones, and the notes that verbs made from it, up to the position."""
        since = "lineage = ? AND +first >= ? AND +first <= ? ORDER BY first"
        made = "SELECT path, position FROM statements WHERE origin = ? AND position BETWEEN ? AND ?"
        rows = self._db.execute(made, (version.path, version.first, min(version.last + 1, position - 1)))
        starts = [version, *filter(None, (self._versions.latest(*row) for row in rows.fetchall()))]
        return [
            each
            for start in starts
            for each in self._versions.where(since, start.lineage, start.first, position)
        ]

    def _arrive(self, new: Version, position: int, origin: str) -> None:
        """The note comes to a new path, from where the rule at `origin` applied."""
        if self._versions.strictness(origin) and self._versions.rules.opens(new.path, origin):
            self._versions.carry(new, position, OPENED)
        else:
            self._versions.tighten(new, position, origin)

    def _follow_twins(self, position: int, new: Version) -> None:
        """A new file with the bytes or the id of a restricted one is that note come back, or a copy of it."""
        versions = self._versions
        twins = [twin for twin in self._twins(new) if twin.first < position]
        if not twins or self._is_agents(position):
            return
        living = [twin for twin in twins if twin.last >= position]
        if any(self._level(twin, position) < HIDDEN for twin in living) or not self._texts.of(new).identities:
            return
        latest = max(twins, key=lambda twin: (twin.last, twin.first))
        if not (living and new.content) or new.note_id or len(self._texts.of(new).pairs) >= TELLING_PAIRS:
            self._arrive(new, position, versions.origin(latest, position))
        if not living and self._level(new, position) == HIDDEN:
            self._hide_past(latest, position, versions.origin(new, position))

    def _guess(self, position: int, before: dict[Version, Version | None], ended: list[Version]) -> None:
        """Finds the moves that lineages miss. A restriction goes with the text, and hiding also goes back."""
        after = {old: new for new, old in before.items() if old}
        removed = [old for old in ended if old not in after and not self._lives_on(old)]
        for old in removed:
            self._follow_to_copies(position, old)
        changed = [new for new, old in before.items() if not old or old.blob != new.blob]
        has_births = any(old is None for old in before.values())
        left = removed + [old for old, new in after.items() if old.blob != new.blob]
        earlier = self._recently_removed(position) if has_births else []
        if not changed or not (earlier or removed or (left and len(changed) > 1)):
            return
        levels = {version: self._level(version, position) for version in (*changed, *left, *earlier)}
        lowest, highest = min(levels[new] for new in changed), max(levels[new] for new in changed)
        left, earlier = (
            [old for old in group if levels[old] > lowest or levels[old] < highest == HIDDEN]
            for group in (left, earlier)
        )
        text = self._texts.of
        left = [old for old in left if old not in after or not text(old).lives_on_in(text(after[old]))]
        sources: dict[Text, Version] = {text(old): old for old in (*earlier, *left)}
        if not sources:
            return
        departed = Departed(map(text, left), map(text, earlier))
        hashed = any(not old.content for old in sources.values())
        for new in changed:
            previous = before[new]
            for found in departed.found_in(text(new, hashed=hashed)):
                old = sources[found]
                # Only a new file can be a note that left earlier, or be known by its name alone.
                if previous and not (old in left and self._has_gained(found, previous, new)):
                    continue
                if self._texts.is_telling(found, new):
                    self._join(old, new, position)

    def _join(self, old: Version, new: Version, position: int) -> None:
        """The text of `old` has gone to `new`."""
        self._arrive(new, position, self._versions.origin(old, position))
        self.changed.add(new.path)
        if self._level(new, position) == HIDDEN:
            self._hide_past(old, position, self._versions.origin(new, position))

    def _has_gained(self, text: Text, previous: Version, new: Version) -> bool:
        return text.lives_on_in(self._texts.of(new)) and not text.lives_on_in(self._texts.of(previous))

    def _follow_to_copies(self, position: int, removed: Version) -> None:
        """Some tools move a file by copying it, and remove the original later."""
        for copy in self._twins(removed):
            if removed.first < copy.first < position <= copy.last and self._texts.of(copy).identities:
                self._join(removed, copy, position)

    def _hide_past(self, old: Version, position: int, origin: str) -> None:
        if self._versions.tighten(old, position, origin):
            self.changed.add(old.path)
            if position == NOW:
                self.left_behind.append((old, origin))
            self._hide_forks(old, position, origin)

    def _hide_forks(self, version: Version, position: int, origin: str) -> None:
        ended = """SELECT removed, position FROM versions CROSS JOIN forks ON kept = path
            WHERE lineage = ? AND position BETWEEN first AND last AND position <= ?"""
        for path, merged_at in self._db.execute(ended, (version.lineage, position)).fetchall():
            if fork := self._versions.latest(path, merged_at):
                self._hide_past(fork, position, origin)

    def _apply_statement(self, position: int, path: str, origin: str | None) -> None:
        versions = self._versions
        if path.endswith("/"):
            self._folders.record(position, path.removesuffix("/"), origin and origin.removesuffix("/"))
            for inside in versions.under(path.removesuffix("/"), position):
                if origin and inside.last >= position:
                    versions.tighten(inside, position, origin + inside.path[len(path) :])
                    self.changed.add(inside.path)
        elif version := versions.latest(path, position):
            self.changed.add(path)
            if origin is None:
                versions.carry(version, position, OPENED)
                return
            source = versions.latest(origin, position)
            if source and source.last >= position - 1:
                origin = versions.origin(source, position)
            # What an agent makes from a note that it may only read is its own.
            if versions.strictness(origin) == HIDDEN or not self._is_agents(position):
                versions.tighten(version, position, origin)

    def _twins(self, version: Version) -> list[Version]:
        where = self._versions.where
        if version.content:
            twins = where("content = ? OR note_id = ?", version.content, version.note_id)
        else:
            twins = where("key = ? AND +blob = ?", version.key, version.blob)
            if blob := self._telling_blob(version):
                twins += where("kind = 'attachment' AND blob = ?", blob)
        return [twin for twin in dict.fromkeys(twins) if twin != version]

    def _telling_blob(self, attachment: Version) -> str | None:
        """One that is not committed is read only if a hidden one has its size."""
        blob = attachment.blob
        if not blob and self._size(attachment) in self._hidden_sizes:
            blob = self._texts.blob_of(attachment)
        return blob if len(blob) == 40 and blob != blob_id(b"") else None

    @cached_property
    def _hidden_sizes(self) -> set[int | None]:
        committed = self._versions.where(f"kind = 'attachment' AND +first < {NOW} AND +last = {NOW}")
        return {self._size(each) for each in committed if self._level(each, NOW) == HIDDEN}

    def _size(self, version: Version) -> int | None:
        size: int | None = self._db.one("SELECT size FROM files WHERE path = ?", version.path)
        return size

    def _recently_removed(self, position: int) -> list[Version]:
        latest = f"""SELECT DISTINCT position FROM changes INDEXED BY changes_removals
            WHERE blob IS NULL AND position < ? ORDER BY position DESC LIMIT {_REMOVALS_REMEMBERED}"""
        removals = self._db.execute(
            f"""SELECT path, position FROM changes c INDEXED BY changes_removals
            WHERE blob IS NULL AND position IN ({latest}) AND NOT EXISTS (
                SELECT 1 FROM changes WHERE lineage = c.lineage AND position >= c.position AND position < ?1
                AND blob IS NOT NULL)""",
            (position,),
        ).fetchall()
        return list(filter(None, (self._versions.latest(path, at) for path, at in removals)))

    def _lives_on(self, version: Version) -> bool:
        return bool(self._versions.where("lineage = ? AND +first = ?", version.lineage, version.last + 1))

    def _level(self, version: Version, position: int) -> int:
        return self._versions.strictness(self._versions.origin(version, position))

    def _is_in_commit(self, position: int, path: str) -> bool:
        commit = self._db.one("SELECT id FROM commits WHERE position = ?", position)
        return commit is None or self._store.file_at(commit, path) is not None

    def _is_agents(self, position: int) -> bool:
        return bool(self._db.one("SELECT role = 'agent' FROM commits WHERE position = ?", position))
