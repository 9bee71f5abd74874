"""What `connect` does once for a project, the plugin does when Claude Code starts in one."""

import os
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from vaultkit.core.call import Call
from vaultkit.errors import VaultError
from vaultkit.index.read.initiatives import is_known
from vaultkit.notes.names import legal_name


def initiative_for(call: Call, folder: Path) -> str | None:
    """Claude Code starts in any folder, so only a repository gets one."""
    from vaultkit.canon import project_name

    if os.environ.get("VAULTKIT_INITIATIVE"):
        return call.initiative
    if repository := _repository(call, folder):
        with suppress(VaultError):  # No note can have that name.
            return legal_name(project_name(call.workspace, repository))
    return None


def enter_project(call: Call, folder: Path) -> Call:
    """Registers the folder's repository, and gives the call its initiative."""
    from vaultkit.canon import register_project

    initiative = initiative_for(call, folder)
    if repository := _repository(call, folder):
        register_project(call.workspace, repository, initiative)
    return replace(call, initiative=initiative)


def ensure_initiative(call: Call) -> None:
    from vaultkit.editing.new_notes import ensure_hub

    with call.view() as view:
        if not call.initiative or is_known(view):
            return
    with replace(call, verb="connect").transaction() as tx:
        tx.commit(f"connect: start {call.initiative}", ensure_hub(tx, call.initiative))


def _repository(call: Call, folder: Path) -> Path | None:
    """The vault is no project: an initiative would keep its notes from the agent."""
    from vaultkit.canon import project_root

    root, vault = project_root(folder), call.workspace.root
    is_vault = root and folder.is_relative_to(vault) and vault.is_relative_to(root)
    return None if is_vault else root
