"""View: what a verb reads from. It is the index's Reader, plus the workspace and the making of results."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol, Self, TypeVar, overload

from vaultkit.core.workspace import Workspace
from vaultkit.errors import VaultError
from vaultkit.index.indexer import Index
from vaultkit.index.read.edges import doubts
from vaultkit.index.read.initiatives import is_known, unknown_notice
from vaultkit.index.read.moments import known_at, true_at
from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.selects import Order
from vaultkit.index.read.where import Where
from vaultkit.results import Checked, Listing, NoteRef

RefT = TypeVar("RefT", bound=NoteRef)

_BEFORE_HISTORY = (
    "The vault's history starts after that time, so it knew nothing then. "
    "Leave out `when`, and go by the dates in the notes."
)


class Grounding(Protocol):
    """What the canon does for the notes of one call."""

    def check(self, view: "View", node: Node, *, explained: bool) -> Checked | None: ...

    def pins(self, view: "View", files: Sequence[str]) -> dict[str, object]:
        """The properties that tie a note to these files as they are now."""

    def inherited(self, view: "View", old: Node, *, restated: bool) -> tuple[dict[str, object], list[str]]:
        """The properties of a successor's check, and notices. A `restated` one keeps the old check."""


class View(Reader):
    workspace: Workspace
    grounding: Callable[[], Grounding] | None  # None in a read of the past

    @classmethod
    def at(
        cls,
        workspace: Workspace,
        index: Index,
        when: str | None,
        valid_at: str | None,
        initiative: str | None,
        hide: bool,
        grounding: Callable[[], Grounding] | None = None,
    ) -> Self:
        now = workspace.clock()
        view = cls(index, moment=now, valid_at=now, initiative=initiative, hide=hide)
        view.workspace, view.grounding = workspace, grounding if when is None else None
        if when is not None:
            position, moment = known_at(index, when, now)
            view = view.but(position=position, moment=moment, valid_at=moment)
        if valid_at is not None:
            view = view.but(valid_at=true_at(index, valid_at, now), valid_at_given=True)
        return view

    @property
    def missing_notice(self) -> str | None:
        """Why there is nothing to read, whatever is asked. It ends the reply."""
        return self.workspace.missing_notice or (_BEFORE_HISTORY if self.is_before_history else None)

    def doubts(self, node: Node) -> list[Node]:
        """The notes whose live `contradicts` edge puts this one under review."""
        return doubts(self, node)

    def rivals(self, node: Node) -> list[Node]:
        """The other sides of a fork: valid as it is, and successors of the same note."""
        if not self.supersession.exist:
            return []
        now = self.with_validity()
        beside = self.succession(node).branches_beside(node.version) if now.is_valid(node) else ()
        return sorted(
            filter(now.is_valid, filter(None, map(self.version, beside))), key=lambda each: each.path
        )

    def checked(self, node: Node, *, explained: bool = True) -> Checked | None:
        """The outcome of the note's check. Without `explained` only its verdict counts, which is quicker."""
        if node.has_checks and self.grounding:
            return self.grounding().check(self, node, explained=explained)
        return None

    def require_initiative(self) -> None:
        if self.initiative is not None and not is_known(self):
            raise VaultError("not_found", unknown_notice(self))

    @overload
    def ref(self, node: Node, /) -> NoteRef: ...
    @overload
    def ref(self, node: Node, shape: type[RefT], /, **more: Any) -> RefT: ...
    def ref(self, node: Node, shape: type[NoteRef] = NoteRef, /, **more: Any) -> NoteRef:
        """The note as a result shows it; `shape` is NoteRef or one with `more` fields."""
        check = self.checked(node)
        return shape(
            path=node.path,
            name=node.name,
            handle=self.handle(node),
            type=node.type if node.kind == "note" else node.kind,
            valid=self.with_validity().is_valid(node),
            tier=node.tier,
            layer=node.layer,
            status=node.status,
            valid_from=self.time(node.valid_from),
            valid_to=self.time(node.valid_to),
            under_review=bool(self.doubts(node)),
            forked_with=tuple(map(self.handle, self.rivals(node))),
            from_cloud=node.is_pulled,
            grounded=check.verdict if check else None,
            grounded_age=check.age if check else None,
            check=check,
            **more,
        )

    def listing(self, where: Where, page: Page, order: Order = "path") -> Listing[NoteRef]:
        found = self.select(where, page, order)
        items = [self.ref(node) for node in found.nodes]
        return Listing(items=items, total=found.total, not_valid=found.not_valid, offset=page.offset)
