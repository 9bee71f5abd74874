"""trust: a person allows the live sources of vaultkit.toml on this machine."""

import json
from collections.abc import Iterator
from typing import Annotated

import msgspec

from vaultkit.canon.settings import Declaration, read_settings
from vaultkit.canon.trust import Trust
from vaultkit.core.call import Call
from vaultkit.declare.declaration import Consent, command
from vaultkit.errors import NeedsConsent, VaultError
from vaultkit.results import Report

_WHAT_IT_DOES = {"command": "runs a command", "instance": "runs Python", "http": "fetches an address"}


class Trusted(Report, frozen=True, kw_only=True):
    trusted: list[str]
    untrusted: list[str]

    def _lines(self) -> Iterator[str]:
        yield from super()._lines()
        if not self.trusted and not self.untrusted:
            yield "vaultkit.toml declares no source that needs trust."


@command(for_people=True)
def trust(
    call: Call,
    source: Annotated[str | None, "Only this one"] = None,
    revoke: Annotated[bool, "Withdraw trust instead"] = False,
    yes: Consent = False,
) -> Trusted:
    """Allow the live sources of vaultkit.toml to be read and run on this machine."""
    workspace = call.workspace
    declared = read_settings(workspace.config.canon, {}).sources
    if source is not None and source not in declared:
        raise VaultError(
            "not_found", f'There is no source "{source}". There are: {", ".join(declared) or "none"}.'
        )
    ledger = Trust(workspace.root, workspace.store.own_dir)
    sources = {name: each for name, each in declared.items() if not each.notes}
    chosen = {name: each for name, each in sources.items() if source in (None, name)}
    new = {name: each for name, each in chosen.items() if not ledger.covers(name, each)}
    if new and not (yes or revoke):
        described = (_described(name, each, ledger) for name, each in new.items())
        raise NeedsConsent(
            "\n".join(("Any read of this vault may then use these sources, with your rights:", *described)),
            "untrusted",
        )
    for name, each in chosen.items():
        if revoke:
            ledger.revoke(name)
        else:
            ledger.grant(name, each)
    trusted = [name for name, each in sources.items() if ledger.covers(name, each)]
    return Trusted(trusted=trusted, untrusted=[name for name in sources if name not in trusted])


def _described(name: str, source: Declaration, ledger: Trust) -> str:
    # As escaped JSON, a declaration cannot hide a part of itself with terminal codes.
    declared = json.dumps(msgspec.to_builtins(source))
    lines = [f"  {name} {_WHAT_IT_DOES.get(source.kind, 'reads files')}: {declared}"]
    if source.token_env:
        lines.append(f"    and sends the token in {json.dumps(source.token_env)}")
    lines += [f"    read {json.dumps(str(file))} first" for file in ledger.code_of(source)]
    return "\n".join(lines)
