"""Reader: the catalog at one position, `valid_at` and initiative, as one caller may see it.

Time, validity, hiding and waiting for the past are applied here. The other modules of this folder build
their SQL on `shown`, `visible` and `past_db`; code outside the index asks typed questions only.
"""

from collections.abc import Callable, Hashable, Iterable
from copy import copy
from functools import cached_property, partial
from math import inf
from typing import Any, Self, TypedDict, TypeVar, Unpack

import msgspec
from msgspec import Struct

from vaultkit.errors import VaultError
from vaultkit.index.build.contents import UNREAD, is_unread
from vaultkit.index.build.past_files import read_past
from vaultkit.index.indexer import Index
from vaultkit.index.read.moments import latest_bound
from vaultkit.index.read.node import COLUMNS, Node, holds
from vaultkit.index.read.page import Page
from vaultkit.index.read.read_cache import cache_at, derived
from vaultkit.index.read.selects import Order, page_of_nodes, union
from vaultkit.index.read.succession import Succession
from vaultkit.index.read.supersession import Supersession
from vaultkit.index.read.where import EVERYTHING, HAS_OPEN_TODOS, NOTES, Where, member_of, naming
from vaultkit.index.schema import NOW
from vaultkit.index.scope import Membership, Scope, initiative_key
from vaultkit.index.sidecar import Catalog
from vaultkit.notes.names import fold
from vaultkit.notes.note import Note
from vaultkit.notes.resolution import name_key, resolve_link
from vaultkit.notes.text import decode
from vaultkit.notes.times import format_time

T = TypeVar("T")

COUNTED_TO = 1000
_NOTE = msgspec.msgpack.Decoder(Note)
_NOT_HIDDEN = Where("NOT v.hidden")


def at_least(capped_count: int) -> str:
    return f"{capped_count}+" if capped_count == COUNTED_TO else str(capped_count)


class Selection(Struct, frozen=True):
    nodes: list[Node]
    total: int
    not_valid: int


class _Changes(TypedDict, total=False):
    position: int
    moment: float
    valid_at: float | None
    valid_at_given: bool
    initiative: str | None
    hide: bool


