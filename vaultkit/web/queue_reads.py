"""What the review queue asks for again and again: what waits, and what the live sources say."""

from hashlib import sha256

from msgspec import Struct

from vaultkit.canon.open_drift import OpenDrift, open_drift
from vaultkit.core.call import Call
from vaultkit.core.view import View
from vaultkit.declare.declaration import verb
from vaultkit.features.review import waiting_changes
from vaultkit.index.read.where import HAS_CHECKS
from vaultkit.results import Checked, Report
from vaultkit.showing.entries import opening


class Waiting(Report, frozen=True, kw_only=True):
    changes: list[list[str]]


class CheckedNote(Struct, frozen=True):
    path: str
    name: str
    claim: str
    check: Checked


class Checks(Report, frozen=True, kw_only=True):
    mark: str  # another one whenever a verdict has changed
    doubted: list[CheckedNote]  # all that do not hold, and those that could not be checked
    holding: list[str]
    open_note: Checked | None


class Drifts(Report, frozen=True, kw_only=True):
    items: list[OpenDrift]
    compared: list[str]


@verb
def page_waiting(view: View) -> Waiting:
    """The `covers` of each entry of `review`."""
    return Waiting(changes=waiting_changes(view))


@verb
def page_checks(view: View, open_note: str = "") -> Checks:
    """Runs the check of every valid note, and that of the note at the path `open_note`."""
    node = view.file(open_note) if open_note else None
    # First, since the checks of one read share their time.
    of_open_note = view.checked(node) if node else None
    doubted, holding = [], []
    for node in view.notes(HAS_CHECKS):
        if (check := view.checked(node, explained=False)) and check.verdict == "holds":
            holding.append(node.path)
        elif check := view.checked(node):
            doubted.append(CheckedNote(node.path, node.name, opening(view, node), check))
    verdicts = holding, [(each.path, each.check.verdict) for each in doubted]
    mark = sha256(repr(verdicts).encode()).hexdigest()[:16] if holding or doubted else ""
    return Checks(mark=mark, doubted=doubted, holding=holding, open_note=of_open_note)


@verb
def page_drift(call: Call) -> Drifts:
    """What the reconcilers find now, with the notes that record drift."""
    items, compared = open_drift(call)
    return Drifts(items=items, compared=compared)
