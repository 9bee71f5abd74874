"""Which versions of notes a read may see."""

from collections.abc import Callable

from msgspec import Struct

from vaultkit.index.schema import NOW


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
