"""Collects the declarations in the source into the table that the registry reads."""

import re
from collections import Counter
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from vaultkit.declare.declaration import Command, Verb
from vaultkit.declare.hooks import Grounder, Trigger
from vaultkit.declare.registry import Table

_PACKAGE = Path(__file__).resolve().parents[1]
# A `@verb` in a surface, such as a read that only the page needs, is that surface's own.
_FEATURE_FOLDERS = ("features", "canon")


def discover() -> Table:
    table, found = Table(), list(_declarations())
    callable_ones = [each for each in found if isinstance(each, Verb)]
    names = Counter(name for each in callable_ones for name in (each.name, *each.aliases))
    if repeated := [name for name, count in names.items() if count > 1]:
        raise ValueError(f"Declared more than once: {', '.join(repeated)}. Choose another name.")
    everyday = Counter(each.group for each in callable_ones if each.everyday)
    for each in sorted(callable_ones, key=lambda each: (-everyday[each.group], each.group)):
        (table.commands if isinstance(each, Command) else table.verbs)[each.name] = _place(each)
        table.aliases |= dict.fromkeys(each.aliases, _place(each))
    for hook in found:
        if isinstance(hook, Trigger):
            table.triggers.setdefault(hook.argument, {})[hook.value] = _place(hook)
        elif isinstance(hook, Grounder):
            table.grounder = _place(hook)
    return table


def _declarations() -> Iterator[Verb | Trigger | Grounder]:
    for parts in sorted(file.relative_to(_PACKAGE).parts for file in _PACKAGE.rglob("*.py")):
        is_feature = parts[0] in _FEATURE_FOLDERS
        decorators = "verb|command|trigger|grounder" if is_feature else "command"
        # Other modules are not imported, since some need an optional package or another system.
        if not re.search(rf"(?m)^@({decorators})\b", _PACKAGE.joinpath(*parts).read_text(encoding="utf-8")):
            continue
        module = import_module(".".join(("vaultkit", *parts)).removesuffix(".py").removesuffix(".__init__"))
        for value in vars(module).values():
            is_wanted = isinstance(value, Verb | Trigger | Grounder if is_feature else Command)
            if is_wanted and value.function.__module__ == module.__name__:
                yield value


def _place(declared: Verb | Trigger | Grounder) -> str:
    return f"{declared.function.__module__}:{declared.function.__name__}"
