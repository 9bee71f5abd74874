"""What --help prints."""

from shutil import get_terminal_size
from textwrap import fill
from typing import get_origin

from vaultkit.cli.words import positionals
from vaultkit.declare.declaration import Parameter, Verb
from vaultkit.declare.registry import all_commands, all_verbs
from vaultkit.declare.schema import about, choices, gist

USAGE = "vaultkit [--vault DIR] [--as NAME] [--agent] VERB REQUIRED... [--option VALUE] [--json]"
GLOBAL_OPTIONS = {
    "--vault DIR": "Default: VAULTKIT_VAULT, the vault or connected project around you, or the data folder",
    "--as NAME": "The actor that commits name",
    "--agent": "Obey the access rules for agents, as VAULTKIT_AGENT=1 does",
    "--json": 'Print {"ok": true, "result": ...} or {"ok": false, "error": {"code": ..., "message": ...}}',
    "--state, --sqlite, --git, --instance": "Name a live source for the state_ verbs; each can be repeated",
    "--version": "Print the version",
}
CONVENTIONS = (
    "A body of - is read from stdin, and -- ends the options. A list is a repeated option or a JSON array; "
    "an object is JSON. The exit status is 0, 1 for a refusal or a failed check, or 2 for a usage error."
)
_COLUMN = 22


def groups() -> dict[str, list[Verb]]:
    """The verbs, then the commands, under their headings."""
    grouped: dict[str, list[Verb]] = {}
    for verb in (*all_verbs(), *all_commands()):
        grouped.setdefault(verb.group, []).append(verb)
    return grouped


def overview() -> str:
    parts = ["vaultkit: memory for AI agents that people can read.", f"Usage: {USAGE}"]
    steps = {each.first_step: each for each in all_commands() if each.first_step}
    first: list[Verb] = [steps[number] for number in sorted(steps)]
    others = {title: [it for it in verbs if it not in first] for title, verbs in groups().items()}
    for title, verbs in ({"Start here": first} | others).items():
        parts.append(_section(title, {verb.spelling: gist(verb) for verb in verbs}))
    parts += [_section("Global options", GLOBAL_OPTIONS), _wrapped(CONVENTIONS)]
    parts.append(
        f"New here? Try `vaultkit {first[0].spelling}`. `vaultkit VERB --help` gives a verb's arguments."
    )
    return "\n\n".join(parts)


def family_help(word: str) -> str:
    rows = {each.spelling: gist(each) for each in all_commands() if each.spelling.startswith(f"{word} ")}
    more = f"`vaultkit {word} COMMAND --help` gives a command's arguments."
    return "\n\n".join((f"Usage: vaultkit {word} COMMAND ...", _section("Commands", rows), more))


def verb_help(verb: Verb) -> str:
    unnamed = positionals(verb)
    usage = [each.name.upper() if each.required else f"[{each.name.upper()}]" for each in unnamed]
    named = [each for each in verb.parameters.values() if not each.required]
    sections = {
        "Arguments": {each.name.upper(): _explained(each) for each in unnamed if each.required},
        "Options": {_option(each): _explained(each) for each in named if not each.common},
        "Common options": {_option(each): _explained(each) for each in named if each.common},
    }
    parts = [" ".join(("Usage: vaultkit", verb.spelling, *usage, "[--option VALUE] [--json]"))]
    parts += map(_wrapped, verb.description.split("\n\n"))
    if verb.aliases:
        parts.append(f"Also called {', '.join(verb.aliases)}.")
    parts += [_section(title, rows) for title, rows in sections.items() if rows]
    return "\n\n".join(parts)


def _option(parameter: Parameter) -> str:
    flag = parameter.name.replace("_", "-")
    if parameter.type is bool:
        return f"--no-{flag}" if parameter.default else f"--{flag}"
    value = {int: "N", float: "X", dict: "JSON"}.get(get_origin(parameter.type) or parameter.type, "VALUE")
    return f"--{flag} {value}"


def _explained(parameter: Parameter) -> str:
    facts = [
        about(parameter),
        " | ".join(choices(parameter)),
        "a list" if get_origin(parameter.type) is list else "",
        "- reads stdin" if parameter.from_stdin else "",
        f"default {parameter.default}" if parameter.default and parameter.type is not bool else "",
    ]
    return "; ".join(filter(None, facts))


def _section(title: str, rows: dict[str, str]) -> str:
    lines = [_wrapped(title)]
    for term, text in rows.items():
        start = f"  {term}  ".ljust(_COLUMN)
        lines.append(_wrapped(text, start, " " * _COLUMN) or start.rstrip())
    return "\n".join(lines)


def _wrapped(text: str, first: str = "", later: str = "") -> str:
    width = max(min(get_terminal_size((110, 0)).columns, 110), 60)
    return fill(text, width, initial_indent=first, subsequent_indent=later, break_on_hyphens=False)
