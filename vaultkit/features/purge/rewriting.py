"""Writes the new history beside the old one, then moves the files, git's index and every ref over to it."""

import os
import shutil
import subprocess
import sys
from contextlib import suppress
from tempfile import TemporaryDirectory

import msgspec

from vaultkit.core.proposals import PROPOSALS
from vaultkit.errors import VaultError
from vaultkit.features.purge import filtering
from vaultkit.features.purge.survey import STASH, Survey
from vaultkit.store import Message, Store, blob_id, run_git
from vaultkit.store.commits import make_commit
from vaultkit.store.objects import NewBlobs

_NO_ID = "0" * 40


def new_history(survey: Survey) -> dict[str, str]:
    """New ids by old ones, for the refs and stashes that change. Nothing leads to them yet."""
    store, blobs = survey.store, NewBlobs(survey.store)
    files = {
        (os.fsencode(path), blob.encode()): (os.fsencode(left.path), blobs.add(left.data).encode())
        if left
        else None
        for (path, blob), left in survey.versions.items()
    }
    blobs.flush()
    tips = {*survey.refs.values(), *(id for id, _ in survey.stashes)}
    tips = {id for id in tips if id in survey.messages or survey.commit_of(id) in survey.rewritten}
    if not tips:
        return {}
    tags = {id: name for name, id in survey.refs.items() if survey.commit_of(id) != id}
    stand_ins = {id: tags.get(id, f"refs/heads/{number}") for number, id in enumerate(tips)}
    # Older commits are not even exported, since that would strip their signatures.
    below = {parent for commit in survey.rewritten.values() for parent in commit.parents}
    older = (below | set(filter(None, map(survey.commit_of, tips)))) - survey.rewritten.keys()
    messages = {id.encode(): message for id, message in survey.messages.items()}
    job = filtering.Job([*stand_ins.values(), *(f"^{id}" for id in older)], files, messages)
    # In a repository that shares only our objects, git-filter-repo can reset no file and move no ref of ours.
    with TemporaryDirectory(prefix="purge-", dir=store.own_dir, ignore_cleanup_errors=True) as aside:
        env = {"GIT_OBJECT_DIRECTORY": str(store.common_dir / "objects"), "GIT_DIR": aside}
        run_git(aside, "init", "--quiet", "--bare", "--object-format=sha1")
        created = "".join(f"create {ref} {id}\n" for id, ref in stand_ins.items())
        run_git(aside, "update-ref", "--stdin", input=os.fsencode(created), env=env)
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
        done = subprocess.run(
            [sys.executable, "-P", filtering.__file__],
            input=msgspec.msgpack.encode(job),
            cwd=aside,
            env=inherited | env,
            capture_output=True,
        )
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip()[-500:]
            raise VaultError("git_state", f"Nothing was purged, since git-filter-repo failed: {said}")
        listing = run_git(aside, "for-each-ref", "--format=%(refname) %(objectname)", env=env).stdout
    now = dict(line.split(" ") for line in os.fsdecode(listing).splitlines())
    return {id: now[ref] for id, ref in stand_ins.items()}


def replace_staged(survey: Survey) -> None:
    """What the person has staged stays staged, without the target."""
    entries = []
    for mode, stage, version in survey.staged:
        left = survey.versions[version]
        if not left or left.path != version[0]:
            entries.append(f"0 {_NO_ID}\t{version[0]}\0")
        if left:
            entries.append(f"{mode} {blob_id(left.data)} {stage}\t{left.path}\0")
    command = ("update-index", "--clear-resolve-undo", "-z", "--index-info")
    run_git(survey.store.root, *command, input=os.fsencode("".join(entries)))
    # The index also remembers trees, which would keep the old ones alive.
    run_git(survey.store.root, "write-tree", check=False)


def replace_files(survey: Survey) -> None:
    root = survey.store.root
    for path in survey.files:
        file, (_, left) = root / path, survey.left_of_file(path)
        if left:
            (new := root / left.path).parent.mkdir(parents=True, exist_ok=True)
            with open(aside := new.with_name(f".vaultkit-{os.urandom(6).hex()}"), "wb") as stream:
                stream.write(left.data)
                stream.flush()
                os.fsync(stream.fileno())
            shutil.copymode(file, aside)
            aside.replace(new)
        if not left or left.path != path:
            file.unlink()
            with suppress(OSError):
                os.removedirs(file.parent)


def closing_commit(store: Store, parent: str, message: Message) -> str:
    tree = run_git(store.root, "rev-parse", f"{parent}^{{tree}}").stdout.decode().strip()
    return make_commit(store, tree, [parent], message)


def move_refs(survey: Survey, new_ids: dict[str, str], head: str | None) -> None:
    """All of them or none, and none if another git has moved one since the survey."""
    store, commands = survey.store, []
    branch = store.resolve("HEAD")[0]
    for name, old in survey.refs.items():
        new = head if head and name == branch else new_ids.get(old, old)
        commit = store.read_commit(new) if name.startswith(PROPOSALS) else None
        emptied = commit and not store.recorded(commit)
        commands.append(f"delete {name} {old}\n" if emptied else f"update {name} {new} {old}\n")
    run_git(store.root, "update-ref", "--stdin", input=os.fsencode("".join(commands)))
    lines, previous = [], _NO_ID
    for old, who in survey.stashes:
        if commit := store.read_commit(new_ids.get(old, old)):
            lines.append(
                b"%s %s %s\t%s\n" % (previous.encode(), commit.id.encode(), who, commit.subject.encode())
            )
            previous = commit.id
    if lines:
        (log := store.own_dir / "stash").write_bytes(b"".join(lines))
        log.replace(store.common_dir / "logs" / STASH)
