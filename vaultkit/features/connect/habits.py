"""What an agent is asked to do unprompted: by the hook, or by the rule that stands in for it."""

import json

AFTER_COMPACTION = (
    "The conversation was just compacted. Before you go on, call `handoff(body)` with what is done, "
    "what is open and the next step, while you still know."
)
_RULE = """\
## Memory

Your memory is the MCP server vaultkit. People read it too.

- Start each session with `awake()`. If the tool state_onboard is listed, call `state_onboard()` too.
- After the conversation is compacted or summarised, do that again, then call `handoff(body)`.
- Call `gather(question)` before you answer from memory. Keep what you learn with `jot(body)` or
  `cite(name, body)`; when a fact changes, call `supersede(old, body)`.
- Give a fact about code its `files`. A note marked `code CHANGED` needs checking again.
- Before you stop, call `handoff(body)`: what is done, what is open and the next step.
"""


def rule(initiative: str | None) -> str:
    """It names the initiative, which an entry that serves every project cannot."""
    if not initiative:
        return _RULE
    name = json.dumps(initiative, ensure_ascii=False)
    return f"{_RULE}- This project's initiative is {name}. Unless awake names it, pass it in every call.\n"
