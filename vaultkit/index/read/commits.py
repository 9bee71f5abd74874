"""Commits, each known by its position: which ones meet a filter, and what each says of itself."""

from collections.abc import Collection, Iterable

from msgspec import Struct

from vaultkit.config import CONFIG_FILE
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.where import Where, among
from vaultkit.notes.names import fold
from vaultkit.store import BETWEEN_ACTORS

# Each change `c`, with the versions `v` that it began and ended. It goes by path, not by lineage,
# so that a note with thousands of versions costs no more than another.
TOUCHED = """changes c CROSS JOIN versions v ON v.path = c.path
    AND v.first IN (c.position, (SELECT max(first) FROM versions WHERE path = c.path AND first < c.position))
    AND (+v.first = c.position OR +v.last = c.position - 1)"""
_CHANGING_FILES = Where("EXISTS (SELECT 1 FROM changes WHERE position = commits.position)")
_REVEALING = Where("EXISTS (SELECT 1 FROM statements WHERE position = commits.position AND origin IS NULL)")


class Record(Struct, frozen=True):
    id: str
    time: float
    role: str
    actor: str
    verb: str | None  # None for a hand edit or a commit made with plain git
    why: str | None
    subject: str
    session: str | None


class Mark(Struct, frozen=True):
    """What a commit keeps through a rebase."""

    commit: str
    mark: str
    number: int  # its place among those that share the mark, from 0
    shared_by: int


def find_commits(
    reader: Reader,
    *,
    after: int | None = None,
    until: int | None = None,
    positions: Iterable[int] | None = None,
    verbs: Collection[str] = (),
    or_squashed: bool = False,
    role: str | None = None,
    actor: str | None = None,
    session: str | None = None,
    words: Collection[str] = (),
    stated_since: float | None = None,
    stated_until: float | None = None,
    in_initiative: bool = False,
    writes_of_verbs: bool = False,
) -> list[int]:
    """The positions of the commits that meet every filter given, newest first.

    An agent gets only those that changed a file that it may see. `words` are looked for in the subject
    and the why. The stated time is the commit's own, which a rebase keeps. `writes_of_verbs` leaves out
    hand edits, merges and commits that neither change nor reveal a file. `or_squashed` adds to `verbs` the
    commits that may hold a write of any verb.
    """
    comparisons = {
        "position <= ?": reader.position if until is None else min(until, reader.position),
        "position > ?": after,
        "session = ?": session and session.strip(),
        "stated >= ?": stated_since,
        "stated <= ?": stated_until,
    }
    tests = [Where(sql, (value,)) for sql, value in comparisons.items() if value is not None]
    if positions is not None:
        tests.append(among("position", positions))
    if actor is not None:
        among_actors = "instr(? || fold(actor) || ?, ?)"
        wanted = BETWEEN_ACTORS + fold(actor.strip()) + BETWEEN_ACTORS
        tests.append(Where(among_actors, (BETWEEN_ACTORS, BETWEEN_ACTORS, wanted)))
    if role:
        tests.append(among("role", [role, "mixed"] if role == "agent" else [role]))
    if verbs:
        of_verbs = among("verb", verbs)
        tests.append(of_verbs | Where("squashed") if or_squashed else of_verbs)
    if words:
        tests += [Where("instr(fold(subject || ' ' || why), ?)", (fold(word),)) for word in words]
        tests.append(~_with_withheld_message(reader))
    if in_initiative and reader.members:
        tests.append(_touching(reader.ever_in_initiative & reader.shown))
    if writes_of_verbs:
        tests.append(Where("verb IS NOT NULL AND parents NOT LIKE '% %'") & (_CHANGING_FILES | _REVEALING))
    if reader.hide:
        tests.append(_touching(reader.shown) if _hides_some(reader) else _CHANGING_FILES)
    sql = " AND ".join(test.sql for test in tests)
    values = [value for test in tests for value in test.values]
    return reader.past_db.column(f"SELECT position FROM commits WHERE {sql} ORDER BY position DESC", *values)


def record_of(reader: Reader, position: int) -> Record:
    db, withheld = reader.past_db, _with_withheld_message(reader)
    columns = "SELECT id, time, role, actor, verb, why, subject, session FROM commits WHERE position = ?"
    id, time, role, actor, verb, why, subject, session = db.execute(columns, (position,)).fetchone()
    if db.one(f"SELECT 1 FROM commits WHERE position = ? AND {withheld.sql}", position, *withheld.values):
        subject, why = verb or "edited", None
    return Record(id, time, role, actor, verb, why or None, subject, session)


def commit_id(reader: Reader, position: int) -> str:
    return str(reader.past_db.one("SELECT id FROM commits WHERE position = ?", position))


def position_of(reader: Reader, id: str | None) -> int | None:
    """Of the commit with this full id, if it is in the history."""
    return next(iter(reader.past_db.column("SELECT position FROM commits WHERE id = ?", id)), None)


def recorded_at(reader: Reader, position: int) -> float:
    """What is not committed yet counts as recorded at the reader's moment."""
    return reader.past_db.one("SELECT time FROM commits WHERE position = ?", position) or reader.moment


def is_merge(reader: Reader, position: int) -> bool:
    return bool(reader.past_db.one("SELECT parents LIKE '% %' FROM commits WHERE position = ?", position))


def commits_known(reader: Reader) -> int | None:
    """How many have been read so far. None for an agent if notes are hidden, which it would give away."""
    if reader.hide and reader.index.access.hides_anything:
        return None
    return int(reader.index.db.one("SELECT count(*) FROM commits"))


def lineages_changed(reader: Reader, position: int) -> set[int]:
    return set(reader.past_db.column("SELECT lineage FROM changes WHERE position = ?", position))


def with_mark(reader: Reader, mark: str) -> list[int]:
    """Oldest first."""
    return reader.past_db.column("SELECT position FROM commits WHERE mark = ? ORDER BY position", mark)


def marks_of(reader: Reader, positions: Iterable[int]) -> list[Mark]:
    wanted = among("position", positions)
    rows = reader.past_db.execute(
        f"""SELECT id, mark, number, alike FROM (
            SELECT position, id, mark, count(*) OVER (PARTITION BY mark) AS alike,
                row_number() OVER (PARTITION BY mark ORDER BY position) - 1 AS number
            FROM commits WHERE mark IN (SELECT mark FROM commits WHERE {wanted.sql})
        ) WHERE {wanted.sql}""",
        wanted.values * 2,
    )
    return [Mark(*row) for row in rows]


def _touching(version: Where) -> Where:
    """Commits that began or ended such a version."""
    sql = f"EXISTS (SELECT 1 FROM {TOUCHED} WHERE c.position = commits.position AND {version.sql})"
    return Where(sql, version.values)


def _with_withheld_message(reader: Reader) -> Where:
    """An agent gets no message that may speak of a hidden note, or of the rule that hides one."""
    if reader.hide and reader.index.access.hides_anything:
        return _touching(Where("(v.hidden OR v.path = ?)", (CONFIG_FILE,)))
    return Where("0")


def _hides_some(reader: Reader) -> bool:
    return reader.hide and bool(reader.past_db.one("SELECT 1 FROM versions WHERE hidden != 0"))
