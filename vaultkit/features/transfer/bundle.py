"""Bundle: files on their way in, as a small vault of their own."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any
from unicodedata import category

from msgspec import Struct

from vaultkit.errors import VaultError
from vaultkit.notes.fields import EDGE_DETAILS
from vaultkit.notes.frontmatter import read_frontmatter
from vaultkit.notes.names import edge_key, fold, legal_name
from vaultkit.notes.reserved_properties import RESERVED
from vaultkit.notes.resolution import name_key, resolve_link
from vaultkit.notes.text import decode

_MOST_FAULTS_SHOWN = 10


class Bundle(Struct, frozen=True, kw_only=True, dict=True):
    """Paths are relative to the source."""

    format: str
    texts: dict[str, str]  # notes and canvases, as clean text
    attachments: dict[str, bytes] = {}
    other_names: dict[str, str] = {}  # folded link texts that only the source's own program resolves
    initiatives: dict[str, list[str]] = {}  # by note: those it is to join, by name
    skipped: dict[str, str] = {}  # by path: why
    notices: tuple[str, ...] = ()

    @cached_property
    def notes(self) -> dict[str, str]:
        return {path: text for path, text in self.texts.items() if is_note(path)}

    @cached_property
    def properties(self) -> dict[str, dict[str, Any]]:
        """By note, with the names in lower case."""
        return {
            path: {fold(name): value for name, value in read_frontmatter(text).root.value.items()}
            for path, text in self.notes.items()
        }

    @cached_property
    def by_key(self) -> dict[str, list[str]]:
        paths: dict[str, list[str]] = {}
        for path in (*self.texts, *self.attachments):
            paths.setdefault(name_key(path), []).append(path)
        return paths

    def follow(self, target: str, source: str) -> str | None:
        """The file of the bundle that a link in `source` means."""
        if not target:
            return None
        found = resolve_link(target, source, self.by_key.get(name_key(target), ()))
        return found or self.other_names.get(fold(target))


def is_note(path: str) -> bool:
    return path.lower().endswith(".md")


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value in (None, "") else [value]


def file_name(title: str) -> str:
    """Unlike a caller, a source cannot be asked for a better name."""
    try:
        return legal_name(title)
    except VaultError:
        return "Untitled"


def edge_type(label: str) -> str:
    """Another program's word for a relation, as a name that a property or a field can have."""
    words = "".join(char if category(char)[0] in "LMN" else " " for char in label)
    name = edge_key(words)[:90] or "refers_to"
    return f"has_{name}" if name in RESERVED or name in EDGE_DETAILS else name


def malformed(faults: Iterable[tuple[str, int, str]]) -> VaultError:
    """Each fault is a file, a line and what is wrong there."""
    lines = [f"{file}, line {line}: {detail.rstrip('.')}." for file, line, detail in faults]
    if rest := len(lines[_MOST_FAULTS_SHOWN:]):
        lines[_MOST_FAULTS_SHOWN:] = [f"And {rest} more."]
    return VaultError("format", "\n".join((*lines, "Nothing was imported. Fix that and import again.")))


def text_of(file: str, data: bytes) -> str:
    try:
        return decode(data)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise malformed([(file, line, "it is not UTF-8. Save it as UTF-8")]) from error
