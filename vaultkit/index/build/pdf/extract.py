"""What was read from one PDF."""

from collections.abc import Callable

from msgspec import Struct

from vaultkit.notes.note import Heading, Note, Problem

MAX_PDF_BYTES = 100 * 2**20


def is_pdf(path: str) -> bool:
    return path[-4:].lower() == ".pdf"


class Extract(Struct, frozen=True):
    pages: list[str] = []
    problem: Problem | None = None

    def for_search(self) -> tuple[Note, str]:
        """A bare "#" stands for each page's heading, since "page" is no word of the PDF."""
        return self._as_note(lambda _heading: "#\n")

    def for_reading(self) -> tuple[Note, str]:
        return self._as_note(lambda heading: f"## {heading}\n" if len(self.pages) > 1 else "")

    def _as_note(self, first_line: Callable[[str], str]) -> tuple[Note, str]:
        headings, parts, start = [], [], 0
        for number, page in enumerate(self.pages, 1):
            headings.append(Heading(2, f"page {number}", start))
            parts.append(first_line(headings[-1].text) + page)
            start += len(parts[-1]) + len("\n\n")
        problems = (self.problem,) if self.problem else ()
        return Note(headings=tuple(headings), problems=problems), "\n\n".join(parts)
