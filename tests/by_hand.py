"""What a person does to a vault without vaultkit: saving files and running git."""

import os
import subprocess
from contextlib import contextmanager

import pytest

from vaultkit import Vault, VaultError


def save(vault, path, content):
    file = vault.root / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content.encode() if isinstance(content, str) else content)
    return file


def read(vault, path):
    return (vault.root / path).read_bytes().decode()


def git(vault, *arguments, at=None, check=True):
    """`vault` may be a folder too. `at` dates a commit."""
    identity = ["-c", "user.name=A Person", "-c", "user.email=person@example.org", "-c", "core.quotepath=off"]
    dates = {"GIT_AUTHOR_DATE": at, "GIT_COMMITTER_DATE": at} if at else {}
    command = ["git", "-C", str(vault.root if isinstance(vault, Vault) else vault), *identity, *arguments]
    done = subprocess.run(command, capture_output=True, env=os.environ | dates, check=False)
    assert done.returncode == 0 or not check, done.stderr.decode()
    return done.stdout.decode().rstrip("\n")


def commit_all(vault, message="Save", at=None):
    git(vault, "add", "-A")
    git(vault, "commit", "-q", "--allow-empty", "-m", message, at=at)
    return git(vault, "rev-parse", "HEAD")


def on_disk(vault):
    """HEAD, and every file and folder outside .git and the sidecar."""
    entries = {
        entry.relative_to(vault.root).as_posix(): entry.read_bytes() if entry.is_file() else None
        for entry in vault.root.rglob("*")
        if entry.relative_to(vault.root).parts[0] not in (".git", ".vaultkit")
    }
    return git(vault, "rev-parse", "HEAD"), entries


@contextmanager
def refused(vault, code, match=None):
    """The call inside is refused with this code, and changes nothing."""
    before = on_disk(vault)
    with pytest.raises(VaultError, match=match) as caught:
        yield caught
    assert caught.value.code == code, caught.value.message
    assert on_disk(vault) == before


def names(listing):
    return [item.name for item in listing.items]


def merge_squashed(vault, count):
    """Folds the last commits into one, under the message that `git merge --squash` offers."""
    tip = git(vault, "rev-parse", "HEAD")
    git(vault, "reset", "-q", "--hard", f"HEAD~{count}")
    git(vault, "merge", "-q", "--squash", tip)
    git(vault, "commit", "-q", "--no-edit")


def squash(vault, count):
    """Folds the last commits into one and keeps their messages, as `git rebase -i` does."""
    messages = git(vault, "log", "--reverse", f"-{count}", "--format=%B")
    git(vault, "reset", "-q", "--soft", f"HEAD~{count}")
    git(vault, "commit", "-q", "-m", messages)
