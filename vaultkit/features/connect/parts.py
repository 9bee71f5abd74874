"""What `connect` puts in files. Each part turns a file's text into the text with it, or without it.

An empty text is a missing file. A ValueError says why a file cannot be changed safely.
"""

import os
import re
import tomllib
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from vaultkit.editing import toml_text
from vaultkit.features.connect import json_text
from vaultkit.features.connect.clients import Client, Place
from vaultkit.features.connect.environment import entry_variables, needed_names, server_environment
from vaultkit.features.connect.habits import rule
from vaultkit.features.connect.launch import INITIATIVE, Launch, command_fields, is_hook_line, is_ours
from vaultkit.features.hooks import EVENTS, Hook, hooks_for
from vaultkit.shipped import shipped

_NAME = "vaultkit"
_BEGIN, _END = "<!-- vaultkit: begin -->\n", "<!-- vaultkit: end -->"
_BLOCK = re.compile(f"(\n{{0,2}}){_BEGIN}(?:(?!{_BEGIN}).)*?{_END}", re.DOTALL)
_STAMPED = re.compile(r"(.*)\n<!-- vaultkit \w+: [^\n]* -->\n", re.DOTALL)


class Entry(Struct, frozen=True):
    """The server. What a person added to it stays: other keys, variables, and options after `serve`."""

    file: Path
    place: Place
    launch: Launch

    def initiative_in(self, text: str) -> str | None:
        entry = _table(self._load(text), self.place.key, _NAME)
        value = _table(entry, self._env_key).get(INITIATIVE)
        return value if isinstance(value, str) else None

    def environment_in(self, text: str) -> dict[str, str]:
        """What the server that this text describes can count on."""
        entry = _table(self._load(text), self.place.key, _NAME)
        passed = (
            needed_names(self.launch.tokens) if self.place.passing == "all" else entry.get("env_vars", [])
        )
        return server_environment(passed, _table(entry, self._env_key))

    def added(self, text: str) -> str:
        data = self._load(text)
        entry = _table(data, self.place.key, _NAME)
        if entry and "command" not in entry:
            raise ValueError(f"it has a server named {_NAME} of another kind")
        args = self._args(entry)
        words = [*self.launch.program, *(args[args.index("serve") :] if "serve" in args else ["serve"])]
        if self.place.form != "standard":
            entry["type"] = self.place.form
        local = self.place.form == "local"
        entry |= {"command": words} if local else {"command": words[0], "args": words[1:]}
        if self.place.timeout:
            entry.setdefault("timeout", self.place.timeout)
        self._pass_variables(entry)
        return self._rewritten(text, data)

    def _pass_variables(self, entry: dict[str, Any]) -> None:
        if self.place.passing == "names":
            listed = entry.setdefault("env_vars", [])
            if not isinstance(listed, list):
                raise ValueError("env_vars is not a list")
            listed += [name for name in needed_names(self.launch.tokens) if name not in listed]
            _prune(entry, "env_vars")
        env = _table(entry, self._env_key)
        for name, value in entry_variables(self.place.passing, self.launch.tokens).items():
            written = str(env.get(name))
            is_gone = (
                name in ("SSH_AUTH_SOCK", "XAUTHORITY") and written[:1] == "/" and not os.path.exists(written)
            )
            if name not in env or is_gone:
                env[name] = value
        if not self.launch.initiative:
            env.pop(INITIATIVE, None)
        env |= self.launch.env
        _prune(entry, self._env_key)

    def removed(self, text: str) -> str:
        if _NAME not in text:
            return text
        data = self._load(text)
        if not is_ours(self._args(_table(data, self.place.key, _NAME))):
            return text
        del data[self.place.key][_NAME]
        _prune(data, self.place.key)
        return _unless_bare(self._rewritten(text, data))

    @property
    def _env_key(self) -> str:
        return "environment" if self.place.form == "local" else "env"

    def _args(self, entry: dict[str, Any]) -> list[Any]:
        local = self.place.form == "local"
        words = entry.get("command" if local else "args")
        if not isinstance(words, list):
            return []
        return words[1:] if local else words

    def _load(self, text: str) -> Any:
        if self.file.suffix == ".toml":
            return tomllib.loads(text)
        return json_text.load(text, self.place.comments)

    def _rewritten(self, text: str, data: dict[str, Any]) -> str:
        rewritten = toml_text.rewritten if self.file.suffix == ".toml" else json_text.rewritten
        return rewritten(text, data)


