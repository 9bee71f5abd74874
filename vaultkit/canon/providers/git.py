"""A git working tree. It takes no lock and fetches nothing."""

import re
from collections.abc import Iterator
from os import PathLike
from pathlib import Path

from vaultkit.canon.extension import Drift, Reconciler, StateProvider
from vaultkit.canon.records import Record, matches
from vaultkit.canon.settings import GIT_DOMAINS, Declaration
from vaultkit.store.command import run_git

_LOG_LENGTH = 200
_CHANGES = {"?": "untracked", "D": "deleted", "A": "added", "M": "modified", "T": "modified"}
_DRIFT_KINDS = {"untracked": "orphan", "deleted": "declared_but_missing"}


class GitProvider(StateProvider):
    def __init__(self, folder: Path, timeout: float, log_limit: int = _LOG_LENGTH) -> None:
        self._folder, self._timeout, self.log_limit = folder, timeout, log_limit

    def list_domains(self) -> list[str]:
        return list(GIT_DOMAINS)

    def query(self, domain: str, filter: Record | None = None) -> list[Record]:
        records = getattr(self, f"_{domain}")() if domain in GIT_DOMAINS else ()
        return [record for record in records if matches(record, filter)]

    def _status(self) -> Iterator[Record]:
        listed = self._git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", ".")
        return (self._file(entry[3:], entry[:2]) for entry in listed.split("\0") if entry)

    def _file(self, path: str, code: str) -> Record:
        conflicted = "U" in code or code in ("AA", "DD")
        change = "conflicted" if conflicted else _CHANGES.get("D" if "D" in code else code.strip()[0])
        return {"path": path, "status": change or "modified", "staged": code[0] not in " ?"}

    def _branches(self) -> Iterator[Record]:
        fields = ("refname:lstrip=2", "objectname", "HEAD", "upstream:short", "upstream:track")
        for name, commit, head, upstream, track in self._refs("refs/heads", *fields):
            apart = {side: int(count) for side, count in re.findall(r"(ahead|behind) (\d+)", track)}
            record = {"name": name, "commit": commit, "current": head == "*", "upstream": upstream or None}
            yield record | {"ahead": 0, "behind": 0} | apart

    def _tags(self) -> Iterator[Record]:
        for name, own, tagged in self._refs("refs/tags", "refname:lstrip=2", "objectname", "*objectname"):
            yield {"name": name, "commit": tagged or own}

    def _remotes(self) -> Iterator[Record]:
        for name, url in re.findall(r"^(.*)\t(.*) \(fetch\)", self._git("remote", "-v"), re.MULTILINE):
            # An address may carry a token.
            yield {"name": name, "url": re.sub(r"(?<=://)[^/]*@", "", url)}

    def _log(self, layout: str = "%H%n%an%n%aI%n%s") -> Iterator[Record]:
        options = ("-z", f"-{int(self.log_limit)}", "--no-show-signature", f"--format={layout}")
        for entry in filter(None, self._git("log", *options, "--ignore-missing", "HEAD", "--").split("\0")):
            yield dict(zip(("commit", "author", "date", "subject"), entry.split("\n", 3), strict=True))

    def _meta(self) -> Iterator[Record]:
        current = next((branch for branch in self._branches() if branch["current"]), {})
        yield {
            "branch": self._git("branch", "--show-current").strip() or None,
            "commit": self._git("rev-list", "-1", "--ignore-missing", "HEAD", "--").strip() or None,
            "clean": not any(self._status()),
            **{field: current.get(field) for field in ("upstream", "ahead", "behind")},
        }

    def _refs(self, prefix: str, *fields: str) -> list[list[str]]:
        layout = "%00".join(f"%({field})" for field in fields)
        lines = self._git("for-each-ref", f"--format={layout}", prefix).split("\n")
        return [line.split("\0") for line in lines if line]

    def _git(self, *words: str) -> str:
        quiet = {"GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
        return run_git(self._folder, *words, timeout=self._timeout, env=quiet).stdout.decode(errors="replace")


class GitStateProvider(GitProvider):
    """For an instance module. Its records also have the fields that state-canon gives them."""

    def __init__(self, repo_path: str | PathLike[str], log_limit: int = 20) -> None:
        self.repo = Path(repo_path)
        super().__init__(self.repo, Declaration().timeout, log_limit)

    def _file(self, path: str, code: str) -> Record:
        more = {"code": code, "worktree_modified": code[1] != " ", "untracked": code == "??"}
        return super()._file(path, code) | more

    def _branches(self) -> Iterator[Record]:
        more = self._refs("refs/heads", "upstream:track,nobracket", "objectname:short")
        for branch, (track, head) in zip(super()._branches(), more, strict=False):
            yield branch | {"track": track or None, "head": head}

    def _tags(self) -> Iterator[Record]:
        return ({"tag": tag["name"]} | tag for tag in super()._tags())

    def _remotes(self) -> Iterator[Record]:
        return ({"remote": remote["name"]} | remote for remote in super()._remotes())

    def _log(self, layout: str = "%h%n%an%n%as%n%s") -> Iterator[Record]:
        return super()._log(layout)

    def _meta(self) -> Iterator[Record]:
        head = self._git("rev-list", "-1", "--abbrev-commit", "--ignore-missing", "HEAD", "--").strip()
        about = {"system": f"git:{self.repo.resolve().name}", "repo": str(self.repo), "head": head or None}
        return (about | meta for meta in super()._meta())


class GitReconciler(Reconciler):
    """What is committed and pushed is the declared state, and git itself lists the differences."""

    domain = "status"
    key = "path"

    def __init__(self, provider: GitProvider, domain: str = "status") -> None:
        self.provider, self.domain = provider, domain

    def declared(self) -> list[Record]:
        return self.provider.query("branches")

    def observe(self) -> list[Record]:
        return self.provider.query("status")

    def diff(self) -> list[Drift]:
        files = [
            Drift(_DRIFT_KINDS.get(file["status"], "mismatch"), file["path"], file["status"], file)
            for file in self.observe()
        ]
        apart = (each for each in self.declared() if each["ahead"] or each["behind"])
        detail = "{ahead} ahead of {upstream}, {behind} behind"
        return files + [Drift("mismatch", each["name"], detail.format(**each), each) for each in apart]
