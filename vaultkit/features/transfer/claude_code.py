"""Claude Code's memory folder: MEMORY.md, which it loads at each start, beside topic files."""

import json
import re
from collections.abc import Iterable
from datetime import UTC

from msgspec.structs import replace

from vaultkit.features.transfer.bundle import Bundle, file_name
from vaultkit.notes.frontmatter import read_frontmatter
from vaultkit.notes.names import fold
from vaultkit.notes.parse import parse_note
from vaultkit.notes.properties import set_properties
from vaultkit.notes.resolution import name_key

_INDEX = "MEMORY.md"
_HEAD = re.compile(r"(?s)\A---[ \t]*\n.*?\n---[ \t]*(?:\n|\Z)")
_FREE_TEXT = re.compile(r"(?m)^(name|description):[ \t]+(\S.*?)[ \t]*$(?!\n[ \t]+\S)")


def has_index(paths: Iterable[str]) -> bool:
    return fold(_INDEX) in map(fold, paths)


def with_valid_yaml(text: str) -> str:
    """A topic's name and description are free text, often unquoted, which YAML would refuse or cut at `#`."""

    def quoted(line: re.Match[str]) -> str:
        head = read_frontmatter(f"---\n{line[0]}\n---\n")
        is_cut = " #" in f" {line[2]}" and line[2][0] not in "\"'"
        if head.error or is_cut or isinstance(head.root.value.get(line[1]), list | dict):
            return f"{line[1]}: {json.dumps(line[2], ensure_ascii=False)}"
        return line[0]

    return _HEAD.sub(lambda head: _FREE_TEXT.sub(quoted, head[0]), text)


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
    for topic, properties in folder.properties.items():
        metadata = properties.get("metadata")
        if isinstance(metadata, dict) and metadata.get("type") and not properties.get("type"):
            texts[topic] = set_properties(texts[topic], {"type": metadata["type"]})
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