class Hooks(Struct, frozen=True):
    """Each is one command line, since VS Code runs Claude Code's hooks too and drops `args`."""

    file: Path
    client: str
    launch: Launch
    record: bool

    def records_in(self, text: str) -> bool:
        groups = self._groups(json_text.load(text), "SessionEnd")
        return list(_without_our_hooks(groups)) != groups

    def added(self, text: str) -> str:
        return self._with(text, hooks_for(self.client, record=self.record))

    def removed(self, text: str) -> str:
        if _NAME not in text or (rest := self._with(text, [])) == text:
            return text
        return _unless_bare(rest)

    def _with(self, text: str, hooks: list[Hook]) -> str:
        """The text with these as the only hooks of ours."""
        data, is_changed = json_text.load(text), False
        for event in EVENTS:
            was_listed = event in _table(data, "hooks")
            groups = self._groups(data, event)
            wanted = [hook.group(self._command(hook)) for hook in hooks if hook.event == event]
            others = list(_without_our_hooks(groups))
            differs = [group for group in groups if group not in others] != wanted
            if differs:
                groups[:], is_changed = [*others, *wanted], True
            if differs or not was_listed:
                _prune(data["hooks"], event)
        _prune(data, "hooks")
        return json_text.rewritten(text, data) if is_changed else text

    def _command(self, hook: Hook) -> dict[str, str]:
        words = [*self.launch.program, "--agent", *hook.words]
        if self.launch.initiative:
            words.append(f"--initiative={self.launch.initiative}")
        fields = command_fields(words)
        return fields if self.client == "claude-code" else {"command": fields["command"]}

    def _groups(self, data: Any, event: str) -> list[Any]:
        groups = _table(data, "hooks").setdefault(event, [])
        if not isinstance(groups, list):
            raise ValueError(f"{event} is not a list")
        return groups


class Block(Struct, frozen=True):
    """Marked lines in a Markdown file that others write in too."""

    file: Path
    content: str

    def added(self, text: str) -> str:
        block = _BEGIN + self.content + _END
        if _BLOCK.search(text):
            return _BLOCK.sub(lambda found: found[1] + block, text)
        # Before the last line breaks, so that taking it out again leaves the file as it was.
        kept = text.rstrip("\n")
        return f"{kept}\n\n{block}{text[len(kept) :]}" if kept else f"{block}\n"

    def removed(self, text: str) -> str:
        rest = _BLOCK.sub("", text)
        return rest if rest.strip() or rest == text else ""


class OwnFile(Struct, frozen=True):
    """A skill, an agent or a rule. Its last line tells any release's copy from one that a person edited."""

    file: Path
    content: str

    def added(self, text: str) -> str:
        self.removed(text)
        return _stamped(self.content)

    def removed(self, text: str) -> str:
        if text and not ((found := _STAMPED.fullmatch(text)) and _stamped(found[1]) == text):
            raise ValueError("it is not as vaultkit wrote it")
        return ""


Part = Entry | Hooks | Block | OwnFile


def habit_of(
    client: Client, project: Path, launch: Launch, initiative: str | None, *, record: bool = False
) -> list[Part]:
    """The hooks and the rule, where the client has a place for them."""
    parts: list[Part] = []
    if client.hooks:
        file, name = client.hooks
        parts.append(Hooks(project / file, name, replace(launch, initiative=initiative), record))
    if client.rule and client.rule_header:
        parts.append(OwnFile(project / client.rule, f"---\n{client.rule_header}\n---\n{rule(initiative)}"))
    elif client.rule:
        parts.append(Block(project / client.rule, rule(initiative)))
    return parts


def skills_of(client: Client, project: Path) -> Iterator[Part]:
    for kind, folder in (("skills", client.skills), ("agents", client.agents)):
        source = shipped("templates") / kind
        if folder:
            for file in sorted(source.rglob("*.md")):
                yield OwnFile(project / folder / file.relative_to(source), file.read_text(encoding="utf-8"))


def holds_hooks(text: str) -> bool:
    events = _table(json_text.load(text), "hooks").values()
    return any(isinstance(groups, list) and list(_without_our_hooks(groups)) != groups for groups in events)


def holds_entry(text: str, place: Place) -> bool:
    return is_ours(_table(json_text.load(text, place.comments), place.key, _NAME).get("args"))


def _stamped(content: str) -> str:
    digest = sha256(content.encode()).hexdigest()[:8]
    return f"{content}\n<!-- vaultkit {digest}: once you edit this file, connect leaves it alone -->\n"


def _table(data: Any, *keys: str) -> dict[str, Any]:
    """The object under these keys, which is added if it is missing."""
    if not isinstance(data, dict):
        raise ValueError("it does not have the shape of settings")
    return _table(data.setdefault(keys[0], {}), *keys[1:]) if keys else data


def _prune(data: dict[str, Any], key: str) -> None:
    if not data[key]:
        del data[key]


def _unless_bare(text: str) -> str:
    return "" if text.strip() in ("", "{}") else text


def _without_our_hooks(groups: list[Any]) -> Iterator[Any]:
    for group in groups:
        hooks = group.get("hooks") if isinstance(group, dict) else None
        if not isinstance(hooks, list) or not any(map(_is_our_hook, hooks)):
            yield group
        elif others := [hook for hook in hooks if not _is_our_hook(hook)]:
            yield group | {"hooks": others}


def _is_our_hook(hook: object) -> bool:
    """Settings that an earlier release wrote have the words in `args`."""
    if not isinstance(hook, dict) or not isinstance(args := hook.get("args", []), list):
        return False
    return is_hook_line(" ".join(map(str, (hook.get("command"), *args))))
