"""The vault's own valid notes of one type, as records: a note's name and its properties."""

import re
from typing import Any

from vaultkit.canon.providers import Opened
from vaultkit.canon.providers.document import DocumentProvider
from vaultkit.canon.records import Record, as_json
from vaultkit.canon.settings import Declaration
from vaultkit.core.view import View
from vaultkit.index.read.node import Node
from vaultkit.index.read.where import in_folder, one_of

# These say how the note is kept, not what it declares.
_BOOKKEEPING = frozenset({
    "id", "type", "tier", "layer", "initiatives", "aliases", "tags", "pinned", "protected", "visibility",
    "valid_from", "valid_to", "supersedes", "superseded_by", "cssclasses", "vaultkit_id",
})  # fmt: skip


def open_notes(view: View, name: str, source: Declaration) -> Opened:
    # What is declared does not depend on the caller's initiative, or the rest would look like orphans.
    now = view.but(valid_at=view.moment, initiative=None)
    where = one_of("type", source.notes) & in_folder(source.folder)

    def read() -> Opened:
        records = [_record(now, node) for node in now.notes(where) if not node.is_pulled]
        return Opened(DocumentProvider([{name: records}]))

    return now.remember_here(("canon notes", name, where), read)


def _record(view: View, node: Node) -> Record:
    properties = view.note(node).properties
    if any(isinstance(value, float) for value in properties.values()):
        properties = properties | _as_spelled(view.text(node))
    return {"name": node.name} | {
        field: _unlinked(value)
        for field, value in properties.items()
        if field.lower() not in _BOOKKEEPING and not field.lower().startswith("check_")
    }


def _as_spelled(text: str) -> dict[str, str]:
    """YAML reads `version: 1.10` as 1.1, which is another version."""
    from vaultkit.notes.frontmatter import read_frontmatter

    return {
        field: node.text
        for field, _, node in read_frontmatter(text).root.entries()
        if isinstance(node.value, float) and node.text and node.text != as_json(node.value)
    }


def _unlinked(value: Any) -> Any:
    """A link stands for the name of its note."""
    if isinstance(value, list):
        return [_unlinked(each) for each in value]
    link = isinstance(value, str) and re.fullmatch(r"\[\[([^|#\]]+)[^\]]*\]\]", value)
    return link[1].strip().rpartition("/")[2].removesuffix(".md") if link else value
