"""Sync: one person's whole vault on several devices, through its own git remote."""

import os
from collections.abc import Iterator, Mapping
from tempfile import TemporaryDirectory

from msgspec import Struct
from msgspec.structs import replace

from vaultkit.config import CONFIG_FILE, parse_config
from vaultkit.core import hand_edits
from vaultkit.core.call import Call
from vaultkit.core.protections import uncommitted_settings
from vaultkit.core.removals import HandEdits, Hold
from vaultkit.core.settings_copy import copy_obsidian_settings
from vaultkit.declare.declaration import command
from vaultkit.errors import VaultError
from vaultkit.features.sync.branches import BranchMerge, conflict_in
from vaultkit.features.sync.left_behind import left_behind, own_settings, share_ignore_rules
from vaultkit.features.team import Clouds, Remote, attempts, is_cloud, is_unused, same_place
from vaultkit.results import Report, counted
from vaultkit.store import Change, Message, Store, run_git


class Synced(Report, frozen=True, kw_only=True):
    remote: str
    commit: str | None
    received: list[str]
    pushed: bool
    conflicts: dict[str, str]  # by path: where the two versions are
    left_behind: dict[str, str]  # by path: why

    def _lines(self) -> Iterator[str]:
        done = [f"received {counted(len(self.received), 'file')}"] if self.received else []
        if self.pushed:
            done.append("pushed")
        state = "Partly synced" if self.left_behind else "In step"
        yield f"{state} with {self.remote}" + (f": {', '.join(done)}" if done else "")
        yield from (f"Not synced: {path} {why}." for path, why in self.left_behind.items())
        yield from (f"Conflict in {path}: {what}" for path, what in self.conflicts.items())


class _Progress(Struct):
    """What the rounds of one sync have done so far."""

    remote: str
    head: str | None = None
    received: set[str] = set()
    pushed: bool = False
    conflicts: dict[str, str] = {}
    held: dict[str, Hold] = {}
    left_behind: dict[str, str] = {}
    kept: set[str] = set()  # Obsidian's files that stayed as this device has them
    newly_ignored: list[str] = []  # added to .gitignore, since only this device's rules hid them


@command(for_people=True, writes=True, reaches_out=True)
def sync(call: Call, clouds: Clouds) -> Synced:
    """Bring this vault and its own git remote in step: snapshot, fetch, merge, push.

    A true conflict keeps both versions, where `lint` shows them. It never forces a push.
    """
    done = _bring_in_step(call, clouds)
    ignored = (
        f"Added {path} to .gitignore: git ignores it here, so it is hidden on your other devices too."
        for path in done.newly_ignored
    )
    kept = (
        f"The other device changed {path}. This one keeps its own, so their answers may differ."
        for path in sorted(done.kept)
    )
    return Synced(
        remote=done.remote,
        commit=done.head,
        received=sorted(done.received),
        pushed=done.pushed,
        conflicts=done.conflicts,
        left_behind=done.left_behind,
        notices=(*ignored, *kept, *map(str, uncommitted_settings(call.workspace.store))),
    )


def _bring_in_step(call: Call, clouds: Clouds) -> _Progress:
    """The vault's lock is held to snapshot and merge, never over the network."""
    call.workspace.create_if_blank()
    store = call.workspace.store
    name, branch = _upstream(store)
    label = f'the remote "{name}"'
    remote, outcome = Remote(store.work_tree, name, label), _Progress(name)
    _require_no_cloud_address(store, name, clouds)
    copy_obsidian_settings(store)
    for _ in attempts(label):
        tips = _fetch(store, remote, name, branch)
        if not (theirs := tips.get(branch)) and tips:
            raise VaultError(
                "git_state",
                f'The remote "{name}" has no branch {branch}, only {", ".join(sorted(tips)[:5])}. To use '
                f"one of those, run `git branch -m NAME`; to start another, `git push -u {name} {branch}`.",
            )
        with call.workspace.writing() as index:
            message = replace(hand_edits.HAND_EDIT, recorded_at=call.workspace.clock())
            edits = HandEdits(index)
            outcome.held = hand_edits.commit_hand_edits(index, edits, message).held
            subject = "sync: ignore on every device what this one ignores"
            outcome.newly_ignored += share_ignore_rules(
                store, replace(message, subject=subject, trailers=(("Role", "person"),))
            )
            if not (ours := store.head()):
                raise VaultError("git_state", "This vault has no commit yet. Run `vaultkit init` first.")
            _require_nothing_purged(store, name, branch, ours, theirs)
            if theirs and not store.is_ancestor(theirs, ours):
                _bring_in(call, store, ours, theirs, outcome)
            head = outcome.head = store.head() or ours
            outcome.left_behind = left_behind(call.workspace.index, outcome.held)
        if theirs:
            run_git(store.work_tree, "update-ref", f"refs/remotes/{name}/{branch}", theirs, check=False)
        early = [path for path in edits.removed_early if theirs and _only_in(store, theirs, head, path)]
        if early:
            why = "vanished just before the others, so nothing is pushed until your `vaultkit snapshot`"
            outcome.left_behind |= dict.fromkeys(sorted(early), why)
            break
        outcome.pushed = head != theirs
        if head == theirs or remote.push(head, branch):
            break
    return outcome


