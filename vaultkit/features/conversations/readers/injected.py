"""Takes out of a prompt what a client or a hook put there, and leaves what the person typed."""

import re

_TAGS = (
    "vaultkit-recall", "system-reminder", "user-prompt-submit-hook", "session-start-hook", "hook_prompt",
    "task-notification", "teammate-message", "agent-message", "cross-session-message",
    "command-message", "local-command-caveat", "local-command-stdout", "local-command-stderr",
    "bash-input", "bash-stdout", "bash-stderr", "ide_opened_file", "ide_selection", "ide_diagnostics",
    "environment_context", "user_instructions", "user_shell_command", "turn_aborted", "subagent_notification",
)  # fmt: skip
# A tag in backticks is one that the person speaks of.
_OPENING = re.compile(rf"(?<!`)<({'|'.join(_TAGS)})(?: [^<>]{{0,500}})?>")
_INTERRUPTION = re.compile(r"\[Request interrupted by user[^\]]*\]")
_AFTER_EDITOR_CONTEXT = re.compile(r"^## My request(?: for Codex)?:\s*", re.MULTILINE)


def typed(text: str) -> str:
    text = _without_tags(text).strip()
    if _INTERRUPTION.fullmatch(text):
        return ""
    if text.startswith("<command-"):
        # A slash command alone, such as /clear, says nothing.
        name, words = (_within(f"command-{tag}", text) for tag in ("name", "args"))
        return f"{name} {words}".strip() if words else ""
    if text.startswith(("# Context from my IDE", "# Files mentioned by the user")):
        return _AFTER_EDITOR_CONTEXT.split(text, maxsplit=1)[-1]
    return text


def _without_tags(text: str) -> str:
    kept, position, unclosed = [], 0, set[str]()
    for found in _OPENING.finditer(text):
        if found.start() < position or found[1] in unclosed:
            continue
        closing = f"</{found[1]}>"
        if (end := text.find(closing, found.end())) < 0:
            unclosed.add(found[1])
        else:
            kept.append(text[position : found.start()])
            position = end + len(closing)
    return "".join((*kept, text[position:]))


def _within(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].partition(f"</{tag}>")[0].strip()
