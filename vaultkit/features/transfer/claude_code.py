"""Claude Code's memory folder: MEMORY.md, which it loads at each start, beside topic files."""

from datetime import UTC

from msgspec.structs import replace

from vaultkit.features.transfer.bundle import Bundle, file_name
from vaultkit.notes.names import fold
from vaultkit.notes.parse import parse_note
from vaultkit.notes.properties import set_properties
from vaultkit.notes.resolution import name_key

_INDEX = "MEMORY.md"


def recognises(folder: Bundle) -> bool:
    """In another letter case it may be a note about memory, unless it does list the others."""
    index = _index(folder)
    if index in (None, _INDEX):
        return index == _INDEX
    links = parse_note(folder.notes[index], UTC).links
    listed = {folder.follow(link.target, index) for link in links} & folder.notes.keys() - {index}
    return 2 * len(listed) >= len(folder.notes)


def convert(folder: Bundle, initiative: str | None) -> Bundle:
    """Every project has a MEMORY.md, so the index takes the initiative's name."""
    index, texts = _index(folder) or _INDEX, dict(folder.texts)
    stem = file_name(f"{initiative.rpartition('/')[2]} memory") if initiative else "Memory index"
    while name_key(stem) in folder.by_key:
        stem += " index"
    path = f"{stem}.md"
    texts[path] = set_properties(texts.pop(index), {"layer": "core"})
    names = {
        fold(str(each["name"])): path if topic == index else topic
        for topic, each in folder.properties.items()
        if each.get("name")
    }
    names |= {f"{start}memory{end}": path for start in ("", "./", "../") for end in ("", ".md")}
    return replace(folder, format="claude-code", texts=texts, other_names=names)


def _index(folder: Bundle) -> str | None:
    return next((path for path in folder.notes if fold(path) == fold(_INDEX)), None)