def _only_in(store: Store, commit: str, other: str, path: str) -> bool:
    return store.file_at(commit, path) is not None and store.file_at(other, path) is None


def _upstream(store: Store) -> tuple[str, str]:
    """The remote's name and its branch."""
    if store.prefix:
        message = "This vault is part of a larger repository, all of which sync would push. Use git itself."
        raise VaultError("git_state", message)
    branch = store.branch_to_write()[0].removeprefix("refs/heads/")
    remotes = _git_lines(store, "remote")
    tracked = [name for name in _git_lines(store, "config", f"branch.{branch}.remote") if name in remotes]
    if tracked and (merged := _git_lines(store, "config", f"branch.{branch}.merge")):
        return tracked[0], merged[0].removeprefix("refs/heads/")
    if "origin" in remotes or len(remotes) == 1:
        return "origin" if "origin" in remotes else remotes[0], branch
    raise VaultError(
        "git_state",
        "This vault has no remote to sync with. Make a private, empty repository, and run "
        "`git remote add origin URL` in the vault.",
    )


def _require_no_cloud_address(store: Store, name: str, clouds: Clouds) -> None:
    fetched_from = _git_lines(store, "remote", "get-url", "--", name)
    pushed_to = _git_lines(store, "remote", "get-url", "--push", "--all", "--", name)
    for cloud in clouds.all():
        if any(same_place(cloud.state.url, url, store.work_tree) for url in fetched_from + pushed_to):
            raise _is_a_cloud(name)
    for url in pushed_to:
        if url not in fetched_from:
            _fetch(store, Remote(store.work_tree, url, f'the push address of "{name}"'), name, "")


def _fetch(store: Store, remote: Remote, name: str, branch: str) -> dict[str, str]:
    """Commits by branch. Every branch is looked at, since any may mark a cloud."""
    tips = remote.branches()
    if missing := [f"refs/heads/{each}" for each, commit in tips.items() if commit not in store.repo]:
        if purged := _purged(store, store.head()):
            _require_fetch_holds_none(store, remote, missing, purged, name, branch)
        remote.fetch(*missing)
    if (tip := tips.get(branch)) and tip != store.head() and _needs_lfs(store, tip):
        remote.fetch_lfs(tip)
    if any(is_cloud(store, commit) for commit in set(tips.values())):
        raise _is_a_cloud(name)
    return tips


def _needs_lfs(store: Store, commit: str) -> bool:
    if "filter.lfs.clean" not in store.settings.values:
        return False
    return bool(_git_lines(store, "grep", "-l", "filter=lfs", commit, "--", "*.gitattributes"))


def _require_same_filters(store: Store, base: str | None, theirs: str) -> None:
    """A merge is stored by this device's attributes, which would leave a newly encrypted note plain."""
    diff = ("diff-tree", "-r", "--name-only", "-Gfilter=|working-tree-encoding=")
    if base and _git_lines(store, *diff, base, theirs, "--", "*.gitattributes"):
        message = "The other device changed a git filter in .gitattributes. Use `git pull` this once."
        raise VaultError("git_state", message)


def _require_fetch_holds_none(
    store: Store, remote: Remote, refs: list[str], purged: list[str], name: str, branch: str
) -> None:
    """Fetches aside first, so that a refused sync does not put purged bytes back on this disk."""
    objects = store.common_dir / "objects"
    with TemporaryDirectory(prefix="tmp_objdir-", dir=objects) as aside:
        env = {"GIT_OBJECT_DIRECTORY": aside}
        remote.fetch(*refs, env=env | {"GIT_ALTERNATE_OBJECT_DIRECTORIES": str(objects)})
        asked = "".join(f"{commit}\n" for commit in purged).encode()
        if b" commit " in run_git(store.work_tree, "cat-file", "--batch-check", input=asked, env=env).stdout:
            raise _remote_holds_purged(name, branch)


def _require_nothing_purged(store: Store, name: str, branch: str, ours: str, theirs: str | None) -> None:
    for commit in _purged(store, ours, theirs):
        if store.is_ancestor(commit, ours):
            raise VaultError(
                "git_state",
                f"This device still has history that was purged ({commit[:10]}), and syncing would bring it "
                "back. Clone the remote afresh, copy over what you changed here, and delete this copy.",
            )
        if theirs and store.is_ancestor(commit, theirs):
            raise _remote_holds_purged(name, branch)


