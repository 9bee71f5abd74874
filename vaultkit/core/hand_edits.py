"""Commits hand edits, apart from any verb's change, so that blame and undo stay right."""

from collections.abc import Collection

from msgspec import Struct
from msgspec.structs import replace

from vaultkit.core.removals import CONFIRMED, REMOVALS, HandEdits, Hold, added_secret, secret_hold
from vaultkit.errors import VaultError
from vaultkit.index.indexer import Index
from vaultkit.store import Message

HAND_EDIT = Message("edited outside vaultkit")
_MOST_NAMED = 20


class Snapshot(Struct, frozen=True):
    commit: str | None
    paths: list[str]
    held: dict[str, Hold]

    def notices(self) -> list[str]:
        lines = [f"Not committed: {path} {hold.detail}." for path, hold in sorted(self.held.items())]
        if len(lines) > _MOST_NAMED:
            lines[_MOST_NAMED:] = [f"Not committed: {len(lines) - _MOST_NAMED} more."]
        return lines


def snapshot(index: Index, paths: Collection[str], message: Message = HAND_EDIT) -> Snapshot:
    """Commits these files as found, each move whole. The caller holds the lock."""
    wanted, store = set(paths), index.store
    if not wanted or not store.hand_edits(wanted):
        return _commit(index, sorted(wanted), {}, message, guard=True)
    known = wanted | index.uncommitted() if index.has_past else None
    edits = HandEdits(index, known)
    if held := {path: hold for path, hold in edits.held.items() if path in wanted}:
        return Snapshot(None, [], held)
    moves = {old: new for old, new in edits.moves.items() if old in wanted or new in wanted}
    wanted |= {*moves, *moves.values()}
    return _commit(index, sorted(wanted), moves, _with_origins(index, wanted, message), guard=True)


def commit_hand_edits(
    index: Index,
    edits: HandEdits,
    message: Message = HAND_EDIT,
    *,
    guard: bool = True,
    confirmed: bool = False,
) -> Snapshot:
    """Commits all that is ready. The caller holds the lock."""
    if edits.gone & edits.ready - edits.moves.keys():
        message = replace(message, trailers=((REMOVALS, CONFIRMED if confirmed else "unconfirmed"),))
    done = _commit(
        index, sorted(edits.ready), edits.moves, _with_origins(index, edits.ready, message), guard=guard
    )
    return replace(done, held=edits.held | done.held)


def _with_origins(index: Index, paths: set[str], message: Message) -> Message:
    """What only this machine knows of moved notes goes with the commit, so that clones agree."""
    follows = tuple(index.access.unrecorded(paths)) if index.is_open else ()
    return replace(message, follows=follows, allow_empty=bool(follows) and not paths)


def _commit(
    index: Index, paths: list[str], moves: dict[str, str], message: Message, *, guard: bool
) -> Snapshot:
    held: dict[str, Hold] = {}
    origins = {new: old for old, new in moves.items()}

    def accept(path: str, data: bytes) -> bool:
        if guard and (secret := added_secret(index, path, data)):
            if path not in origins:
                held[path] = secret_hold(secret)
            elif added_secret(index, origins[path], data):
                raise VaultError("stale", "A moved file changed while it was being committed. Try again.")
        return path not in held

    message = replace(message, trailers=(("Role", "person"), *message.trailers))
    commit = index.store.snapshot(paths, message, accept=accept) if paths or message.follows else None
    if commit and index.is_open:
        index.refresh(())
    return Snapshot(commit, [path for path in paths if commit and path not in held], held)
