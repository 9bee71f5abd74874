"""What a caller's time literal means in a vault's history."""

import re
import time

from vaultkit.errors import VaultError
from vaultkit.index.indexer import Index
from vaultkit.notes.times import parse_time

_COMMIT_ID = re.compile(r"[0-9a-f]{7,40}")
_DAY = 86400
_BOUNDS = [(table, column) for table in ("versions", "links") for column in ("valid_from", "valid_to")]


def commit_position(index: Index, literal: str) -> tuple[int, float] | None:
    """The position and time of the commit that `literal` names, if it names one."""
    prefix = literal.strip().lower()
    if not _COMMIT_ID.fullmatch(prefix):
        return None
    index.complete_past()
    starting = "SELECT position, time FROM commits WHERE id >= ?1 AND id < ?1 || 'g' LIMIT 2"
    found: list[tuple[int, float]] = index.db.execute(starting, (prefix,)).fetchall()
    if len(found) > 1:
        raise VaultError("ambiguous", f"More than one commit starts with {prefix}. Give more of its id.")
    if not found and not re.fullmatch(r"\d{8,10}|\d+d", prefix):
        raise VaultError("not_found", f"No commit {prefix} is in this vault's history.")
    return found[0] if found else None


def known_at(index: Index, literal: str, now: float) -> tuple[int, float]:
    """The position and the moment that a `when` or an `until` stands for."""
    if commit := commit_position(index, literal):
        return commit
    index.complete_past()
    moment = parse_time(literal, index.config.zone, now, day_end=True)
    latest = "SELECT position FROM commits WHERE time <= ? ORDER BY time DESC, position DESC LIMIT 1"
    position = _with_commits_dated_ahead(index, index.db.one(latest, moment) or 0, moment, now)
    if not position and index.store.shallow:
        raise VaultError(
            "git_state",
            f"This shallow clone has no history as early as {literal}. Run `git fetch --unshallow`.",
        )
    return position, moment


def position_before(index: Index, literal: str, now: float) -> int:
    """The last position that a `since` leaves out. A commit id is the moment just after that commit."""
    if commit := commit_position(index, literal):
        return commit[0]
    index.complete_past()
    latest = "SELECT position FROM commits WHERE time < ? ORDER BY time DESC, position DESC LIMIT 1"
    moment = parse_time(literal, index.config.zone, now)
    return _with_commits_dated_ahead(index, index.db.one(latest, moment) or 0, moment, now)


def stated_since(index: Index, literal: str, now: float) -> float | None:
    """The earliest time that a commit after a `since` may state: a rebase puts old ones on top of new."""
    return None if commit_position(index, literal) else parse_time(literal, index.config.zone, now)


def true_at(index: Index, literal: str, now: float) -> float | None:
    """The moment that a `valid_at` stands for; None for any."""
    if literal.strip().lower() == "any":
        return None
    commit = commit_position(index, literal)
    return commit[1] if commit else parse_time(literal, index.config.zone, now)


def latest_bound(index: Index, moment: float) -> float:
    """The last instant by `moment` at which anything starts or ends: the same is valid at both."""
    bounds = [
        f"coalesce((SELECT max({column}) FROM {table} WHERE {column} <= ?1), -9e999)"
        for table, column in _BOUNDS
    ]
    return float(index.db.one(f"SELECT max({', '.join(bounds)})", moment))


def validity_bounds(index: Index) -> list[float]:
    """Every instant at which a note or an edge starts or stops being true, in order."""
    bounds = (f"SELECT {column} FROM {table} WHERE {column} IS NOT NULL" for table, column in _BOUNDS)
    return [bound for (bound,) in index.db.execute(f"{' UNION '.join(bounds)} ORDER BY 1")]


def _with_commits_dated_ahead(index: Index, position: int, moment: float, now: float) -> int:
    """The last commits may come from a fast clock that no later commit has corrected yet.

    They are known by now at the latest. If they are over a day ahead, they take their parent's time.
    """
    following = index.db.one("SELECT time FROM commits WHERE position = ?", position + 1)
    present = max(now, time.time())
    if following is None or following <= present:
        return position
    if moment >= now or (position and following > present + _DAY):
        return int(index.db.one("SELECT max(position) FROM commits"))
    return position
