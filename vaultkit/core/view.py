"""View: the vault at one (when, valid_at, initiative), as one caller may see it."""

from collections.abc import Callable, Hashable
from functools import cached_property, partial
from typing import Any, Self, TypeVar, overload

import msgspec
from msgspec import Struct

from vaultkit.core.workspace import Workspace
from vaultkit.errors import VaultError
from vaultkit.index.build.contents import UNREAD, is_unread
from vaultkit.index.build.past_files import read_past
from vaultkit.index.indexer import Index
from vaultkit.index.read.moments import known_at, latest_turn, true_at
from vaultkit.index.read.node import COLUMNS, Node, holds
from vaultkit.index.read.page import Page
from vaultkit.index.read.read_cache import Memory, derived, memory_at
from vaultkit.index.read.selects import Order, page_of_nodes, union
from vaultkit.index.read.succession import Succession
from vaultkit.index.read.supersession import Lines
from vaultkit.index.read.where import EVERYTHING, HAS_OPEN_TODOS, Where, member_of, naming
from vaultkit.index.schema import CHECKED, NOW, PULLED
from vaultkit.index.scope import Membership, Scope
from vaultkit.notes.note import Note
from vaultkit.notes.resolution import name_key, resolve_link
from vaultkit.notes.text import decode
from vaultkit.notes.times import format_time
from vaultkit.results import Listing, NoteRef

T = TypeVar("T")
RefT = TypeVar("RefT", bound=NoteRef)
# A note's verdict from its live checks, and its age in seconds if it is not fresh.
Grounding = Callable[["View", Node], tuple[str | None, float | None]]

COUNTED_TO = 1000
_NOTE = msgspec.msgpack.Decoder(Note)
_NOTES = Where("v.kind = 'note'")


def at_least(capped_count: int) -> str:
    return f"{capped_count}+" if capped_count == COUNTED_TO else str(capped_count)


class Selection(Struct, frozen=True):
    nodes: list[Node]
    total: int
    not_valid: int


