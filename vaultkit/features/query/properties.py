"""The verb `properties`: what there is to ask about."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Annotated, Any

from vaultkit.core.view import View
from vaultkit.declare.declaration import verb
from vaultkit.index.read.page import Page
from vaultkit.index.read.property_names import unknown_property_notices
from vaultkit.index.read.records import Record, records, versions_meeting
from vaultkit.index.read.where import NOTES
from vaultkit.notes.comparisons import alphabetical
from vaultkit.notes.named_values import property_key, with_nested
from vaultkit.notes.values import as_list, as_text, is_empty, kind_of, typed
from vaultkit.results import Item, Listing, clip

_COMMON_VALUES, _VALUES_OF_ONE, _MOST_TAGS = 5, 100, 200


class Property(Item, frozen=True, kw_only=True):
    name: str
    notes: int
    types: dict[str, int]  # how many notes hold a value of each
    values: dict[str, int]  # the most common
    distinct: int

    def _cells(self) -> dict[str, str]:
        values = _counts_text(self.values)
        if self.distinct > len(self.values):
            values += f", … {self.distinct} in all"
        return {
            "property": self.name,
            "notes": str(self.notes),
            "types": "/".join(self.types),
            "values": values,
        }


class Properties(Listing[Property], frozen=True, kw_only=True):
    tags: dict[str, int] = {}  # the most common
    tags_total: int = 0

    def _tag_lines(self) -> Iterator[str]:
        if self.tags:
            yield f"Tags ({self.tags_total}): {_counts_text(self.tags)}"

    def _lines(self) -> Iterator[str]:
        yield from super()._lines()
        yield from self._tag_lines()

    def _fitted(self, size: int) -> str:
        tags = "".join(f"\n{clip(line, size // 4)}" for line in self._tag_lines())
        return super()._fitted(size - len(tags.encode())) + tags


@verb(everyday=True, cost="moderate")
def properties(view: View, page: Page, name: Annotated[str | None, "One property"] = None) -> Properties:
    """The properties, inline fields and tags in use, with counts, types and common values."""
    members = set(versions_meeting(view, NOTES & view.in_initiative))
    notes = [each for each in records(view) if each.node.version in members and view.is_valid(each.node)]
    uses = _uses(notes)
    keys = [key for key in uses if not name or property_key(name) in (key, key.partition(".")[0])]
    keys.sort(key=lambda key: (-len(uses[key]), alphabetical(key)))
    tags = Counter(f"#{tag}" for note in notes for tag in note.tags)
    shows_tags = not page.offset and (not name or name.lower() in ("tag", "tags"))
    return Properties(
        items=[
            _described(view, uses[key], _VALUES_OF_ONE if name else _COMMON_VALUES) for key in page.cut(keys)
        ],
        total=len(keys),
        offset=page.offset,
        tags=dict(tags.most_common(_MOST_TAGS)) if shows_tags else {},
        tags_total=len(tags),
        notices=tuple(unknown_property_notices(view, [name])) if name and not shows_tags else (),
    )


def _uses(notes: list[Record]) -> dict[str, list[tuple[str, Any]]]:
    """For each property, its spelling and its value in each note that has it."""
    uses = defaultdict(list)
    for note in notes:
        own = {property_key(name): (name, value) for name, value in with_nested(note.held)}
        for key, use in own.items():
            uses[key].append(use)
    return uses


def _described(view: View, uses: list[tuple[str, Any]], most: int) -> Property:
    kinds = Counter(kind_of(typed(value, view.zone)) for _, value in uses if not is_empty(value))
    values = Counter(
        " ".join(as_text(each)[:60].split())
        for _, value in uses
        for each in as_list(value)
        if not is_empty(each) and not isinstance(each, dict)
    )
    return Property(
        name=Counter(name for name, _ in uses).most_common(1)[0][0],
        notes=len(uses),
        types=dict(kinds.most_common()),
        values=dict(values.most_common(most)),
        distinct=len(values),
    )


def _counts_text(counts: dict[str, int]) -> str:
    return ", ".join(f"{value} ({count})" if count > 1 else value for value, count in counts.items())
