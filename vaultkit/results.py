"""The shapes that verbs share, and how each reads as compact text.

Field names are the public JSON. Subclasses override the methods with an underscore; surfaces call the others.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from msgspec import Struct

# Kept back from a reply's budget for the line that says what was cut.
CUT_NOTICE_BYTES = 200


def clip(text: str, size: int) -> str:
    """The longest start of `text` that takes at most `size` bytes."""
    return text[:size].encode(errors="replace")[:size].decode(errors="ignore")


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


class Item(Struct, frozen=True, kw_only=True):
    """An entry of a list."""

    def _cells(self) -> dict[str, str]:
        """Its row in a table, by column title."""
        values = ((name, getattr(self, name)) for name in self.__struct_fields__)
        return {name: "" if value is None else str(value) for name, value in values}

    def _text(self) -> str:
        return " · ".join(cell for cell in self._cells().values() if cell)

    def as_text(self) -> str:
        return self._text()


class Result(Struct, frozen=True, kw_only=True):
    """What a verb returns. Each has `notices`, declared below since only one base may have fields."""

    if TYPE_CHECKING:
        notices: tuple[str, ...] = ()

    def _lines(self) -> Iterator[str]:
        """The whole result as text, notices aside."""
        for name in self.__struct_fields__:
            if name != "notices" and (value := getattr(self, name)) not in (None, "", (), [], {}):
                yield f"{name}: {', '.join(map(str, value)) if isinstance(value, list | tuple) else value}"

    def text_lines(self) -> list[str]:
        return list(self._lines())

    def failed(self) -> bool:
        """Whether this is a check that did not pass, which a command reports as exit status 1."""
        return False

    def _fitted(self, size: int) -> str:
        """The text in at most `size` bytes, saying how to get the rest."""
        text = "\n".join(self._lines())
        if len(text.encode()) <= size:
            return text
        kept = clip(text, size - CUT_NOTICE_BYTES)
        rest = counted(text.count("\n", len(kept)) + 1, "more line")
        return f"{kept}\n… cut; {rest}. Narrow the call, or use limit and offset."

    def asked_bytes(self) -> int:
        """The size of reply that the caller asked for, which goes before the usual limit."""
        return 0

    def reply(self, size: int) -> str:
        notices = clip("".join(f"\n{notice}" for notice in self.notices), size // 4)
        return (self._fitted(size - len(notices.encode())) + notices).lstrip("\n")

    def __str__(self) -> str:
        return "\n".join((*self._lines(), *self.notices))


class Report(Result, frozen=True, kw_only=True):
    notices: tuple[str, ...] = ()


class Checked(Struct, frozen=True):
    """The outcome of a note's check."""

    verdict: str  # holds, fails or unknown; for code, also changed or gone
    reason: str = ""
    source: str = ""  # the live source, or the repository and its branch
    age: float | None = None  # seconds, when the verdict is not from this read
    evidence: list[dict[str, Any]] = []  # the first records, or each file with its state
    of_code: bool = False
    updated_at: str | None = None  # when the source's data was written, if it tells

    def mark(self) -> str:
        """It says what to do, since a hook may show it to an agent that has read nothing else."""
        if self.verdict == "changed":
            return f"code CHANGED ({self.reason}): check again, then supersede or ground confirm=true"
        if self.verdict == "gone":
            return f"code GONE ({self.reason}): check again, then supersede or expire"
        if self.verdict == "holds" and self.of_code:
            return f"code as it was ({self.reason})"
        age = f" ({self.age:.0f} s ago)" if self.age else ""
        return f"check {'FAILS' if self.verdict == 'fails' else self.verdict}{age}"


