"""Where the text that is being rendered comes from, and what one page of it may cost."""

from dataclasses import dataclass, field
from functools import cached_property

from msgspec import Struct

from vaultkit.core.view import View
from vaultkit.features.query import Budget, shared_budget
from vaultkit.index.read.node import Node


class TableChoice(Struct, frozen=True):
    """What a person has asked of one base or query."""

    view: str | None = None
    rows: int = 50


def revision(view: View, attachment: Node) -> str:
    """Changes whenever its bytes may have. The index does not notice when a picture is saved."""
    return str(view.index.store.stamp(attachment.path)) if view.is_present else attachment.blob


@dataclass
class Rendering:
    """What a note and all that it embeds share."""

    view: View
    tables: dict[str, TableChoice] = field(default_factory=dict)
    characters_left: int = 400_000
    embeds_left: int = 200  # of notes, bases and queries
    is_cut: bool = False
    attachments: dict[str, str] = field(default_factory=dict)  # the revision of each that is shown, by path

    def shows(self, attachment: Node) -> str:
        return self.attachments.setdefault(attachment.path, revision(self.view, attachment))

    def take(self, text: str) -> str:
        """As much of it as there is room for."""
        taken = text[: self.characters_left]
        self.characters_left -= len(taken)
        self.is_cut |= len(taken) < len(text)
        return taken

    def take_embed(self) -> bool:
        self.embeds_left -= 1
        self.is_cut |= self.embeds_left < 0
        return self.embeds_left >= 0

    @cached_property
    def budget(self) -> Budget:
        return shared_budget(self.view)


@dataclass(frozen=True)
class Source:
    rendering: Rendering
    node: Node  # links are followed from here, and a query calls it `this`
    within: tuple[tuple[str, str], ...] = ()  # the path and part of each embed around it, outermost first
    is_value: bool = False  # of a property or a query: it embeds only pictures, and runs no query

    @property
    def view(self) -> View:
        return self.rendering.view
