"""What changed lately, and who changed it."""

from vaultkit.core.view import View
from vaultkit.index.read.activity import ADOPTION, Touch, latest_changes
from vaultkit.index.read.commits import recorded_at
from vaultkit.results import Item, clip
from vaultkit.showing.events import Event, age, event


class Activity(Item, frozen=True, kw_only=True):
    commit: str | None  # None for a hand edit that is not committed yet
    recorded_at: str | None
    age: str
    role: str
    actor: str | None
    what: str

    def _text(self) -> str:
        return f"{self.age} · {f'{self.actor} ({self.role})' if self.actor else 'by hand'} · {self.what}"


def latest_activity(view: View, most: int) -> list[Activity]:
    """Newest first, one for each commit that touched the initiative."""
    return [_activity(view, touch) for touch in latest_changes(view)[:most]]


def _activity(view: View, touch: Touch) -> Activity:
    notes = ", ".join(node.name for node in touch.nodes[:2])
    if len(touch.nodes) > 2:
        notes += " and more"
    if touch.removed:
        notes = f"removed {notes}"
    if not touch.nodes[0].is_committed:
        return Activity(
            commit=None, recorded_at=None, age="uncommitted", role="person", actor=None, what=notes
        )
    commit = event(view, touch.position, Event)
    names_its_notes = commit.verb and commit.subject != commit.verb
    if commit.subject == ADOPTION:
        notes = "init adopted the notes that were there"
    return Activity(
        commit=commit.commit,
        recorded_at=commit.recorded_at,
        age=age(view, recorded_at(view, touch.position)),
        role=commit.role,
        actor=commit.actor,
        what=clip(commit.subject, 140) if names_its_notes else notes,
    )
