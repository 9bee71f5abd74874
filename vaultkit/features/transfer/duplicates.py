"""Finds the files of an import that the vault has already, so that a second import adds nothing."""

import re
from collections.abc import Callable
from functools import lru_cache
from hashlib import sha256

import msgspec

from vaultkit.core.view import View
from vaultkit.features.transfer.bundle import Bundle, file_name, is_note
from vaultkit.index.read.node import Node
from vaultkit.index.read.where import under, with_id
from vaultkit.notes.frontmatter import read_frontmatter
from vaultkit.notes.identity import id_property, is_identity, is_uuid
from vaultkit.notes.names import fold
from vaultkit.notes.relink import retarget, retarget_canvas
from vaultkit.notes.resolution import name_key

_SUFFIX = re.compile(r" \(imported(?: \d+)?\)")
# An import writes these itself.
_NOT_COMPARED = ("initiatives", "includes")


class Duplicates:
    """A duplicate has the same id, or the same name and content, now or when it was imported."""

    def __init__(self, view: View, bundle: Bundle, imports: str) -> None:
        self._view, self._bundle = view, bundle
        self._arrived: dict[str, list[Node]] = {}
        self._fingerprints: dict[int, bytes] = {}
        for node in view.versions(under(imports)):
            self._arrived.setdefault(_plain_key(node.path), []).append(node)

    def by_content(self, path: str) -> str | None:
        key = _plain_key(legal_path(path))
        candidates = [*self._arrived.get(key, ()), *self._view.named(name_key(legal_path(path))).values()]
        if not candidates:
            return None
        ours = self._incoming_fingerprint(path)
        # Of equal twins, the one in the same folder.
        candidates.sort(key=lambda node: not _SUFFIX.sub("", node.path).endswith(f"/{legal_path(path)}"))
        return next(
            filter(None, (self._today(node) for node in candidates if self._fingerprint(node) == ours)), None
        )

    def by_id(self, path: str) -> str | None:
        """Only a UUID: two collections may each have a note numbered 7."""
        properties = self._bundle.properties.get(path, {})
        id = str(properties.get(id_property(properties)))
        if not is_uuid(id):
            return None
        return next((node.path for node in self._view.files(with_id(id))), None)

    def _today(self, node: Node) -> str | None:
        path = (self._view.versions_of(node) or [node])[-1].path
        return path if self._view.file(path) else None

    def _incoming_fingerprint(self, path: str) -> bytes:
        bundle = self._bundle
        if path in bundle.attachments:
            return sha256(bundle.attachments[path]).digest()

        def placed(target: str) -> str:
            return legal_path(meant) if (meant := bundle.follow(target, path)) else target

        return _text_fingerprint(path, bundle.texts[path], placed)

    def _fingerprint(self, node: Node) -> bytes:
        if node.version not in self._fingerprints:
            self._fingerprints[node.version] = (
                _text_fingerprint(node.path, self._view.text(node), str)
                if node.path.lower().endswith((".md", ".canvas"))
                else sha256(self._view.data(node)).digest()
            )
        return self._fingerprints[node.version]


@lru_cache(maxsize=4096)
def legal_path(path: str, clash: int = 0) -> str:
    """As every system allows it, with a suffix from the first clash on."""
    *folders, name = path.split("/")
    stem, dot, extension = name.rpartition(".")
    if not (stem and extension.isalnum()):
        stem, dot, extension = name, "", ""
    suffix = "" if not clash else " (imported)" if clash == 1 else f" (imported {clash})"
    extension = "md" if is_note(name) else extension
    return "/".join((*map(file_name, folders), f"{file_name(stem)}{suffix}{dot}{extension}"))


def _plain_key(path: str) -> str:
    return _SUFFIX.sub("", name_key(path))


def _text_fingerprint(path: str, text: str, placed: Callable[[str], str]) -> bytes:
    """The same wherever the linked files were put, and however blank lines and properties are laid out."""
    rewrite = retarget if is_note(path) else retarget_canvas
    text = rewrite(text, lambda link: f"{_plain_key(placed(link.target))}.md" if link.target else None)
    head = read_frontmatter(text)
    properties = {
        fold(name): value
        for name, value in head.root.value.items()
        if fold(name) not in _NOT_COMPARED and not is_identity(name, value)
    }
    lines = [line.rstrip() for line in text[head.body_start :].split("\n") if line.strip()]
    return sha256(msgspec.json.encode([properties, lines], order="sorted")).digest()
