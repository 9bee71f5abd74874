"""One version of one file, as the catalog knows it."""

from msgspec import Struct

from vaultkit.index.schema import CHECKED, NOW, PULLED

COLUMNS = (
    "v.id, v.path, v.key, v.kind, v.blob, v.content, v.first, v.last, v.lineage, v.hidden, v.note_id, "
    "v.type, v.tier, v.layer, v.status, v.valid_from, v.valid_to, v.flags"
)


class Node(Struct, frozen=True, gc=False):
    version: int
    path: str
    key: str  # what a link to it is joined by
    kind: str
    blob: str
    content: int
    first: int
    last: int
    lineage: int | None  # None until it is committed
    hidden: int
    id: str | None
    type: str
    tier: str
    layer: str
    status: str | None
    valid_from: float | None
    valid_to: float | None
    flags: int

    @property
    def name(self) -> str:
        return name_of(self.path)

    @property
    def is_present(self) -> bool:
        """Whether the file holds this version now."""
        return self.last == NOW

    @property
    def has_text(self) -> bool:
        """False for a file that is known by name only."""
        return len(self.blob) == 40

    @property
    def is_committed(self) -> bool:
        return self.first != NOW

    @property
    def is_pulled(self) -> bool:
        """Whether it was copied from a cloud."""
        return bool(self.flags & PULLED)

    @property
    def has_checks(self) -> bool:
        """Whether it is tied to a live check."""
        return bool(self.flags & CHECKED)


def name_of(path: str) -> str:
    name = path.rpartition("/")[2]
    return name[:-3] if name[-3:].lower() == ".md" else name


def holds(start: float | None, end: float | None, moment: float | None) -> bool:
    """Whether [start, end) holds the moment. None is open, and for the moment, any."""
    return moment is None or ((start is None or start <= moment) and (end is None or moment < end))
