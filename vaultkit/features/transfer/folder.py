"""A folder of notes, with its canvases and attachments. The other formats that are folders start here."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from vaultkit.config import CONFIG_FILE, MAX_FILE_BYTES
from vaultkit.errors import VaultError
from vaultkit.features.transfer.bundle import Bundle, is_note, malformed, text_of
from vaultkit.features.transfer.claude_code import has_index, with_valid_yaml
from vaultkit.notes.frontmatter import read_frontmatter

_NOT_CONTENT = {CONFIG_FILE, "Thumbs.db", "desktop.ini"}
_TOO_LARGE = f"over the limit of {MAX_FILE_BYTES >> 20} MB"


def read(source: Path) -> Bundle:
    """`source` may also be one note."""
    texts, attachments, skipped = {}, {}, {}
    for path, file in _walk(source, "") if source.is_dir() else [(source.name, source)]:
        if _is_link(file):
            skipped[path] = "a symlink"
        elif not file.is_file():
            skipped[path] = "not a regular file"
        elif file.stat().st_size > MAX_FILE_BYTES:
            if is_note(path):
                raise VaultError("limit", f"{path} is {_TOO_LARGE}. Nothing was imported. Split it.")
            skipped[path] = _TOO_LARGE
        elif path.lower().endswith((".md", ".canvas")):
            texts[path] = text_of(path, file.read_bytes())
        else:
            attachments[path] = file.read_bytes()
    if not (notes := list(filter(is_note, texts))):
        raise VaultError("not_found", f"{source} holds no notes. Name a folder of .md files, or one file.")
    if has_index(notes if source.is_dir() else os.listdir(source.parent)):
        texts |= {path: with_valid_yaml(texts[path]) for path in notes}
    faults = []
    for path in notes:
        head = read_frontmatter(texts[path])
        if head.error and head.body_start:
            faults.append(_fault(path, head.error))
        elif head.error:
            # Prose between two rules. Below a blank line it no longer stands where properties go.
            texts[path] = f"\n{texts[path]}"
    if faults:
        raise malformed(faults)
    return Bundle(format="folder", texts=texts, attachments=attachments, skipped=skipped)


def _walk(folder: Path, prefix: str) -> Iterator[tuple[str, Path]]:
    for entry in sorted(folder.iterdir()):
        # A name that is not valid Unicode could be neither shown nor committed.
        name = entry.name.encode(errors="replace").decode()
        if name.startswith(".") or name in _NOT_CONTENT:
            continue
        if entry.is_dir() and not _is_link(entry):
            yield from _walk(entry, f"{prefix}{name}/")
        else:
            yield prefix + name, entry


def _is_link(entry: Path) -> bool:
    """A junction on Windows is one too."""
    return entry.is_symlink() or (entry.is_dir() and os.path.realpath(entry) != str(entry))


def _fault(path: str, error: VaultError) -> tuple[str, int, str]:
    detail = error.message.removesuffix(" Fix it in an editor.")
    where = re.search(r" on line (\d+)", detail)
    return (path, int(where[1]), detail.replace(where[0], "")) if where else (path, 1, detail)
