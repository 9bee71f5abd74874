"""The folders that hold a reader's notes."""

from collections.abc import Iterator

from vaultkit.index.read.reader import Reader, at_least
from vaultkit.index.read.where import in_folder, one_of, under
from vaultkit.results import Item


class Folder(Item, frozen=True, kw_only=True):
    path: str
    notes: int  # in it and below it, valid or not, up to COUNTED_TO

    def _text(self) -> str:
        return f"{self.path}/ ({at_least(self.notes)})"


def folders_in(reader: Reader, parent: str = "") -> list[Folder]:
    """The fullest first."""

    def counted() -> list[Folder]:
        any_time = reader.but(valid_at=None)
        folders = (
            Folder(path=path, notes=any_time.capped_count(under(path))) for path in _ever_in(reader, parent)
        )
        return sorted((each for each in folders if each.notes), key=lambda each: (-each.notes, each.path))

    return reader.remember(("folders", reader.initiative, parent), counted)


def folder_contents(reader: Reader, folder: str) -> tuple[list[str], list[str]]:
    """The folder's own subfolders, and its own files that are not notes."""
    inside = reader.visible & in_folder(folder) & ~one_of("kind", "ignored")
    depth = len([part for part in folder.replace("\\", "/").split("/") if part not in ("", ".")])
    folders, attachments = set(), []
    for path, kind in reader.index.db.execute(
        f"SELECT path, kind FROM versions v WHERE {inside.sql}", inside.values
    ):
        if len(parts := path.split("/")) > depth + 1:
            folders.add("/".join(parts[: depth + 1]))
        elif kind != "note":
            attachments.append(path)
    return sorted(folders), sorted(attachments)


def _ever_in(reader: Reader, parent: str) -> Iterator[str]:
    """Steps from folder to folder, which does not visit every file."""
    prefix, end = _span(parent) if parent else ("", "\U0010ffff")
    nested = "SELECT min(path) FROM versions WHERE path >= ? AND path < ? AND instr(substr(path, ?), '/')"
    start = prefix
    while path := reader.index.db.one(nested, start, end, len(prefix) + 1):
        folder = path[: path.index("/", len(prefix))]
        yield folder
        start = _span(folder)[1]


def _span(folder: str) -> tuple[str, str]:
    return f"{folder}/", f"{folder}0"  # "0" follows "/"
