"""What a note says, as plain values. Offsets and line numbers refer to its clean text."""

from typing import Any, Literal

from msgspec import Struct

LAYERS = ("core", "hot", "warm", "cold", "frozen")
TIERS = ("operational", "archival")
ARCHIVAL_TYPES = frozenset({"idea", "outcome", "reference", "rule"})
DEFAULT_WEIGHT = 0.5
IN_QUERY = "named_in_query"  # the type of a link in a base or a Dataview query
# Links of these types are repaired and linted like any other, but are not edges.
NOT_EDGES = ("initiatives", "superseded_by", IN_QUERY)


class Link(Struct, frozen=True, array_like=True, gc=False):
    target: str  # the path part: decoded, trimmed, NFC; empty for a link into the same note
    edge_type: str = "refers_to"  # lower case, "_" for "-" and spaces
    origin: Literal["property", "field", "body"] = "body"
    line: int = 0  # from 1
    subpath: str = ""  # "#Heading" or "#^block"
    embed: bool = False
    weight: float = DEFAULT_WEIGHT
    valid_from: float | None = None
    valid_to: float | None = None


class Heading(Struct, frozen=True, array_like=True, gc=False):
    level: int
    text: str
    start: int  # of its line


class Checkbox(Struct, frozen=True, array_like=True, gc=False):
    """The vault's settings say what its mark means, and `task_fields` reads the fields in its text."""

    text: str
    mark: str  # between the brackets
    line: int
    due: float | None = None


class InlineField(Struct, frozen=True, array_like=True, gc=False):
    name: str  # as written, without emphasis
    text: str
    line: int
    of_task: bool = False


class ListItem(Struct, frozen=True, array_like=True, gc=False):
    text: str  # after the list marker, so with its checkbox
    line: int
    parent: int | None  # the line of the item that it is indented under
    heading: str | None

    @property
    def lines(self) -> range:
        return range(self.line, self.line + self.text.count("\n") + 1)


class Problem(Struct, frozen=True, array_like=True, gc=False):
    kind: str
    detail: str


class Note(Struct, frozen=True, omit_defaults=True):
    """Times are Unix seconds. Words that vaultkit reads (type, layer, status, tags) are in lower case."""

    body_start: int = 0
    properties: dict[str, Any] = {}  # as written, and safe for JSON
    id: str | None = None  # a UUID
    own_id: str | None = None  # an `id` that is none
    type: str = "note"
    tier: str = "operational"
    layer: str = "warm"
    status: str | None = None
    due: float | None = None
    pinned: bool | str = False
    protected: bool = False
    visibility: str = "local"
    share_policy: str = "private"
    valid_from: float | None = None
    valid_to: float | None = None
    tags: tuple[str, ...] = ()  # from properties and body, without "#"
    aliases: tuple[str, ...] = ()
    initiatives: tuple[str, ...] = ()  # link targets or plain names
    includes: tuple[str, ...] = ()  # "Folder/" or "#tag"
    links: tuple[Link, ...] = ()
    from_paths: tuple[str, ...] = ()  # the folders and notes that its Dataview queries read
    headings: tuple[Heading, ...] = ()
    checkboxes: tuple[Checkbox, ...] = ()
    fields: tuple[InlineField, ...] = ()
    items: tuple[ListItem, ...] = ()
    problems: tuple[Problem, ...] = ()
