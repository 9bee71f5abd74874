"""Which command a client runs at which event. Whatever writes a client's hooks takes them from here."""

from typing import Any

from msgspec import Struct

EVENTS = ("SessionStart", "UserPromptSubmit", "PreCompact", "SessionEnd")


class Hook(Struct, frozen=True):
    event: str
    words: tuple[str, ...]  # of the command line, after the program and its vault
    matcher: str | None = None
    timeout: int = 30  # in seconds. The commands keep a shorter limit of their own

    def group(self, command: dict[str, str]) -> dict[str, Any]:
        """As Claude Code and Codex list it under its event. `command` has the line, and perhaps its shell."""
        matcher = {"matcher": self.matcher} if self.matcher else {}
        return matcher | {"hooks": [{"type": "command", **command, "timeout": self.timeout}]}


def hooks_for(client: str, *, record: bool) -> list[Hook]:
    recording = ("--record",) if record else ()
    hooks = []
    if client == "claude-code":
        # One command records and then wakes, since a client runs the hooks of an event side by side.
        hooks.append(Hook("SessionStart", ("hook", "start", *recording), "startup|resume|clear|fork"))
        hooks.append(Hook("SessionStart", ("hook", "start", "--compacted", *recording), "compact"))
    elif record:
        hooks.append(Hook("SessionStart", ("hook", "record")))
    hooks.append(Hook("UserPromptSubmit", ("hook", "prompt", *recording), timeout=5))
    if record:
        hooks.append(Hook("PreCompact", ("hook", "record")))
        # Codex allows no more than three seconds here.
        hooks.append(Hook("SessionEnd", ("hook", "record"), timeout=3 if client == "codex" else 30))
    return hooks
