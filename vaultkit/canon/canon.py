"""Canon: the live sources as one call sees them. Each is read at most once, and afresh for each call."""

from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Self

from vaultkit.canon.code.connecting import installed_files
from vaultkit.canon.providers import Opened
from vaultkit.canon.providers.notes import open_notes
from vaultkit.canon.settings import Declaration, read_settings
from vaultkit.canon.source import NotesSource, Source, SourceFailure
from vaultkit.canon.trust import Trust
from vaultkit.core.call import Call
from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.store import run_git


@lru_cache(maxsize=8)
def _first_commit(root: Path, head: str) -> str:
    return run_git(root, "rev-list", "--max-parents=0", "--first-parent", head).stdout.decode().strip()


class Canon:
    def __init__(self, call: Call, view: View | None = None) -> None:
        """With `view`, notes are read from it at once, and any thread may use this object afterwards."""
        index = view.index if view else call.workspace.index
        root, self.zone = call.workspace.root, index.config.zone
        self.settings = read_settings(index.config.canon, call.sources)
        self.sources: dict[str, Source] = {}
        for name, declaration in self.settings.sources.items():
            if declaration.notes:
                self.sources[name] = notes = NotesSource(name, declaration, root, self.zone, None)
                notes.read = _notes_reader(call, view, name, declaration)
            elif name in self.settings.flagged:
                self.sources[name] = Source(name, declaration, Path(), self.zone, None)
            else:
                trust = Trust(root, index.store.own_dir)
                self.sources[name] = Source(name, declaration, root, self.zone, trust)
        trees = [source for source in self.sources.values() if source.declaration.git]
        for source in trees:
            if repository := source.repository:
                source.installed = installed_files(call.workspace, repository)
        if trees:
            with call.workspace.reading() as current:
                trees = trees if current.access.hides_anything else []
        first = _first_commit(root, head) if trees and (head := index.store.head()) else None
        self.names_hidden_notes = [each.name for each in trees if each.shares_history_with(root, first)]
        for name in self.names_hidden_notes:
            self.sources[name].is_closed = call.caller.agent

    @classmethod
    def for_call(cls, call: Call) -> Self:
        canon = cls(call)
        if not canon.sources:
            raise VaultError(
                "usage",
                "No live source is set up. Declare one under [canon.sources] in vaultkit.toml, "
                "or pass --state FILE, --sqlite FILE, --git DIR or --instance FILE.py:ARG.",
            )
        return canon

    def catalog(self) -> tuple[dict[str, tuple[Source, str]], list[SourceFailure]]:
        """Every domain by its shortest name, and why any source could not be listed."""
        for source in self.sources.values():
            source.open_soon()
        domains, failures = _listed(list(self.sources.values()))
        names = [domain for _, domain in domains]
        return {
            domain if names.count(domain) == 1 else f"{source.name}.{domain}": (source, domain)
            for source, domain in domains
        }, failures

    def locate(self, name: str) -> tuple[Source, str]:
        """The source of a domain, given as `domain` or `source.domain`, and its name there."""
        prefix, _, rest = name.partition(".")
        if rest and prefix in self.sources and rest in self.sources[prefix].domains():
            return self.sources[prefix], rest
        known: list[tuple[Source, str]] = []
        failures: list[SourceFailure] = []
        for sources in self._in_order_of_cost(name):
            domains, failed = _listed(sources)
            owners = [source for source, domain in domains if domain == name]
            if len(owners) > 1:
                choices = " or ".join(f"{source.name}.{name}" for source in owners)
                raise VaultError(
                    "ambiguous", f'{len(owners)} sources have the domain "{name}". Use {choices}.'
                )
            if owners:
                return owners[0], name
            known += domains
            failures += failed
        if failures:
            raise SourceFailure(failures[0].code, " ".join(failure.message for failure in failures))
        names = ", ".join(dict.fromkeys(domain for _, domain in known)) or "none"
        raise VaultError("not_found", f'There is no domain "{name[:100]}". The domains are: {names}.')

    def _in_order_of_cost(self, name: str) -> list[list[Source]]:
        """A remote source that does not declare its domains is only called if no other has the name."""
        near, far = list[Source](), list[Source]()
        for source in self.sources.values():
            remote = source.declaration.kind in ("http", "command")
            (far if remote and not source.declared_domains and source.name != name else near).append(source)
        return [near, far]


def _listed(sources: list[Source]) -> tuple[list[tuple[Source, str]], list[SourceFailure]]:
    domains, failures = list[tuple[Source, str]](), list[SourceFailure]()
    for source in sources:
        if not source.declared_domains:
            source.open_soon()
    for source in sources:
        try:
            domains += [(source, domain) for domain in source.domains()]
        except SourceFailure as failure:
            failures.append(failure)
    return domains, failures


def _notes_reader(call: Call, view: View | None, name: str, source: Declaration) -> Callable[[], Opened]:
    if view:
        opened = open_notes(view, name, source)
        return lambda: opened

    @cache
    def read() -> Opened:
        with call.view() as own:
            return open_notes(own, name, source)

    return read
