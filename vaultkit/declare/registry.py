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