class Reader:
    """It settles what is visible and valid. Everything it returns has passed that, before any limit."""

    def __init__(
        self,
        index: Index,
        *,
        position: int = NOW,
        moment: float,
        valid_at: float | None,
        valid_at_given: bool = False,
        initiative: str | None = None,
        hide: bool = False,
    ) -> None:
        self.index, self.config, self.zone = index, index.config, index.config.zone
        self.position = position
        self.moment = moment  # of transaction time
        self.valid_at = valid_at  # None for any
        self.valid_at_given = valid_at_given
        self.initiative = initiative
        self.hide = hide
        self._held: dict[tuple[str, int], Any] = {}
        # A note may be hidden because of where it once was.
        if hide and index.access.may_restrict:
            index.access.require_known(writing=False)
            index.complete_past()

    def but(self, **changes: Unpack[_Changes]) -> Self:
        """Another reader of the same state, such as `but(valid_at=None)` or `but(initiative=None)`."""
        other = copy(self)
        vars(other).update(changes, _held={})
        vars(other).pop("visible", None)
        return other

    @property
    def is_present(self) -> bool:
        """Whether it reads the files as they are now, and not a commit."""
        return self.position == NOW

    @property
    def is_before_history(self) -> bool:
        """Whether it reads a time before the first commit, and so sees no file."""
        return self.position == 0

    def at_present(self) -> Self:
        return self.but(position=NOW)

    def time(self, seconds: float | None) -> str | None:
        return None if seconds is None else format_time(seconds, self.zone)

    # What the index's own SQL is built on

    @property
    def shown(self) -> Where:
        """The versions `v`, of all times, that this caller may see."""
        return _NOT_HIDDEN if self.hide else EVERYTHING

    @cached_property
    def visible(self) -> Where:
        """Those of them that stand at the position."""
        if not self.is_present:
            whole = derived(self.index, "whole positions", "versions", set[int])
            if self.position not in whole and not self.index.restore_at(self.position):
                whole.add(self.position)
        # The "+" keeps SQLite from scanning by range when a better index applies.
        return Where("+v.first <= ? AND +v.last >= ?", (self.position, self.position)) & self.shown

    @property
    def past_db(self) -> Catalog:
        """The catalog once it has all history: commits, changes, old versions, `first` and `lineage`."""
        self.index.complete_past()
        return self.index.db

    # Which notes

    def select(self, where: Where = EVERYTHING, page: Page | None = None, order: Order = "path") -> Selection:
        """The valid notes of the initiative that meet `where`."""
        total, not_valid = self.count(where)
        return Selection(self.notes(where, page, order) if total else [], total, not_valid)

    def notes(self, where: Where = EVERYTHING, page: Page | None = None, order: Order = "path") -> list[Node]:
        """As `select`, without the counts."""
        db = self._db_for(where, order)
        found = page_of_nodes(self._listed(where & self._valid, few=order != "path"), page, order)
        return [Node(*row[:-1]) for row in db.rows_under_masks(*found, self._is_masked)]

    def count(self, where: Where = EVERYTHING) -> tuple[int, int]:
        """How many are valid, and how many are not."""

        def counts() -> tuple[int, int]:
            db = self._db_for(where)
            listed, values = union("v.id, v.valid_from, v.valid_to", self._listed(where))
            sql = f"SELECT count(*), total({self._valid.sql}) FROM ({listed}) v"
            everything, valid_ones = self._totals(db, sql, self._valid.values + values)
            return valid_ones, everything - valid_ones

        return self.remember_here(("count", where), counts)

    def capped_count(self, where: Where = EVERYTHING) -> int:
        """How many are valid, up to COUNTED_TO, at a cost that does not grow with the vault."""

        def count() -> int:
            db = self._db_for(where)
            listed, values = union("1", self._listed(where & self._valid))
            return self._totals(db, f"SELECT count(*) FROM ({listed} LIMIT {COUNTED_TO})", values)[0]

        return self.remember_here(("capped", where), count)

    def open_todos(self, where: Where = EVERYTHING) -> int:
        """How many open tasks and checkboxes the valid notes hold."""

        def count() -> int:
            db = self._db_for(where)
            listed, values = union("v.open_todos", self._listed(HAS_OPEN_TODOS & where & self._valid))
            return self._totals(db, f"SELECT total(open_todos) FROM ({listed})", values)[0]

        return self.remember_here(("open todos", where), count)

    def files(self, where: Where, page: Page | None = None, order: Order = "path") -> list[Node]:
        """Visible files of every kind and initiative, valid or not."""
        found = page_of_nodes([self.visible & where], page, order)
        return [Node(*row[:-1]) for row in self._db_for(where, order).execute(*found)]

    def versions(self, where: Where) -> list[Node]:
        """As `files`, but of all times, oldest first."""
        where &= self.shown
        sql = f"SELECT {COLUMNS} FROM versions v WHERE {where.sql} ORDER BY +v.first"
        return [Node(*row) for row in self.past_db.execute(sql, where.values)]

    def named(self, key: str) -> dict[str, Node]:
        """By path, the files that a link with this name key may mean."""
        return self.remember(
            ("named", key), lambda: {node.path: node for node in self.files(Where("v.key = ?", (key,)))}
        )

    def file(self, path: str) -> Node | None:
        return self.named(name_key(path)).get(path)

    def version(self, id: int) -> Node | None:
        return self.remember(("version", id), lambda: next(iter(self.files(Where("v.id = ?", (id,)))), None))

    def with_history(self, node: Node) -> Node:
        """The same version with its true `first` and `lineage`, which are unknown until the past is read."""
        return next(iter(self.versions(Where("v.id = ?", (node.version,)))), node)

    def versions_of(self, node: Node) -> list[Node]:
        """All versions of the note, across renames, oldest first."""
        return self.versions(Where("v.lineage = ?", (self.with_history(node).lineage,)))

    def counterpart(self, node: Node) -> Node | None:
        """The same note at this reader's position, whatever its name was then."""
        return next(iter(self.files(Where("v.lineage = ?", (self.with_history(node).lineage,)))), None)

    def oldest_first(self, nodes: Iterable[Node]) -> list[Node]:
        """By when each note was first committed."""
        return sorted(map(self.with_history, nodes), key=lambda node: node.lineage or inf)

    def changed_at(self, node: Node) -> int:
        """The position of the commit that made this version. A hand edit comes after every commit."""
        return self.with_history(node).first

    def follow(self, target: str, source_path: str) -> Node | None:
        """The file that a link's text leads to, as in Obsidian."""
        named = self.named(name_key(target or source_path))
        return named.get(resolve_link(target, source_path, list(named)) or "")

    def handle(self, node: Node) -> str:
        """The shortest text that names this note in a verb."""

        def has_namesake() -> bool:
            second = f"SELECT 1 FROM versions v WHERE v.key = ? AND {self.visible.sql} LIMIT 1 OFFSET 1"
            return bool(self.index.db.one(second, node.key, *self.visible.values))

        return node.path if self.remember(("namesake", node.key), has_namesake) else node.name

    # What they say

    def note(self, node: Node) -> Note:
        """The cached parse. Its links are in the edge table instead."""
        note, is_abridged = self._facts(node)
        if is_abridged:
            from vaultkit.notes.parse import parse_note

            return parse_note(self.but(position=node.first).text(node), self.zone)
        return note

    def properties(self, node: Node) -> dict[str, Any]:
        """Cheaper than `note` for an old version of a long note."""
        return self._facts(node)[0].properties

    def data(self, node: Node) -> bytes:
        if node.blob == "locked":
            raise VaultError("git_state", f"{node.path} {UNREAD['locked'].detail}.")
        if self.is_present and node.is_present:
            if node.path in self.index.supposed:
                return self.index.supposed[node.path] or b""
            return self.index.store.read_scanned(node.path) or b""
        return read_past(self.index.db, self.index.store, node.path, node.blob, node.first)

    def text(self, node: Node) -> str:
        """Its clean text, frontmatter included; empty if it is known by name only."""
        try:
            return decode(self.data(node)) if node.has_text else ""
        except UnicodeDecodeError:
            return ""

    def body(self, node: Node) -> str:
        note, _ = self._facts(node)
        return "" if is_unread(note) else self.text(node)[note.body_start :]

    def is_unread(self, node: Node) -> bool:
        """Whether the file is known by name only. Its note's first problem says why."""
        return is_unread(self._facts(node)[0])

    # What is true

    @property
    def supersession(self) -> Supersession:
        return self._hold("supersession", self._caught_up_supersession)

    def succession(self, node: Node) -> Succession:
        return self.supersession.around(node.key, self.position)

    def joined_notes(self, node: Node) -> list[Node]:
        """The notes that `supersedes` joins it to, itself included, by path."""
        members = filter(None, map(self.version, self.succession(node).joined_to(node.version)))
        return sorted(members, key=lambda each: each.path)

    def is_valid(self, node: Node) -> bool:
        moment = self.valid_at
        return moment is None or (
            holds(node.valid_from, node.valid_to, moment)
            and not self.supersession.is_masked(self.position, moment, node.version)
        )

    def with_validity(self) -> Self:
        """Itself, or if it takes notes of any validity, a reader of what is valid at its moment."""
        return self if self.valid_at is not None else self.but(valid_at=self.moment)

    # Which initiative

    @property
    def members(self) -> Membership | None:
        return None if self.initiative is None else self.membership(self.initiative)

    @property
    def in_initiative(self) -> Where:
        """For `files`. The questions about notes apply it themselves."""
        return member_of(self.members) if self.members else EVERYTHING

    @property
    def ever_in_initiative(self) -> Where:
        """As `in_initiative`, for versions of all times."""
        if self.members and self.members.tags:
            self.index.complete_tags()
        return self.in_initiative

    def hub(self, initiative: str) -> Node | None:
        """Among notes of that name, the one at that path, else the one that says it is a hub."""
        named = list(self.named(name_key(initiative)).values())
        if "/" in initiative:
            path = fold(initiative).removesuffix(".md") + ".md"
            named = [node for node in named if fold(node.path) == path]
        named = named or list(self.named(initiative_key(initiative)).values())
        notes = [node for node in named if node.kind == "note"]
        return min(notes, key=lambda node: (node.type != "initiative", len(node.path)), default=None)

    def membership(self, initiative: str) -> Membership:
        def defined() -> Membership:
            hub = self.hub(initiative)
            if hub is None and not self.is_present and (today := self.at_present().hub(initiative)):
                hub = self.counterpart(today)
            if hub is None:
                return Membership(initiative_key(initiative))
            includes = self.note(hub).includes
            folders = tuple(fold(each.strip("/")) + "/" for each in includes if not each.startswith("#"))
            tags = tuple(fold(each[1:]) for each in includes if each.startswith("#"))
            return Membership(hub.key, hub.path, folders, tags)

        return self.remember(("members", initiative), defined)

    @property
    def scope(self) -> Scope:
        """This reader, as the text index takes it."""
        return Scope(self.position, self.hide, self.valid_at, self._is_masked, self.members)

    # Caches

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keeps what depends only on the visible files, until any file changes."""
        cache = self._hold("cache", lambda: cache_at(self.index, self.position))
        return cache.keep((key, self.hide), compute)

    def remember_here(self, key: Hashable, compute: Callable[[], T]) -> T:
        """As `remember`, for what depends on validity and the initiative too."""
        valid_at = self.valid_at
        era = None if valid_at is None else self._hold("era", lambda: latest_bound(self.index, valid_at))
        return self.remember((key, era, self.initiative), compute)

    def _hold(self, name: str, compute: Callable[[], T]) -> T:
        """Kept for this reader's life, unless more of the past is read meanwhile."""
        key = name, self.index.stretches_read
        if key not in self._held:
            self._held[key] = compute()
        return self._held[key]  # type: ignore[no-any-return]

    def _facts(self, node: Node) -> tuple[Note, bool]:
        sql = "SELECT facts, abridged FROM contents WHERE id = ?"
        facts, abridged = self.index.db.execute(sql, (node.content,)).fetchone()
        return _NOTE.decode(facts), bool(abridged)

    def _caught_up_supersession(self) -> Supersession:
        index, shown = self.index, self.shown
        kept = derived(index, ("supersession", shown), "supersession", lambda: Supersession(index.db, shown))
        kept.catch_up()
        return kept

    def _db_for(self, where: Where, order: Order = "any") -> Catalog:
        return self.past_db if where.needs_past or order in ("recent", "due") else self.index.db

    @property
    def _is_masked(self) -> Callable[[int], bool]:
        return partial(self.supersession.is_masked, self.position, self.valid_at or 0)

    @property
    def _valid(self) -> Where:
        if self.valid_at is None:
            return EVERYTHING
        within = Where("coalesce(v.valid_from <= ?, 1) AND coalesce(? < v.valid_to, 1)", (self.valid_at,) * 2)
        return within & Where("NOT masked(v.id)") if self.supersession.exist else within

    def _totals(self, db: Catalog, sql: str, values: tuple[Any, ...]) -> list[int]:
        [row] = db.rows_under_masks(sql, values, self._is_masked)
        return [int(total) for total in row]

    def _listed(self, where: Where, *, few: bool = False) -> list[Where]:
        return [share & self.visible & NOTES & where for share in self._shares(few)]

    def _shares(self, few: bool) -> list[Where]:
        """The members, split so that each part can be read from an index, in order. An OR could not."""
        if not (members := self.members):
            return [EVERYTHING]
        if members.tags or members.folders:
            return [member_of(members, few=few)]
        alone, among_others = naming(members.key)
        if not (hub := members.hub and self.file(members.hub)):
            return [alone, among_others]
        return [alone, among_others, Where("v.id = ?", (hub.version,)) & ~(alone | among_others)]
