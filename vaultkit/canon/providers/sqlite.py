"""A SQLite file, opened read-only for each query. Filters are bound, never spliced in."""

import sqlite3
from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import Any, TypeVar

from vaultkit.canon.extension import StateProvider
from vaultkit.canon.providers.sqlite_file import read_database
from vaultkit.canon.records import Record, as_json, as_number, matches
from vaultkit.canon.settings import Declaration
from vaultkit.errors import VaultError

T = TypeVar("T")
_TABLES = "SELECT name FROM sqlite_master WHERE type IN ('table', 'view') AND name NOT GLOB 'sqlite_*'"


class SqliteProvider(StateProvider):
    def __init__(self, file: Path, source: Declaration) -> None:
        self._file, self._source = file.resolve(), source
        self.updated = self._file.stat().st_mtime
        # Recent writes may be in the log alone. An empty log is only a reader's trace.
        log = Path(f"{self._file}-wal")
        if log.exists() and (status := log.stat()).st_size:
            self.updated = max(self.updated, status.st_mtime)

    def list_domains(self) -> list[str]:
        return self._read(lambda db: [name for (name,) in db.execute(_TABLES)])

    def query(self, domain: str, filter: Record | None = None) -> list[Record]:
        def records(db: sqlite3.Connection) -> list[Record]:
            columns = self._columns(db, domain)
            bound = {
                column: spellings
                for column, value in (filter or {}).items()
                if column in columns and (spellings := _spellings(value))
            }
            tests = [f"{_quoted(column)} IN ({', '.join('?' * len(each))})" for column, each in bound.items()]
            rows = db.execute(
                f"SELECT * FROM {self._table(domain)} WHERE {' AND '.join(tests) or 1}",
                [value for each in bound.values() for value in each],
            )
            return [dict(zip(columns, map(_cell, row), strict=True)) for row in rows]

        return self._read(records)

    def schema(self, domain: str) -> dict[str, Any]:
        def column_types(db: sqlite3.Connection) -> dict[str, Any]:
            table = self._source.domains.get(domain, domain)
            types = dict(db.execute("SELECT name, lower(type) FROM pragma_table_info(?)", (table,)))
            return {column: types.get(column) or "any" for column in self._columns(db, domain)}

        return self._read(column_types)

    def _columns(self, db: sqlite3.Connection, domain: str) -> list[str]:
        no_rows = db.execute(f"SELECT * FROM {self._table(domain)} LIMIT 0")
        return [column[0] for column in no_rows.description]

    def _table(self, domain: str) -> str:
        table = self._source.domains.get(domain, domain)
        is_query = domain in self._source.domains and table.lower().split()[:1] in (["select"], ["with"])
        return f"({table.strip().rstrip(';')}\n)" if is_query else _quoted(table)

    def _read(self, query: Callable[[sqlite3.Connection], T]) -> T:
        try:
            return read_database(self._file, query, self._source.timeout)
        except sqlite3.Error as error:
            raise VaultError("io", f"{self._file.name}: {error}") from error


class SqliteStateProvider(StateProvider):
    """For an instance module. `domains` maps names to tables or views; `meta` is that domain's one record."""

    def __init__(
        self,
        path: str | PathLike[str],
        domains: Mapping[str, str] | None = None,
        meta: Mapping[str, Any] | None = None,
    ) -> None:
        self.path, self._domains, self._meta = Path(path), domains, meta

    def list_domains(self) -> list[str]:
        return list(dict.fromkeys([*self._tables(), "meta"]))

    def query(self, domain: str, filter: Record | None = None) -> list[Record]:
        if self._is_table(domain):
            records = self._database().query(domain, filter)
        else:
            records = [dict(self._meta or {})] if domain == "meta" else []
        return [record for record in records if matches(record, filter)]

    def schema(self, domain: str) -> dict[str, Any]:
        return self._database().schema(domain) if self._is_table(domain) else super().schema(domain)

    def _is_table(self, domain: str) -> bool:
        return not (domain == "meta" and self._meta) and domain in self._tables()

    def _tables(self) -> list[str]:
        return self._database().list_domains() if self._domains is None else list(self._domains)

    def _database(self) -> SqliteProvider:
        return SqliteProvider(self.path, Declaration(domains=dict(self._domains or {})))


def _spellings(value: Any) -> list[Any]:
    """What a column may hold that agrees with the value. With none, the caller's own filter decides."""
    if not isinstance(value, str | int | float):
        return []
    both = [value, as_number(value) if isinstance(value, str) else as_json(value)]
    return [each for each in both if each is not None and not (isinstance(each, int) and abs(each) >> 63)]


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _cell(value: Any) -> Any:
    return f"<{len(value)} bytes>" if isinstance(value, bytes) else value
