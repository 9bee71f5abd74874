"""Upkeep: the settings in force."""

from collections.abc import Iterator

import msgspec

from vaultkit.config import CONFIG_FILE
from vaultkit.core.call import Call
from vaultkit.declare.declaration import verb
from vaultkit.results import Report
from vaultkit.showing.reading import property_text


class Settings(Report, frozen=True, kw_only=True):
    vault: str
    file: str
    role: str
    initiative: str | None
    format: int
    timezone: str
    autocommit: bool | float
    semantic: bool
    folders: dict[str, str]
    ignore: list[str]
    access: dict[str, str]

    def _lines(self) -> Iterator[str]:
        for name, value in msgspec.structs.asdict(self).items():
            if value not in (None, (), [], {}) and name != "notices":
                yield f"{name}: {property_text(value)}"


@verb
def config(call: Call) -> Settings:
    """The vault's place and settings, defaults included. A person changes them in vaultkit.toml."""
    settings, agent = call.workspace.config, call.caller.agent
    return Settings(
        vault=str(call.workspace.root),
        file=CONFIG_FILE,
        role=call.caller.role,
        initiative=call.initiative,
        format=settings.format,
        timezone=settings.timezone,
        autocommit=settings.autocommit,
        semantic=settings.semantic,
        folders=msgspec.structs.asdict(settings.folders),
        # A pattern can name what an agent is not to know of.
        ignore=[] if agent else list(settings.ignore),
        access={
            pattern: level for pattern, level in settings.access.items() if level != "hidden" or not agent
        },
    )
