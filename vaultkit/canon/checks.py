"""The check that ties a note to the canon: its properties, how it is run, and its last outcome."""

import os
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct

from vaultkit.canon.answers import verify
from vaultkit.canon.canon import Canon
from vaultkit.canon.records import Record, as_json
from vaultkit.canon.source import Source, SourceFailure, repository_of
from vaultkit.errors import VaultError

Outcome = Literal["holds", "fails", "unknown"]
_PROPERTIES = ("check_domain", "check_filter", "check_expect", "check_source", "check_files")
_HASH_LENGTH = 12


class Check(Struct, frozen=True):
    domain: str = ""
    filter: Record = {}
    expect: Record = {}
    source: str = ""  # the git source of `files`
    files: dict[str, str] = {}  # path to hash; without a hash the file only has to exist


class LastVerdict:
    """A check's last outcome, in a file of the sidecar for the next process. Its mtime dates it."""

    def __init__(self, sidecar: Path, canon: Canon, check: Check, *, agent: bool) -> None:
        settings = canon.settings
        # An agent's verdict may rest on fewer notes than a person's.
        fewer_notes = agent and any(it.declaration.notes or it.off_limits for it in canon.sources.values())
        flags_from = os.getcwd() if settings.flagged else ""
        basis = [check, settings.sources, settings.comparisons, fewer_notes, os.fsencode(flags_from)]
        self.key = sha256(msgspec.json.encode(basis, order="sorted")).hexdigest()[:32]
        self._file = sidecar / "verdicts" / self.key

    def read(self) -> tuple[str, float | None]:
        with suppress(OSError):
            age, word = time.time() - self._file.stat().st_mtime, self._file.read_bytes()
            if word in (b"holds", b"fails", b"unknown"):
                return word.decode(), max(round(age, 3), 0.001)
        return "unknown", None

    def write(self, outcome: str) -> None:
        with suppress(OSError):  # The sidecar is disposable, and may be gone or read-only.
            self._file.parent.mkdir(exist_ok=True)
            aside = self._file.with_suffix(f".{os.getpid()}-{threading.get_ident()}")
            aside.write_bytes(outcome.encode())
            aside.replace(self._file)


def read_check(properties: Mapping[str, Any]) -> Check | None:
    """The note's check, if it has one. A property such as `check_in` alone makes none."""
    ours = {name.lower(): value for name, value in properties.items() if name.lower().startswith("check_")}
    domain, filter, expect, source, files = map(ours.get, _PROPERTIES)
    if not (domain or filter or expect or files):
        return None
    if (filter or expect) and not domain:
        raise VaultError("format", "The check has no check_domain. Add it, or use ground.")
    if domain and not expect and (strays := sorted(ours.keys() - set(_PROPERTIES))):
        raise VaultError("format", f"The check has {strays[0]} but no check_expect. Is it misspelt?")
    pins = (str(each).rpartition(" @ ") for each in _listed(files))
    pinned = {(path if at else hash).strip(): hash.strip() if at else "" for path, at, hash in pins}
    return Check(str(domain or ""), _fields(filter), _fields(expect), str(source or ""), pinned)


def claim_properties(domain: str, expect: Record, filter: Record) -> dict[str, object]:
    return {"check_domain": domain, "check_filter": _lines(filter), "check_expect": _lines(expect)}


def file_properties(canon: Canon, names: Sequence[str]) -> dict[str, object]:
    """Pins files as they are now. With several git sources, a name is `source:path`."""
    starts = (name.rpartition(":")[0] for name in names)
    prefixes = [start if start in canon.sources else "" for start in starts]
    if len(set(prefixes) - {""}) > 1:
        raise VaultError("usage", "The files of one check must come from one git source.")
    source = _git_source(canon, max(prefixes))
    pins = []
    for name, prefix in zip(names, prefixes, strict=True):
        path = Path((name[len(prefix) + 1 :] if prefix else name).replace("\\", "/")).as_posix()
        if not (hash := _hash_of(source, path)):
            raise VaultError("not_found", f'The source "{source.name}" has no file {path[:200]}.')
        pins.append(f"{path} @ {hash}")
    return {"check_source": source.name, "check_files": pins}


def run_check(canon: Canon, check: Check) -> tuple[Outcome, str]:
    """The outcome and its reason. Raises for a check that makes no sense, or a source not trusted."""
    results: list[tuple[Outcome, str]] = []
    if check.files:
        results.append(_files_outcome(_git_source(canon, check.source), check.files))
    if check.domain:
        verdict = verify(canon, check.domain, check.expect, check.filter)
        outcome: Outcome = "unknown" if verdict.error else "holds" if verdict.holds else "fails"
        results.append((outcome, verdict._reason()))
    return min(results, key=lambda result: ("fails", "unknown", "holds").index(result[0]))


def _files_outcome(source: Source, pins: dict[str, str]) -> tuple[Outcome, str]:
    try:
        hashes = {path: _hash_of(source, path) for path in pins}
    except SourceFailure as failure:
        if failure.code == "untrusted":
            raise
        return "unknown", failure.message
    if changed := [path for path, hash in hashes.items() if not (hash and hash.startswith(pins[path]))]:
        return "fails", f"changed or gone: {', '.join(changed)}"
    return "holds", "the files are unchanged"


def _git_source(canon: Canon, name: str) -> Source:
    trees = [each for each in canon.sources.values() if each.declaration.git and name in ("", each.name)]
    if not trees:
        raise VaultError(
            "not_found", f"There is no git source {name}".strip() + ". Declare it, or pass --git DIR."
        )
    if len(trees) > 1:
        choices = " or ".join(f"{each.name}:PATH" for each in trees)
        raise VaultError("ambiguous", f"There are {len(trees)} git sources. Name each file as {choices}.")
    return trees[0]


def _hash_of(source: Source, path: str) -> str | None:
    """Line endings do not count, so that a check holds in every clone."""
    tree = source.folder
    if not repository_of(tree) or not tree.is_dir():
        raise SourceFailure(
            "io", f'The source "{source.name}" cannot be used: {tree} is no git working tree.'
        )
    file = (tree / path).resolve()
    if not file.is_relative_to(tree) or ".git" in (part.lower() for part in file.relative_to(tree).parts):
        raise VaultError("forbidden", f'{path[:200]} is outside the working tree of "{source.name}".')
    if any(map(file.is_relative_to, source.off_limits)):
        raise SourceFailure("forbidden", "This vault has hidden notes, so an agent cannot check its files.")
    if not file.is_file():
        return None
    return sha256(file.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:_HASH_LENGTH]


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
