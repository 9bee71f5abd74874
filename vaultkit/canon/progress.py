"""Where the code stood when a handoff was written, and what has happened to it since."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any

from vaultkit.canon.checks import check_of
from vaultkit.canon.code.checkout import Identity
from vaultkit.canon.code.project import Project
from vaultkit.canon.code.projects import Projects
from vaultkit.core.call import Call
from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.index.read.where import HAS_CHECKS
from vaultkit.results import counted

_MOST_NAMED = 5


class Distance(IntEnum):
    """From where a handoff was written to where this call is made."""

    THIS_BRANCH = 0
    UNKNOWN = 1  # one of the two is in no project
    OTHER_BRANCH = 2
    OTHER_PROJECT = 3


class Progress:
    """`stated` is always a handoff's properties, of which `repo`, `branch` and `commit` are read."""

    def __init__(self, call: Call, view: View) -> None:
        self._view, self._projects = view, Projects(call, view)

    def now(self) -> dict[str, object]:
        """The properties of a handoff written now; none outside a project."""
        if not (project := self._projects.current):
            return {}
        checkout = project.checkout
        return {"repo": str(checkout.identity), "branch": checkout.branch, "commit": checkout.commit or None}

    def distance(self, stated: Mapping[str, Any]) -> Distance:
        if not stated.get("repo") or not stated.get("branch") or not (project := self._projects.current):
            return Distance.UNKNOWN
        if not self._projects.is_of(project, str(stated["repo"])):
            return Distance.OTHER_PROJECT
        is_here = str(stated["branch"]) == project.checkout.branch
        return Distance.THIS_BRANCH if is_here else Distance.OTHER_BRANCH

    def replaces(self, stated: Mapping[str, Any]) -> bool:
        """Whether a handoff written now takes over from this one."""
        has_branch = stated.get("repo") and stated.get("branch")
        return not has_branch or self.distance(stated) == Distance.THIS_BRANCH

    def account(self, stated: Mapping[str, Any], written: float) -> str | None:
        """Its place and, for this branch's, the commits since and the remembered files that have changed."""
        distance, commit = self.distance(stated), str(stated.get("commit") or "")
        if not stated.get("repo") or not stated.get("branch"):
            return None
        place = " ".join(f"on {stated['branch']}".split())[:100] + (f" at {commit[:7]}" if commit else "")
        project = self._projects.current
        if distance == Distance.OTHER_PROJECT or not project:
            return f"{place} of {' '.join(Identity.read(str(stated['repo'])).name.split())[:100]}"
        if distance == Distance.OTHER_BRANCH:
            return f"{place}, not this branch"
        if not commit or not self._view.grounding or project.checkout.root in project.off_limits:
            return place
        if not project.checkout.has(commit):
            return f"{place}, a commit that this clone lacks"
        try:
            return "; ".join((place, *self._since(project, commit, written)))
        except VaultError as error:  # The handoff is still worth having.
            return f"{place}; {error.message}"

    def _since(self, project: Project, commit: str, written: float) -> list[str]:
        checkout, store = project.checkout, self._view.index.store
        # Where the vault lies in the project, its own commits are not the code's.
        has_vault = store.work_tree == checkout.root or len(project.off_limits) > 1
        behind, ahead = checkout.distance_from(commit, store.prefix if has_vault else None)
        said = [f"{counted(ahead, 'commit')} since" if ahead else "no commits since"]
        if behind:
            said.append(f"{counted(behind, 'commit')} of that time no longer on this branch")
        if changed := self._changed(project, commit, written):
            more = f" and {len(changed) - _MOST_NAMED} more" if len(changed) > _MOST_NAMED else ""
            said.append(f"remembered files changed: {', '.join(changed[:_MOST_NAMED])}{more}")
        return said

    def _changed(self, project: Project, commit: str, written: float) -> list[str]:
        checkout, remembered = project.checkout, self._remembered(project)
        # What was uncommitted then, and has not been saved again, is no news.
        saved = tuple(
            (path, stamp)
            for path in remembered
            if not (stamp := project.stamp(path)) or stamp[0] > written * 1e9
        )

        def changed() -> list[str]:
            committed = checkout.changed_since(commit)
            paths = {
                *committed,
                *committed.values(),
                *(path for path, _ in saved if path in project.uncommitted),
            }
            return [path for path in remembered if path in paths and project.may_read(path)]

        return (
            checkout.remember(("changed", project.rights, commit, remembered, saved), changed)
            if remembered
            else []
        )

    def _remembered(self, project: Project) -> tuple[str, ...]:
        view = self._view.but(initiative=None)

        def by_repo() -> dict[str, set[str]]:
            paths: dict[str, set[str]] = {}
            for node in view.notes(HAS_CHECKS):
                check = check_of(view, node)
                if check and not isinstance(check, VaultError) and check.files and check.files.repo:
                    paths.setdefault(check.files.repo, set()).update(pin.path for pin in check.files.pins)
            return paths

        found = view.remember_here("pinned paths", by_repo)
        return tuple(
            sorted({path for repo in found if self._projects.is_of(project, repo) for path in found[repo]})
        )
