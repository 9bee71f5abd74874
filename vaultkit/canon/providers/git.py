"""A git working tree. It takes no lock and fetches nothing."""

import re
from collections.abc import Iterator
from pathlib import Path

from vaultkit.canon.extension import Drift, Reconciler, StateProvider
from vaultkit.canon.records import Record
from vaultkit.canon.settings import GIT_DOMAINS
from vaultkit.store.command import run_git

_LOG_LENGTH = 200
_CHANGES = {"?": "untracked", "D": "deleted", "A": "added", "M": "modified", "T": "modified"}
_DRIFT_KINDS = {"untracked": "orphan", "deleted": "declared_but_missing"}


class GitProvider(StateProvider):
    def __init__(self, folder: Path, timeout: float) -> None:
        self._folder, self._timeout = folder, timeout

    def list_domains(self) -> list[str]:
        return list(GIT_DOMAINS)

    def query(self, domain: str, filter: Record | None = None) -> list[Record]:
        return list(getattr(self, f"_{domain}")())

    def _status(self) -> Iterator[Record]:
        listed = self._git("status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--", ".")
        for entry in filter(None, listed.split("\0")):
            code = entry[:2]
            conflicted = "U" in code or code in ("AA", "DD")
            change = "conflicted" if conflicted else _CHANGES.get("D" if "D" in code else code.strip()[0])
            yield {"path": entry[3:], "status": change or "modified", "staged": code[0] not in " ?"}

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

    def _log(self) -> Iterator[Record]:
        options = ("-z", f"-{_LOG_LENGTH}", "--no-show-signature", "--format=%H%n%an%n%aI%n%s")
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


class GitReconciler(Reconciler):
    """What is committed and pushed is the declared state, and git itself lists the differences."""

    def __init__(self, domain: str, tree: GitProvider) -> None:
        self.domain, self._tree = domain, tree

    def declared(self) -> list[Record]:
        return self._tree.query("branches")

    def observe(self) -> list[Record]:
        return self._tree.query("status")

    def diff(self) -> list[Drift]:
        files = [
            Drift(_DRIFT_KINDS.get(file["status"], "mismatch"), file["path"], file["status"], file)
            for file in self.observe()
        ]
        apart = (each for each in self.declared() if each["ahead"] or each["behind"])
        detail = "{ahead} ahead of {upstream}, {behind} behind"
        return files + [Drift("mismatch", each["name"], detail.format(**each), each) for each in apart]
