"""Projects: finds the working tree that a call is made in, and the one that a note means."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from vaultkit.canon.code.checkout import Checkout, Identity, repository_of
from vaultkit.canon.code.project import Project
from vaultkit.canon.code.registry import Registration, Registry
from vaultkit.canon.settings import read_settings
from vaultkit.canon.trust import Trust, untrusted
from vaultkit.core.call import Call
from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.index.scope import initiative_key

_CONNECT = "A person can run `vaultkit connect CLIENT` in its folder."


class Projects:
    """An agent reaches only registered repositories and git sources, with their clones and worktrees."""

    def __init__(self, call: Call, view: View) -> None:
        self._call, self._view = call, view
        self._registry = Registry(call.workspace)
        self._opened: dict[Path, Project | None] = {}
        self._by_repo: dict[str, Project | None] = {}

    @cached_property
    def current(self) -> Project | None:
        """The known project that the call is made in, else its initiative's."""
        if not self._registrations and not self._sources:
            return None
        if len(flagged := self._flagged()) == 1:
            return flagged[0]
        if self._here and self._is_known(self._here):
            return self._here
        wanted = self._call.initiative and initiative_key(self._call.initiative)
        theirs = [
            it for it in self._registrations if it.initiative and initiative_key(it.initiative) == wanted
        ]
        return next(self._registered(theirs), None)

    def named(self, repo: str) -> Project:
        """A working tree of this repository: the one that the call is made in, if that is one."""
        if repo not in self._by_repo:
            self._by_repo[repo] = next(
                (each for each in self._reachable(repo) if self.is_of(each, repo)), None
            )
        if project := self._by_repo[repo]:
            return project
        name = Identity.read(repo).name[:100]
        raise VaultError("not_found", f"The repository {name} is not known on this machine. {_CONNECT}")

    def is_of(self, project: Project, repo: str) -> bool:
        wanted, checkout = Identity.read(repo), project.checkout
        if wanted.describes(checkout.identity):
            return True
        # Its first commit may have been amended since it was registered, or another root be checked out.
        same = [each for each in self._registrations if wanted.describes(Identity.read(each.repo))]
        return checkout.root in self._roots(same) and checkout.has(wanted.first_commit)

    def source(self, name: str) -> Project:
        """The git source of this name, or the only one."""
        names = [each for each in self._sources if name in ("", each)]
        if not names:
            raise VaultError(
                "not_found", f"There is no git source {name}".strip() + ". Declare it, or pass --git DIR."
            )
        if len(names) > 1:
            choices = " or ".join(f"{each}:PATH" for each in names)
            raise VaultError("ambiguous", f"There are {len(names)} git sources. Name each file as {choices}.")
        if not (folder := self._sources[names[0]]):
            raise untrusted(names[0])
        if not (project := self._open(folder)):
            raise VaultError(
                "io", f'The source "{names[0]}" cannot be used: {folder} is no git working tree.'
            )
        return project

    def is_source(self, name: str) -> bool:
        return name in self._sources

    def is_flag(self, name: str) -> bool:
        """Whether this source comes from --git, and so may be another repository in each call."""
        return any(name in ("", each) for each in self._flags)

    def for_new_pins(self, first_path: str) -> Project:
        """Where unprefixed paths lie. A person who names a file of a new repository thereby registers it."""
        here = self._here
        if here and not self._call.caller.agent and not self._flags and not self._is_known(here):
            is_vault = here.checkout.root == repository_of(self._call.workspace.root)
            has_it = any(os.path.isfile(base / first_path) for base in (Path.cwd(), here.folder))
            if has_it or not (self._sources or is_vault):
                if has_it:
                    self._registry.add(
                        here.folder, ".", str(here.checkout.identity), self._call.initiative, {}
                    )
                return here
        if self.current:
            return self.current
        if self._sources:
            return self.source("")
        # From within another repository, the same path would mean another file.
        is_elsewhere = here and here.checkout.root != repository_of(self._call.workspace.root)
        known = list(self._registered(self._registrations))
        if not is_elsewhere and len({each.checkout.identity.first_commit for each in known}) == 1:
            return known[0]
        raise VaultError(
            "not_found",
            f"files needs a project's git repository, and this call is in none that is known. {_CONNECT}",
        )

    def _reachable(self, repo: str) -> Iterator[Project]:
        """The likeliest first, since opening each costs a few runs of git."""
        yield from self._flagged()
        if (here := self._here) and (not self._call.caller.agent or self._is_known(here)):
            yield here
        yield from filter(None, map(self._open, filter(None, self._sources.values())))
        yield from self._registered([each for each in self._registrations if each.repo == repo])
        yield from self._registered(self._registrations)

    def _is_known(self, project: Project) -> bool:
        if project.folder in self._roots(self._registrations):
            return True
        identity = project.checkout.identity
        stated = (Identity.read(each.repo) for each in self._registrations)
        if any(each.first_commit and each.describes(identity) for each in stated):
            return True
        sources = filter(None, map(self._open, filter(None, self._sources.values())))
        whole = [each for each in sources if each.folder == each.checkout.root]
        return any(
            other.checkout.main_folder == project.checkout.main_folder
            or (other.checkout.identity.first_commit and other.checkout.identity.describes(identity))
            for other in (*whole, *self._registered(self._registrations))
        )

    def _registered(self, registrations: list[Registration]) -> Iterator[Project]:
        """Main worktrees come first."""
        for root in sorted(self._roots(registrations), key=lambda root: not (root / ".git").is_dir()):
            if (root / ".git").exists() and (project := self._open(root)):
                yield project

    def _roots(self, registrations: list[Registration]) -> list[Path]:
        return [self._registry.root_of(each) for each in registrations]

    def _flagged(self) -> list[Project]:
        folders = filter(None, (self._sources[name] for name in self._flags))
        return list(filter(None, map(self._open, folders)))

    @cached_property
    def _registrations(self) -> list[Registration]:
        return self._registry.all()

    @cached_property
    def _here(self) -> Project | None:
        with suppress(FileNotFoundError):  # The working folder may have been removed.
            if root := project_root(Path.cwd()):
                return self._open(root)
        return None

    @cached_property
    def _flags(self) -> list[str]:
        if not self._call.sources.get("git"):
            return []
        flagged = read_settings(self._view.config.canon, self._call.sources).flagged
        return [name for name in self._sources if name in flagged]

    @cached_property
    def _sources(self) -> dict[str, Path | None]:
        """The folder of each git source; None if it is not trusted."""
        table, root = self._view.config.canon, self._call.workspace.root
        if not table and not self._call.sources:
            return {}
        try:
            settings = read_settings(table, self._call.sources)
        except VaultError:  # The verbs that need these settings name their fault.
            return {}
        folders: dict[str, Path | None] = {}
        for name, source in settings.sources.items():
            if source.git and name in settings.flagged:
                folders[name] = Path(source.git).expanduser().resolve()
            elif source.git:
                is_trusted = Trust(root, self._view.index.store.own_dir).covers(name, source)
                folders[name] = (root / os.path.expanduser(source.git)).resolve() if is_trusted else None
        return folders

    def _open(self, folder: Path) -> Project | None:
        if folder not in self._opened:
            self._opened[folder] = None
            if folder.is_dir() and (root := repository_of(folder)):
                with suppress(VaultError, OSError):  # To git, it is no repository.
                    checkout = self._checkout(root)
                    agent = self._call.caller.agent
                    self._opened[folder] = Project(checkout, folder, self._off_limits(checkout), agent=agent)
        return self._opened[folder]

    def _checkout(self, root: Path) -> Checkout:
        kept: dict[Path, Checkout] = self._call.workspace.service("checkouts", dict)
        checkout = kept.pop(root, None) or Checkout(root)
        checkout.refresh()
        kept[root] = checkout
        return checkout

    def _off_limits(self, checkout: Checkout) -> tuple[Path, ...]:
        index, vault = self._view.index, self._call.workspace.root
        if not self._call.caller.agent or not index.access.hides_anything:
            return ()
        own = self._checkout(index.store.work_tree).identity
        is_clone = own.describes(checkout.identity) or checkout.has(own.first_commit)
        return (vault, checkout.root / index.store.prefix) if is_clone else (vault,)


def project_root(folder: Path) -> Path | None:
    """A repository that holds the home folder keeps settings and keys, and is no project."""
    root = repository_of(folder)
    return root if root and not Path.home().resolve().is_relative_to(root) else None
