"""Upkeep: what is wrong in the vault, and what is due."""

from collections import Counter

from vaultkit.core.view import View
from vaultkit.declare.declaration import verb
from vaultkit.features.lint.anchor_findings import anchor_flaws
from vaultkit.features.lint.base_findings import base_flaws
from vaultkit.features.lint.findings import Findings, Flaw, findings
from vaultkit.features.lint.link_findings import link_flaws
from vaultkit.features.lint.note_findings import note_flaws, open_reviews
from vaultkit.features.lint.reflection import due_upkeep
from vaultkit.index.read.links import Links
from vaultkit.index.read.page import Page

# Any other kind comes before these, which a real vault has by the hundred.
_COMMONEST_LAST = {"broken_link": 1, "broken_anchor": 1, "ambiguous_link": 2, "orphan": 3}


@verb(cost="costly")
def lint(view: View, page: Page) -> Findings:
    """A health check: broken and ambiguous links, orphans, bad YAML and dates, twin ids, forks, conflicts.

    Open reviews too. Each finding has the call that fixes it or, if that needs a decision, one that shows it.
    """
    return findings(view, page, _flaws(view))


@verb(cost="costly")
def reflect(view: View, page: Page) -> Findings:
    """What to clean up: lint's findings, overdue tasks, stale chains, notes to settle, near-duplicates.

    Each has a fix that is safe to run unread. Near-duplicates are sought for the 200 latest notes.
    """
    return findings(view, page, _in_order([*due_upkeep(view), *_flaws(view)]))


def _flaws(view: View) -> list[Flaw]:
    def found() -> list[Flaw]:
        whole = view.but(valid_at=None, initiative=None)
        flaws = whole.remember("flaws", lambda: _of_whole_vault(whole))
        if view.initiative:
            members = {node.path for node in view.but(valid_at=None).notes(order="any")}
            flaws = [flaw for flaw in flaws if flaw.node.path in members]
        return _in_order([*flaws, *open_reviews(view)])

    # Lifting validity does not reopen a closed review.
    view = view.with_validity()
    return view.remember_here("lint", found)


def _of_whole_vault(view: View) -> list[Flaw]:
    links = Links(view, whole_vault=True)
    return [*note_flaws(view), *link_flaws(view, links), *anchor_flaws(view, links), *base_flaws(view)]


def _in_order(flaws: list[Flaw]) -> list[Flaw]:
    """By kind, then path; but links to one missing note stand together, the most wanted first."""
    wanted = Counter(flaw.detail for flaw in flaws if flaw.kind == "broken_link")

    def place(flaw: Flaw) -> tuple[int, str, int, str, str]:
        links = wanted[flaw.detail]
        together = flaw.detail if links > 1 else ""
        return _COMMONEST_LAST.get(flaw.kind, 0), flaw.kind, -links, together, flaw.node.path

    return sorted(flaws, key=place)
