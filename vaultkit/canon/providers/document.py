"""JSON as domains of records, whether it came from a file, a command or an API."""

import json
from collections.abc import Sequence
from datetime import tzinfo
from os import PathLike
from pathlib import Path
from typing import Any

from vaultkit.canon.extension import StateProvider
from vaultkit.canon.records import Record, matches
from vaultkit.canon.settings import Declaration
from vaultkit.errors import VaultError
from vaultkit.notes.times import read_time

_MILLISECONDS_FROM = 1e11  # as seconds, this would lie past the year 5000


class DocumentProvider(StateProvider):
    def __init__(self, pages: Sequence[dict[str, list[Record]]]) -> None:
        self._domains: dict[str, list[Record]] = {}
        for page in pages:
            for domain, records in page.items():
                if domain != "meta" or domain not in self._domains:
                    self._domains.setdefault(domain, []).extend(records)

    def list_domains(self) -> list[str]:
        return list(self._domains)

    def query(self, domain: str, filter: Record | None = None) -> list[Record]:
        return [record for record in self._domains[domain] if matches(record, filter)]


class JsonStateProvider(StateProvider):
    """A JSON file, read anew for each question, for an instance module to build on.

    As in state-canon, a subclass with another format sets `_doc`, once or in `_reload_if_changed`.
    """

    _doc: Any = None
    _is_json = False

    def __init__(self, path: str | PathLike[str]) -> None:
        self.path, self._is_json = Path(path), True
        self._mtime = -1.0  # for such a subclass to compare

    def list_domains(self) -> list[str]:
        return self._read().list_domains()

    def query(self, domain: str, filter: Record | None = None) -> list[Record]:
        document = self._read()
        return document.query(domain, filter) if domain in document.list_domains() else []

    def _reload_if_changed(self) -> None:
        if self._is_json:
            self._doc = parse(self.path.read_bytes(), Declaration(), self.path.name)

    def _read(self) -> DocumentProvider:
        self._reload_if_changed()
        name = self.path.stem if isinstance(self._doc, list) else ""
        return DocumentProvider([domains_in(self._doc, name, Declaration())])


def parse(data: bytes, source: Declaration, what: str) -> Any:
    try:
        if source.lines:
            return [json.loads(line) for line in data.splitlines() if line.strip()]
        return json.loads(data)
    except (ValueError, RecursionError) as error:
        message = f"{what} is not JSON ({error})"
        if str(error).startswith("Extra data"):
            message += "; for one value on each line, set lines = true"
        raise VaultError("format", message) from error


def domains_in(document: Any, name: str, source: Declaration) -> dict[str, list[Record]]:
    """Each top-level list is a domain, and the other keys are the one record of `meta`."""
    if source.domains:
        return {domain: _records(_required(document, path)) for domain, path in source.domains.items()}
    if isinstance(document, list):
        return {name: _records(document)}
    if not isinstance(document, dict):
        raise VaultError("format", "its JSON is neither an object nor a list")
    domains = {key: _records(value) for key, value in document.items() if isinstance(value, list)}
    rest = {key: value for key, value in document.items() if key not in domains}
    if isinstance(rest.get("meta"), dict):
        rest = rest.pop("meta") | rest
    return domains | ({"meta": [rest, *domains.get("meta", ())]} if rest else {})


def time_in(document: Any, path: str, zone: tzinfo) -> float:
    value = _required(document, path)
    if type(value) in (int, float) and value >= 0:
        return float(value / 1000 if value > _MILLISECONDS_FROM else value)
    try:
        return read_time(value, zone)
    except ValueError as error:
        raise VaultError("format", f"at `{path}`, {error}") from error


def search(document: Any, path: str) -> Any:
    import jmespath

    try:
        return jmespath.search(path, document)
    except jmespath.exceptions.JMESPathError as error:
        raise VaultError("format", f"the JMESPath `{path}` fails: {error}") from error


def _required(document: Any, path: str) -> Any:
    if (value := search(document, path)) is None:
        raise VaultError("format", f"its JSON has nothing at `{path}`")
    return value


def _records(value: Any) -> list[Record]:
    items = value if isinstance(value, list) else [value]
    return [item if isinstance(item, dict) else {"value": item} for item in items]
