"""Reference-style links: `[text][label]`, `[label][]` or `[label]`, with `[label]: path` on another line."""

import re
from collections.abc import Iterator, Sequence

from vaultkit.notes.blocks import Span
from vaultkit.notes.links import Mention, read_destination
from vaultkit.notes.text import line_start

_LABEL = r"\[(?!\^)(?P<label>[^\[\]\n]{1,999}+)\]"
_DEFINITION = re.compile(
    rf"""^(?:[ ]{{0,3}}>)*+[ ]{{0,3}}{_LABEL}:[ \t]*+(?P<destination><[^<>\n]++>|[^\s<\[]\S*+)
    (?:[ \t]++(?:"[^"\n]*+"|'[^'\n]*+'|\([^()\n]*+\)))?[ \t]*+$""",
    re.MULTILINE | re.VERBOSE,
)
_USE = re.compile(rf"`[^`\n]*+`|\\.|\[\[[^\[\]\n]*+\]\]|{_LABEL}(?![(:]|\[[^\]^])")
_ENDS_A_BLOCK = re.compile(r"[ \t>]*+(?:#{1,6}[ \t].*|[-*_=`~ ]*+)")


def reference_mentions(text: str, prose: Sequence[Span]) -> Iterator[Mention]:
    """Each definition that is used stands for its links, since that is where the path is written."""
    definitions = list(_definitions(text, prose)) if "]:" in text else []
    uses = (found["label"] for span in prose for found in _USE.finditer(text, *span))
    used = {_key(label) for label in uses if label} if definitions else set()
    line, counted = 1, 0
    for found in definitions:
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        if (key := _key(found["label"])) in used:
            used.remove(key)  # The first definition of a label counts.
            if mention := read_destination(found, found.start("label") - 1, line):
                yield mention


def _definitions(text: str, prose: Sequence[Span]) -> Iterator[re.Match[str]]:
    for start, end in prose:
        may_start = start
        for found in _DEFINITION.finditer(text, start, end):
            above = text[line_start(text, max(found.start() - 1, 0)) : found.start()].rstrip("\n")
            # A definition cannot interrupt a paragraph.
            if found.start() == may_start or _ENDS_A_BLOCK.fullmatch(above) or above.startswith("[^"):
                may_start = found.end() + 1
                yield found


def _key(label: str) -> str:
    return " ".join(label.casefold().split())
