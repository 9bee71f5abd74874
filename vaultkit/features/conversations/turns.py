"""A conversation as every reader gives it, whichever client it comes from."""

from typing import Literal
from uuid import NAMESPACE_URL, UUID, uuid5

from msgspec import Struct

# "Files changed" is a turn like the others, so that it too is taken only once. Its text is one path.
Speaker = Literal["Person", "Agent", "Files changed"]


class Turn(Struct, frozen=True, gc=False):
    id: str  # the client's own, else its place in the conversation
    speaker: Speaker
    time: float | None
    text: str


class Conversation(Struct, kw_only=True):
    client: str
    id: str
    title: str = ""
    folder: str = ""  # where the agent worked
    started: float | None = None  # for turns that have no time
    turns: list[Turn] = []

    @property
    def uuid(self) -> UUID:
        return uuid5(NAMESPACE_URL, f"vaultkit:{self.client}:{self.id!a}")

    def add(self, id: object, speaker: Speaker, time: float | None, text: str) -> None:
        if text.strip():
            self.turns.append(Turn(str(id or len(self.turns)), speaker, time, text))
