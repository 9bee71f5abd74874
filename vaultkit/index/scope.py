"""Which versions of notes a read may see."""

from collections.abc import Callable

from msgspec import Struct

from vaultkit.index.schema import NOW
from vaultkit.notes.names import legal_name
from vaultkit.notes.resolution import name_key


class Membership(Struct, frozen=True):
    """The notes of one initiative: those that name it, its hub, and what the hub includes."""

    key: str  # the name_key of its name
    hub: str | None = None  # a path
    folders: tuple[str, ...] = ()  # "a/b/", in folded case
    tags: tuple[str, ...] = ()  # nested tags count too


class Scope(Struct, frozen=True):
    """A version is visible when its range holds `position`, unless it is hidden and `hide` is set.

    It is valid when `valid_at` is None, or lies in the note's interval and the version is not masked.
    """

    position: int = NOW
    hide: bool = False
    valid_at: float | None = None
    is_masked: Callable[[int], bool] = frozenset[int]().__contains__  # only if it is marked `superseded`
    members: Membership | None = None


def initiative_name(text: str) -> str:
    """What a caller's spelling is called as a file. Only in a link or a path does "/" end a folder."""
    text = text.strip()
    if text.startswith("[[") or text.lower().endswith(".md"):
        text = text.strip("[]").partition("|")[0].rpartition("/")[2]
    return legal_name(text)


def initiative_key(text: str) -> str:
    return name_key(initiative_name(text))
