"""Finds the files that hold conversations, and reads each as a stream."""

import json
import os
import re
import sys
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

from msgspec import Struct

from vaultkit.features.conversations.readers import chatgpt, claude_ai, claude_code, codex
from vaultkit.features.conversations.readers.values import Record, table
from vaultkit.features.conversations.turns import Conversation

CUT_SHORT = "damaged file, of which only the start was read"

_EXPORT_NAME = re.compile(r"conversations(?:-\d+)?\.json")
_TRANSCRIPT_ENDINGS = (".jsonl", ".jsonl.zst", ".jsonl.gz")
_SURROGATE = re.compile(rb"(?i)\\(?:\\|ud[89ab]..\\ud[c-f]..|(ud[89a-f]..))")
_LONGEST_LINE = 32 << 20
_ROWS_TO_TELL = 200
_RECORDS_TO_TELL = 20


class Source(Struct, frozen=True):
    file: Path
    client: str
    size: int  # in bytes, of the member if there is one
    member: str | None = None  # of a zip

    def read(self, skipped: Counter[str], advance: Callable[[int], None]) -> Iterator[Conversation]:
        """Counts what it skips. `advance` is told how many bytes have been read."""
        if self.client in (claude_code.CLIENT, codex.CLIENT):
            reader = codex if self.client == codex.CLIENT else claude_code
            yield from reader.read(_rows(self.file, skipped), skipped)
            return
        for record, position in _records(self.file, self.member, skipped):
            advance(position)
            format = _export_format(record)
            if format and (conversation := format.read(record)).id:
                yield conversation
            else:
                skipped["unknown record"] += 1


def find_sources(path: Path) -> list[Source]:
    """Empty if the file or folder is something else, such as a folder of notes."""
    if not path.is_dir():
        return _sources_in(path) if path.is_file() and path.suffix.lower() != ".md" else []
    sources, notes = list[Source](), 0
    for folder, folders, names in os.walk(path):
        folders[:] = sorted(name for name in folders if name not in ("subagents", ".git"))
        for file in (Path(folder, name) for name in sorted(names)):
            if file.name.endswith(_TRANSCRIPT_ENDINGS) or _EXPORT_NAME.fullmatch(file.name):
                sources += _sources_in(file) if file.is_file() else []
            # Claude Code keeps its own notes beside its transcripts.
            elif file.suffix == ".md" and "memory" not in file.relative_to(path).parts:
                notes += 1
    is_a_clients = path.name in (".claude", ".codex") or (path / "conversations.json").exists()
    return sources if is_a_clients or len(sources) >= notes else []


def transcript(file: Path) -> Source | None:
    """None unless its first rows are Claude Code's or Codex's."""
    with closing(_rows(file, Counter())) as rows:
        for row in islice(rows, _ROWS_TO_TELL):
            for reader in (codex, claude_code):
                if reader.recognises(row):
                    return Source(file, reader.CLIENT, file.stat().st_size)
    return None


def _sources_in(file: Path) -> list[Source]:
    from zipfile import ZipFile, is_zipfile

    members: dict[str | None, int] = {None: file.stat().st_size}
    if is_zipfile(file):
        with ZipFile(file) as archive:
            members = {
                each.filename: each.file_size
                for each in sorted(archive.infolist(), key=lambda each: each.filename)
                if _EXPORT_NAME.fullmatch(each.filename.rpartition("/")[2])
            }
    elif not _is_array(file):
        return list(filter(None, [transcript(file)]))
    sources = []
    for member, size in members.items():
        with closing(_records(file, member, Counter())) as records:
            formats = (_export_format(record) for record, _ in islice(records, _RECORDS_TO_TELL))
            if format := next(filter(None, formats), None):
                sources.append(Source(file, format.CLIENT, size, member))
    return sources


def _is_array(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(4096).removeprefix(BOM_UTF8).lstrip().startswith(b"[")


def _export_format(record: Record) -> Any:
    return next((each for each in (claude_ai, chatgpt) if each.recognises(record)), None)


def _rows(file: Path, skipped: Counter[str]) -> Generator[Record, None, None]:
    """A last line that is still being written is skipped like any bad one, and read the next time."""
    with _decompressed(file, skipped) as stream:
        while line := stream.readline(_LONGEST_LINE):
            if len(line) == _LONGEST_LINE:
                skipped[f"line over {_LONGEST_LINE >> 20} MB"] += 1
                while line and not line.endswith(b"\n"):
                    line = stream.readline(_LONGEST_LINE)
            elif line.strip():
                try:
                    # Not msgspec, which refuses the half emoji that a client leaves where it cuts a text.
                    yield table(json.loads(line))
                except (ValueError, RecursionError):
                    skipped["bad line"] += 1


@contextmanager
def _decompressed(file: Path, skipped: Counter[str]) -> Iterator[Any]:
    damage: tuple[type[Exception], ...] = ()
    opener: Any = open
    if file.suffix == ".zst":
        if sys.version_info >= (3, 14):
            from compression import zstd
        else:
            from backports import zstd
        opener, damage = zstd.open, (zstd.ZstdError, EOFError)
    elif file.suffix == ".gz":
        import gzip
        import zlib

        opener, damage = gzip.open, (gzip.BadGzipFile, zlib.error, EOFError)
    try:
        with opener(file, "rb") as stream:
            yield stream
    except damage:
        skipped[CUT_SHORT] += 1


def _records(
    file: Path, member: str | None, skipped: Counter[str]
) -> Generator[tuple[Record, int], None, None]:
    """The items of an export's array, each with the number of bytes read so far."""
    import zlib
    from zipfile import BadZipFile

    import ijson

    try:
        with _opened(file, member) as stream:
            if stream.read(len(BOM_UTF8)) != BOM_UTF8:
                stream.seek(0)
            for record in ijson.items(_WholeCharacters(stream), "item"):
                yield table(record), stream.tell()
    except (ijson.JSONError, UnicodeDecodeError, BadZipFile, zlib.error, EOFError):
        skipped[CUT_SHORT] += 1


class _WholeCharacters:
    """JSON without escaped half emoji, at one of which ijson would give up the rest of the file."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream

    def read(self, size: int) -> bytes:
        chunks = [self._stream.read(size)]
        while b"\\" in chunks[-1][-6:]:  # An escape, or the first of a pair, may go on.
            chunks.append(self._stream.read(256))
        data = b"".join(chunks)
        if b"\\ud" not in data and b"\\uD" not in data:
            return data
        return _SURROGATE.sub(lambda found: b"?" if found[1] else found[0], data)


@contextmanager
def _opened(file: Path, member: str | None) -> Iterator[IO[bytes]]:
    from zipfile import ZipFile

    if member is None:
        with file.open("rb") as stream:
            yield stream
    else:
        with ZipFile(file) as archive, archive.open(member) as packed:
            yield packed
