"""Who is calling, and the session that groups their commits."""

import os
import time
from typing import Literal

SESSION_IDLE_SECONDS = 30 * 60


class Caller:
    def __init__(
        self, *, agent: bool, actor: str | None = None, read_only: bool = False, hook: bool = False
    ) -> None:
        """A `hook` has a person's rights, but what it writes is not that person's doing."""
        self.agent = agent
        self.role: Literal["agent", "hook", "person"] = "agent" if agent else "hook" if hook else "person"
        self.actor = actor
        self.read_only = read_only
        self._session = ""
        self._last_write = 0.0

    def session(self) -> str:
        """The session of a write made now."""
        now = time.time()
        if now - self._last_write > SESSION_IDLE_SECONDS:
            self._session = os.urandom(6).hex()
        self._last_write = now
        return self._session