class View:
    """It settles what is visible and valid. Everything it returns has passed that, before any limit."""

    def __init__(
        self,
        workspace: Workspace,
        index: Index,
        *,
        position: int = NOW,
        moment: float,
        valid_at: float | None,
        valid_at_given: bool = False,
        initiative: str | None = None,
        hide: bool = False,
        grounding: Grounding | None = None,
    ) -> None:
        self.workspace, self.index, self.db, self.config = workspace, index, index.db, index.config
        self.position = position
        self.moment = moment  # of transaction time
        self.valid_at = valid_at  # None for any
        self.valid_at_given = valid_at_given
        self.initiative = initiative
        self.hide = hide
        self.grounding = grounding
        self.zone = index.config.zone
        # The "+" keeps SQLite from scanning by range when a better index applies.
        self.visible = Where(
            f"+v.first <= ? AND +v.last >= ?{' AND NOT v.hidden' * hide}", (position, position)
        )

    @classmethod
    def at(
        cls,
        workspace: Workspace,
        index: Index,
        when: str | None,
        valid_at: str | None,
        initiative: str | None,
        hide: bool,
        grounding: Grounding | None = None,
    ) -> Self:
        if hide and index.access.may_restrict:
            index.complete_past()
        now = workspace.clock()
        position, moment = (NOW, now) if when is None else known_at(index, when, now)
        return cls(
            workspace,
            index,
            position=position,
            moment=moment,
            valid_at=moment if valid_at is None else true_at(index, valid_at, now),
            valid_at_given=valid_at is not None,
            initiative=initiative,
            hide=hide,
            grounding=grounding if when is None else None,
        )

    def but(self, **changes: Any) -> "View":
        """Another view of the same state, such as `but(valid_at=None)` or `but(initiative=None)`."""
        names = ("position", "moment", "valid_at", "valid_at_given", "initiative", "hide", "grounding")
        return View(self.workspace, self.index, **{name: getattr(self, name) for name in names} | changes)

    def need_past(self) -> None:
        """Waits for the history, which `first`, `lineage` and the table of commits come from."""
        if not self.index.has_past:
            self.index.complete_past()
            for outdated in ("_memory", "lines", "_turn", "scope"):
                vars(self).pop(outdated, None)

    # Which notes

    def select(self, where: Where = EVERYTHING, page: Page | None = None, order: Order = "path") -> Selection:
        """The valid notes of the initiative that meet `where`."""
        total, not_valid = self.count(where)
        return Selection(self.notes(where, page, order) if total else [], total, not_valid)

    def notes(self, where: Where = EVERYTHING, page: Page | None = None, order: Order = "path") -> list[Node]:
        """As `select`, without the counts."""
        if order in ("recent", "due"):
            self.need_past()
        found = page_of_nodes(self._listed(where & self._valid, few=order != "path"), page, order)
        return [Node(*row[:-1]) for row in self._rows(found.sql, found.values)]

    def count(self, where: Where = EVERYTHING) -> tuple[int, int]:
        """How many are valid, and how many are not."""

        def counts() -> tuple[int, int]:
            listed, valid = union("v.id, v.valid_from, v.valid_to", self._listed(where)), self._valid
            sql = f"SELECT count(*), total({valid.sql}) FROM ({listed.sql}) v"
            [(everything, valid_ones)] = self._rows(sql, valid.values + listed.values)
            return int(valid_ones), everything - int(valid_ones)

        return self.remember_here(("count", where), counts)

    def capped_count(self, where: Where = EVERYTHING) -> int:
        """How many are valid, up to COUNTED_TO, at a cost that does not grow with the vault."""

        def count() -> int:
            listed = union("1", self._listed(where & self._valid))
            return int(
                self._rows(f"SELECT count(*) FROM ({listed.sql} LIMIT {COUNTED_TO})", listed.values)[0][0]
            )

        return self.remember_here(("capped", where), count)

    def open_todos(self, where: Where = EVERYTHING) -> int:
        """How many open tasks and checkboxes the valid notes hold."""

        def count() -> int:
            listed = union("v.open_todos", self._listed(HAS_OPEN_TODOS & where & self._valid))
            return int(self._rows(f"SELECT total(open_todos) FROM ({listed.sql})", listed.values)[0][0])

        return self.remember_here(("open todos", where), count)

    def files(self, where: Where, page: Page | None = None, order: Order = "path") -> list[Node]:
        """Visible files of every kind and initiative, valid or not."""
        found = page_of_nodes([self.visible & where], page, order)
        return [Node(*row[:-1]) for row in self.db.execute(found.sql, found.values)]

    def named(self, key: str) -> dict[str, Node]:
        """By path, the files that a link with this name key may mean."""
        return self.remember(
            ("named", key), lambda: {node.path: node for node in self.files(Where("v.key = ?", (key,)))}
        )

    def file(self, path: str) -> Node | None:
        return self.named(name_key(path)).get(path)

    def version(self, id: int) -> Node | None:
        return self.remember(("version", id), lambda: next(iter(self.files(Where("v.id = ?", (id,)))), None))

    def follow(self, target: str, source_path: str) -> Node | None:
        """The file that a link's text leads to, as in Obsidian."""
        named = self.named(name_key(target or source_path))
        return named.get(resolve_link(target, source_path, list(named)) or "")

    # What they say

    def note(self, node: Node) -> Note:
        """The cached parse. Its links are in the edge table instead."""
        return _NOTE.decode(self.db.one("SELECT facts FROM contents WHERE id = ?", node.content))

    def data(self, node: Node) -> bytes:
        if node.blob == "locked":
            raise VaultError("git_state", f"{node.path} {UNREAD['locked'].detail}.")
        if self.position == NOW and node.last == NOW:
            return self.index.store.read_scanned(node.path) or b""
        return read_past(self.db, self.index.store, node.path, node.blob, node.first)

    def text(self, node: Node) -> str:
        """Its clean text, frontmatter included; empty if it is known by name only."""
        try:
            return decode(self.data(node)) if len(node.blob) == 40 else ""
        except UnicodeDecodeError:
            return ""

    def body(self, node: Node) -> str:
        note = self.note(node)
        return "" if is_unread(note) else self.text(node)[note.body_start :]

    # What is true

    @cached_property
    def lines(self) -> Lines:
        lines = derived(self.index, f"lines {self.hide}", "lines", lambda: Lines(self.db, hide=self.hide))
        lines.catch_up()
        return lines

    def succession(self, node: Node) -> Succession:
        return self.lines.around(node.key, self.position)

    def line(self, node: Node) -> list[Node]:
        """The notes that `supersedes` joins it to, itself included, by path."""
        members = filter(None, map(self.version, self.succession(node).line_of(node.version)))
        return sorted(members, key=lambda each: each.path)

    def is_valid(self, node: Node) -> bool:
        moment = self.valid_at
        return moment is None or (
            holds(node.valid_from, node.valid_to, moment)
            and not self.lines.is_masked(self.position, moment, node.version)
        )

    def doubts(self, node: Node) -> list[Node]:
        """The notes whose live `contradicts` edge puts this one under review."""
        if node.key not in self.remember("doubted", self._doubted_keys):
            return []
        rows = self.db.execute(
            f"""SELECT {COLUMNS}, l.target, l.valid_from, l.valid_to
            FROM links l CROSS JOIN versions v USING (content)
            WHERE l.key = ? AND l.type = 'contradicts' AND v.kind = 'note' AND {self.visible.sql}
            ORDER BY v.path""",
            (node.key, *self.visible.values),
        )
        # Lifting validity shows more notes; it does not reopen closed reviews.
        view = self if self.valid_at is not None else self.but(valid_at=self.moment)
        live = {
            Node(*row[:-3]): None
            for row in rows
            if holds(row[-2], row[-1], view.valid_at) and self.follow(row[-3], row[1]) == node
        }
        return [source for source in live if view.is_valid(source)]

    # Which initiative

    @cached_property
    def members(self) -> Membership | None:
        from vaultkit.index.read.initiatives import membership

        name = self.initiative
        return None if name is None else self.remember(("members", name), lambda: membership(self, name))

    def require_initiative(self) -> None:
        if self.initiative is not None:
            from vaultkit.index.read.initiatives import is_known, unknown_notice

            if not self.remember(("known", self.initiative), lambda: is_known(self)):
                raise VaultError("not_found", unknown_notice(self))

    @cached_property
    def scope(self) -> Scope:
        """This view, as the text index takes it."""
        return Scope(self.position, self.hide, self.valid_at, self._is_masked, self.members)

    # As results

    @overload
    def ref(self, node: Node, /) -> NoteRef: ...
    @overload
    def ref(self, node: Node, shape: type[RefT], /, **more: Any) -> RefT: ...
    def ref(self, node: Node, shape: type[NoteRef] = NoteRef, /, **more: Any) -> NoteRef:
        """The note as a result shows it; `shape` is NoteRef or one with `more` fields."""
        verdict, age = self.grounding(self, node) if node.flags & CHECKED and self.grounding else (None, None)
        shown = self if self.valid_at is not None else self.but(valid_at=self.moment)
        return shape(
            path=node.path,
            name=node.name,
            handle=self.handle(node),
            type=node.type if node.kind == "note" else node.kind,
            valid=shown.is_valid(node),
            tier=node.tier,
            layer=node.layer,
            status=node.status,
            valid_from=self.time(node.valid_from),
            valid_to=self.time(node.valid_to),
            under_review=bool(self.doubts(node)),
            from_cloud=bool(node.flags & PULLED),
            grounded=verdict,
            grounded_age=age,
            **more,
        )

    def listing(self, where: Where, page: Page, order: Order = "path") -> Listing[NoteRef]:
        found = self.select(where, page, order)
        items = [self.ref(node) for node in found.nodes]
        return Listing(items=items, total=found.total, not_valid=found.not_valid, offset=page.offset)

    def handle(self, node: Node) -> str:
        """The shortest text that names this note in a verb."""
        second = f"SELECT 1 FROM versions v WHERE v.key = ? AND {self.visible.sql} LIMIT 1 OFFSET 1"
        twin = self.remember(("twin", node.key), lambda: self.db.one(second, node.key, *self.visible.values))
        return node.path if twin else node.name

    def time(self, seconds: float | None) -> str | None:
        return None if seconds is None else format_time(seconds, self.zone)

    # Memory

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Keeps what depends only on the visible files, until any file changes."""
        return self._memory.keep((key, self.hide), compute)

    def remember_here(self, key: Hashable, compute: Callable[[], T]) -> T:
        """As `remember`, for what depends on validity and the initiative too."""
        return self.remember((key, self._turn, self.initiative), compute)

    @cached_property
    def _memory(self) -> Memory:
        return memory_at(self.index, self.position)

    @cached_property
    def _turn(self) -> float | None:
        return None if self.valid_at is None else latest_turn(self.index, self.valid_at)

    @property
    def _is_masked(self) -> Callable[[int], bool]:
        return partial(self.lines.is_masked, self.position, self.valid_at or 0)

    @property
    def _valid(self) -> Where:
        if self.valid_at is None:
            return EVERYTHING
        within = "coalesce(v.valid_from <= ?, 1) AND coalesce(? < v.valid_to, 1)"
        return Where(within + " AND NOT masked(v.id)" * self.lines.exist, (self.valid_at, self.valid_at))

    def _rows(self, sql: str, values: tuple[Any, ...]) -> list[Any]:
        return self.db.rows_under_masks(sql, values, self._is_masked)

    def _listed(self, where: Where, *, few: bool = False) -> list[Where]:
        return [share & self.visible & _NOTES & where for share in self._shares(few)]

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

    def _doubted_keys(self) -> set[str]:
        rows = self.db.execute(
            "SELECT key FROM links INDEXED BY links_contradicts WHERE type = 'contradicts'"
        )
        return {key for (key,) in rows}
