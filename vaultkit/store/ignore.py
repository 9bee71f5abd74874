"""git's ignore rules, as git itself reads them.

libgit2 differs from git on negated patterns, in both directions, and an ignored note is a private one.
So one `git check-ignore` stays open to answer, until a file of rules changes.
"""

import os
import threading
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from vaultkit.errors import VaultError
from vaultkit.store.command import start_git
from vaultkit.store.files import read_file
from vaultkit.store.repository import Repository

if TYPE_CHECKING:
    from subprocess import Popen

# Small enough that neither pipe fills while we write to the other.
_BATCH_BYTES = 2048


class IgnoreRules:
    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._guard = threading.RLock()
        self._git: Popen[bytes] | None = None
        self._personal = ""
        self._seen: dict[str, bytes] = {}
        above = list(repository.root.parents)[: repository.prefix.count("/")]
        self._above = [f"{repository.common_dir}/info/exclude", *(f"{each}/.gitignore" for each in above)]

    def outer_files(self) -> list[str]:
        """The files of rules that lie outside the vault's folder."""
        personal = self._repository.settings.personal_file("core.excludesfile", "ignore")
        return [os.path.join(self._repository.work_tree, personal), *self._above]

    def matching(self, paths: Iterable[str]) -> set[str]:
        """Those that a rule matches, tracked or not. Paths are the repository's and pass no symlink."""
        if not (paths := list(paths)):
            return set()
        top = self._repository.work_tree
        personal, excludes, *_ = self.outer_files()
        with self._guard:
            general = [personal, excludes, f"{top}/.gitignore"]
            if personal != self._personal:
                self.close()
                self._personal = personal
            ruled = {"": any(list(map(self._has_rules, general)))}

            def is_ruled(folder: str) -> bool:
                if folder not in ruled:
                    above = is_ruled(folder.rpartition("/")[0])
                    ruled[folder] = self._has_rules(f"{top}/{folder}/.gitignore") or above
                return ruled[folder]

            matched: set[str] = set()
            batch: list[str] = []
            size = 0
            for path in [path for path in paths if is_ruled(path.rpartition("/")[0])]:
                size += len(path.encode()) + 3
                if size > _BATCH_BYTES:
                    matched.update(self._ask(batch))
                    batch, size = [], len(path.encode()) + 3
                batch.append(path)
            return matched.union(self._ask(batch))

    def close(self) -> None:
        with self._guard:
            if git := self._git:
                self._git = None
                git.kill()
                with suppress(OSError):
                    git.__exit__(None, None, None)

    def _has_rules(self, file: str) -> bool:
        """Also retires a git that may have read an earlier version of the file."""
        rules = read_rules(file)
        if self._seen.get(file, None if rules else b"") != rules:
            self.close()
            self._seen[file] = rules
        return bool(rules)

    def _ask(self, paths: list[str]) -> list[str]:
        if not paths:
            return []
        if self._git is None or self._git.poll() is not None:
            from subprocess import PIPE

            self.close()
            options = ("--stdin", "-z", "--verbose", "--non-matching", "--no-index")
            top, flush = self._repository.work_tree, {"GIT_FLUSH": "1"}
            self._git = start_git(
                top, "check-ignore", *options, env=flush, stdin=PIPE, stdout=PIPE, bufsize=0
            )
        assert self._git.stdin and self._git.stdout
        answer = b""
        try:
            # "./" keeps a leading colon from reading as pathspec magic.
            self._git.stdin.write("".join(f"./{path}\0" for path in paths).encode())
            while answer.count(0) < 4 * len(paths):
                if not (chunk := self._git.stdout.read(1 << 16)):
                    raise BrokenPipeError
                answer += chunk
        except BaseException as error:
            self.close()
            if not isinstance(error, OSError):
                raise
            message = f'git cannot tell whether "{paths[0]}" is ignored. See what `git status` says.'
            raise VaultError("git_state", message) from error
        patterns = answer.split(b"\0")[2::4]
        return [path for path, rule in zip(paths, patterns, strict=True) if rule and rule[:1] != b"!"]


def read_rules(file: str) -> bytes:
    """Without comments and blank lines."""
    try:
        lines = (read_file(file) or b"").splitlines()
    except OSError:
        return b""
    return b"\n".join(line for line in lines if line and not line.startswith(b"#"))
