"""Reading a stored file as a checkout would give it, with filters, encodings and `ident` undone.

The attributes of the file's own commit decide, since a filter may have come or gone since then.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from vaultkit.errors import VaultError
from vaultkit.store.command import run_git
from vaultkit.store.files import read_file
from vaultkit.store.filters import CONVERSIONS, FILTER_SECONDS, Conversion, Filters, Locked, is_placeholder
from vaultkit.store.repository import Repository
from vaultkit.store.trees import Trees, read_object

_AT_ONCE = 200
_LFS_ID = re.compile(rb"\Aversion https://git-lfs\S+\noid sha256:([0-9a-f]{64})\n")

Rules = tuple[tuple[str, str], ...]  # the path and blob of each .gitattributes


class Stored(NamedTuple):
    """Without a commit, the attributes in the working files apply."""

    path: str
    blob: str
    commit: str | None = None


class StoredFiles:
    """Make one for each operation. Paths are the vault's."""

    def __init__(self, repository: Repository) -> None:
        self._repository, self._prefix = repository, repository.prefix
        self._filters, self._trees = Filters(repository), Trees(repository.repo)
        self.met_filter = False

    def read(self, file: Stored) -> bytes:
        data = next(self.read_each([file]))
        if isinstance(data, Locked):
            raise data
        return data

    def read_each(self, files: Iterable[Stored]) -> Iterator[bytes | Locked]:
        """In order. One git converts many files, and none runs for a file that is stored as it is."""
        files = iter(files)
        while batch := list(islice(files, _AT_ONCE)):
            by_rules: dict[Rules | None, list[Stored]] = defaultdict(list)
            for file in batch:
                by_rules[self._past_rules(file)].append(file)
            converted: dict[Stored, bytes | Locked] = {}
            for rules, group in by_rules.items():
                converted |= self._as_today(group) if rules is None else self._as_under(rules, group)
            for file in batch:
                data = converted[file] if file in converted else read_object(self._repository.repo, file.blob)
                if isinstance(data, bytes) and is_placeholder(data):
                    self.met_filter = True
                    data = self._from_lfs(file, data)
                yield data

    def _past_rules(self, file: Stored) -> Rules | None:
        """None if they are those of HEAD. The working files then count, which may not be committed."""
        if not file.commit or file.commit == (head := self._repository.head()):
            return None
        parts = (self._prefix + file.path).split("/")
        names = ["/".join([*parts[:depth], ".gitattributes"]) for depth in range(len(parts))]

        def rules(commit: str | None) -> Rules:
            tree = self._trees.of_commit(commit)
            found = ((name, self._trees.find(tree, os.fsencode(name))) for name in names)
            return tuple((name, entry.id) for name, entry in found if entry and entry.is_file)

        return None if (past := rules(file.commit)) == rules(head) else past

    def _as_today(self, files: list[Stored]) -> dict[Stored, bytes | Locked]:
        conversions = {file: self._filters.conversion(self._prefix + file.path) for file in files}
        return self._converted(self._repository.work_tree, conversions)

    def _as_under(self, rules: Rules, files: list[Stored]) -> dict[Stored, bytes | Locked]:
        with self._work_tree_with(rules) as folder:
            past, today = self._asked(folder, files), self._asked(self._repository.work_tree, files)
            # A filter's command may name a script in the real work tree, so use that where it agrees.
            same = {file: each for file, each in past.items() if each == today[file]}
            others = {file: each for file, each in past.items() if file not in same}
            return self._converted(self._repository.work_tree, same) | self._converted(folder, others)

    def _asked(self, top: Path, files: list[Stored]) -> dict[Stored, Conversion]:
        paths = os.fsencode("".join(f"{self._prefix}{file.path}\0" for file in files))
        answer = self._git(top, "check-attr", "--stdin", "-z", *CONVERSIONS, input=paths)
        values = iter(os.fsdecode(answer).split("\0")[2::3])
        return {file: Conversion.of(*islice(values, len(CONVERSIONS))) for file in files}

    @contextmanager
    def _work_tree_with(self, rules: Rules) -> Iterator[Path]:
        with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            for name, blob in rules:
                if (file := Path(folder, name)).resolve().is_relative_to(Path(folder).resolve()):
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(read_object(self._repository.repo, blob))
            yield Path(folder)

    def _converted(self, top: Path, conversions: dict[Stored, Conversion]) -> dict[Stored, bytes | Locked]:
        results: dict[Stored, bytes | Locked] = {}
        by_filter: dict[str | None, list[Stored]] = defaultdict(list)
        for file, conversion in conversions.items():
            name = conversion.filter
            self.met_filter |= name is not None
            # git-lfs would download what it lacks, so `_from_lfs` stands in for it.
            if not any(conversion) or name == "lfs":
                continue
            stored = read_object(self._repository.repo, file.blob)
            # git-crypt empties a short file that was committed before it was to be encrypted.
            if name and name.startswith("git-crypt") and not is_placeholder(stored):
                continue
            if name and not self._filters.is_set_up(name):
                results[file] = Locked(file.path, f'the git filter "{name}" is not set up here')
            else:
                by_filter[name].append(file)
        for name, files in by_filter.items():
            results.update(zip(files, self._smudged(top, name, files), strict=True))
        return results

    def _smudged(self, top: Path, name: str | None, files: Sequence[Stored]) -> Sequence[bytes | Locked]:
        # Unless a filter is required, git passes the stored bytes on when it fails.
        strict = name and self._filters.is_set_up(name, "smudge")
        command = (*(("-c", f"filter.{name}.required=true") if strict else ()), "cat-file", "--filters")
        paths = [self._prefix + file.path for file in files]
        try:
            if len(files) == 1:
                return [self._git(top, *command, f"--path={paths[0]}", files[0].blob)]
            if all(path == path.strip() and "\n" not in path for path in paths):
                # git gives the size before conversion, so a random line marks where each file starts.
                mark = os.urandom(16).hex()
                asked = "".join(f"{file.blob} {path}\n" for file, path in zip(files, paths, strict=True))
                answer = self._git(top, *command, f"--batch={mark}", input=os.fsencode(asked))
                return [part[:-1] for part in answer.split(f"{mark}\n".encode())[1:]]
        except VaultError as error:
            if error.code == "io":
                raise
            if len(files) == 1:
                return [Locked(files[0].path, f'the git filter "{name}" failed on it')]
        return [self._smudged(top, name, [file])[0] for file in files]

    def _from_lfs(self, file: Stored, stored: bytes) -> bytes | Locked:
        if not (pointer := _LFS_ID.match(stored)):
            return Locked(file.path, "git-crypt has encrypted it")
        id, storage = pointer[1].decode(), self._repository.settings.values.get("lfs.storage") or "lfs"
        data = read_file(str(self._repository.common_dir / storage / "objects" / id[:2] / id[2:4] / id))
        remedy = "Run `git lfs fetch --all`."
        return Locked(file.path, "git LFS has not downloaded it", remedy) if data is None else data

    def _git(self, top: Path, *args: str, input: bytes | None = None) -> bytes:
        env = {"GIT_DIR": str(self._repository.git_dir), "GIT_WORK_TREE": str(top)}
        if top != self._repository.work_tree:
            # Where a work tree has no .gitattributes, git would take the one in its index.
            env["GIT_INDEX_FILE"] = str(top / ".git" / "index")
        return run_git(top, *args, input=input, env=env, timeout=FILTER_SECONDS).stdout
