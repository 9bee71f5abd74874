"""Turns a folder into a vault."""

from contextlib import closing
from pathlib import Path

from vaultkit.config import CONFIG_FILE, FORMAT
from vaultkit.core.protections import put_back
from vaultkit.store import Store, create_repository

_LEFT_BY_THE_SYSTEM = {".DS_Store", "Thumbs.db", "desktop.ini", ".git"}
_CONFIG = """\
format = {format}
timezone = {timezone}
# Whether `serve` and `watch` commit hand edits after a quiet spell.
autocommit = {autocommit}
"""


def is_blank(root: Path) -> bool:
    """Missing or empty, so that it may become a vault unasked."""
    return not root.exists() or all(
        entry.name in _LEFT_BY_THE_SYSTEM or entry.name.startswith(".vaultkit") for entry in root.iterdir()
    )


def make_vault(root: Path, *, own_repo: bool = False, use_parent: bool = False) -> bool:
    """Adds the repository and vaultkit.toml where they are missing. Says whether it added either."""
    import json

    from tzlocal import get_localzone_name

    missing = not root.exists()
    root.mkdir(parents=True, exist_ok=True)
    try:
        created = create_repository(root, own_repo=own_repo, use_parent=use_parent)
    except BaseException:
        if missing and not any(root.iterdir()):
            root.rmdir()
        raise
    if not created:
        with closing(Store(root)) as store:
            put_back(store)
    if (root / CONFIG_FILE).exists():
        return created
    try:
        timezone = get_localzone_name() or "UTC"
    except LookupError:
        timezone = "UTC"
    settings = _CONFIG.format(
        format=FORMAT,
        timezone=json.dumps(timezone),
        autocommit=json.dumps(not any(root.glob(".*/plugins/obsidian-git"))),
    )
    # Written aside and renamed, since another process may be waiting to read it.
    aside = root / f".{CONFIG_FILE}.new"
    aside.write_bytes(settings.encode())
    aside.replace(root / CONFIG_FILE)
    return True
