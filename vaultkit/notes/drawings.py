"""The words of an Excalidraw drawing, without the plugin's data."""

import re

from msgspec.structs import replace

from vaultkit.notes.note import Note

_SECTIONS = ("excalidraw data", "text elements", "element links", "embedded files", "drawing")
_DATA = re.compile(
    rf"""^\#{{1,2}}[ ]Drawing[ ]*+\n\s*+```(?:compressed-)?json\n(?s:.*?)(?:^```|\Z)
    | ^\#{{1,2}}[ ](?i:{"|".join(map(re.escape, _SECTIONS))})[ ]*+$
    | ^==⚠.*
    | ^excalidraw-[\w-]++:.*
    | ^(?:[0-9a-f]{{40}}:|[\w-]{{8}}:(?=[ ](?:\[\[|https?:)))  # the id of an embedded file or a link
    | [ ]\^[\w-]{{8}}$
    | ^%%$""",
    re.MULTILINE | re.VERBOSE,
)


def without_drawing_data(note: Note, text: str) -> tuple[Note, str]:
    """Any other note is left as it is. Spaces stand in for the data, so that offsets and lines still hold."""
    if "excalidraw-plugin" not in note.properties:
        return note, text
    words = _DATA.sub(lambda found: "\n".join(" " * len(line) for line in found[0].split("\n")), text)
    words = words[: max(len(words.rstrip()), note.body_start)]
    headings = tuple(each for each in note.headings if words[each.start : each.start + 1].strip())
    return replace(note, headings=headings), words
