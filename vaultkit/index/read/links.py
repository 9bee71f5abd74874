"""Links, resolved against the names that a reader sees. `Link.edge` says which of them are edges."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from msgspec import Struct

from vaultkit.index.read.node import COLUMNS, Node
from vaultkit.index.read.reader import Reader
from vaultkit.index.read.where import EVERYTHING, Where
from vaultkit.notes.note import NOT_EDGES
from vaultkit.notes.resolution import name_key, resolution

_LINK = "l.key, l.target, l.type, l.weight, l.valid_from, l.valid_to, l.line"
_MAY_BE_EDGE = Where(f"l.type NOT IN ({', '.join('?' * len(NOT_EDGES))})", NOT_EDGES)
# The path that a link leads to, by its text and its folder, and whether only nearness decided.
_Outcomes = dict[tuple[str, str], tuple[str | None, bool]]


class Edge(Struct, frozen=True, gc=False):
    source: Node
    target: Node
    type: str
    weight: float
    valid_from: float | None
    valid_to: float | None


class Link(Struct, frozen=True, gc=False):
    """As it is written in a note, a template or a canvas."""

    source: Node
    target: Node | None  # None if it is broken
    is_ambiguous: bool
    key: str
    text: str
    type: str
    weight: float
    valid_from: float | None
    valid_to: float | None
    line: int

    @property
    def linked_note(self) -> Node | None:
        """The other note that it connects its source to. Bookkeeping such as `initiatives` connects none."""
        target = self.target
        if target is None or target.kind != "note" or target.version == self.source.version:
            return None
        return None if self.type in NOT_EDGES else target

    @property
    def edge(self) -> Edge | None:
        if self.source.kind != "note" or (target := self.linked_note) is None:
            return None
        return Edge(self.source, target, self.type, self.weight, self.valid_from, self.valid_to)


class Links:
    """For one read. With `whole_vault`, all names are fetched at once instead of as they come up."""

    def __init__(self, reader: Reader, *, whole_vault: bool = False) -> None:
        self._reader = reader
        self._names: dict[str, tuple[dict[str, Node], _Outcomes]] = {}
        self._files: dict[str, dict[str, Node]] | None = None
        if whole_vault:
            self._files = defaultdict(dict)
            for node in reader.files(EVERYTHING):
                self._files[node.key][node.path] = node

    def leaving(self, node: Node) -> list[Link]:
        sql = f"SELECT {_LINK} FROM links l WHERE content = ?"
        rows = self._reader.index.db.execute(sql, (node.content,))
        return [Link(node, *self._resolve(node.path, row[0], row[1]), *row) for row in rows]

    def follow(self, text: str, source: Node) -> Node | None:
        """As the reader's `follow`, but a text is resolved once for each folder."""
        return self._resolve(source.path, name_key(text), text)[0] if text else source

    def naming(self, key: str, *, to: Node | None = None, edge_type: str | None = None) -> list[Link]:
        """The links that bear a name key, or only those that lead to one of its files or have one type."""
        db, where = self._reader.index.db, Where("l.key = ?", (key,)) & self._reader.visible
        if edge_type:
            where &= Where("l.type = ?", (edge_type,))
        sql = f"""SELECT v.id, v.path, {_LINK} FROM links l CROSS JOIN versions v USING (content)
            WHERE {where.sql}"""
        found: list[tuple[int, tuple[Any, ...]]] = []
        for row in db.execute(sql, where.values):
            outcome = self._resolve(row[1], key, row[3])
            if to is None or (outcome[0] and outcome[0].path == to.path):
                found.append((row[0], outcome + row[2:]))
        if not found:
            return []
        # Only now, since most links to a common name may lead to its other files.
        rows = db.execute(
            f"SELECT {COLUMNS} FROM json_each(?) CROSS JOIN versions v ON v.id = value",
            (str([version for version, _ in found]),),
        )
        sources = {row[0]: Node(*row) for row in rows}
        return [Link(sources[version], *link) for version, link in found]

    def _resolve(self, source_path: str, key: str, text: str) -> tuple[Node | None, bool]:
        named, outcomes = self._names.get(key) or self._load(key)
        if (place := (text, source_path.rpartition("/")[0])) not in outcomes:
            outcomes[place] = resolution(text, source_path, list(named))
        path, tied = outcomes[place]
        return named.get(path or ""), tied

    def _load(self, key: str) -> tuple[dict[str, Node], _Outcomes]:
        named = self._reader.named(key) if self._files is None else self._files[key]
        # Resolving is most of the cost, and its outcomes hold at any time at which a name has the same files.
        known: dict[str, tuple[list[str], _Outcomes]] = self._reader.index.caches.setdefault("links", {})
        if key not in known or known[key][0] != list(named):
            known[key] = list(named), {}
        self._names[key] = named, known[key][1]
        return self._names[key]


def has_more_links_than(reader: Reader, node: Node, most: int) -> bool:
    """Going by names alone, at a cost that `most` bounds."""
    leaving = Where("l.content = ?", (node.content,)) & _MAY_BE_EDGE
    arriving = Where("l.key = ?", (node.key,)) & _MAY_BE_EDGE & reader.visible
    sql = f"""SELECT count(*) FROM (SELECT DISTINCT key FROM links l WHERE {leaving.sql} UNION ALL
        SELECT 1 FROM links l CROSS JOIN versions v USING (content) WHERE {arriving.sql} LIMIT ?)"""
    return bool(reader.index.db.one(sql, *leaving.values, *arriving.values, most + 1) > most)


def most_linked(reader: Reader, latest: int, most: int) -> Iterator[tuple[Node, int]]:
    """The files whose names the initiative's `latest` notes link to most, and how many of them do."""
    where = reader.visible & Where("v.kind = 'note'") & reader.in_initiative
    rows = reader.past_db.execute(
        f"""SELECT l.target, min(v.path), count(DISTINCT v.path) AS linkers
        FROM (SELECT path, content FROM versions v WHERE {where.sql} ORDER BY first DESC, path LIMIT ?) v
        CROSS JOIN links l USING (content) WHERE {_MAY_BE_EDGE.sql}
        GROUP BY l.key HAVING linkers > 1 ORDER BY linkers DESC, l.key LIMIT ?""",
        (*where.values, latest, *_MAY_BE_EDGE.values, most),
    )
    for text, source, count in rows.fetchall():
        if node := reader.follow(text, source):
            yield node, count


def is_named_by_supersedes(reader: Reader, key: str) -> bool:
    """Whether any version of any file, hidden or not, has a `supersedes` link with this name key."""
    return bool(reader.index.db.one("SELECT 1 FROM links WHERE key = ? AND type = 'supersedes'", key))