def _purged(store: Store, *commits: str | None) -> list[str]:
    if not (tips := list(filter(None, commits))):
        return []
    options = ("--grep=^ *Purged: ", "--no-show-signature", "--format=%H")
    ids = run_git(store.work_tree, "log", *options, *tips, "--").stdout.decode().split()
    listed = (
        each for commit in map(store.read_commit, ids) if commit for each in commit.every_trailer("Purged")
    )
    return [each for each in listed if len(each) == 40 and not each.strip("0123456789abcdef")]


def _bring_in(call: Call, store: Store, ours: str, theirs: str, outcome: _Progress) -> None:
    found = store.repo.merge_base(ours, theirs)
    base = str(found) if found else None
    if not base and (store.shallow or not (store.file_at(theirs, CONFIG_FILE) or is_unused(store, theirs))):
        raise VaultError(
            "git_state",
            "This vault and its remote have no history in common. Check the address with `git remote -v`; "
            "in a shallow clone, run `git fetch --unshallow`.",
        )
    if (settings := store.file_at(theirs, CONFIG_FILE)) != (base and store.file_at(base, CONFIG_FILE)):
        _require_usable_settings(settings)
    if base != ours:
        _require_same_filters(store, base, theirs)
    merge = BranchMerge(store, base, ours, theirs, call.workspace.config.obsidian)
    own = own_settings(store, merge.files)
    files = {path: data for path, data in merge.files.items() if path not in own}
    changes = _as_changes(store, ours, files, outcome.held)
    recorded = changes | {path: Change(None, merge.files[path], in_git_only=True) for path in own}
    if base == ours:
        store.fast_forward(theirs, recorded)
    else:
        caller, subject = call.caller, f"sync: merge {outcome.remote}"
        who = {"Verb": call.verb, "Role": caller.role, "Actor": caller.actor, "Session": caller.session()}
        trailers = tuple((key, value) for key, value in who.items() if value)
        message = Message(subject, call.why, trailers, recorded_at=call.workspace.clock())
        store.commit(recorded, message, second_parent=theirs)
    if kept := sorted(path for path in own if merge.files[path] is not None):
        # Otherwise the next commit here would undo the other device's version.
        run_git(store.work_tree, "update-index", "--skip-worktree", "--", *kept)
        outcome.kept.update(kept)
    call.workspace.absorb(changes)
    outcome.received |= {path for path, change in changes.items() if change.before != change.after}
    outcome.conflicts |= merge.conflicts
    for path, change in changes.items():
        # A copy that this merge set aside is named with its original.
        arrived = change.after and (change.before is not None or path in merge.theirs.changed)
        if arrived and (conflict := conflict_in(path, change.after or b"")):
            outcome.conflicts.setdefault(path, conflict)


def _as_changes(
    store: Store, head: str, files: Mapping[str, bytes | None], held: Mapping[str, Hold]
) -> dict[str, Change]:
    """Refuses to replace what a snapshot leaves uncommitted, such as a dot file or a staged one."""
    changes = {}
    for path, wanted in files.items():
        working, committed = store.read(path), store.file_at(head, path)
        if wanted == committed:
            continue
        if working and working != committed and working.replace(b"\r\n", b"\n") == committed:
            # git converts this file's line endings here.
            wanted = wanted and wanted.replace(b"\r\n", b"\n").replace(b"\n", b"\r\n")
        elif working not in (committed, wanted):
            if path in held:
                message = (
                    f'Nothing was merged. The other device changed "{path}", which here {held[path].detail}.'
                )
                raise VaultError("git_state", message)
            raise VaultError(
                "git_state",
                f'The other device changed "{path}", which has changes here that are not committed. '
                "Commit or discard them with git, then sync again.",
            )
        changes[path] = Change(working, wanted)
    return changes


def _require_usable_settings(data: bytes | None) -> None:
    if not (data and data.strip()):
        message = f"The other device removed or emptied {CONFIG_FILE}. Put it back there, and sync it."
        raise VaultError("format", message)
    try:
        parse_config(data)
    except VaultError as error:
        raise VaultError(error.code, f"Nothing was merged. From the other device: {error}") from error


def _git_lines(store: Store, *command: str) -> list[str]:
    return os.fsdecode(run_git(store.work_tree, *command, check=False).stdout).splitlines()


def _is_a_cloud(name: str) -> VaultError:
    return VaultError(
        "forbidden",
        f'The remote "{name}" is a team\'s cloud, and sync would give it the whole vault. Point it at '
        "a private repository; `share` gives a cloud single notes.",
    )


def _remote_holds_purged(name: str, branch: str) -> VaultError:
    return VaultError(
        "git_state",
        f'The remote "{name}" still has history that was purged here, and sync never forces a push. Save any '
        f"newer notes from it, run `git push --force {name} HEAD:{branch or 'BRANCH'}` yourself, delete its "
        "other old branches, then clone afresh on your other devices.",
    )
