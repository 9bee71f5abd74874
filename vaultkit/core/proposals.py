"""Where a write that needs approval waits: in a commit on a ref of its own."""

import re
from collections.abc import Mapping

from vaultkit.store import Change, Store

PROPOSALS = "refs/vaultkit/proposals/"


def same_proposal(store: Store, changes: Mapping[str, Change]) -> str | None:
    """The id of a proposal that makes just these changes, but for the ids that new notes were given."""

    def comparable(before: bytes | None, after: bytes | None) -> list[bytes | None]:
        if before is None and after:
            after = re.sub(rb"(?m)^id: [-0-9a-f]{36}\r?\n", b"", after, count=1)
        # Git may store other line endings than a file has on disk.
        return [each and each.replace(b"\r\n", b"\n") for each in (before, after)]

    for ref, id in store.refs(PROPOSALS).items():
        if not (commit := store.read_commit(id)) or not commit.parents:
            continue
        paths = {path for each in store.recorded(commit) for path in (each.path, each.previous) if path}
        if paths == changes.keys() and all(
            comparable(store.file_at(commit.parents[0], path), store.file_at(id, path))
            == comparable(change.before, change.after)
            for path, change in changes.items()
        ):
            return ref.removeprefix(PROPOSALS)
    return None
