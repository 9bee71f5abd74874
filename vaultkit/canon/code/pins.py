"""A pin: a file, or the lines around a text in it, with the hash that it had when a note was tied to it."""

import re
from hashlib import sha256
from typing import Self

from msgspec import Struct

from vaultkit.canon.code.regions import region

_HASH_LENGTH = 12


class Pin(Struct, frozen=True):
    path: str
    text: str = ""
    hash: str = ""  # without it, the file or the text only has to exist

    @classmethod
    def read(cls, line: str, *, has_repo: bool) -> Self:
        """A hashed line in a check that names no repository is a whole file, whatever its name holds."""
        name, at, hash = line.rpartition(" @ ")
        name, hash = (name.strip(), hash.strip()) if at else (line.strip(), "")
        if hash and not has_repo:
            return cls(name, "", hash)
        path, *text = re.split(r"(?<!\\)#", name, maxsplit=1)
        return cls(path.replace("\\#", "#"), "".join(text), hash)

    @property
    def name(self) -> str:
        return f"{self.path}#{self.text}" if self.text else self.path

    def __str__(self) -> str:
        name = self.path.replace("#", "\\#") + (f"#{self.text}" if self.text else "")
        return f"{name} @ {self.hash}" if self.hash else name

    def part_of(self, data: bytes | None) -> bytes | None:
        """What it covers of a file, if that is there. Line endings do not count: clones differ."""
        if data is None:
            return None
        data = data.replace(b"\r\n", b"\n")
        if not self.text:
            return data
        lines = data.decode("utf-8-sig", "surrogateescape").split("\n")
        numbers = region(lines, self.text, markdown=self.path.lower().endswith((".md", ".markdown", ".mdx")))
        return "\n".join(lines[number] for number in numbers).encode(errors="surrogateescape") or None

    def fits(self, part: bytes | None) -> bool:
        return part is not None and hash_of(part).startswith(self.hash)


def hash_of(part: bytes) -> str:
    return sha256(part).hexdigest()[:_HASH_LENGTH]
