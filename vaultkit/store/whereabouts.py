"""Looks for the tracked files that are gone from their paths, also where git and the index do not look."""

import os
import re
import stat
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import takewhile
from posixpath import basename, splitext

from vaultkit.config import MAX_FILE_BYTES
from vaultkit.notes.resemblance import BYTES_COMPARED, Candidates, Pairs, word_pairs
from vaultkit.store.files import read_file, status_of
from vaultkit.store.store import Store
from vaultkit.store.trees import blob_id

BACKUP_ENDINGS = ("~", ".tmp", ".swp", ".bak", ".part", ".crdownload")
# What iCloud, Nextcloud, ownCloud, Resilio and odrive leave in place of a file that they keep online.
_PLACEHOLDER = re.compile(r"(?s)\.(.+)\.icloud|(.+)\.(?:nextcloud|owncloud|rsls[acfiv]?|cloudf?)")
# Bins, and the folders where programs keep copies. A file that is only there has been deleted.
_NO_DESTINATION = re.compile(
    r"(?i)\.git|\.vaultkit|\.trash(es|-\d+)?|\$recycle\.bin|lost\+found|system volume information"
    r"|\.stversions|\.sync|\.dropbox\.cache|\.history|\.spotlight-v100|\.fseventsd|\.temporaryitems"
)


def stands_for(path: str) -> str | None:
    """The name of the file or folder whose placeholder this is."""
    found = _PLACEHOLDER.fullmatch(basename(path))
    return (found[1] or found[2]) if found else None


def may_hold_moved_files(path: str) -> bool:
    return not any(map(_NO_DESTINATION.fullmatch, path.split("/")))


