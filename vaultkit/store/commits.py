"""Making a commit object: who, when, and the signature if the person asks for one."""

import os
import re
import time
from datetime import UTC, datetime

from vaultkit.errors import VaultError
from vaultkit.store.command import run_git
from vaultkit.store.filters import FSYNC
from vaultkit.store.history import History
from vaultkit.store.message import Message, format_message
from vaultkit.store.objects import NewObjects
from vaultkit.store.settings import Settings

_FALLBACK = {"name": "vaultkit", "email": "vaultkit@localhost"}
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
        return re.sub(r"[<>\n\ud800-\udfff]", "", chosen or "").strip() or _FALLBACK[field]

    return part("name"), part("email")


def make_commit(
    history: History, objects: NewObjects, tree: str, parents: list[str], message: Message
) -> tuple[str, str]:
    """Puts the commit and all of `objects` on disk. Returns its id and its committer line."""
    moment = _moment(message)
    text = format_message(message, moment)
    settings = history.settings
    date = f"{max(0, int(moment.timestamp()))} {moment.strftime('%z')[:5]}"
    people = {role: identity(settings, role) for role in ("author", "committer")}
    lines = {role: f"{name} <{email}> {date}" for role, (name, email) in people.items()}
    if not settings.is_on("commit.gpgsign"):
        header = [f"tree {tree}", *(f"parent {parent}" for parent in parents), *map(" ".join, lines.items())]
        commit = objects.add(b"commit", "\n".join(header).encode() + b"\n\n" + text)
        objects.flush()
        return commit, lines["committer"]

    objects.flush()
    env = {
        f"GIT_{role.upper()}_{field}": value
        for role, person in people.items()
        for field, value in zip(("NAME", "EMAIL", "DATE"), (*person, f"@{date}"), strict=True)
    }
    command = [*FSYNC, "-c", "i18n.commitEncoding=UTF-8", "commit-tree", "-S", tree]
    command += [word for parent in parents for word in ("-p", parent)]
    try:
        signed = run_git(history.work_tree, *command, input=text, env=env, timeout=_SIGNING_SECONDS)
    except VaultError as error:
        advice = "Unlock the signing key, or switch commit.gpgSign off for this repository."
        raise VaultError("git_state", f"The commit cannot be signed. {advice} {error}") from error
    return signed.stdout.decode().strip(), lines["committer"]


def _moment(message: Message) -> datetime:
    """This clock's own time, even if a parent is later: only that shows a reader which clock was wrong."""
    seconds = time.time() if message.recorded_at is None else message.recorded_at
    moment = datetime.fromtimestamp(seconds, UTC)
    return moment.astimezone() if seconds > _DAY else moment
