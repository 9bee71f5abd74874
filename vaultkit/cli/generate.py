"""`python -m vaultkit.cli.generate`, in a checkout, writes the files that derive from declarations."""

from collections.abc import Iterator
from keyword import iskeyword
from pathlib import Path
from textwrap import fill
from typing import Any, Literal, get_args, get_origin

import msgspec

from vaultkit.cli.help import CONVENTIONS, GLOBAL_OPTIONS, USAGE, groups
from vaultkit.declare.declaration import BROUGHT_BY, IF_HASH, INITIATIVE, WHY, NoteName, Parameter, Text, Verb
from vaultkit.declare.discovery import discover
from vaultkit.declare.registry import TABLE_FILE, all_verbs
from vaultkit.declare.schema import described
from vaultkit.features.packages import manifest_files

CHECKOUT = Path(__file__).resolve().parents[2]
_NOTICE = "Written by `python -m vaultkit.cli.generate`; do not edit."
_TIMES = ("when", "valid_at", "valid_from", "valid_to", "since", "until", "due")
_SAID_ONCE = [get_args(hint)[1] for hint in (NoteName, Text)]
_COMMON_NAMES = {"View": "times", "Page": "paging", "Capture": "new note"}
_COMMON = {_COMMON_NAMES[need.__name__]: brought for need, brought in BROUGHT_BY.items() if brought}


def generated() -> Iterator[tuple[Path, str]]:
    """Each file with its text. The table is first, since the others are made from what it lists."""
    yield TABLE_FILE, msgspec.json.format(msgspec.json.encode(discover())).decode() + "\n"
    yield CHECKOUT / "vaultkit/verb_methods.pyi", _stub()
    yield CHECKOUT / "docs/reference.md", "\n".join(_reference()) + "\n"
    yield from manifest_files(CHECKOUT)


def _stub() -> str:
    modules: set[str] = set()
    methods = [
        _method(name, verb, modules)
        for verb in all_verbs()
        for name in map(_python_name, (verb.name, *verb.aliases))
    ]
    head = [f"# {_NOTICE}", "# fmt: off", "# ruff: noqa", "from datetime import date"]
    head += ["from typing import Any, Literal", "", *(f"import {module}" for module in sorted(modules))]
    return "\n".join((*head, "", "class VerbMethods:", *methods, ""))


def _method(name: str, verb: Verb, modules: set[str]) -> str:
    own = [_typed(each, modules) for each in verb.parameters.values() if not each.common]
    common = [_typed(each, modules) for each in verb.parameters.values() if each.common]
    # Lines break only between parameters: the spaces inside one are hidden from `fill`.
    parameters = ", ".join(each.replace(" ", "\0") for each in ("self", *own, "*", *common))
    indent = " " * 8
    wrapped = fill(parameters, 110, initial_indent=indent, subsequent_indent=indent, break_long_words=False)
    signature = f"    def {name}(\n{wrapped},\n    ) -> {_type_text(verb.returns, modules)}:"
    return signature.replace("\0", " ") + f"\n{indent}{verb.description!r}"


def _python_name(name: str) -> str:
    return f"{name}_" if iskeyword(name) else name


def _typed(parameter: Parameter, modules: set[str]) -> str:
    kind = _type_text(parameter.type, modules)
    if parameter.name in _TIMES:
        kind += " | date"
    if not parameter.required:
        kind += " | None = ..."
    return f"{_python_name(parameter.name)}: {kind}"


def _type_text(hint: Any, modules: set[str]) -> str:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Literal:
        return f"Literal{list(arguments)}"
    if origin:
        inner = [_type_text(each, modules) for each in arguments]
        is_union = origin.__name__ in ("Union", "UnionType")
        return " | ".join(inner) if is_union else f"{_type_text(origin, modules)}[{', '.join(inner)}]"
    if hint.__module__ in ("builtins", "typing"):
        return str(hint.__name__)
    modules.add(hint.__module__)
    return f"{hint.__module__}.{hint.__name__}"


def _reference() -> Iterator[str]:
    yield f"<!-- {_NOTICE} -->\n# Reference\n"
    yield "A verb is a command, an MCP tool and a method of `Vault`, where `from` and `import` gain a `_`.\n"
    yield f"```text\n{USAGE}\n```\n\n{CONVENTIONS}\n"
    yield from (f"- `{flag}`: {meaning}" for flag, meaning in GLOBAL_OPTIONS.items())
    yield "\n## Common arguments\n"
    yield "`?` marks an optional argument. An argument is text unless it says otherwise."
    yield "A note is named by its name, path, alias or id, and a body is Markdown.\n"
    yield "| Taken by | Arguments |\n|---|---|"
    takers = {"every verb": (INITIATIVE,), "every *write*": (WHY,), "*if_hash*": (IF_HASH,)}
    for taker, parameters in (takers | {f"*{name}*": group for name, group in _COMMON.items()}).items():
        yield f"| {taker} | {_meanings(parameters)} |"
    for title, verbs in groups().items():
        yield f"\n## {title}\n\n| Call | Does | Marks |\n|---|---|---|"
        yield from map(_row, verbs)


def _row(verb: Verb) -> str:
    own = tuple(each for each in verb.parameters.values() if not each.common)
    call = " ".join((verb.spelling, *(each.name if each.required else f"{each.name}?" for each in own)))
    does = _cell(" ".join(verb.description.split())) + "".join(f" Also `{each}`." for each in verb.aliases)
    common = {each.name for each in verb.parameters.values() if each.common}
    applies = {"write": verb.writes, "for people": verb.for_people}
    applies |= {name: any(each.name in common for each in group) for name, group in _COMMON.items()}
    applies[IF_HASH.name] = IF_HASH.name in common
    marks = [mark for mark in applies if applies[mark]]
    special = _meanings(tuple(each for each in own if each.type is not str or each.help not in _SAID_ONCE))
    return f"| `{call}` | {'<br>'.join(filter(None, (does, special)))} | {', '.join(marks)} |"


def _meanings(parameters: tuple[Parameter, ...]) -> str:
    return " · ".join(f"`{each.name}`: {_cell(text)}" for each in parameters if (text := described(each)))


def _cell(text: str) -> str:
    return text.replace(" | ", ", ").replace("|", r"\|").replace("*", r"\*").replace("<", "&lt;")


if __name__ == "__main__":
    for path, text in generated():
        path.write_bytes(text.encode())
