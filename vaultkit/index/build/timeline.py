"""Transaction time: every ancestor of HEAD, in one order that any clone arrives at."""

from vaultkit.index.build.clocks import Ancestry, Clocks, Dated, in_order
from vaultkit.index.sidecar import Catalog
from vaultkit.store import Commit, Store, writer_of

# The id of the last commit, if it was written before its parent: the next one may change who is believed.
_DISPUTING_TIP = "disputing_tip"


def follow_head(db: Catalog, store: Store, head: str | None, most: int | None) -> int | None:
    """Brings `commits` up to `head`, and gives the first position that changed.

    Gives None, and changes nothing, if that takes reading more than `most` commits.
    """
    end, tip, tip_time = db.execute("SELECT max(position), id, time FROM commits").fetchone()
    found = store.commits(head, [tip] if tip else [], most and most + 1) if head else []
    if most and len(found) > most:
        return None
    new = {each.id: each for each in found if not db.one("SELECT 1 FROM commits WHERE id = ?", each.id)}
    ancestry = {
        each.id: Dated(each.parents, each.time, each.written, each.trailer("Verb") is not None)
        for each in new.values()
    }
    order = _appended(ancestry, tip, tip_time) if tip and tip != db.state(_DISPUTING_TIP) else []
    kept, order = (end, order) if order else _reordered(db, head, ancestry)
    moved = {
        row[0]: row[1:]
        for row in db.execute(f"SELECT id, {_DETAILS} FROM commits WHERE position > ?", (kept,))
    }
    db.execute("DELETE FROM commits WHERE position > ?", (kept,))
    db.executemany(
        f"INSERT INTO commits (position, id, time, {_DETAILS}) VALUES (?,?,?,?,?,?,?,?,?,?,?,?,?,?)",
        (
            (position, id, moment, *(moved.get(id) or _details(new[id])))
            for position, (moment, id) in enumerate(order, kept + 1)
        ),
    )
    return int(kept) + 1


def _appended(new: Ancestry, tip: str, tip_time: float) -> list[tuple[float, str]]:
    """The new commits in order, if they only continue the history and no clock is in doubt."""
    if not all(
        each.parents and all(one == tip or one in new for one in each.parents) for each in new.values()
    ):
        return []
    order = list(in_order(new, {}, tip_time))
    return [] if any(new[id].is_before(moment) for moment, id in order) else order


def _reordered(db: Catalog, head: str | None, new: Ancestry) -> tuple[int, list[tuple[float, str]]]:
    """After a merge, a reset, a rebase or a wrong clock: how many positions stay, and what follows them."""
    columns = "SELECT id, time, parents, stated, written, verb FROM commits ORDER BY position"
    rows = db.execute(columns).fetchall()
    known = {
        id: Dated(parents.split(), stated, written, verb is not None)
        for id, _, parents, stated, written, verb in rows
    } | dict(new)
    reachable, waiting = {}, [head] if head else []
    while waiting:
        if (id := waiting.pop()) in known and id not in reachable:
            reachable[id] = known[id]
            waiting += known[id].parents
    clocks = Clocks(reachable)
    db.set_state(_DISPUTING_TIP, head if head in clocks.disputing else None)
    order, kept = list(in_order(reachable, clocks.corrected)), 0
    while kept < min(len(rows), len(order)) and rows[kept][0] == order[kept][1]:
        kept += 1
    retimed = [now for now, row in zip(order[:kept], rows, strict=False) if now[0] != row[1]]
    db.executemany("UPDATE commits SET time = ? WHERE id = ?", retimed)
    return kept, order[kept:]


_DETAILS = "parents, stated, written, mark, subject, why, verb, role, actor, session, squashed"


def _details(commit: Commit) -> tuple[str | float | None, ...]:
    return (
        " ".join(commit.parents),
        commit.time,
        commit.written,
        commit.mark,
        commit.subject,
        commit.why,
        *writer_of(commit),
        bool(commit.squashed),
    )
