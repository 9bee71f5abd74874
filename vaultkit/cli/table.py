"""The commands that are not verbs. Each module is imported only when its command is wanted."""

from importlib import import_module

from vaultkit.declare.declaration import Verb
from vaultkit.declare.registry import all_verbs, find_verb
from vaultkit.errors import VaultError

COMMANDS = {
    "init": "features.upkeep.commands",
    "demo": "features.demo.command",
    "connect": "features.connect.command",
    "awake_hook": "features.connect.hook",
    "serve": "server.commands",
    "watch": "server.commands",
    "ui": "web.command",
    "batch": "cli.batch",
    "snapshot": "features.upkeep.commands",
    "reindex": "features.upkeep.commands",
    "doctor": "features.upkeep.doctor",
    "purge": "features.purge.command",
    "trust": "canon.commands",
    "cloud_add": "features.team.commands",
    "cloud_list": "features.team.commands",
    "cloud_remove": "features.team.commands",
    "sync": "features.sync.command",
}
# These run until they are stopped, and write their own output.
LASTING = frozenset({"serve", "watch", "ui", "batch"})


def find_command(name: str) -> Verb:
    """A command or a verb."""
    wanted = name.replace("-", "_").replace(" ", "_")
    if wanted in COMMANDS:
        command: Verb = getattr(import_module(f"vaultkit.{COMMANDS[wanted]}"), wanted)
        return command
    if wanted == "cloud":
        raise VaultError("usage", "cloud needs one of add, list, remove.")
    try:
        return find_verb(name)
    except VaultError:
        from difflib import get_close_matches

        near = get_close_matches(wanted[:50], [*COMMANDS, *(verb.name for verb in all_verbs())])
        hint = f"Did you mean {' or '.join(near)}?" if near else "`vaultkit --help` lists them."
        raise VaultError("usage", f'There is no verb or command "{name[:50]}". {hint}') from None


def all_commands() -> list[Verb]:
    return [find_command(name) for name in COMMANDS]


def spelling(verb: Verb) -> str:
    """As it is typed."""
    return verb.name.replace("_", " ") if verb.name in COMMANDS else verb.name
