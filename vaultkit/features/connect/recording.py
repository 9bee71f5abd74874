"""Whether a project's conversations are recorded, and how `connect` words that."""

from pathlib import Path

from vaultkit.core.call import Call
from vaultkit.features.connect.clients import CLIENTS, Client
from vaultkit.features.connect.launch import Launch
from vaultkit.features.connect.parts import Hooks, habit_of
from vaultkit.features.connect.plan import contents
from vaultkit.features.conversations import RecordedProject, folder_for
from vaultkit.notes.text import decode


def is_recording(client: Client, project: Path, launch: Launch) -> bool:
    hooks = (part for part in habit_of(client, project, launch, None) if isinstance(part, Hooks))
    try:
        return any(part.records_in(decode(contents(part.file))) for part in hooks)
    except (ValueError, OSError, RecursionError):  # The plan will name the fault.
        return False


def follow_hooks(call: Call, launch: Launch) -> None:
    """Starts or stops the project's recording, as its clients' hooks now say."""
    recorded = [name for name, client in CLIENTS.items() if is_recording(client, Path.cwd(), launch)]
    RecordedProject(call.workspace, Path.cwd()).set_recorded(recorded)


def what_is_recorded(call: Call) -> str:
    folder = call.workspace.root / folder_for(call.workspace.config, call.initiative)
    return (
        f"What you type and what the agent answers, with known kinds of secret masked, goes as notes to "
        f"{folder}, into the vault's git history, and to any remote that you sync it with."
    )
