"""Transaction: stages changes in memory, passes one check, and commits them all or none."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256

from msgspec.structs import replace

from vaultkit.config import MAX_FILE_BYTES
from vaultkit.core.caller import Caller
from vaultkit.core.hand_edits import HAND_EDIT, snapshot
from vaultkit.core.lookup import ANY_FILE, resolve
from vaultkit.core.proposals import PROPOSALS, same_proposal
from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.index.kinds import is_dotted
from vaultkit.index.schema import NOW
from vaultkit.notes.note import Note
from vaultkit.notes.resolution import name_key
from vaultkit.notes.text import decode, encode
from vaultkit.results import Written
from vaultkit.store import Change, Message

_UNNAMED = "A note that links here"
_MOVED_FROM = f"""
    SELECT old.path FROM versions moved CROSS JOIN versions old ON old.lineage = moved.lineage
    WHERE moved.path = ? AND moved.first = {NOW} AND +old.last = {NOW - 1} AND old.path != moved.path"""


class Transaction:
    """Files are named by path. `view` stays the state before; `pending()` is the state after."""

    def __init__(self, view: View, caller: Caller, verb: str, why: str = "") -> None:
        self.view, self.caller, self.verb, self.why = view, caller, verb, why
        self.store = view.index.store
        self.renamed: dict[str, str] = {}
        self.repairs: set[str] = set()  # changed only so that their links still lead where they did
        self.notices: list[str] = []
        self._follows: dict[tuple[str, str], None] = {}
        self.precondition: Callable[[Transaction, str], None] | None = None  # for the note of the reply
        self._before: dict[str, bytes | None] = {}
        self._after: dict[str, bytes | None] = {}
        self._staged_by_key: dict[str, set[str]] = {}

    @property
    def changes(self) -> dict[str, Change]:
        before = self._before
        return {
            path: Change(before[path], after) for path, after in self._after.items() if after != before[path]
        }

    def read(self, path: str) -> bytes | None:
        if path not in self._before:
            require_inside(path)
            stamp = self.store.stamp(path)
            if stamp and stamp[0] > MAX_FILE_BYTES:
                raise _too_large(path)
            self._before[path] = self.store.read(path) if stamp else None
        return self._after.get(path, self._before[path])

    def text(self, path: str) -> str:
        if (data := self.read(path)) is None:
            raise VaultError(
                "stale", f"{self._shown(path)} has just been moved or removed. Look it up again."
            )
        try:
            return decode(data)
        except UnicodeDecodeError as error:
            raise VaultError(
                "format", f"{self._shown(path)} is not UTF-8, so it is left alone. Save it as UTF-8."
            ) from error

    def note(self, path: str) -> Note:
        from vaultkit.notes.parse import parse_note

        return parse_note(self.text(path), self.view.zone)

    def paths_named(self, key: str) -> list[str]:
        """The files that will have this name key, hidden ones too: a link must hold for every reader."""
        known = self.view.but(hide=False).named(key).keys() | self._staged_by_key.get(key, set())
        return sorted(path for path in known if self._after.get(path, b"") is not None)

    def expect(self, name: str, hash: str) -> None:
        path = resolve(self.view, name, ANY_FILE).path
        actual = sha256(self.read(path) or b"").hexdigest()
        if len(hash.strip()) < 8 or not actual.startswith(hash.strip().lower()):
            raise VaultError("stale", f"{path} has changed since it had that hash. Read it again with at.")

    def write(self, path: str, content: str | bytes | None) -> None:
        """Text keeps the file's BOM and line endings. None removes the file."""
        present = self.read(path)
        data = encode(content, present) if isinstance(content, str) else content
        if data and len(data) > MAX_FILE_BYTES:
            raise _too_large(path)
        self._after[path] = data
        self._staged_by_key.setdefault(name_key(path), set()).add(path)
        self.repairs.discard(path)

    def repair(self, path: str, text: str) -> None:
        untouched = path not in self._after or path in self.repairs
        self.write(path, text)
        if untouched:
            self.repairs.add(path)

    def set_properties(self, path: str, properties: Mapping[str, object]) -> None:
        """None removes one."""
        from vaultkit.notes.properties import set_properties

        text = self.text(path)
        try:
            self.write(path, set_properties(text, properties))
        except VaultError as error:
            raise VaultError(error.code, f"{path}: {error}") from error

    def move(self, old: str, new: str) -> None:
        if self.read(new) is not None:
            raise VaultError("exists", f"{new} exists already. Choose another name.")
        self.write(new, self.read(old))
        self.write(old, None)
        self.renamed[old] = new

    def derive(self, path: str, source: str) -> None:
        """The new note is made from `source`, so whatever restricts that, now or later, restricts it too."""
        for origin in (source, self.view.index.access.origin(source)):
            self._follows[origin, path] = None

    @contextmanager
    def pending(self) -> Iterator[View]:
        """The vault as it will be, but for full-text search. Use no other view meanwhile."""
        with self.view.index.supposing({path: change.after for path, change in self.changes.items()}):
            yield self.view.but()

    def commit(
        self,
        subject: str,
        path: str | None = None,
        *,
        dry_run: bool = False,
        trailers: tuple[tuple[str, str], ...] = (),
        second_parent: str | None = None,
        allow_empty: bool = False,
        needs_approval: str | None = None,
    ) -> Written:
        """`path` is what the reply is about. `needs_approval` is a reason that only the verb knows."""
        from vaultkit.core.write_policy import judge

        changes, commit, proposal, repeated = self.changes, None, None, None
        if changes or allow_empty or second_parent:
            if self.precondition and path:
                self.precondition(self, path)
            reason = judge(self, subject, merging=second_parent is not None) or needs_approval
            existing = [
                each
                for each, change in changes.items()
                if change.before is not None or self._was_committed(each)
            ]
            # For new notes alone, the store's own check comes soon enough and can name no hidden one.
            if dry_run or existing:
                self._require_writable(changes)
            if reason and self.caller.agent:
                repeated = same_proposal(self.store, changes)
                proposal = repeated or os.urandom(4).hex()
                trailers += (("Needs-Approval", reason),)
                self.notices.append(f"It needs approval because it {reason}.")
                self.notices += ["The same change was proposed before."] * bool(repeated)
            if not (dry_run or repeated):
                self._commit_hand_edits(existing)
                message = self._message(subject, trailers, allow_empty)
                ref = PROPOSALS + proposal if proposal else None
                commit = self.store.commit(changes, message, ref=ref, second_parent=second_parent)
        paths = sorted(filter(self._may_be_named, changes)) if commit or dry_run or repeated else []
        if commit and not proposal:
            self.view.workspace.absorb(changes)
        return Written(
            path=path,
            paths=paths,
            commit=None if proposal else commit,
            proposal=proposal if commit else repeated,
            renamed_from=[old for old in paths if old in self.renamed and changes[old].after is None],
            notices=tuple(self.notices),
        )

    def _require_writable(self, paths: Collection[str]) -> None:
        self.store.check_writable(filter(self._may_be_named, paths))
        if closed := [path for path in paths if not self._may_be_named(path)]:
            try:
                self.store.check_writable(closed)
            except VaultError as error:
                raise VaultError(error.code, f"{_UNNAMED} cannot be changed now. Ask a person.") from None

    def _shown(self, path: str) -> str:
        return path if self._may_be_named(path) else _UNNAMED

    def _may_be_named(self, path: str) -> bool:
        return not (self.view.hide and self.view.index.access.level(path) == "hidden")

    def _commit_hand_edits(self, existing: list[str]) -> None:
        message = replace(HAND_EDIT, recorded_at=self.view.moment)
        # A move by hand is committed whole, or the note would lose its history.
        vacated = [old for path in existing if (old := self.view.db.one(_MOVED_FROM, path))]
        for path, hold in snapshot(self.view.index, existing + vacated, message).held.items():
            if hold.kind != "secret":
                why = "has vanished, and waits for a person" if self.view.hide else hold.detail
                raise VaultError("git_state", f"Nothing was changed: {self._shown(path)} {why}.")
            named = self._may_be_named(path)
            where = path if named else "a note that links here"
            raise VaultError(
                "secret",
                f"A hand edit would have to be committed first, and {where} "
                f"{hold.detail if named else 'looks like a secret'}. A person can also remove the secret.",
            )

    def _was_committed(self, path: str) -> bool:
        return self.view.db.one("SELECT 1 FROM changes WHERE path = ?", path) is not None

    def _message(self, subject: str, trailers: tuple[tuple[str, str], ...], allow_empty: bool) -> Message:
        caller = self.caller
        ours = {
            "Verb": self.verb,
            "Role": caller.role,
            "Actor": caller.actor or ("agent" if caller.agent else None),
            "Session": caller.session(),
            "Initiative": self.view.initiative,
        }
        given = tuple((key, value) for key, value in ours.items() if value) + trailers
        renamed, follows = tuple(self.renamed.items()), tuple(self._follows)
        return Message(subject, self.why, given, renamed, self.view.moment, allow_empty, follows)


def require_inside(path: str) -> None:
    parts = path.replace("\\", "/").split("/")
    if ".." in parts or "" in parts or os.path.splitdrive(path)[0]:
        raise VaultError("forbidden", f'"{path[:200]}" is outside the vault. Give a path within it.')
    if is_dotted(path):
        raise VaultError("forbidden", f'"{path[:200]}" is in a dot-folder, which holds no notes.')


def _too_large(path: str) -> VaultError:
    return VaultError("limit", f"{path} is over the limit of {MAX_FILE_BYTES >> 20} MB for a note. Split it.")
