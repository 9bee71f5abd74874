"""One working tree of a project, read through the git command. It takes no lock and fetches nothing."""

import os
import re
from collections.abc import Callable, Hashable
from pathlib import Path
from typing import Any, Self, TypeVar

from msgspec import Struct

from vaultkit.store import run_git

T = TypeVar("T")
Stamp = tuple[int, int, int, int] | None  # the times of the last two changes, the size and the inode

COMMIT_LENGTH = 12
_TIMEOUT_SECONDS = 10
_MOST_REMEMBERED = 20_000
_ADDRESS = re.compile(r"(?:\w+://(?:[^/]*@)?([^/:]+)(?::\d+)?/|(?:[^/@]+@)?([^/:]{2,}):(?!//))([^?#]+)")


class Identity(Struct, frozen=True):
    """What a repository's clones and worktrees share."""

    name: str  # its origin as host/path, else the name of its folder
    first_commit: str = ""  # empty while it has none

    @classmethod
    def read(cls, text: str) -> Self:
        name, at, commit = text.rpartition(" @ ")
        return cls(name.strip(), commit.strip()) if at else cls(text.strip())

    def __str__(self) -> str:
        return f"{self.name} @ {self.first_commit}" if self.first_commit else self.name

    def describes(self, other: "Identity") -> bool:
        """A shallow clone lacks the first commit, so the same origin counts too."""
        if self.name == other.name and ("/" in self.name or not self.first_commit):
            return True
        return bool(self.first_commit) and self.first_commit == other.first_commit