class Whereabouts:
    """One look at the disk. `moves` maps each missing path that turned up to its new one."""

    def __init__(self, store: Store, gone: Collection[str], edited: Collection[str]) -> None:
        """`edited` are the new and changed files that git sees."""
        self._store, self._base, self._stored = store, f"{store.root}/", store.stored_files()
        head = store.head()
        self.tracked = store.tree(head) if head else {}
        self.unreadable: list[str] = []  # folders that a missing file may be in
        self.moves: dict[str, str] = {}
        self.unchanged: set[str] = set()  # the new paths of files that moved without an edit
        self._placeholders: dict[str, set[str | None]] = {}
        self.evicted = {path for path in gone if self._has_placeholder(path)}
        self._missing = set(gone) - self.evicted
        self._match_copies(edited)
        if self._missing:
            others = set(self._untracked()) - set(edited)
            self._match_copies(others)
            self._match_edited(others.union(edited) - self.unchanged)

    def committed(self, path: str) -> bytes:
        # These load pygit2, which a read does without.
        from vaultkit.store.filters import Locked
        from vaultkit.store.stored import Stored

        try:
            return self._stored.read(Stored(path, self.tracked[path]))
        except Locked:
            # It was then checked out as it is stored.
            return self._store.blob(self.tracked[path])

    def emptied_folder(self, path: str) -> str | None:
        """The nearest folder above a missing file that still stands, if it is as bare as a mount point."""
        while path := path.rpartition("/")[0]:
            with suppress(OSError), os.scandir(self._base + path) as entries:
                return None if any(not each.name.startswith(".") for each in entries) else path
        return None

    def _has_placeholder(self, path: str) -> bool:
        while path:
            path, _, name = path.rpartition("/")
            if path not in self._placeholders:
                self._placeholders[path] = set()
                with suppress(OSError):
                    self._placeholders[path].update(map(stands_for, os.listdir(self._base + path)))
            if name in self._placeholders[path] and not status_of(os.path.join(self._base, path, name)):
                return True
        return False

    def _untracked(self) -> Iterator[str]:
        def inner(file: str) -> str:
            return file[len(self._base) :].replace(os.sep, "/")

        def failed(error: OSError) -> None:
            if not isinstance(error, FileNotFoundError):
                self.unreadable.append(inner(error.filename))

        for folder, folders, names in os.walk(self._base, onerror=failed):
            folders[:] = filter(may_hold_moved_files, folders)
            paths = (inner(os.path.join(folder, name)) for name in names)
            yield from (path for path in paths if path not in self.tracked)

    def _match_copies(self, candidates: Collection[str]) -> None:
        by_content: dict[tuple[int, str], list[str]] = defaultdict(list)
        for old in sorted(self._missing) if candidates else ():
            if data := self.committed(old):
                by_content[len(data), blob_id(data)].append(old)
        sizes, pairs = {size for size, _ in by_content}, []
        for new in candidates:
            if (status := self._status(new)) and status.st_size in sizes:
                with suppress(OSError):
                    olds = by_content.get((status.st_size, blob_id(read_file(self._base + new) or b"")), ())
                    pairs += [(_common_ending(old, new), old, new) for old in olds]
        self.unchanged.update(self._pair(pairs, lambda _old, new: new not in self.unchanged))

    def _match_edited(self, candidates: Collection[str]) -> None:
        """By the name, or by at least half of the old text's pairs of words."""
        if not (candidates and self._missing):
            return
        by_name: dict[str, list[str]] = defaultdict(list)
        for old in self._missing:
            by_name[basename(old).casefold()].append(old)
        texts = {old: _word_pairs(self.committed(old)) for old in self._missing}
        missing = Candidates(texts)
        endings, pairs = {splitext(name)[1] for name in by_name} | {".txt", ""}, []
        for new in candidates:
            name = _own_name(new)
            if splitext(name)[1] not in endings or not (status := self._status(new)):
                continue
            shared = Counter[str]()
            with suppress(OSError), open(self._base + new, "rb") as stream:
                shared = missing.shared(_word_pairs(stream.read(BYTES_COMPARED)))
            scores = {old: count / len(texts[old]) for old, count in shared.items()}
            for old in () if new in self.tracked else by_name.get(name, ()):
                scores[old] = scores.get(old, 0) + 0.5 + _common_ending(old, new) / 100
            pairs += [(score, old, new) for old, score in scores.items() if score >= 0.5]
            # Nothing tells an edited film or scan from another, and a file this large would not be committed.
            if status.st_size > MAX_FILE_BYTES and new not in self.tracked:
                binaries = (old for old, text in texts.items() if not text)
                pairs += [(0, old, new) for old in binaries if name.endswith(splitext(old)[1].casefold())]
        self._pair(pairs, self._is_no_older)

    def _pair(self, pairs: list[tuple[float, str, str]], fits: Callable[[str, str], bool]) -> set[str]:
        taken: set[str] = set()
        for _, old, new in sorted(pairs, key=lambda pair: (-pair[0], pair)):
            if old in self._missing and new not in taken and fits(old, new):
                self._missing.remove(old)
                self.moves[old] = new
                taken.add(new)
        return taken

    def _is_no_older(self, old: str, new: str) -> bool:
        """A file that was last touched before the missing one is only a lookalike, or an old backup."""
        status = self._status(new)
        return bool(status and status.st_ctime >= self._changed_at(old))

    @cached_property
    def _changed_at(self) -> Callable[[str], int]:
        """In seconds, as git's index has it."""
        from vaultkit.store.git_index import GitIndex

        staged = GitIndex(self._store).read()
        return lambda path: staged.row((self._store.prefix + path).encode()).stamp[2] // 10**9

    def _status(self, path: str) -> os.stat_result | None:
        status = status_of(self._base + path)
        return status if status and stat.S_ISREG(status.st_mode) else None


def _own_name(path: str) -> str:
    name = (stands_for(path) or basename(path)).casefold()
    for ending in BACKUP_ENDINGS:
        name = name.removesuffix(ending)
    return name if name == ".gitignore" else name.removeprefix(".")


def _common_ending(old: str, new: str) -> float:
    names = zip(reversed(old.split("/")), reversed(new.split("/")), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], names)))


def _word_pairs(data: bytes) -> Pairs:
    """The frontmatter counts, so that a short note is still known by its id."""
    return frozenset() if b"\0" in data else word_pairs(data, with_frontmatter=True)
