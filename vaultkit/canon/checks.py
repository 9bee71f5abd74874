"""The check that ties a note to the canon: its properties, how it is run, and its last outcome."""

import os
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from vaultkit.canon.answers import verify
from vaultkit.canon.canon import Canon
from vaultkit.canon.code.file_checks import FileCheck
from vaultkit.canon.code.pins import Pin
from vaultkit.canon.records import Record, as_json
from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.index.read.node import Node
from vaultkit.results import Checked

_PARTS = ("domain", "filter", "expect", "files", "repo", "commit", "source")
PROPERTIES = tuple(f"check_{part}" for part in _PARTS)
_WORST_FIRST = ("fails", "gone", "changed", "unknown", "holds")
_MOST_EVIDENCE = 3


class Claim(Struct, frozen=True):
    domain: str
    filter: Record
    expect: Record


class Check(Struct, frozen=True):
    claim: Claim | None
    files: FileCheck | None


class LastVerdict:
    """A claim's last outcome, in a file of the sidecar for the next process. Its mtime dates it."""

    def __init__(self, sidecar: Path, canon: Canon, claim: Claim, *, agent: bool) -> None:
        settings = canon.settings
        # An agent's verdict may rest on fewer notes than a person's.
        fewer_notes = agent and any(it.declaration.notes or it.is_closed for it in canon.sources.values())
        flags_from = os.getcwd() if settings.flagged else ""
        basis = [claim, settings.sources, settings.comparisons, fewer_notes, os.fsencode(flags_from)]
        self.key = sha256(msgspec.json.encode(basis, order="sorted")).hexdigest()[:32]
        self._file, self._fewer_notes = sidecar / "verdicts" / self.key, fewer_notes

    def read(self) -> Checked:
        with suppress(OSError, msgspec.DecodeError):
            age = max(round(time.time() - self._file.stat().st_mtime, 3), 0.001)
            return msgspec.structs.replace(
                msgspec.json.decode(self._file.read_bytes(), type=Checked), age=age
            )
        return Checked(
            "unknown", "Its source has not answered yet. ground with the note's name waits for it."
        )

    def write(self, outcome: Checked) -> None:
        if self._fewer_notes:  # What it rests on may be hidden by the next read.
            outcome = Checked(
                outcome.verdict, "Its source is slow; this is its last verdict.", outcome.source
            )
        with suppress(OSError):  # The sidecar is disposable, and may be gone or read-only.
            self._file.parent.mkdir(exist_ok=True)
            aside = self._file.with_suffix(f".{os.getpid()}-{threading.get_ident()}")
            aside.write_bytes(msgspec.json.encode(outcome))
            aside.replace(self._file)


def check_of(view: View, node: Node) -> Check | VaultError | None:
    """The note's check, or what is wrong with it."""

    def read() -> Check | VaultError | None:
        try:
            return read_check(view.note(node).properties)
        except VaultError as error:
            return error.with_traceback(None)

    return view.remember(("check", node.version), read)


def read_check(properties: Mapping[str, Any]) -> Check | None:
    """The note's check, if it has one. A property such as `check_in` alone makes none."""
    ours = {name.lower(): value for name, value in properties.items() if name.lower().startswith("check_")}
    domain, filter, expect, files, *place = map(ours.get, PROPERTIES)
    if not (domain or filter or expect or _listed(files)):
        return None
    if (filter or expect) and not domain:
        raise VaultError("format", "The check has no check_domain. Add it, or use ground.")
    if domain and not expect and (strays := sorted(ours.keys() - set(PROPERTIES))):
        raise VaultError("format", f"The check has {strays[0]} but no check_expect. Is it misspelt?")
    repo, commit, source = (str(each or "").strip() for each in place)
    pins = tuple(Pin.read(str(line), has_repo=bool(repo)) for line in _listed(files))
    return Check(
        Claim(str(domain), _fields(filter), _fields(expect)) if domain else None,
        FileCheck(pins, repo, commit, source) if pins else None,
    )


def claim_properties(domain: str, expect: Record, filter: Record) -> dict[str, object]:
    return {"check_domain": domain, "check_filter": _lines(filter), "check_expect": _lines(expect)}


def check_claim(canon: Canon, claim: Claim) -> Checked:
    """Raises for a claim that makes no sense, or a source not trusted."""
    verdict = verify(canon, claim.domain, claim.expect, claim.filter)
    outcome = "unknown" if verdict.error else "holds" if verdict.holds else "fails"
    source, written = verdict.evidence.get("source", ""), verdict.evidence.get("updated_at")
    evidence = verdict.actual[:_MOST_EVIDENCE]
    return Checked(outcome, verdict._reason(), source, evidence=evidence, updated_at=written)


def worst(*outcomes: Checked | None) -> Checked:
    return min(filter(None, outcomes), key=lambda outcome: _WORST_FIRST.index(outcome.verdict))


def _lines(fields: Record) -> list[str] | None:
    """Fields as lines like `state = running`, since Obsidian cannot edit nested properties."""
    lines = []
    for field, value in fields.items():
        if "=" in field or field != field.strip() or not field or field.startswith("{"):
            raise VaultError("usage", f'A check cannot name the field "{field[:60]}".')
        is_plain = isinstance(value, str) and value.isprintable() and value and _value(value.strip()) == value
        lines.append(f"{field} = {value if is_plain else as_json(value)}")
    return lines or None


def _fields(written: Any) -> Record:
    fields: Record = {}
    for item in _listed(written):
        item = _value(item.strip()) if isinstance(item, str) else item
        if isinstance(item, dict):
            fields |= item
            continue
        field, equals, value = str(item).partition("=")
        if not equals:
            raise VaultError("format", f'"{str(item)[:60]}" in a check must read like "state = running".')
        fields[field.strip()] = _value(value.strip())
    return fields


def _value(text: str) -> Any:
    """Numbers stay text, which agrees with either kind and keeps the 0 of version 1.10."""
    try:
        return msgspec.json.decode(text) if text == "null" or text.startswith(('"', "[", "{")) else text
    except msgspec.DecodeError:
        return text


def _listed(value: Any) -> list[Any]:
    return [each for each in (value if isinstance(value, list) else [value]) if each not in (None, "")]
