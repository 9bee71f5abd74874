"""The one exception that vaultkit raises, with a stable code."""

from typing import Literal

Code = Literal[
    "usage", "not_found", "ambiguous", "exists", "stale", "conflict", "forbidden",
    "secret", "untrusted", "busy", "git_state", "limit", "format", "io",
]  # fmt: skip


class VaultError(Exception):
    """A refusal. `code` is stable; `message` names the cause and the next step."""

    def __init__(self, code: Code, message: str) -> None:
        super().__init__(code, message)
        self.code: Code = code
        self.message = message

    def __str__(self) -> str:
        return self.message


class NeedsConsent(VaultError):
    """The call goes ahead with `yes`. A terminal shows the message and asks instead."""

    def __init__(self, what_will_happen: str, code: Code = "forbidden") -> None:
        super().__init__(code, f"{what_will_happen}\nPass --yes to go ahead.")
        self.what_will_happen = what_will_happen
        # A switch and the question that sets it. A terminal asks this first, since the plan depends on it.
        self.choice: tuple[str, str] | None = None
