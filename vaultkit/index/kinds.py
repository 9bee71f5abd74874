"""What a path is to vaultkit."""

import posixpath
from collections.abc import Callable
from functools import cached_property
from typing import Literal

from vaultkit.config import CONFIG_FILE, Config
from vaultkit.errors import VaultError
from vaultkit.notes.names import fold

# An ignored file is still a link target, as in Obsidian, and nothing more.
Kind = Literal["note", "template", "canvas", "attachment", "ignored"]
PARSED_KINDS = ("note", "template", "canvas")
# What Obsidian opens besides notes, and common office files.
DOCUMENT_ENDINGS = (
    ".base", ".canvas", ".excalidraw", ".pdf", ".epub",
    ".avif", ".bmp", ".gif", ".heic", ".jpeg", ".jpg", ".png", ".svg", ".tif", ".tiff", ".webp",
    ".3gp", ".flac", ".m4a", ".mkv", ".mov", ".mp3", ".mp4", ".ogg", ".ogv", ".opus", ".wav", ".webm",
    ".csv", ".doc", ".docx", ".odp", ".ods", ".odt", ".ppt", ".pptx", ".rtf", ".txt", ".xls", ".xlsx", ".zip",
)  # fmt: skip


def ending_of(path: str) -> str:
    """Such as ".png", in lower case."""
    return posixpath.splitext(path)[1].lower()


def is_dotted(path: str) -> bool:
    return path.startswith(".") or "/." in path


class PathRules:
    """Patterns are those of .gitignore, and ignore case: a disk may, and a rule must not be dodged."""

    def __init__(self, config: Config) -> None:
        self._config = config
        self._templates = tuple(f"{fold(folder)}/" for folder in config.template_folders)

    def kind(self, path: str) -> Kind:
        folded = fold(path)
        if self._config.ignore and self._ignores(folded):
            return "ignored"
        if folded.endswith(".md"):
            return "template" if folded.startswith(self._templates) else "note"
        return "canvas" if folded.endswith(".canvas") else "attachment"

    @cached_property
    def _ignores(self) -> Callable[[str], bool]:
        return matcher(*self._config.ignore)


def matcher(*patterns: str) -> Callable[[str], bool]:
    from pathspec import PathSpec

    try:
        folded = [fold(each).removeprefix("./") for each in patterns]
        return PathSpec.from_lines("gitignore", folded).match_file
    except ValueError as error:
        raise VaultError("format", f"{CONFIG_FILE}: {error}. Put / between folders.") from error
