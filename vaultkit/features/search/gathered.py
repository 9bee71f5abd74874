"""What `gather` returns, and how it reads."""

from collections.abc import Iterator

from vaultkit.results import NoteRef, Report, clip

HEADING_BYTES = 120
GAP = "\n…\n"


class Excerpt(NoteRef, frozen=True, kw_only=True):
    """Passages that follow each other under one heading."""

    heading: str | None
    text: str
    date: str  # the day that the note is about, else that of its last change
    keys: tuple[str, ...] = ()  # one for each passage, from its words alone
    fences: tuple[str, str] = ("", "")  # lines to open and close the code blocks that `text` cuts

    def note_line(self) -> str:
        marks = self._marks()
        is_dated = self.valid_from is not None  # its marks say since when
        return " · ".join((f"# {self.handle}", *([] if is_dated else [self.date]), *marks))


def heading_line(heading: str) -> str:
    return f"## {clip(heading, HEADING_BYTES)}"


class Gathered(Report, frozen=True, kw_only=True):
    items: list[Excerpt]
    budget: int  # in bytes
    # The largest share of the question's weight that one of the passages has, with its heading and its
    # note's name. A word weighs more the rarer it is, and most if the vault lacks it.
    coverage: float = 0
    words_covered: int = 0  # by that passage
    not_valid: int = 0
    elsewhere: int = 0

    def asked_bytes(self) -> int:
        return self.budget

    def _lines(self) -> Iterator[str]:
        last = None
        for item in self.items:
            if not last or last.path != item.path:
                yield item.note_line()
                last = None
            if item.heading and (not last or last.heading != item.heading):
                yield heading_line(item.heading)
            elif last:
                yield GAP.strip()
            yield from filter(None, (item.fences[0], item.text, item.fences[1]))
            last = item
