"""Finds the verbs. Every surface derives from what is declared here."""

from collections.abc import Iterator
from functools import cache
from importlib import import_module

from vaultkit.declare.declaration import Verb
from vaultkit.errors import VaultError

# They load in this order until the verb is found, so the everyday ones start fast.
_MODULES = (
    "features.search.verbs",
    "features.recall.one_note",
    "features.capture.verbs",
    "features.edit.verbs",
    "features.access.verbs",
    "features.briefing.attention",
    "features.review.audit",
    "features.briefing.awake",
    "canon.verbs",
    "features.graph.chains",
    "features.upkeep.config",
    "features.thinking.doubts",
    "features.recall.find",
    "features.graph.walks",
    "features.briefing.handoff",
    "features.thinking.hypotheses",
    "features.lint.verbs",
    "features.recall.lists",
    "features.initiatives.membership",
    "features.briefing.overview",
    "features.review.approval",
    "features.review.review",
    "features.thinking.settle",
    "features.upkeep.status",
    "features.tasks.verbs",
    "features.team.verbs",
    "features.transfer.verbs",
    "features.review.undo",
    "features.graph.whole_graph",
)


def all_verbs() -> list[Verb]:
    return list(_declared())


@cache
def find_verb(name: str) -> Verb:
    wanted = name.replace("-", "_").removesuffix("_")
    for declared in _declared():
        if wanted == declared.name or wanted in declared.aliases:
            return declared
    from difflib import get_close_matches

    near = get_close_matches(wanted[:50], [declared.name for declared in _declared()])
    hint = f" Did you mean {' or '.join(near)}?" if near else ""
    raise VaultError("usage", f'There is no verb "{name[:50]}".{hint}')


def _declared() -> Iterator[Verb]:
    for family in _MODULES:
        module = import_module(f"vaultkit.{family}")
        for value in vars(module).values():
            if isinstance(value, Verb) and value.function.__module__ == module.__name__:
                yield value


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
