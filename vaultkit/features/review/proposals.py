"""Proposals: commits on refs of their own, each on top of what HEAD was when an agent made it."""

from msgspec import Struct

from vaultkit.core.proposals import PROPOSALS
from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.features.review.replaying import Patch
from vaultkit.index.read.commits import position_of
from vaultkit.index.read.history import hides_change
from vaultkit.store import Commit, File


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


def _read(view: View, ref: str, commit_id: str) -> Proposed | None:
    store = view.index.store
    if not (commit := store.read_commit(commit_id)):
        return None
    parent = commit.parents[0] if commit.parents else None
    # After a reset or a rebase its parent has no position, and today's paths must do.
    position = position_of(view, parent) or view.at_present().position
    then = view.but(position=position, hide=False)
    recorded = store.recorded(commit)
    moved = {each.previous: each.path for each in recorded if each.previous}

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
        if hides_change(view, position, old, each.path):
            partial = True
            continue
        goal = file(commit.id, each.path)
        patches.append(Patch(node.lineage if node else None, base, goal, position, position, moved))
    if view.hide and not patches:
        return None
    return Proposed(ref.removeprefix(PROPOSALS), commit, patches, partial)