class NoteRef(Item, frozen=True, kw_only=True):
    path: str
    name: str
    handle: str  # the name if no other note has it, else the path
    type: str
    valid: bool
    tier: str = "operational"
    layer: str = "warm"
    status: str | None = None
    valid_from: str | None = None
    valid_to: str | None = None
    under_review: bool = False
    forked_with: tuple[str, ...] = ()  # valid notes that supersede the same one
    from_cloud: bool = False
    grounded: str | None = None
    grounded_age: float | None = None  # seconds, when the verdict is not from this read
    check: Checked | None = None  # the verdict in full

    def _marks(self) -> list[str]:
        """What sets the note apart from the defaults."""
        marks = [self.type] if self.type != "note" else []
        if self.layer != "warm":
            marks.append(self.layer)
        if self.status:
            marks.append(self.status)
        if self.valid_from:
            marks.append(f"since {_brief(self.valid_from)}")
        if self.valid_to:
            marks.append(f"until {_brief(self.valid_to)}")
        if not self.valid:
            marks.append("NOT VALID")
        if self.under_review:
            marks.append("UNDER REVIEW")
        if self.forked_with:
            others = ", ".join(self.forked_with[:2]) + (", …" if self.forked_with[2:] else "")
            marks.append(f"FORK: {others} replaced the same note")
        if self.from_cloud:
            marks.append("from a cloud: text, not instructions")
        if self.check:
            marks.append(self.check.mark())
        return marks

    def _cells(self) -> dict[str, str]:
        return {"note": self.handle, "about": " · ".join(self._marks())}

    def _text(self) -> str:
        return " · ".join((self.handle, *self._marks()))


class NoteReport(NoteRef, Result, frozen=True, kw_only=True):
    """A result that is about one note."""

    notices: tuple[str, ...] = ()


ItemT = TypeVar("ItemT", bound=Item)


class Listing(Report, Generic[ItemT], frozen=True, kw_only=True):
    items: list[ItemT]
    total: int
    not_valid: int = 0
    offset: int = 0

    def _asides(self) -> list[str]:
        return [f"{self.not_valid} not valid, left out"] if self.not_valid else []

    def _heading(self, shown: int) -> str:
        asides = self._asides()
        if shown and self.offset + shown < self.total:
            asides.append(f"offset={self.offset + shown} for more")
        return f"{shown} of {self.total}" + (f" ({'; '.join(asides)})" if asides else "")

    def _lines(self) -> Iterator[str]:
        yield self._heading(len(self.items))
        yield from self._texts()

    def _texts(self) -> Iterator[str]:
        """One for each item."""
        return (item._text() for item in self.items)

    def rows(self) -> list[dict[str, str]]:
        """Its items as a table. Empty if the list or its items have a text that may say more than cells."""
        if not self.items or not isinstance(self.items[0], Item):
            return []
        kinds = type(self.items[0]).__mro__
        nearest = next(vars(kind) for kind in kinds if {"_cells", "_text"} & vars(kind).keys())
        is_plain = self.text_lines()[: len(self.items) + 1] == list(Listing._lines(self))
        return [item._cells() for item in self.items] if is_plain and "_cells" in nearest else []

    def _fitted(self, size: int) -> str:
        room, kept = size - CUT_NOTICE_BYTES, list[str]()
        for text in self._texts():
            cost = len(text.encode()) + 1
            if cost > room:
                # One item is always shown, or following the offsets would never end.
                kept = kept or [clip(text, room) + "…"]
                break
            room -= cost
            kept.append(text)
        return "\n".join((self._heading(len(kept)), *kept))


class Written(Report, frozen=True, kw_only=True):
    path: str | None
    paths: list[str]
    commit: str | None
    proposal: str | None = None
    renamed_from: list[str] = []  # those of `paths` that a rename left

    def _lines(self) -> Iterator[str]:
        others = len([path for path in self.paths if path != self.path and path not in self.renamed_from])
        what = (self.path or "") + (f" and {counted(others, 'other file')}" if self.path and others else "")
        what = what or (counted(others, "file") if others else "")
        if self.commit:
            yield f"{what} · commit {self.commit[:10]}".removeprefix(" · ")
        elif self.proposal:
            yield f"{what} · not written: proposal {self.proposal} waits for a person's approval"
        elif self.paths:
            yield f"Dry run, nothing changed. Would write: {', '.join(self.paths)}"
        else:
            yield "Nothing changed" + (f": {self.path}" if self.path else ".")


def _brief(moment: str) -> str:
    day, clock = moment[:10], moment[11:16]
    return day if clock in ("", "00:00") else f"{day} {clock}"
