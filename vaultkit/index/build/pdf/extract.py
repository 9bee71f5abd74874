"""What was read from one PDF."""

from collections.abc import Callable

from msgspec import Struct

from vaultkit.notes.note import Heading, Note, Problem

MAX_PDF_BYTES = 100 * 2**20
_UNREAD = "[This page is a picture or is damaged, so any words in it could not be read.]\n"


def is_pdf(path: str) -> bool:
    return path[-4:].lower() == ".pdf"


class Extract(Struct, frozen=True):
    pages: list[str] = []
    problem: Problem | None = None
    unread: list[int] = []  # the numbers of pages that may say more than their text

    def for_search(self) -> tuple[Note, str]:
        """A bare "#" stands for each page's heading, since "page" is no word of the PDF."""
        return self._as_note(lambda _number: "#\n")

    def for_reading(self) -> tuple[Note, str]:
        unread = set(self.unread)

        def opening(number: int) -> str:
            heading = f"## page {number}\n" if len(self.pages) > 1 else ""
            return heading + (_UNREAD if number in unread else "")

        return self._as_note(opening)

    def _as_note(self, opening: Callable[[int], str]) -> tuple[Note, str]:
        headings, parts, start = [], [], 0
        for number, page in enumerate(self.pages, 1):
            headings.append(Heading(2, f"page {number}", start))
            parts.append(opening(number) + page)
            start += len(parts[-1]) + len("\n\n")
        problems = (self.problem,) if self.problem else ()
        return Note(headings=tuple(headings), problems=problems), "\n\n".join(parts)
