"""Makes a vault of the folder that a person chose in a client's dialog, or says what they must do first."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

from vaultkit.config import load_config
from vaultkit.core.call import Call
from vaultkit.core.creation import is_blank
from vaultkit.core.workspace import Workspace
from vaultkit.errors import VaultError
from vaultkit.store import run_git

_CHOOSE = "In vaultkit's settings, choose a folder of notes or an empty one"
_MOST_OTHER_FILES = 2000  # in a folder of notes that Obsidian has not opened


def prepare_vault(call: Call) -> None:
    """Choosing the folder is the person's `init`: the dialog says what happens to it."""
    from vaultkit.features.upkeep import adopt

    require_usable(call.workspace)
    if is_blank(call.workspace.root):
        call.workspace.create_if_blank()
    elif not _is_vault(call.workspace):
        adopt(call)


def require_usable(workspace: Workspace) -> None:
    """Refuses what `prepare_vault` can be known to fail on, and changes nothing."""
    root = workspace.root
    # A relative path would mean another vault in each project.
    if not os.path.isabs(os.path.expanduser(os.environ.get("VAULTKIT_VAULT", root))):
        raise VaultError("usage", f"The vault's folder is not set, or is no full path. {_CHOOSE}.")
    _require_git()
    if not root.exists():
        workspace.remember_as_served(create=False)  # It may have moved.
    elif not root.is_dir():
        raise VaultError("usage", f"{root} is a file. {_CHOOSE}.")
    elif _is_vault(workspace):
        load_config(root)
    elif root in (Path.home().resolve(), Path(root.anchor)):
        raise VaultError("usage", f"A vault at {root} would commit everything under it. {_CHOOSE}.")
    elif not is_blank(root):
        _require_adoptable(workspace)


def next_step(error: VaultError | OSError) -> str:
    cause = error.message if isinstance(error, VaultError) else f"{error}. {_CHOOSE}."
    return f"vaultkit's memory is off. {cause} Then restart this application."


def _is_vault(workspace: Workspace) -> bool:
    return workspace.exists and _repository_of(workspace.root) is not None


def _require_git() -> None:
    try:  # macOS has a git that only offers to install the real one.
        run_git(Path(sys.executable).parent, "version")
    except VaultError:
        raise VaultError("git_state", "It needs git: install it from https://git-scm.com.") from None


def _require_adoptable(workspace: Workspace) -> None:
    root = workspace.root
    if (repository := _repository_of(root)) not in (None, root):
        raise VaultError(
            "usage",
            f"{root} lies inside the git repository {repository}. To give the notes a history of their own, "
            f"run this in a terminal: `{_init_line(root, '--own-repo')}`.",
        )
    if not (workspace.exists or _holds_notes(root)):
        raise VaultError(
            "usage",
            f"{root} holds mostly other files than notes, so it was left alone. {_CHOOSE}; or, to use it all "
            f"the same, run this in a terminal: `{_init_line(root)}`.",
        )


def _repository_of(folder: Path) -> Path | None:
    from vaultkit.canon import repository_of

    return repository_of(folder)


def _holds_notes(root: Path) -> bool:
    if (root / ".obsidian").is_dir():
        return True
    notes = others = 0
    for _, folders, files in os.walk(root):
        folders[:] = [name for name in folders if not name.startswith(".")]
        are_notes = [name.lower().endswith(".md") for name in files if not name.startswith(".")]
        notes, others = notes + are_notes.count(True), others + are_notes.count(False)
        if others > _MOST_OTHER_FILES:
            return False
    return notes > others


def _init_line(root: Path, *options: str) -> str:
    """With this installation's Python, since a package puts no `vaultkit` on the PATH."""
    words = [sys.executable, "-m", "vaultkit", "--vault", str(root), "init", *options]
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
