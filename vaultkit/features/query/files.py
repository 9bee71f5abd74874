"""The vault's files as values. All that a query learns of them comes from the index, through one reader."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import cached_property

from vaultkit.features.query.list_items import Item, items_of
from vaultkit.features.query.scopes import Scope
from vaultkit.index.read.links import Links
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.records import FileStatus, Record, details, file_statuses, records, written_links
from vaultkit.notes.named_values import look_up, property_key
from vaultkit.notes.tags import with_parents
from vaultkit.notes.values import Link, Tag, Value, as_date, as_list, as_text, typed

# `file.day` knows only the two spellings that Dataview does, or a query would list other notes than there.
_DAY_IN_NAME = re.compile(r"(\d{4})-(\d\d)-(\d\d)|(?<!\d)(\d{4})(\d\d)(\d\d)")


class Library:
    """The visible files at one position. It is kept, with all that it has worked out, until one changes."""

    def __init__(self, reader: Reader) -> None:
        self.reader, self.zone = reader, reader.zone
        self.pages = [FilePage(self, record) for record in records(reader)]

    @classmethod
    def of(cls, reader: Reader) -> "Library":
        return reader.remember("library", lambda: cls(reader.but(valid_at=None, initiative=None)))

    @cached_property
    def notes(self) -> "list[FilePage]":
        return [page for page in self.pages if page.record.node.kind in ("note", "template")]

    @cached_property
    def by_path(self) -> "dict[str, FilePage]":
        return {page.record.node.path: page for page in self.pages}

    @cached_property
    def statuses(self) -> dict[int, FileStatus]:
        return file_statuses(self.reader)

    @cached_property
    def shared_names(self) -> set[str]:
        counts = Counter([page.record.node.key for page in self.pages])
        return {key for key, count in counts.items() if count > 1}

    @cached_property
    def links(self) -> Links:
        return Links(self.reader)

    def resolve(self, target: str, source_path: str) -> str | None:
        node = self.reader.follow(target.encode(errors="replace").decode(), source_path)
        return node.path if node else None

    def page_of(self, link: Link) -> "FilePage | None":
        return self.by_path.get(link.path or "")


class FilePage(Link, Scope):
    """A file with its properties: a row, `this`, or where a link leads. It equals any link to it."""

    kind = "object"

    def __init__(self, library: Library, record: Record) -> None:
        self.library, self.record, self.path = library, record, record.node.path
        self._values: dict[str, Value] = {}

    @property
    def target(self) -> str:  # type: ignore[override]
        node = self.record.node
        return node.path.removesuffix(".md") if node.key in self.library.shared_names else self.record.name

    def get(self, name: str) -> Value:
        if name in self._values:
            return self._values[name]
        if name == "file":
            value: Value = File(self)
        else:
            value = self.typed(look_up(self.record.held, name))
            if name == "tags" and value is not None:
                value = [Tag(as_text(tag)) for tag in as_list(value) if tag is not None]
        # A bound, since a query can make names up.
        if len(self._values) < 64:
            self._values[name] = value
        return value

    def names(self) -> Iterable[str]:
        return dict.fromkeys(["file", *self.record.held, *map(property_key, self.record.held)])

    @property
    def file(self) -> "File":
        file: File = self.get("file")
        return file

    def typed(self, raw: object) -> Value:
        return typed(raw, self.library.zone, self.resolve)

    def resolve(self, target: str) -> str | None:
        return self.library.resolve(target, self.record.node.path)


class File(Link, Scope):
    """The implicit fields of a page."""

    kind = "file"

    def __init__(self, page: FilePage) -> None:
        self.page, self.path, self.node = page, page.path, page.record.node

    @property
    def target(self) -> str:  # type: ignore[override]
        return self.page.target

    def get(self, name: str) -> Value:
        return field(self) if (field := FILE_FIELDS.get(name)) else None

    def names(self) -> Iterable[str]:
        return [name for name in FILE_FIELDS if name != "day" or self.day]

    @property
    def folder(self) -> str:
        return self.node.path.rpartition("/")[0]

    @property
    def status(self) -> FileStatus:
        return self.page.library.statuses[self.node.version]

    @cached_property
    def tags(self) -> list[Tag]:
        return [Tag(f"#{tag}") for tag in self.page.record.tags]

    @cached_property
    def tags_with_parents(self) -> list[Tag]:
        return list(map(Tag, with_parents(self.tags)))

    @cached_property
    def links_by_line(self) -> list[tuple[int, Link]]:
        return [
            (link.line, Link(link.target, self.page.resolve(link.target), link.subpath, embed=link.embed))
            for link in written_links(self.page.library.reader, self.node)
            if not link.in_query
        ]

    @cached_property
    def links(self) -> list[Link]:
        """One for each file, section or block that it links to or embeds."""
        found = {(link.path or link.target, link.subpath): link for _, link in self.links_by_line}
        return [Link(link.target, link.path, link.subpath) for link in found.values()]

    @cached_property
    def linked_from(self) -> dict[str, FilePage]:
        library = self.page.library
        paths = {link.source.path for link in library.links.naming(self.node.key, to=self.node)}
        return {path: library.by_path[path] for path in sorted(paths) if path in library.by_path}

    @cached_property
    def items(self) -> list[Item]:
        reader = self.page.library.reader
        if not (items := details(reader, self.node).items):
            return []
        return items_of(self.page, reader.note(self.node), items, self.links_by_line, self.page.typed)

    @cached_property
    def day(self) -> datetime | None:
        found = _DAY_IN_NAME.search(self.page.record.name)
        named = found and "-".join(filter(None, found.groups()))
        days = (as_date(each, self.page.library.zone) for each in (*as_list(self.page.get("date")), named))
        return next(filter(None, days), None)

    def links_to(self, other: Link) -> bool:
        if page := self.page.library.page_of(other):
            return self.path in page.file.linked_from
        wanted = other.target.casefold()
        return any(link.path == other.path and link.target.casefold() == wanted for link in self.links)

    def time(self, seconds: float | None) -> datetime | None:
        return None if seconds is None else datetime.fromtimestamp(int(seconds), self.page.library.zone)


def start_of_day(date: datetime) -> datetime:
    return date.replace(hour=0, minute=0, second=0, microsecond=0)


FILE_FIELDS: dict[str, Callable[[File], Value]] = {
    "name": lambda file: file.page.record.name,
    "basename": lambda file: re.sub(r"\.[^.]*$", "", file.node.path.rpartition("/")[2]),
    "path": lambda file: file.path,
    "folder": lambda file: file.folder,
    "ext": lambda file: "".join(file.node.path.rpartition("/")[2].rsplit(".", 1)[1:]),
    "size": lambda file: file.status.size,
    "ctime": lambda file: file.time(file.status.created),
    "mtime": lambda file: file.time(file.status.modified),
    "cday": lambda file: (time := file.time(file.status.created)) and start_of_day(time),
    "mday": lambda file: (time := file.time(file.status.modified)) and start_of_day(time),
    "day": lambda file: file.day,
    "file": lambda file: file,
    "link": lambda file: Link(file.target, file.path),
    "tags": lambda file: file.tags_with_parents,
    "etags": lambda file: file.tags,
    "aliases": lambda file: list(file.page.library.reader.note(file.node).aliases),
    "links": lambda file: file.links,
    "outlinks": lambda file: file.links,
    "embeds": lambda file: [
        Link(each.target, each.path, each.subpath) for _, each in file.links_by_line if each.embed
    ],
    "backlinks": lambda file: [page.file for page in file.linked_from.values()],
    "inlinks": lambda file: [Link(page.target, page.path) for page in file.linked_from.values()],
    "lists": lambda file: file.items,
    "tasks": lambda file: [item for item in file.items if item.is_task],
    "properties": lambda file: file.page.typed(dict(file.page.record.properties)),
    "frontmatter": lambda file: dict(file.page.record.properties),
}
