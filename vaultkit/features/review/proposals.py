"""Proposals: commits on refs of their own, each on top of what HEAD was when an agent made it."""

import re
from collections.abc import Mapping

from msgspec import Struct

from vaultkit.core.transaction import PROPOSALS
from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.features.review.differences import File
from vaultkit.features.review.replaying import Patch
from vaultkit.index.schema import NOW
from vaultkit.store import Change, Commit, Store


class Proposed(Struct, frozen=True):
    id: str
    commit: Commit
    patches: list[Patch]  # those that the caller may see
    partial: bool  # it has others too, so its message is not for this caller


def waiting(view: View) -> list[Proposed]:
    """Oldest first."""
    found = (_read(view, ref, commit) for ref, commit in view.index.store.refs(PROPOSALS).items())
    return sorted(filter(None, found), key=lambda each: (each.commit.time, each.id))


def find_proposal(view: View, id: str) -> Proposed:
    ref = PROPOSALS + id.strip().lower()
    commit = view.index.store.refs(PROPOSALS).get(ref)
    if not commit or not (found := _read(view, ref, commit)):
        raise VaultError("not_found", f'No proposal "{id[:50]}" is waiting. `proposals` lists them.')
    return found


def waiting_for(store: Store, changes: Mapping[str, Change]) -> str | None:
    """The id of a proposal that makes just these changes, but for the ids that new notes were given."""

    def essence(before: bytes | None, after: bytes | None) -> list[bytes | None]:
        if before is None and after:
            after = re.sub(rb"(?m)^id: [-0-9a-f]{36}\r?\n", b"", after, count=1)
        # Git may store other line endings than a file has on disk.
        return [each and each.replace(b"\r\n", b"\n") for each in (before, after)]

    for ref, id in store.refs(PROPOSALS).items():
        if not (commit := store.read_commit(id)) or not commit.parents:
            continue
        paths = {path for each in store.recorded(commit) for path in (each.path, each.previous) if path}
        if paths == changes.keys() and all(
            essence(store.file_at(commit.parents[0], path), store.file_at(id, path))
            == essence(change.before, change.after)
            for path, change in changes.items()
        ):
            return ref.removeprefix(PROPOSALS)
    return None


def _read(view: View, ref: str, commit_id: str) -> Proposed | None:
    store = view.index.store
    if not (commit := store.read_commit(commit_id)):
        return None
    view.need_past()
    parent = commit.parents[0] if commit.parents else None
    # After a reset or a rebase its parent has no position, and today's paths must do.
    position = view.db.one("SELECT position FROM commits WHERE id = ?", parent) or NOW
    then = view.but(position=position, hide=False)
    recorded = store.recorded(commit)
    moved = {each.previous for each in recorded if each.previous}

    def file(commit: str | None, path: str) -> File | None:
        data = store.file_at(commit, path) if commit else None
        return None if data is None else File(path, data)

    patches, partial = [], False
    for each in recorded:
        if each.path in moved and not each.blob:
            continue
        old = each.previous or each.path
        base = None if old in moved and not each.previous else file(parent, old)
        node = then.file(old) if base else None
        closed = "hidden" in map(view.index.access.level, (old, each.path))
        if view.hide and (closed or (node and node.hidden)):
            partial = True
            continue
        goal = file(commit.id, each.path)
        patches.append(Patch(node.lineage if node else None, base, goal, position, position, bool(moved)))
    if view.hide and not patches:
        return None
    return Proposed(ref.removeprefix(PROPOSALS), commit, patches, partial)
