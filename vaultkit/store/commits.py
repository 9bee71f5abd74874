"""Making a commit: its tree, who, when, and the signature if the person asks for one."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta

import pygit2

from vaultkit.errors import VaultError
from vaultkit.store import durable
from vaultkit.store.command import run_git
from vaultkit.store.filters import FSYNC
from vaultkit.store.message import AGENTS_ADDRESS, Message, format_message
from vaultkit.store.objects import write_object
from vaultkit.store.repository import Repository
from vaultkit.store.settings import Settings
from vaultkit.store.trees import FOLDER, Entry, Trees

_FALLBACK = {"name": "vaultkit", "email": "vaultkit@localhost"}
_TRIMMED = "".join(map(chr, range(33))) + ",:;\"'\\"  # git takes these off the ends of a name
_DAY = 86400
_SIGNING_SECONDS = 90


def identity(settings: Settings, role: str) -> tuple[str, str]:
    """The name and address that git would use for the "author" or "committer"."""

    def part(field: str) -> str:
        chosen = (
            os.environ.get(f"GIT_{role}_{field}".upper())
            or settings.values.get(f"{role}.{field}")
            or settings.values.get(f"user.{field}")
        )
        return _as_git_takes(chosen or "") or _FALLBACK[field]

    return part("name"), part("email")


def _as_git_takes(name: str) -> str:
    return re.sub(r"[<>\0\n\ud800-\udfff]", "", name).strip(_TRIMMED)


def edit_tree(trees: Trees, tree: str | None, updates: Mapping[bytes, Entry | None]) -> str | None:
    """Stores the tree with these paths set or removed. None if that empties it. Store the blobs first."""
    builder = trees.repo.TreeBuilder(trees.open(tree)) if tree else trees.repo.TreeBuilder()
    added: dict[bytes, Entry] = {}
    below: dict[bytes, dict[bytes, Entry | None]] = defaultdict(dict)
    for path, entry in updates.items():
        name, slash, rest = path.partition(b"/")
        if slash:
            below[name][rest] = entry
        elif entry:
            added[name] = entry
        elif trees.find(tree, name):
            builder.remove(os.fsdecode(name))
    for name, inner in below.items():
        folder = trees.folder(tree, name)
        if edited := edit_tree(trees, folder, inner):
            added[name] = Entry(FOLDER, edited)
        elif folder:
            builder.remove(os.fsdecode(name))
    for name, entry in added.items():
        builder.insert(name.decode(), entry.id, entry.mode)
    return write_object(builder.write) if len(builder) else None


def make_commit(repository: Repository, tree: str | None, parents: list[str], message: Message) -> str:
    """Puts the commit on disk. No ref leads to it yet."""
    repo, moment = repository.repo, _moment(message)
    top = tree or write_object(repo.TreeBuilder().write)
    text = format_message(message, moment)
    people = {role: identity(repository.settings, role) for role in ("author", "committer")}
    trailers = dict(message.trailers)
    if trailers.get("Role") in ("agent", "hook"):
        people["author"] = _as_git_takes(trailers.get("Actor", "")) or "agent", AGENTS_ADDRESS
    seconds = max(0, int(moment.timestamp()))
    if repository.settings.is_on("commit.gpgsign"):
        commit = _signed_commit(
            repository, top, parents, text, people, f"@{seconds} {moment.strftime('%z')[:5]}"
        )
    else:
        offset = int((moment.utcoffset() or timedelta()) / timedelta(minutes=1))
        author, committer = (pygit2.Signature(*person, seconds, offset) for person in people.values())
        commit = write_object(lambda: repo.create_commit(None, author, committer, text, top, parents))
    # libgit2 flushes each object and its folder, but not the name of a new folder.
    durable.sync_folders([f"{repository.common_dir}/objects"])
    return commit


def _signed_commit(
    repository: Repository,
    tree: str,
    parents: list[str],
    text: bytes,
    people: dict[str, tuple[str, str]],
    date: str,
) -> str:
    """Only git knows how to run the person's signing program."""
    env = {
        f"GIT_{role.upper()}_{field}": value
        for role, person in people.items()
        for field, value in zip(("NAME", "EMAIL", "DATE"), (*person, date), strict=True)
    }
    command = [*FSYNC, "-c", "i18n.commitEncoding=UTF-8", "commit-tree", "-S", tree]
    command += [word for parent in parents for word in ("-p", parent)]
    try:
        signed = run_git(repository.work_tree, *command, input=text, env=env, timeout=_SIGNING_SECONDS)
    except VaultError as error:
        advice = "Unlock the signing key, or switch commit.gpgSign off for this repository."
        raise VaultError("git_state", f"The commit cannot be signed. {advice} {error}") from error
    return signed.stdout.decode().strip()


def _moment(message: Message) -> datetime:
    """This clock's own time, even if a parent is later: only that shows a reader which clock was wrong."""
    seconds = time.time() if message.recorded_at is None else message.recorded_at
    moment = datetime.fromtimestamp(seconds, UTC)
    return moment.astimezone() if seconds > _DAY else moment
