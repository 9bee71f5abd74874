"""What a stretch of a note needs around it so that the code blocks that it cuts are whole."""

import re
from bisect import bisect_left

from vaultkit.notes.blocks import literal_blocks
from vaultkit.notes.syntax import LIST_MARKER

_OPENING = re.compile(rf"((?:[ \t>]|{LIST_MARKER}[ \t])*+)(`{{3,}}+|~{{3,}}+)[ \t]*+([\w+#-]{{0,20}})")


class Fences:
    def __init__(self, text: str, body_start: int) -> None:
        self._starts: list[int] = []
        self._blocks: list[tuple[int, str, str]] = []  # its end, and lines that open and close it
        if "```" not in text and "~~~" not in text:
            return
        for start, end in literal_blocks(text, body_start):
            if found := _OPENING.match(text, start, end):
                margin, fence = re.sub(r"[^\s>]", " ", found[1]), found[2]
                words = text[start:end].rstrip()
                is_closed = "\n" in words and words.rpartition("\n")[2].lstrip(" \t>").startswith(fence)
                self._starts.append(start)
                last = start + len(words) + (not is_closed)
                self._blocks.append((last, margin + fence + found[3], margin + fence))

    def around(self, start: int, end: int) -> tuple[str, str]:
        """The lines to put before and after it; each is empty if none is needed."""
        return self._cut_at(start)[0], self._cut_at(end)[1]

    def _cut_at(self, offset: int) -> tuple[str, str]:
        at = bisect_left(self._starts, offset) - 1
        return self._blocks[at][1:] if at >= 0 and offset < self._blocks[at][0] else ("", "")
