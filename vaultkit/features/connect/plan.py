"""The changes to a client's files: worked out first, then shown, then made."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from difflib import unified_diff
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct

from vaultkit.features.connect.parts import OwnFile, Part
from vaultkit.notes.text import decode, encode


class Edit(Struct, frozen=True):
    part: Part
    before: bytes
    after: bytes  # empty: the file goes

    @property
    def kind(self) -> str:
        return "remove" if not self.after else "change" if self.before else "create"

    def difference(self) -> Iterator[str]:
        """Without context, which may hold other servers' keys."""
        old, new = (decode(data).splitlines() for data in (self.before, self.after))
        return (line for line in islice(unified_diff(old, new, n=0), 2, None) if not line.startswith("@@"))

    def make(self, project: Path) -> None:
        file = self.part.file
        if self.after or file.is_symlink():
            _replace(file.resolve(), self.after)
            return
        file.unlink()
        with suppress(OSError):  # The first folder that is not empty ends it.
            for folder in file.parents:
                if project in folder.parents:
                    folder.rmdir()


class Plan:
    def __init__(self, parts: Iterable[Part], *, remove: bool) -> None:
        self.edits: list[Edit] = []
        self.skipped: list[tuple[Part, str]] = []  # files of our own that a person has made theirs
        self.obstacles: list[tuple[Part, str]] = []
        for part in parts:
            try:
                before = contents(part.file)
                old = decode(before)
                new = part.removed(old) if remove else part.added(old)
                if new != old:
                    if before and not os.access(part.file, os.W_OK):
                        raise ValueError("it is read-only")
                    self.edits.append(Edit(part, before, encode(new, before) if new else b""))
            except (ValueError, OSError, RecursionError) as error:
                cause = "it is not UTF-8" if isinstance(error, UnicodeError) else str(error)
                (self.skipped if isinstance(part, OwnFile) else self.obstacles).append((part, cause))


def contents(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except FileNotFoundError:
        return b""


def _replace(file: Path, data: bytes) -> None:
    """At one stroke, since a running client watches its settings."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=file.parent, prefix=".vaultkit-") as private:
        aside = Path(private, file.name)
        aside.write_bytes(data)
        if file.exists():
            shutil.copymode(file, aside)
        aside.replace(file)
