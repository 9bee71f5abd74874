"""Which notes supersede which. A family is read when first asked for, and again only if it changes."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from math import inf

from msgspec import Struct

from vaultkit.index.build.versions import is_in_a_line
from vaultkit.index.read.succession import Span, Succession, succession_of
from vaultkit.index.read.where import Where, among
from vaultkit.index.schema import PULLED
from vaultkit.index.sidecar import Catalog
from vaultkit.notes.resolution import resolve_link

_NO_SUCCESSION = Succession({}, {}, {}, [])
_LINKS = "links l INDEXED BY links_supersedes"
_VERSION = f"v.id, v.path, v.key, v.first, v.last, v.flags & {PULLED}"
_JOINED_KEYS = f"""
    WITH RECURSIVE joined(key) AS (
        VALUES (?)
        UNION SELECT v.key FROM joined CROSS JOIN {_LINKS} USING (key) CROSS JOIN versions v USING (content)
            WHERE l.type = 'supersedes'
        UNION SELECT l.key FROM joined CROSS JOIN versions v USING (key) CROSS JOIN links l USING (content)
            WHERE +l.type = 'supersedes'
    ) SELECT key FROM joined"""


class _Version(Struct, frozen=True, gc=False):
    id: int
    path: str
    key: str
    first: int
    last: int
    pulled: int


class _Claim(Struct, frozen=True, gc=False):
    """A `supersedes` link, with the span that both its source and the link cover."""

    source: _Version
    key: str
    target: str
    span: Span


class _Masks(Struct, frozen=True, gc=False):
    """A version's masks in the era that was last asked about. At first that is no era."""

    key: str
    since: float = 0
    until: float = 0
    spans: Sequence[Span] = ()


class _Family:
    """Notes whose names are joined by `supersedes` links, in any version. Worked out on demand."""

    def __init__(self, keys: list[str], claims: list[_Claim], named: dict[str, list[_Version]]) -> None:
        self.keys, self.claims, self.named = keys, claims, named
        self._boundaries: list[float] = []
        self._successions: dict[Span, Succession] = {}

    def at(self, position: int) -> Succession:
        era = self.era(position)
        if era not in self._successions:
            if len(self._successions) > 16:
                self._successions.clear()
            self._successions[era] = succession_of(list(self._links(position)))
        return self._successions[era]

    def era(self, position: int) -> Span:
        """The positions around this one at which the same versions stand."""
        if not self._boundaries:
            versions = [claim.source for claim in self.claims] + [
                v for each in self.named.values() for v in each
            ]
            points = {point for each in versions for point in (each.first, each.last + 1)}
            self._boundaries = [-inf, *sorted(points), inf]
        following = bisect_right(self._boundaries, position)
        return self._boundaries[following - 1], self._boundaries[following]

    def _links(self, position: int) -> Iterable[tuple[int, int, Span]]:
        for claim in self.claims:
            if claim.source.first <= position <= claim.source.last:
                named = {
                    each.path: each for each in self.named[claim.key] if each.first <= position <= each.last
                }
                target = named.get(resolve_link(claim.target, claim.source.path, list(named)) or "")
                if target and (target.pulled or not claim.source.pulled):
                    yield claim.source.id, target.id, claim.span


class Supersession:
    """The `supersedes` links of all times, as one kind of reader sees them."""

    def __init__(self, db: Catalog, shown: Where) -> None:
        self._db, self._shown = db, f"AND {shown.sql}"
        self._family_of: dict[str, _Family] = {}
        self._last_change = db.one("SELECT max(number) FROM line_changes") or 0
        self._prepared: int | None = None

    @property
    def exist(self) -> bool:
        return bool(self._masks)

    def catch_up(self) -> None:
        changes = "SELECT number, key FROM line_changes WHERE number > ? ORDER BY number"
        read: set[str] = set()
        for number, key in self._db.execute(changes, (self._last_change,)).fetchall():
            if key not in read:
                read.update(self._read(key).keys)
            self._last_change = number

    def around(self, key: str, position: int) -> Succession:
        """The succession that holds any note with this name key."""
        if key not in self._family_of and not is_in_a_line(self._db, key):
            return _NO_SUCCESSION
        return self._family(key).at(position)

    def everywhere(self, position: int) -> list[Succession]:
        keys = sorted({masks.key for masks in self._masks.values()})
        return [family.at(position) for family in dict.fromkeys(map(self._family, keys))]

    def is_masked(self, position: int, moment: float, version: int) -> bool:
        if not (masks := self._masks.get(version)):
            return False
        if not masks.since <= position < masks.until:
            family = self._family(masks.key)
            spans = family.at(position).masks.get(version, ())
            masks = self._masks[version] = _Masks(masks.key, *family.era(position), spans)
        for start, end in masks.spans:  # noqa: SIM110, since any() takes three times as long
            if start <= moment < end:
                return True
        return False

    def prepare(self, position: int) -> None:
        """Does now what the first reads at this position would have to."""
        if self._prepared != position:
            for version in list(self._masks):
                self.is_masked(position, 0, version)
            self._prepared = position

    @cached_property
    def _masks(self) -> dict[int, _Masks]:
        """For each version whose name a link bears. A search asks about hundreds."""
        rows = self._db.execute(
            f"""SELECT v.id, v.key FROM versions v
            WHERE v.key IN (SELECT key FROM {_LINKS} WHERE type = 'supersedes') {self._shown}"""
        )
        return {version: _Masks(key) for version, key in rows}

    def _family(self, key: str) -> _Family:
        return self._family_of.get(key) or self._read(key)

    def _read(self, key: str) -> _Family:
        keys = [each for (each,) in self._db.execute(_JOINED_KEYS, (key,))]
        linked = among("l.key", keys)
        claims = [
            _Claim(_Version(*row[:6]), row[6], row[7], (row[8], row[9]))
            for row in self._db.execute(
                f"""SELECT {_VERSION}, l.key, l.target,
                    max(coalesce(v.valid_from, -9e999), coalesce(l.valid_from, -9e999)),
                    min(coalesce(v.valid_to, 9e999), coalesce(l.valid_to, 9e999))
                FROM {_LINKS} CROSS JOIN versions v USING (content)
                WHERE {linked.sql} AND l.type = 'supersedes' AND +v.kind = 'note' {self._shown}""",
                linked.values,
            )
        ]
        named, targets = defaultdict(list), among("v.key", (claim.key for claim in claims))
        versions = f"SELECT {_VERSION} FROM versions v WHERE {targets.sql} {self._shown}"
        for row in self._db.execute(versions, targets.values):
            named[row[2]].append(_Version(*row))
        self._keep(family := _Family(keys, claims, named))
        return family

    def _keep(self, family: _Family) -> None:
        """It replaces the families that share a name with it, and what was worked out from them."""
        outdated = {self._family_of[key] for key in family.keys if key in self._family_of}
        for key in (key for each in outdated for key in each.keys):
            del self._family_of[key]
        if family.claims:
            self._family_of.update(dict.fromkeys(family.keys, family))
        if "_masks" in vars(self):
            versions = (v for each in (*outdated, family) for named in each.named.values() for v in named)
            self._masks.update((version.id, _Masks(version.key)) for version in versions)
