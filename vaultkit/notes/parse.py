"""Clean text to a Note."""

import re
from datetime import tzinfo

from vaultkit.notes.body import Body
from vaultkit.notes.frontmatter import read_frontmatter
from vaultkit.notes.list_items import read_inline_fields, read_items
from vaultkit.notes.note import Note, Problem
from vaultkit.notes.query_links import from_paths
from vaultkit.notes.reserved_properties import property_links, read_reserved

_CONFLICT_MARKER = re.compile(r"^(?:<{7}|>{7}) ", re.MULTILINE)


def parse_note(text: str, zone: tzinfo) -> Note:
    """Never raises: what cannot be read is left out, and named in `problems`."""
    head = read_frontmatter(text)
    body = Body(text, head.body_start, zone)
    fields, problems = read_reserved(head.root, zone)
    if head.error:
        problems.append(Problem("bad_yaml", head.error.message))
    if "\n>>>>>>> " in text:
        problems += _conflicts(text, [(0, head.body_start), *body.prose])
    mentions = [mention for _, mention in property_links(text, head.root)] + body.mentions
    items = read_items(text, body.prose, body.headings)
    return Note(
        body_start=head.body_start,
        properties=dict(head.root.value),
        tags=tuple(dict.fromkeys([*fields.pop("tags", ()), *body.tags])),
        links=tuple([mention.link for mention in mentions]),
        from_paths=tuple(path for path, _ in from_paths(text, body.queries)),
        headings=tuple(body.headings),
        checkboxes=tuple(body.checkboxes),
        fields=tuple(read_inline_fields(text, body.prose, items, body.checkboxes)),
        items=tuple(items),
        problems=(*problems, *body.problems),
        **fields,
    )


def _conflicts(text: str, spans: list[tuple[int, int]]) -> list[Problem]:
    """Finds merge conflicts. Markers that stand wholly in code are most likely an example."""
    markers = (found for span in spans for found in _CONFLICT_MARKER.finditer(text, *span))
    if (text.startswith("<<<<<<< ") or "\n<<<<<<< " in text) and (first := next(markers, None)):
        line = text.count("\n", 0, first.start()) + 1
        return [Problem("conflict_markers", f"line {line}: a merge left its conflict markers here")]
    return []