class Checkout:
    """What git has said is remembered until `refresh` finds that HEAD or git's index has moved."""

    def __init__(self, root: Path) -> None:
        self.root = root
        folders = self._git("rev-parse", "--git-dir", "--git-common-dir", check=True).split("\n")
        self._git_dir, self._common_dir = ((root / each).resolve() for each in folders)
        self._state: object = None
        self._remembered: dict[Hashable, Any] = {}

    def refresh(self) -> None:
        own, common = self._git_dir, self._common_dir
        with open(f"{own}/HEAD", "rb") as file:
            head = os.fsdecode(file.read()).removeprefix("ref:").strip()
        files = [f"{own}/{name}" for name in ("index", "reftable/tables.list")]
        files += [f"{common}/{name}" for name in (head, "packed-refs", "reftable/tables.list", "config")]
        if (state := (head, *map(stamp_of, files))) != self._state:
            self._state, self._remembered = state, {}

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        if key not in self._remembered:
            if len(self._remembered) > _MOST_REMEMBERED:
                self._remembered.clear()
            self._remembered[key] = compute()
        return self._remembered[key]  # type: ignore[no-any-return]

    @property
    def main_folder(self) -> Path:
        """The worktree from which the others were added; beside a bare repository, that one's place."""
        common = self._common_dir
        if common == self._git_dir:
            return self.root
        return (
            common.parent
            if common.name.startswith(".")
            else common.with_name(common.name.removesuffix(".git"))
        )

    @property
    def identity(self) -> Identity:
        return self.remember("identity", self._identity)

    @property
    def commit(self) -> str:
        return self._cached_git("rev-parse", "--quiet", "--verify", "HEAD")[:COMMIT_LENGTH]

    @property
    def branch(self) -> str:
        """Detached worktrees are told apart by their folders."""
        return self._cached_git("branch", "--show-current") or f"detached in {self.root.name}"

    def has(self, commit: str) -> bool:
        return is_commit(commit) and bool(
            self._cached_git("rev-parse", "--quiet", "--verify", f"{commit}^{{commit}}")
        )

    def distance_from(self, commit: str, apart_from: str | None = None) -> tuple[int, int]:
        """How many commits HEAD is behind this one, and ahead of it, ignoring those within one folder."""
        paths = (f":(top,literal,exclude){apart_from}",) if apart_from else ()
        counts = self._cached_git("rev-list", "--left-right", "--count", f"{commit}...HEAD", "--", *paths)
        behind, ahead = map(int, counts.split() or (0, 0))
        return behind, ahead

    def is_ignored(self, path: str) -> bool:
        """Whether or not the file exists. All of another repository in this tree counts, submodules aside."""
        tracked = self.remember("tracked", lambda: frozenset(self._git("ls-files", "-z").split("\0")))
        if path in tracked:
            return False
        inner = repository_of((self.root / path).parent)
        if inner and inner != self.root:
            is_submodule = inner.relative_to(self.root).as_posix() in tracked
            within = (self.root / path).relative_to(inner).as_posix()
            return not is_submodule or Checkout(inner).is_ignored(within)
        asked = os.fsencode(f"./{path}\0")
        done = run_git(
            self.root, "check-ignore", "-z", "--stdin", input=asked, timeout=_TIMEOUT_SECONDS, check=False
        )
        return done.returncode != 1

    def uncommitted(self) -> dict[str, str]:
        """Each path that differs from HEAD, with git's two letters for how."""
        listed = self._git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", check=True)
        return {entry[3:]: entry[:2] for entry in listed.split("\0") if entry}

    def changed_since(self, commit: str) -> dict[str, str | None]:
        """The commit's paths that differ in HEAD, and new ones; each with its new name, if it was renamed."""
        return _changes(
            self._cached_git("diff-tree", "-r", "-z", "-M", "--name-status", commit, "HEAD", "--")
        )

    def last_rename(self, path: str) -> str | None:
        """Where the last commit that touched this path moved it."""
        options = ("-1", "-z", "-M", "--format=", "--name-status", "--full-diff", "--no-follow")
        return _changes(self._log(*options, "HEAD", "--", path)).get(path)

    def commits_touching(self, path: str, after: str | None, most: int) -> list[str]:
        """The first ones after a commit; without it, the latest."""
        span = ("--reverse", f"{after}..HEAD") if after else (f"-{most}", "HEAD")
        return self._log("--format=%H", "--no-follow", *span, "--", path).split()[:most]

    def contents(self, path: str, commits: list[str]) -> list[bytes | None]:
        """The file as each commit has it."""
        asked = b"".join(os.fsencode(f"{commit}:{path}\n") for commit in commits)
        output = run_git(
            self.root, "cat-file", "--batch", input=asked, timeout=_TIMEOUT_SECONDS, check=False
        ).stdout
        found: list[bytes | None] = []
        for _ in commits:
            header, _, output = output.partition(b"\n")
            sized = re.fullmatch(rb"[0-9a-f]+ (\w+) (\d+)", header)
            found.append(output[: int(sized[2])] if sized and sized[1] == b"blob" else None)
            output = output[int(sized[2]) + 1 :] if sized else output
        return found

    def _identity(self) -> Identity:
        origin = self._git("config", "--get", "remote.origin.url")
        address = _ADDRESS.fullmatch(origin)
        if origin and not address and (self._common_dir / "shallow").exists():
            source = self.root / origin.removeprefix("file://")
            if source.is_dir() and not (whole := Checkout(source))._common_dir.joinpath("shallow").exists():
                return whole.identity
        name = self.main_folder.name
        if address:
            name = f"{address[1] or address[2]}/{address[3].strip('/').removesuffix('.git')}".lower()
        first = self._git(
            "rev-list", "--max-parents=0", "--first-parent", "--ignore-missing", "HEAD", "--", check=True
        )
        return Identity(name, first[:COMMIT_LENGTH])

    def _log(self, *words: str) -> str:
        return self._cached_git("--literal-pathspecs", "log", "--no-show-signature", *words)

    def _cached_git(self, *words: str) -> str:
        return self.remember(words, lambda: self._git(*words))

    def _git(self, *words: str, check: bool = False) -> str:
        done = run_git(
            self.root, *words, timeout=_TIMEOUT_SECONDS, env={"GIT_OPTIONAL_LOCKS": "0"}, check=check
        )
        return os.fsdecode(done.stdout).rstrip("\r\n") if done.returncode == 0 else ""


def repository_of(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if os.path.exists(f"{each}/.git")), None)


def is_commit(text: str) -> bool:
    """A note's property may hold anything, and only this much of it ever reaches git."""
    return bool(re.fullmatch(r"[0-9a-f]{7,64}", text))


def stamp_of(file: str) -> Stamp:
    try:
        status = os.stat(file)
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size, status.st_ino


def _changes(listed: str) -> dict[str, str | None]:
    changes: dict[str, str | None] = {}
    words = iter(listed.strip("\0\n").split("\0"))
    for letter in filter(None, words):
        path = next(words)
        changes[path] = next(words) if letter.startswith("R") else None
    return changes
