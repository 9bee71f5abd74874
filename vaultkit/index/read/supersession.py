"""Which notes supersede which. A family is read when first asked for, and again only if it changes."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import chain

from msgspec import Struct

from vaultkit.index.build.versions import is_in_supersession
from vaultkit.index.read.node import COLUMNS, Node
from vaultkit.index.read.succession import Span, Succession, succession_of
from vaultkit.index.read.where import Where, among
from vaultkit.index.sidecar import Catalog
from vaultkit.notes.resolution import resolve_link

_NO_SUCCESSION = Succession({}, {}, {}, [])
_LINKS = "links l INDEXED BY links_supersedes"
_JOINED_KEYS = f"""
    WITH RECURSIVE joined(key) AS (
        VALUES (?)
        UNION SELECT v.key FROM joined CROSS JOIN {_LINKS} USING (key) CROSS JOIN versions v USING (content)
            WHERE l.type = 'supersedes'
        UNION SELECT l.key FROM joined CROSS JOIN versions v USING (key) CROSS JOIN links l USING (content)
            WHERE +l.type = 'supersedes'
    ) SELECT key FROM joined"""


class _Claim(Struct, frozen=True, gc=False):
    """A `supersedes` link, with the span that both its source and the link cover."""

    source: Node
    key: str
    target: str
    span: Span


class _Family:
    """Notes whose names are joined by `supersedes` links, in any version. Worked out on demand."""

    def __init__(self, keys: list[str], claims: list[_Claim], named: dict[str, list[Node]]) -> None:
        self.keys, self.claims, self.named = keys, claims, named
        nodes = chain((claim.source for claim in claims), *named.values())
        # The same versions stand at all positions between two of these.
        self._boundaries = sorted({point for node in nodes for point in (node.first, node.last + 1)})
        self._successions: dict[int, Succession] = {}

    def at(self, position: int) -> Succession:
        era = bisect_right(self._boundaries, position)
        if era not in self._successions:
            if len(self._successions) > 16:
                self._successions.clear()
            self._successions[era] = succession_of(list(self._links(position)))
        return self._successions[era]

    def _links(self, position: int) -> Iterable[tuple[int, int, Span]]:
        for claim in self.claims:
            if claim.source.first <= position <= claim.source.last:
                named = {
                    each.path: each for each in self.named[claim.key] if each.first <= position <= each.last
                }
                target = named.get(resolve_link(claim.target, claim.source.path, list(named)) or "")
                if target and (target.is_pulled or not claim.source.is_pulled):
                    yield claim.source.version, target.version, claim.span


class Supersession:
    """The `supersedes` links of all times, as one kind of reader sees them."""

    def __init__(self, db: Catalog, shown: Where) -> None:
        self._db, self._shown = db, f"AND {shown.sql}"
        self._family_of: dict[str, _Family] = {}
        self._last_change = db.one("SELECT max(number) FROM supersession_changes") or 0

    @property
    def exist(self) -> bool:
        return bool(self._maskable)

    def catch_up(self) -> None:
        changes = "SELECT number, key FROM supersession_changes WHERE number > ? ORDER BY number"
        read: set[str] = set()
        for number, key in self._db.execute(changes, (self._last_change,)).fetchall():
            if key not in read:
                read.update(self._read(key).keys)
            self._last_change = number

    def around(self, key: str, position: int) -> Succession:
        """The succession that holds any note with this name key."""
        if key not in self._family_of and not is_in_supersession(self._db, key):
            return _NO_SUCCESSION
        return self._family(key).at(position)

    def everywhere(self, position: int) -> list[Succession]:
        keys = sorted(set(self._maskable.values()))
        return [family.at(position) for family in dict.fromkeys(map(self._family, keys))]

    def is_masked(self, position: int, moment: float, version: int) -> bool:
        if (key := self._maskable.get(version)) is None:
            return False
        spans = self._family(key).at(position).masks.get(version, ())
        return any(start <= moment < end for start, end in spans)

    def prepare(self, position: int) -> None:
        """Does now what the first reads at this position would have to."""
        self.everywhere(position)

    @cached_property
    def _maskable(self) -> dict[int, str]:
        """The name key of each version that a link may mean. A search asks about hundreds."""
        rows = self._db.execute(
            f"""SELECT v.id, v.key FROM versions v
            WHERE v.key IN (SELECT key FROM {_LINKS} WHERE type = 'supersedes') {self._shown}"""
        )
        return dict(rows)

    def _family(self, key: str) -> _Family:
        return self._family_of.get(key) or self._read(key)

    def _read(self, key: str) -> _Family:
        keys = self._db.column(_JOINED_KEYS, key)
        linked = among("l.key", keys)
        claims = [
            _Claim(Node(*row), named_key, target, (start, end))
            for *row, named_key, target, start, end in self._db.execute(
                f"""SELECT {COLUMNS}, l.key, l.target,
                    max(coalesce(v.valid_from, -9e999), coalesce(l.valid_from, -9e999)),
                    min(coalesce(v.valid_to, 9e999), coalesce(l.valid_to, 9e999))
                FROM {_LINKS} CROSS JOIN versions v USING (content)
                WHERE {linked.sql} AND l.type = 'supersedes' AND +v.kind = 'note' {self._shown}""",
                linked.values,
            )
        ]
        named, targets = defaultdict(list), among("v.key", (claim.key for claim in claims))
        versions = f"SELECT {COLUMNS} FROM versions v WHERE {targets.sql} {self._shown}"
        for row in self._db.execute(versions, targets.values):
            named[row[2]].append(Node(*row))
        self._keep(family := _Family(keys, claims, named))
        return family

    def _keep(self, family: _Family) -> None:
        """It replaces the families that share a name with it, and what was worked out from them."""
        outdated = {self._family_of[key] for key in family.keys if key in self._family_of}
        for key in (key for each in outdated for key in each.keys):
            del self._family_of[key]
        self._family_of.update(dict.fromkeys(family.keys, family))
        if "_maskable" in vars(self):
            self._maskable.update(
                (node.version, key) for key, named in family.named.items() for node in named
            )
