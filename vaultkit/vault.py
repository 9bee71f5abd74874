"""Vault: the Python API. Every verb is a method; verb_methods.pyi lists them for editors."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from vaultkit.core.call import Call
from vaultkit.core.caller import Caller
from vaultkit.core.workspace import Workspace
from vaultkit.declare.declaration import Verb
from vaultkit.declare.dispatch import dispatch
from vaultkit.declare.registry import all_verbs, find_verb
from vaultkit.errors import VaultError
from vaultkit.results import Result
from vaultkit.store.locating import locate_vault
from vaultkit.verb_methods import VerbMethods


class Vault(VerbMethods):
    """A vault as one caller uses it. Threads may share it; their calls run one at a time."""

    def __init__(
        self, workspace: Workspace, caller: Caller, initiative: str | None, sources: Mapping[str, Any]
    ) -> None:
        self.workspace = workspace
        self.caller = caller
        self._initiative = initiative
        self._sources = sources

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str] | None = None,
        *,
        agent: bool = False,
        actor: str | None = None,
        initiative: str | None = None,
        read_only: bool = False,
        watch: bool = False,
        sources: Mapping[str, Any] | None = None,
    ) -> Self:
        """Opens the vault at `path`, or the one that the command line would choose.

        With `watch`, a watcher follows hand edits, so calls skip their look at every file.
        `sources` takes what the flags --state, --sqlite, --git and --instance take, by flag name.
        """
        agent = agent or os.environ.get("VAULTKIT_AGENT", "").lower() not in ("", "0", "false", "no")
        workspace = Workspace(locate_vault(path))
        if watch:
            from vaultkit.features.watching import start_watching

            start_watching(workspace, autocommit=not read_only)
        caller = Caller(agent=agent, actor=actor, read_only=read_only)
        return cls(workspace, caller, initiative or os.environ.get("VAULTKIT_INITIATIVE"), sources or {})

    @property
    def root(self) -> Path:
        return self.workspace.root

    def as_agent(self, actor: str | None = None, *, read_only: bool = False) -> Self:
        """The same vault as an agent sees it, with a session of its own."""
        caller = Caller(agent=True, actor=actor, read_only=read_only or self.caller.read_only)
        return type(self)(self.workspace, caller, self._initiative, self._sources)

    def call(self, verb: str, args: Mapping[str, Any] | None = None) -> Result:
        """Runs a verb by name."""
        return self.run(find_verb(verb), args)

    def run(self, command: str | Verb, args: Mapping[str, Any] | None = None) -> Result:
        """Runs whatever the command line can: a verb, or a command such as `init` or `cloud add`."""
        context = Call(self.workspace, self.caller, "", self._initiative, sources=self._sources)
        return dispatch(context, command, args)

    def close(self) -> None:
        self.workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _method(self, name: str) -> Callable[..., Result]:
        if name.startswith("_"):
            raise AttributeError(name)
        try:
            verb = find_verb(name)
        except VaultError as error:
            raise AttributeError(error.message) from None
        own = [each.name for each in verb.parameters.values() if not each.common]

        def method(*values: Any, **named: Any) -> Result:
            positional = dict(zip(own, values, strict=False))
            if len(values) > len(own) or positional.keys() & named.keys():
                raise VaultError("usage", f"{verb.name} takes {', '.join(own) or 'no value'}, each once.")
            return self.run(verb, positional | named)

        method.__name__, method.__doc__ = name, verb.description
        return method

    if not TYPE_CHECKING:  # or a misspelt verb would pass
        __getattr__ = _method

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(verb.function.__name__ for verb in all_verbs())]
