"""The words of a command line, read as a verb and its arguments.

argparse and its kin take `-3d`, `-word` and `- item` for options. Here only `--name` is one.
"""

import re
import sys
from collections import deque
from collections.abc import Sequence
from typing import Any, Literal, get_origin

from vaultkit.declare.arguments import checked_arguments, converted, parameter_named
from vaultkit.declare.declaration import Parameter, Verb
from vaultkit.declare.registry import find_command, is_command, second_words
from vaultkit.errors import VaultError

SOURCES = ("state", "sqlite", "git", "instance")
_SWITCHES = ("agent", "json", "version", "help")
_SETTINGS = ("vault", "as")
_OPTION = re.compile(r"--([A-Za-z][\w-]*)(?:=(.*))?", re.DOTALL)


class Invocation:
    """What one command line asks for. It fills as the words are read."""

    def __init__(self, words: Sequence[str]) -> None:
        options = list(words[: words.index("--")] if "--" in words else words)
        self.verb: Verb | None = None
        self.family = ""  # the first word of some commands, if help was asked for that word alone
        # Known from the start, so that a mistake in an earlier word is reported in the form asked for.
        self.switches = {"json"} if "--json" in options else set()
        self.settings: dict[str, str] = {}
        self.sources: dict[str, list[str]] = {}
        self._words = deque(words)
        self._named: dict[str, Any] = {}
        self._unnamed: list[str] = []

    def read(self) -> None:
        options_ended = False
        while self._words:
            word = self._words.popleft()
            if options_ended:
                self._plain(word)
            elif word == "--":
                options_ended = True
            elif word == "-h" or (word == "help" and not self.verb):
                self.switches.add("help")
            elif option := _OPTION.fullmatch(word):
                self._option(option[1].replace("-", "_"), option[2])
            else:
                self._plain(word)

    def arguments(self, verb: Verb) -> dict[str, Any]:
        """By parameter name, with stdin read."""
        free = [each.name for each in positionals(verb) if each.name not in self._named]
        if extra := self._unnamed[len(free) :]:
            hint = "Put quotes around text with spaces." if free else "Name a folder with --vault."
            raise VaultError("usage", f'{verb.spelling} has no place for "{extra[0][:50]}". {hint}')
        given = self._named | dict(zip(free, self._unnamed, strict=False))
        piped = [name for name, value in given.items() if value == "-" and verb.parameters[name].from_stdin]
        if len(piped) > 1:
            raise VaultError("usage", f"Only one of {' and '.join(piped)} can come from stdin.")
        if piped:
            # Before a person types a whole body in vain. "[]" passes for a text and for a list.
            checked_arguments(verb, given | {piped[0]: "[]"})
            given[piped[0]] = _stdin_text()
        return given

    def _plain(self, word: str) -> None:
        if self.verb or self.family:
            self._unnamed.append(word)
            return
        following = second_words(word)
        wants_help = "help" in self.switches or {"--help", "-h"} & {*self._words}
        if self._words and self._words[0] in following:
            word = f"{word}_{self._words.popleft()}"
        elif following and wants_help and not is_command(word):
            self.family = word
            return
        self.verb = find_command(word)

    def _option(self, name: str, value: str | None) -> None:
        is_global = not (self.verb and name in self.verb.parameters)
        if is_global and name in _SWITCHES:
            if value is not None:
                raise VaultError("usage", f"--{name} takes no value.")
            self.switches.add(name)
        elif is_global and name in _SETTINGS + SOURCES:
            if not (value := self._value(name, value)):
                raise VaultError("usage", f"--{name} needs a value, and was given an empty one.")
            if name in SOURCES:
                self.sources.setdefault(name, []).append(value)
            else:
                self.settings[name] = value
        elif self.verb:
            self._argument(self.verb, name, value)
        else:
            raise VaultError("usage", f"--{name[:50]} is no global option. A verb's options follow the verb.")

    def _argument(self, verb: Verb, name: str, value: str | None) -> None:
        negated = verb.parameters.get(name[3:]) if name.startswith("no_") and value is None else None
        if negated and negated.type is bool:
            name, value = negated.name, "false"
        parameter = parameter_named(verb, name)
        if parameter.type is bool and value is None:
            stated = self._words and self._words[0].lower() in ("true", "false")
            value = self._words.popleft() if stated else "true"
        value = self._value(name, value)
        if get_origin(parameter.type) is list and not parameter.from_stdin:
            self._named.setdefault(parameter.name, []).extend(converted(parameter, value))
        elif parameter.name in self._named:
            raise VaultError("usage", f"{verb.spelling} was given {parameter.name} twice.")
        else:
            self._named[parameter.name] = value

    def _value(self, name: str, attached: str | None) -> str:
        if attached is not None:
            return attached
        if not self._words or _OPTION.fullmatch(self._words[0]):
            flag = f"--{name.replace('_', '-')}"
            raise VaultError("usage", f"{flag} needs a value. Write {flag}=VALUE if it starts with --.")
        return self._words.popleft()


def positionals(verb: Verb) -> list[Parameter]:
    """The required arguments, then an optional one if a stray word of unquoted text cannot pass for it."""
    own = [each for each in verb.parameters.values() if not each.common]
    required = [each for each in own if each.required]
    optional = [each for each in own if not each.required and each.type is not bool]
    if required:
        follows = len(optional) == 1 and not any(each.from_stdin for each in required)
    else:
        follows = len(optional) == 1 or any(
            each.type is str or get_origin(each.type) is Literal for each in optional[:1]
        )
    return required + optional[:1] if follows else required


def _stdin_text() -> str:
    if sys.stdin.isatty():
        keys = "Ctrl-Z and Enter" if sys.platform == "win32" else "Ctrl-D"
        print(f"Type or paste the text, press Enter, then {keys}.", file=sys.stderr, flush=True)
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise VaultError("usage", f"The text on stdin is not UTF-8 (byte {error.start}).") from error
