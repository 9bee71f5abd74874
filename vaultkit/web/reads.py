"""Reads that only a page needs. They are declared as verbs are, but no other surface lists them."""

from collections.abc import Sequence
from hashlib import sha256
from typing import TypeVar

from msgspec import Struct

from vaultkit.core.proposals import PROPOSALS
from vaultkit.core.view import View
from vaultkit.declare.declaration import verb
from vaultkit.index.read.activity import files_fingerprint
from vaultkit.index.read.commits import find_commits, record_of
from vaultkit.index.read.moments import latest_bound, validity_bounds
from vaultkit.results import Report

T = TypeVar("T")
# A slider has no more pixels than this to tell its stops apart.
_MOST_STOPS = 400


class Stop(Struct, frozen=True):
    commit: str
    time: float
    actor: str
    role: str
    subject: str


class OneStop(Report, frozen=True, kw_only=True):
    stop: Stop | None


class State(Report, frozen=True, kw_only=True):
    mark: str  # another one whenever the page may have something new to show
    name: str = ""
    zone: str = ""
    commits: list[Stop] = []
    turns: list[float] = []  # when something starts or stops being true


@verb
def page_state(view: View, seen: str = "") -> State:
    """The stops of the two sliders, or the mark alone if it is the one last seen."""
    store = view.index.store
    signs = files_fingerprint(view), store.head(), store.refs(PROPOSALS), view.index.has_past
    mark = sha256(repr((signs, latest_bound(view.index, view.moment))).encode()).hexdigest()[:16]
    if mark == seen:
        return State(mark=mark)
    # A long history is indexed in the background; the present does not wait for it.
    positions = find_commits(view.at_present())[::-1] if view.index.has_past else []
    return State(
        mark=mark,
        name=view.workspace.root.name,
        zone=str(view.zone),
        commits=[_stop(view, position) for position in _spread(positions)],
        turns=_spread(validity_bounds(view.index)),
    )


@verb
def page_stop(view: View) -> OneStop:
    """The commit that `when` names, which need not be one of the slider's stops."""
    return OneStop(stop=None if view.is_present or view.position < 1 else _stop(view, view.position))


def _stop(view: View, position: int) -> Stop:
    commit = record_of(view, position)
    return Stop(commit.id, commit.time, commit.actor, commit.role, commit.subject)


def _spread(stops: Sequence[T]) -> list[T]:
    """Evenly many of them, the first and the last included."""
    if len(stops) <= _MOST_STOPS:
        return list(stops)
    return [stops[step * (len(stops) - 1) // (_MOST_STOPS - 1)] for step in range(_MOST_STOPS)]
