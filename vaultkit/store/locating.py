"""Which vault a command means."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from vaultkit.config import CONFIG_FILE
from vaultkit.errors import VaultError
from vaultkit.store.repository import Repository


def locate_vault(given: str | os.PathLike[str] | None = None, *, else_here: bool = False) -> Path:
    """The given folder, else VAULTKIT_VAULT, the nearest vault upwards, the project's, or the default one."""
    if chosen := given or os.environ.get("VAULTKIT_VAULT"):
        return Path(chosen).expanduser().resolve()
    here = Path.cwd()
    for folder in (here, *here.parents):
        if (folder / CONFIG_FILE).is_file():
            return folder
    if else_here:
        return here
    for folder in _project_folders(here):
        with suppress(OSError):
            vault = Path(os.fsdecode(_connection(folder).read_bytes()))
            if (vault / CONFIG_FILE).is_file():
                return vault
    return default_vault()


def default_vault() -> Path:
    from platformdirs import user_data_path

    return (user_data_path("vaultkit", appauthor=False) / "vault").resolve()


def remember_vault(project: Path, vault: Path | None) -> None:
    """Makes it the vault of the commands that are run in this folder. None forgets it."""
    file = _connection(project)
    with suppress(OSError):  # Without it, commands need --vault.
        if vault is None:
            file.unlink()
        else:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(os.fsencode(vault))


def _project_folders(here: Path) -> Iterator[Path]:
    """From here upwards, each followed by the same folder in its repository's other worktrees."""
    top, others = here, list[Path]()
    with suppress(VaultError, OSError):  # It lies in no repository.
        repository = Repository(here)
        top, others = repository.work_tree, repository.other_work_trees()
    for folder in (here, *here.parents):
        yield folder
        if folder.is_relative_to(top):
            yield from (other / folder.relative_to(top) for other in others)


def _connection(project: Path) -> Path:
    """It lies outside the project, so that a cloned repository cannot choose the vault."""
    from hashlib import sha1

    from platformdirs import user_state_path

    return user_state_path("vaultkit", appauthor=False) / "connected" / sha1(os.fsencode(project)).hexdigest()
