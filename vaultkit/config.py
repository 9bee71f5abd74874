"""vaultkit.toml, and the Obsidian settings that vaultkit follows."""

import tomllib
from datetime import UTC, tzinfo
from pathlib import Path, PurePosixPath
from typing import Any, Literal

import msgspec

from vaultkit.errors import VaultError
from vaultkit.obsidian import Obsidian, read_settings

CONFIG_FILE = "vaultkit.toml"
FORMAT = 1
MAX_FILE_BYTES = 10 * 1024 * 1024

Access = Literal["hidden", "read", "propose", "write"]


class Folders(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    memory: str = "memory"
    templates: str = ""
    export: str = ""


class Config(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Unknown keys are refused: a misspelt [access] must not leave a diary open."""

    format: int = FORMAT
    timezone: str = "UTC"
    autocommit: bool | float = True  # a number is the quiet spell, in seconds
    semantic: bool = False
    cloud: bool = False
    ignore: tuple[str, ...] = ()
    folders: Folders = Folders()
    access: dict[str, Access] = {}
    canon: dict[str, Any] = {}
    obsidian: Obsidian = Obsidian()

    @property
    def template_folders(self) -> tuple[str, ...]:
        """Templater's counts too, where it is another."""
        templater = _template_folders(Obsidian(templater=self.obsidian.templater))
        return tuple(dict.fromkeys((self.folders.templates, *templater)))

    @property
    def zone(self) -> tzinfo:
        if self.timezone.upper() == "UTC":
            return UTC
        from zoneinfo import ZoneInfo

        return ZoneInfo(self.timezone)


def load_config(root: Path) -> Config:
    file = root / CONFIG_FILE
    try:
        config = parse_config(file.read_bytes() if file.exists() else b"")
    except OSError as error:
        raise VaultError("io", f"Cannot read {CONFIG_FILE}: {error.strerror}.") from error
    # This device's own settings come before the copy of another's.
    obsidian = msgspec.convert(msgspec.to_builtins(config.obsidian) | read_settings(root), Obsidian)
    templates = config.folders.templates or next(iter(_template_folders(obsidian)), "")
    folders = Folders(
        memory=_inner_folder("memory", config.folders.memory),
        templates=_inner_folder("templates", templates.strip("/") or "templates"),
        export=config.folders.export,
    )
    return msgspec.structs.replace(config, folders=folders, obsidian=obsidian)


def is_blank_config(data: bytes) -> bool:
    lines = (line.strip() for line in data.decode("utf-8-sig", "replace").splitlines())
    return not any(line and not line.startswith("#") for line in lines)


def parse_config(data: bytes) -> Config:
    try:
        table = {key.lower(): value for key, value in tomllib.loads(data.decode("utf-8-sig")).items()}
        if isinstance(table.get("format"), int) and table["format"] > FORMAT:
            raise VaultError(
                "format",
                f"This vault has format {table['format']}, and this vaultkit knows format {FORMAT}. "
                "Upgrade vaultkit.",
            )
        if isinstance(table.get("access"), dict):
            table["access"] = {pattern: str(level).lower() for pattern, level in table["access"].items()}
        config = msgspec.convert(table, Config, strict=False)
    except (ValueError, msgspec.ValidationError) as error:
        raise VaultError("format", f"{CONFIG_FILE} cannot be read: {error}.") from error
    try:
        _ = config.zone
    except (KeyError, ValueError, OSError) as error:
        message = f'{CONFIG_FILE}: "{config.timezone}" is no time zone. Use a name like "Europe/Lisbon".'
        raise VaultError("format", message) from error
    return config


def _template_folders(obsidian: Obsidian) -> list[str]:
    folders = (PurePosixPath(each.folder.strip("/")) for each in (obsidian.templates, obsidian.templater))
    return [str(folder) for folder in folders if folder.parts and ".." not in folder.parts]


def _inner_folder(key: str, value: str) -> str:
    folder = PurePosixPath(value.replace("\\", "/"))
    if folder.is_absolute() or not folder.parts or ".." in folder.parts:
        raise VaultError("format", f'{CONFIG_FILE}: folders.{key} must lie inside the vault, not "{value}".')
    return str(folder)
