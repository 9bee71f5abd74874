"""The folders that hold a view's notes."""

from collections.abc import Iterator

from vaultkit.index.read.reader import Reader, at_least
from vaultkit.index.read.where import Where
from vaultkit.results import Item


class Folder(Item, frozen=True, kw_only=True):
    path: str
    notes: int  # in it and below it, valid or not, up to COUNTED_TO

    def _text(self) -> str:
        return f"{self.path}/ ({at_least(self.notes)})"


def folders_in(view: Reader, parent: str = "") -> list[Folder]:
    """The fullest first."""

    def counted() -> list[Folder]:
        any_time = view.but(valid_at=None)
        folders = (
            Folder(path=path, notes=any_time.capped_count(Where("v.path > ? AND v.path < ?", _span(path))))
            for path in _ever_in(view, parent)
        )
        return sorted((each for each in folders if each.notes), key=lambda each: (-each.notes, each.path))

    return view.remember(("folders", view.initiative, parent), counted)


def _ever_in(view: Reader, parent: str) -> Iterator[str]:
    """Steps from folder to folder, which does not visit every file."""
    prefix, end = _span(parent) if parent else ("", "\U0010ffff")
    nested = "SELECT min(path) FROM versions WHERE path >= ? AND path < ? AND instr(substr(path, ?), '/')"
    start = prefix
    while path := view.index.db.one(nested, start, end, len(prefix) + 1):
        folder = path[: path.index("/", len(prefix))]
        yield folder
        start = _span(folder)[1]


def _span(folder: str) -> tuple[str, str]:
    return f"{folder}/", f"{folder}0"  # "0" follows "/"
