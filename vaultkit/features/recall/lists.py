"""Recall: lists by time, tag, type and layer."""

import re
from typing import Annotated

from vaultkit.core.view import View
from vaultkit.declare.declaration import Time, verb
from vaultkit.errors import VaultError
from vaultkit.features.recall.conditions import compile_conditions, values_of
from vaultkit.index.read.activity import AS_ADOPTED
from vaultkit.index.read.commits import recorded_at
from vaultkit.index.read.moments import position_before
from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.index.read.selects import Order
from vaultkit.index.read.where import Where, changed_after, one_of, with_versions
from vaultkit.index.read.where import tagged as with_tag
from vaultkit.notes.note import LAYERS
from vaultkit.results import Listing
from vaultkit.showing.entries import Entry, entry
from vaultkit.showing.events import Event, age, event

_LATEST = 20
_BARE_SECONDS = r"(?!(?:19|20)\d\d$)\d{1,6}"  # as kaeru takes a window; not a year or a commit id


class Recent(Entry, frozen=True, kw_only=True):
    recorded_at: str | None = None  # None for a hand edit that is not committed yet
    role: str = "person"
    actor: str | None = None


@verb
def recent(
    view: View, page: Page, since: Annotated[Time | None, "Such as 3d; default: the last 20 notes"] = None
) -> Listing[Recent]:
    """What changed lately: notes by their latest change, newest first, with who made it."""
    if since is None:
        found = view.select(~AS_ADOPTED, Page(page.limit, page.offset, _LATEST), "recent")
    else:
        if re.fullmatch(_BARE_SECONDS, since):
            since += "s"
        before = position_before(view.index, since, view.workspace.clock())
        found = view.select(changed_after(before) & ~AS_ADOPTED, page, "recent")
    items = [_changed(view, node) for node in found.nodes]
    adopted = not found.total and view.notes(AS_ADOPTED, Page(1), "recent")
    notices = ("The notes that init adopted do not count as changed. find lists them.",) if adopted else ()
    return Listing(
        items=items, total=found.total, not_valid=found.not_valid, offset=page.offset, notices=notices
    )


@verb
def tagged(view: View, page: Page, tag: Annotated[str, "A tag, or property:value"]) -> Listing[Entry]:
    """Notes with a tag, nested ones included, or with a property's value."""
    where = with_tag(tag.strip())
    name, colon, value = (part.strip() for part in tag.partition(":"))
    if colon and name == "tag":
        where |= with_tag(value)
    elif colon:
        narrowing, passes = compile_conditions({name: value if value else {"exists": True}}, view)
        candidates = view.but(valid_at=None).notes(narrowing, order="any")
        versions = [node.version for node in candidates if passes(values_of(view, node))]
        where |= with_versions(versions)
    return _entries(view, page, where, "path")


@verb
def ideas(view: View, page: Page) -> Listing[Entry]:
    """Notes of type idea, the most recently changed first."""
    return _entries(view, page, one_of("type", "idea"), "recent")


@verb
def outcomes(view: View, page: Page) -> Listing[Entry]:
    """Decisions and results: notes of type outcome, the most recently changed first."""
    return _entries(view, page, one_of("type", "outcome"), "recent")


@verb
def surface(
    view: View, page: Page, layers: Annotated[list[str] | None, "Default: cold and frozen"] = None
) -> Listing[Entry]:
    """Notes by layer: those that awake leaves out."""
    wanted = " ".join(layers or ()).replace(",", " ").lower().split() or ["cold", "frozen"]
    if unknown := [each for each in wanted if each not in LAYERS]:
        raise VaultError("usage", f'A layer is one of {", ".join(LAYERS)}, not "{unknown[0][:50]}".')
    return _entries(view, page, one_of("layer", *set(wanted)), "recent")


def _entries(view: View, page: Page, where: Where, order: Order) -> Listing[Entry]:
    found = view.select(where, page, order)
    items = [entry(view, node, Entry) for node in found.nodes]
    return Listing(items=items, total=found.total, not_valid=found.not_valid, offset=page.offset)


def _changed(view: View, node: Node) -> Recent:
    if not node.is_committed:
        return entry(view, node, Recent, remark="edited by hand, uncommitted")
    last = event(view, node.first, Event)
    remark = f"{age(view, recorded_at(view, node.first))} by {last.actor} ({last.role})"
    return entry(
        view, node, Recent, remark=remark, recorded_at=last.recorded_at, role=last.role, actor=last.actor
    )
