"""Where a write that needs approval waits: in a commit on a ref of its own."""

import re
from collections.abc import Callable, Mapping
from hashlib import sha256

from vaultkit.store import Change, Store

PROPOSALS = "refs/vaultkit/proposals/"


def proposal_id(
    store: Store, changes: Mapping[str, Change], may_be_named: Callable[[str], bool]
) -> tuple[str, bool]:
    """The id for these changes, and whether a proposal that makes just them is waiting under it.

    It is a hash, so that no other proposal need be read. Files that the caller may not see are no part of it.
    """
    wanted = {path: _comparable(change.before, change.after) for path, change in changes.items()}
    digest = sha256(ascii([(path, wanted[path]) for path in sorted(wanted) if may_be_named(path)]).encode())
    while commit := store.resolve(PROPOSALS + digest.hexdigest()[:8])[1]:
        if _changes_of(store, commit) == wanted:
            return digest.hexdigest()[:8], True
        digest.update(b"next")
    return digest.hexdigest()[:8], False


def _changes_of(store: Store, id: str) -> dict[str, list[bytes | None]]:
    if not (commit := store.read_commit(id)) or not commit.parents:
        return {}
    paths = {path for each in store.recorded(commit) for path in (each.path, each.previous) if path}
    return {
        path: _comparable(store.file_at(commit.parents[0], path), store.file_at(id, path)) for path in paths
    }


def _comparable(before: bytes | None, after: bytes | None) -> list[bytes | None]:
    """Without the id that a new note was given, and with line endings as git may store them."""
    if before is None and after:
        after = re.sub(rb"(?m)^id: [-0-9a-f]{36}\r?\n", b"", after, count=1)
    return [each and each.replace(b"\r\n", b"\n") for each in (before, after)]
