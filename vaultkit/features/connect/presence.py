"""Whether `connect` has given Claude Code a project's hooks and server, which the plugin's would double.

It is asked at every prompt, so the rest of `connect` is imported only for a file that names vaultkit.
"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from vaultkit.errors import VaultError
from vaultkit.features.connect.clients import CLIENTS
from vaultkit.notes.text import decode
from vaultkit.store.repository import Repository

_CLIENT = CLIENTS["claude-code"]


def has_hooks(project: Path) -> bool:
    """Claude Code runs those of the folder that it starts in, and those of its repository's main worktree."""
    assert _CLIENT.hooks
    folders = [project]
    with suppress(VaultError, OSError):  # It lies in no repository.
        repository = Repository(project)
        common = repository.common_dir
        folders.append(common.parent if common.name == ".git" else repository.work_tree)
    for text in _naming_us(folders, _CLIENT.hooks[0]):
        from vaultkit.features.connect.parts import holds_hooks

        with suppress(ValueError, RecursionError):  # Claude Code cannot read it either.
            if holds_hooks(text):
                return True
    return False


def has_server(project: Path) -> bool:
    """An entry without the hooks may be a teammate's, with the paths of another machine."""
    from vaultkit.features.connect.parts import holds_entry

    [place] = _CLIENT.places
    for text in _naming_us([project, *project.parents], place.path):
        with suppress(ValueError, RecursionError):
            if holds_entry(text, place):
                return has_hooks(project)
    return False


def _naming_us(folders: list[Path], path: str) -> Iterator[str]:
    for folder in folders:
        with suppress(OSError, UnicodeError):
            if b"-m vaultkit" in (data := (folder / path).read_bytes()) or b'"vaultkit"' in data:
                yield decode(data)
