"""A git remote, reached through the `git` command with the person's own credentials, and never a prompt."""

import os
import random
import re
import time
from collections.abc import Iterator, Mapping
from pathlib import Path

from vaultkit.config import CONFIG_FILE
from vaultkit.errors import VaultError
from vaultkit.store import Store, run_git

ANSWER_SECONDS = 15
TRANSFER_SECONDS = 600
RACE_SECONDS = 60

_DENIED = (
    r"Authentication failed|could not read (?:Username|Password)|Permission denied|error: 40[13]"
    r"|Host key verification failed"
)
_MISSING = r"(?i)repository .*not found|does not appear to be a git repository"
_OVERTAKEN = r"\[rejected\]|cannot lock ref|failed to (?:update|lock) ref|incorrect old value|already exists"
# What a git host offers to put in a new repository.
_STARTER_FILE = r"(?i)(?:README|LICEN[CS]E)(?:\.\w+)?|\.gitignore"


class Remote:
    def __init__(self, folder: Path, address: str, label: str) -> None:
        """`address` is a URL, or the name of a remote of the repository in `folder`."""
        self._folder, self._address, self._label = folder, address, label

    def branches(self) -> dict[str, str]:
        """Commits by branch name. Call it before a transfer: it is what notices a dead server soon."""
        listing = self._git("ls-remote", "--heads", "--", self._address, seconds=ANSWER_SECONDS)
        return {name: commit for commit, name in re.findall(r"(?m)^(\w+)\trefs/heads/(.+)$", listing)}

    def clone(self, into: Path) -> None:
        options = ("--quiet", "--no-checkout", "--no-local", "--no-tags", "--origin=origin")
        self._git("clone", *options, "--", self._address, str(into), env={"GIT_DEFAULT_REF_FORMAT": "files"})

    def fetch(self, *refspecs: str, env: Mapping[str, str] | None = None) -> None:
        """Updates no ref but those that `refspecs` name."""
        options = ("--quiet", "--no-tags", "--refmap=", "--no-write-fetch-head", "--no-recurse-submodules")
        self._git("fetch", *options, "--no-auto-gc", "--no-filter", "--", self._address, *refspecs, env=env)

    def fetch_lfs(self, commit: str) -> None:
        self._git("lfs", "fetch", self._address, commit)

    def push(self, commit: str, branch: str) -> bool:
        """False if someone else pushed first. It never forces."""
        options = ("--porcelain", "--no-follow-tags", "--recurse-submodules=no")
        try:
            self._git("push", *options, "--", self._address, f"{commit}:refs/heads/{branch}")
        except _Overtaken:
            return False
        return True

    def _git(
        self, *args: str, seconds: float = TRANSFER_SECONDS, env: Mapping[str, str] | None = None
    ) -> str:
        # git's words are matched below, so they must be English.
        env = {"LC_ALL": "C", **(env or {})}
        if args[0] != "ls-remote":
            env |= {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": str(4 * ANSWER_SECONDS)}
        try:
            done = run_git(self._folder, *args, timeout=seconds, env=env, check=False)
        except VaultError as error:
            if error.code != "io":
                raise
            message = f"No answer from {self._label} in {seconds:g} s. Check the network and the server."
            raise VaultError("io", message) from None
        output = done.stdout.decode(errors="replace")
        if not done.returncode:
            return output
        refusals = "".join(re.findall(r"(?m)^!\t\S+\t(.*\n)", output))
        lines = (refusals + done.stderr.decode(errors="replace")).splitlines()
        text = " ".join(line.strip() for line in lines if not line.startswith("hint:"))
        said = without_password(text)[:600]
        if refusals and re.search(_OVERTAKEN, said) and "hook declined" not in refusals:
            raise _Overtaken
        if refusals:
            message = f"The push was rejected by {self._label}: {said} Ask whoever runs it what it allows."
            raise VaultError("forbidden", message)
        if re.search(_DENIED, said):
            raise VaultError(
                "forbidden",
                f"Your credentials were missing or refused at {self._label}: {said} vaultkit never asks for "
                "a password: set up a git credential helper or an SSH agent, and check your access.",
            )
        if re.search(_MISSING, said):
            message = (
                f"No repository is open to you at {self._label}: {said} Check the address and your access."
            )
            raise VaultError("not_found", message)
        raise VaultError("io", f"Cannot reach {self._label}: {said} Check the address and the network.")


class _Overtaken(Exception):
    pass


def attempts(label: str) -> Iterator[None]:
    """Yields once for each try at a push. Random pauses keep those who collided from colliding again."""
    deadline, pause = time.monotonic() + RACE_SECONDS, 0.1
    while time.monotonic() < deadline:
        yield
        time.sleep(random.uniform(0, pause))
        pause = min(2 * pause, 2)
    raise VaultError("busy", f"Others kept pushing to {label} for {RACE_SECONDS} s. Try again.")


def without_password(text: str) -> str:
    """Over HTTP a token may stand in the user's place, so that goes too."""
    return re.sub(r"(?i)(https?://)[^/\s]*@|(://)[^/\s:]*:[^/\s]*@", r"\1\2", text)


def is_path(url: str) -> bool:
    return os.path.isabs(url) or ":" not in url.partition("/")[0]


def same_place(one: str, other: str, folder: Path) -> bool:
    """Whether two addresses differ only in protocol, user or ending. Paths start from `folder`."""

    def place(url: str) -> str:
        if is_path(url := url.removeprefix("file://")):
            url = os.path.realpath(folder / os.path.expanduser(url))
        else:
            url = re.sub(r"^(?:\w+://)?(?:[^/]*@)?", "", url).replace(":", "/").lower()
        return url.rstrip("/").removesuffix(".git").rstrip("/")

    return place(one) == place(other)


def is_cloud(store: Store, commit: str) -> bool:
    """Read leniently: a cloud whose other settings this version cannot read is still a cloud."""
    settings = store.file_at(commit, CONFIG_FILE) or b""
    return bool(re.search(rb"""(?im)^(?:\xef\xbb\xbf)?\s*["']?cloud["']?\s*=\s*["']?(?:true|1)""", settings))


def is_unused(store: Store, commit: str) -> bool:
    return all(re.fullmatch(_STARTER_FILE, path) for path in store.tree(commit))
