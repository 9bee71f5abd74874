"""Which turns the vault has ever taken. Each commit that takes some says so in trailers.

A trailer reaches every clone, and outlasts `forget` and `purge`. It is made from a turn's id and time and
never from its text, so it gives nothing away of what was purged.
"""

from base64 import urlsafe_b64encode
from contextlib import suppress
from hashlib import blake2b
from uuid import UUID

from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.features.conversations.turns import Conversation, Turn
from vaultkit.features.review import undone
from vaultkit.index.read.commits import commit_id, find_commits, record_of
from vaultkit.index.read.conversations import RECORD, note_id
from vaultkit.index.read.where import with_id
from vaultkit.notes.identity import is_uuid

_TRAILER = "Conversation"  # its UUID, how many notes it has, and the keys of the turns taken


def turn_key(conversation: Conversation, turn: Turn) -> str:
    """A fork copies turns with their UUIDs, so such a turn has one key in whichever conversation it is."""
    scope = "" if is_uuid(turn.id) else conversation.id
    identity = ascii((conversation.client, scope, turn.id, turn.speaker, int(turn.time or 0)))
    return urlsafe_b64encode(blake2b(identity.encode(), digest_size=6).digest()).decode()


class Taken:
    def __init__(self) -> None:
        self.keys: set[str] = set()
        self.parts: dict[UUID, int] = {}
        self._commits_read: set[str] = set()

    def catch_up(self, view: View) -> None:
        """Reads the commits that it has not read yet: other processes may take turns too."""
        store = view.index.store
        if store.shallow:
            raise VaultError(
                "git_state",
                "A shallow clone cannot tell what was forgotten. Run `git fetch --unshallow`.",
            )
        reversed_imports = _undone_imports(view)
        for position in find_commits(view, verbs=["import", RECORD], or_squashed=True):
            if (id := commit_id(view, position)) in self._commits_read:
                continue
            self._commits_read.add(id)
            commit = store.read_commit(id)
            for value in commit.every_trailer(_TRAILER) if commit else ():
                with suppress(ValueError):  # A person may have reworded the message.
                    name, parts, *keys = value.split()
                    if position not in reversed_imports or _was_removed(view, UUID(name), int(parts)):
                        self.add(UUID(name), int(parts), keys)

    def add(self, conversation: UUID, parts: int, keys: list[str]) -> tuple[str, str]:
        """Marks these turns as taken, and gives the commit trailer that records it."""
        self.keys.update(keys)
        self.parts[conversation] = max(parts, self.parts.get(conversation, 0))
        return _TRAILER, f"{conversation} {parts} {' '.join(keys)}"


def _undone_imports(view: View) -> set[int]:
    """The positions of the imports that can be made again. A later purge may have meant their text."""
    last_purge = max(find_commits(view, verbs=["purge"]), default=0)
    return undone(view).keys() & find_commits(view, verbs=["import"], after=last_purge)


def _was_removed(view: View, conversation: UUID, parts: int) -> bool:
    """Whether one of its notes went by anything but an undo."""
    for part in range(1, parts + 1):
        versions = view.versions(with_id(note_id(conversation, part)))
        if versions and not versions[-1].is_present:
            removal = find_commits(view, positions=[versions[-1].last + 1])
            if not removal or record_of(view, removal[0]).verb != "undo":
                return True
    return False
