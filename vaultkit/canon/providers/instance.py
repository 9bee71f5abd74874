"""A Python module with `load(arg)`, which gives a provider and its reconcilers."""

import os
import sys
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from types import ModuleType
from typing import Any

import msgspec

from vaultkit.canon.extension import Reconciler, StateProvider
from vaultkit.canon.records import Record, as_number
from vaultkit.canon.settings import Declaration, Policy
from vaultkit.errors import VaultError


class _Foreign(StateProvider):
    """Someone else's provider, which compares strictly and may have no `schema`."""

    def __init__(self, provider: Any) -> None:
        self._provider = provider

    def list_domains(self) -> list[str]:
        return list(self._provider.list_domains())

    def query(self, domain: str, filter: Record | None = None) -> list[Record]:
        # It would miss 8080 for "8080" and knows no dotted names, so those are tested afterwards.
        plain = {
            field: value
            for field, value in (filter or {}).items()
            if "." not in field and not (isinstance(value, str) and as_number(value) is not None)
        }
        return list(self._provider.query(domain, plain or None))

    def schema(self, domain: str) -> dict[str, Any]:
        own = hasattr(self._provider, "schema") and self._provider.schema(domain)
        return own or super().schema(domain)


def load_instance(
    source: Declaration, base: Path
) -> tuple[StateProvider, None, list[Reconciler], dict[str, Policy]]:
    """`load` runs for every call, so that a provider which reads in its constructor is never out of date."""
    name, argument = source.module
    file = base / os.path.expanduser(name)
    module = _module(file.absolute(), file.read_bytes())
    if not callable(getattr(module, "load", None)):
        raise VaultError("format", f"{file.name} has no function load(arg)")
    if argument and base.is_absolute() and os.path.exists(base / argument):
        argument = str(base / argument)
    match module.load(argument):
        case (provider, reconcilers) if hasattr(provider, "list_domains"):
            return _Foreign(provider), None, list(reconcilers or ()), _policy(module)
    raise VaultError("format", f"load() of {file.name} must give a provider and a list of reconcilers")


@lru_cache(maxsize=16)
def _module(file: Path, code: bytes) -> ModuleType:
    """Compiled from these bytes: an import could run a cached .pyc that nobody has trusted."""
    mark = sha256(os.fsencode(file) + code).hexdigest()[:12]
    module = ModuleType(f"vaultkit_instance_{mark}")
    module.__file__ = str(file)
    sys.modules[module.__name__] = module  # where dataclasses look for it
    exec(compile(code, file, "exec"), vars(module))
    return module


def _policy(module: ModuleType) -> dict[str, Policy]:
    try:
        return msgspec.convert(getattr(module, "DIGEST_POLICY", None) or {}, dict[str, Policy])
    except msgspec.ValidationError as error:
        raise VaultError("format", f"its DIGEST_POLICY is wrong: {error}") from error
