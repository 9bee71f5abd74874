"""List items and tasks as values, with Dataview's implicit fields."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from vaultkit.features.query.scopes import Scope
from vaultkit.notes.named_values import held_by, look_up
from vaultkit.notes.note import InlineField, ListItem, Note
from vaultkit.notes.syntax import final_block_id
from vaultkit.notes.tags import TAG
from vaultkit.notes.task_fields import DATE_SIGNS, task_fields
from vaultkit.notes.values import Link, Tag, Value

_PUNCTUATION = re.compile(r"[!-,./:-@\[-^`{-~\u2010-\u2027]")
_TAG = re.compile(rf"(?<!\S)#{TAG}")


class Item(Scope):
    def __init__(
        self, file: Link, written: ListItem, mark: str | None, typed: Callable[[object], Value]
    ) -> None:
        self.file, self.written, self.mark, self._typed = file, written, mark, typed
        self.is_task = mark is not None
        self.text = written.text.partition("]")[2].strip() if self.is_task else written.text
        self.fields: list[InlineField] = []
        self.links: list[Link] = []
        self.children: list[Item] = []

    def get(self, name: str) -> Value:
        if field := ITEM_FIELDS.get(name):
            return field(self)
        return self._typed(look_up(held_by({}, self.fields), name)) if self.fields else None

    def names(self) -> Iterable[str]:
        return dict.fromkeys([*ITEM_FIELDS, *(field.name for field in self.fields)])

    @property
    def block_id(self) -> str | None:
        return final_block_id(self.text)

    @property
    def is_completed(self) -> bool:
        return self.mark in ("x", "X")

    @property
    def has_open_task(self) -> bool:
        return (self.is_task and not self.is_completed) or any(each.has_open_task for each in self.children)

    @property
    def heading(self) -> str:
        """As Dataview writes it in a link: with a space for punctuation."""
        return " ".join(_PUNCTUATION.sub(" ", self.written.heading or "").split())

    def link_to(self, anchor: str | None) -> Link:
        return Link(self.file.target, self.file.path, f"#{anchor}" if anchor else "")

    def __str__(self) -> str:
        return self.written.text


class TaskRow(Scope):
    """In a TASK query, a task also has the fields of its note."""

    __slots__ = ("item", "page")

    def __init__(self, item: Item, page: Scope) -> None:
        self.item, self.page = item, page

    def get(self, name: str) -> Value:
        own = self.item.get(name)
        return self.page.get(name) if own is None and name not in ITEM_FIELDS else own

    def names(self) -> Iterable[str]:
        return dict.fromkeys([*self.item.names(), *self.page.names()])

    def __str__(self) -> str:
        return str(self.item)


def items_of(
    file: Link,
    note: Note,
    written: Sequence[ListItem],
    links: Iterable[tuple[int, Link]],
    typed: Callable[[object], Value],
) -> list[Item]:
    marks = {box.line: box.mark for box in note.checkboxes}
    items = {each.line: Item(file, each, marks.get(each.line), typed) for each in written}
    fields, linked = defaultdict(list), defaultdict(list)
    for field in note.fields:
        fields[field.line].append(field)
    for line, link in links:
        linked[line].append(link)
    for item in items.values():
        for line in item.written.lines:
            item.fields += fields[line]
            item.links += linked[line]
        for name, signed in task_fields(item.text).items():
            if signed.format == "emoji" and name in DATE_SIGNS:
                item.fields.append(InlineField(name, signed.value, item.written.line))
        if parent := items.get(item.written.parent or 0):
            parent.children.append(item)
    return list(items.values())


# Dataview counts lines from 0.
ITEM_FIELDS: dict[str, Callable[[Item], Value]] = {
    "text": lambda item: item.text,
    "visual": lambda item: item.text,
    "task": lambda item: item.is_task,
    "status": lambda item: item.mark,
    "checked": lambda item: item.mark != " " if item.is_task else None,
    "completed": lambda item: item.is_completed if item.is_task else None,
    "fullyCompleted": lambda item: not item.has_open_task if item.is_task else None,
    "line": lambda item: item.written.line - 1,
    "lineCount": lambda item: len(item.written.lines),
    "position": lambda item: {
        "start": {"line": item.written.line - 1},
        "end": {"line": item.written.lines[-1] - 1},
    },
    "parent": lambda item: item.written.parent and item.written.parent - 1,
    "path": lambda item: item.file.path,
    "section": lambda item: item.link_to(item.heading),
    "header": lambda item: item.link_to(item.heading),
    "link": lambda item: item.link_to(f"^{item.block_id}" if item.block_id else item.heading),
    "blockId": lambda item: item.block_id,
    "tags": lambda item: [Tag(tag) for tag in _TAG.findall(item.text) if not tag[1:].isdecimal()],
    "outlinks": lambda item: item.links,
    "children": lambda item: item.children,
    "subtasks": lambda item: item.children,
    "annotated": lambda item: bool(item.fields),
}
