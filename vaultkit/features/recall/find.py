"""Recall: notes by property and folder."""

from collections.abc import Iterator
from typing import Annotated, Any

from vaultkit.core.view import View
from vaultkit.declare.declaration import verb
from vaultkit.features.recall.conditions import DERIVED, compile_conditions, values_of
from vaultkit.index.read.folders import folder_contents
from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.index.read.property_names import unknown_property_notices
from vaultkit.index.read.reader import Selection
from vaultkit.index.read.where import EVERYTHING, Where, in_folder, one_of
from vaultkit.notes.comparisons import sort_key
from vaultkit.notes.named_values import held_by_note, look_up
from vaultkit.notes.names import fold
from vaultkit.notes.property_spellings import with_spelt_numbers
from vaultkit.notes.values import as_list, is_empty, typed
from vaultkit.results import Listing, NoteRef, clip
from vaultkit.showing.reading import property_text


class Match(NoteRef, frozen=True, kw_only=True):
    properties: dict[str, Any] = {}  # the fields that were asked for
    spellings: dict[str, str] = {}  # where the file says more than the value: 01234 for 1234

    def _marks(self) -> list[str]:
        fields = (
            f"{name}: {self.spellings.get(name) or property_text(value)}"
            for name, value in self.properties.items()
            if value is not None
        )
        return [*super()._marks(), *fields]


class Found(Listing[Match], frozen=True, kw_only=True):
    folders: list[str] = []
    attachments: list[str] = []

    def _beside(self) -> Iterator[str]:
        for title, paths in (("Folders", self.folders), ("Other files", self.attachments)):
            if paths:
                yield f"{title} ({len(paths)}): {', '.join(path.rpartition('/')[2] for path in paths)}"

    def _lines(self) -> Iterator[str]:
        yield from super()._lines()
        yield from self._beside()

    def _fitted(self, size: int) -> str:
        beside = "".join(f"\n{clip(line, size // 6)}" for line in self._beside())
        return super()._fitted(size - len(beside.encode())) + beside


@verb(everyday=True, cost="moderate")
def find(
    view: View,
    page: Page,
    type: str | None = None,
    where: Annotated[
        dict[str, Any] | None, '{"status": "open", "rating": {"greater": 5}}; also less, contains, exists'
    ] = None,
    sort: Annotated[str | None, "A property; -name for descending"] = None,
    folder: Annotated[str | None, "Also lists its subfolders and attachments"] = None,
    fields: Annotated[list[str] | None, "Properties to show"] = None,
) -> Found:
    """List notes by type, property or folder."""
    narrowing = (one_of("type", type) if type else EVERYTHING) & in_folder(folder or "")
    if where or sort:
        found = _by_values(view, page, narrowing, where or {}, sort)
    else:
        found = view.select(narrowing, page)

    shown = [name.strip() for field in fields or () for name in field.split(",")]

    def match(node: Node) -> Match:
        if not shown:
            return view.ref(node, Match)
        values = values_of(view, node)
        asked = {name: look_up(values, name) for name in shown}
        return view.ref(node, Match, properties=asked, spellings=_spellings(view, node, asked))

    folders, attachments = ([], []) if folder is None else folder_contents(view, folder)
    asked = [
        name for name in (*(where or ()), *([_order(sort)[0]] if sort else ())) if fold(name) not in DERIVED
    ]
    notices = list(unknown_property_notices(view, asked))
    if not found.total and any(str(value).startswith(("<", ">")) for value in (where or {}).values()):
        notices.append('A sign in a value is read as text. To compare, write {"rating": {"greater": 5}}.')
    if folder and not view.is_before_history and not view.files(in_folder(folder), Page(1), "any"):
        notices.append(f'No folder "{folder}" holds a file.')
    return Found(
        items=[match(node) for node in found.nodes],
        total=found.total,
        not_valid=found.not_valid,
        offset=page.offset,
        folders=folders,
        attachments=attachments,
        notices=tuple(notices),
    )


def _spellings(view: View, node: Node, asked: dict[str, Any]) -> dict[str, str]:
    if all(isinstance(value, str | bool | None) for value in asked.values()):
        return {}  # Only a number is worth reading the file for.
    held = held_by_note(with_spelt_numbers(view.text(node)), view.note(node).fields, as_spelt=True)
    spelt = {name: look_up(held, name) for name in asked if fold(name) != "tags"}
    return {name: property_text(value) for name, value in spelt.items() if value not in (None, asked[name])}


def _by_values(
    view: View, page: Page, narrowing: Where, where: dict[str, Any], sort: str | None
) -> Selection:
    narrower, passes = compile_conditions(where, view)
    candidates = view.but(valid_at=None).notes(narrowing & narrower)
    matching = [(node, values) for node in candidates if passes(values := values_of(view, node))]
    valid = [(node, values) for node, values in matching if view.is_valid(node)]
    if sort:
        name, descending = _order(sort)
        valid.sort(key=lambda each: sort_key(_first(each[1], name, view), view.zone), reverse=descending)
        valid.sort(key=lambda each: is_empty(look_up(each[1], name)))
    return Selection([node for node, _ in page.cut(valid)], len(valid), len(matching) - len(valid))


def _order(sort: str) -> tuple[str, bool]:
    """The property, and whether it descends."""
    spelled = fold(sort.strip())
    name = spelled.removeprefix("-").removesuffix(" desc").removesuffix(" asc")
    return name, spelled.startswith("-") or spelled.endswith(" desc")


def _first(values: dict[str, Any], name: str, view: View) -> Any:
    return typed(next(iter(as_list(look_up(values, name))), None), view.zone)
