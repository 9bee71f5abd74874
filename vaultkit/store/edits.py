"""Finding what was changed by hand and that nobody has begun to commit."""

import os
from collections.abc import Iterable, Mapping
from contextlib import suppress

from vaultkit.errors import VaultError
from vaultkit.store.files import Stamp, WorkingFiles, is_inner
from vaultkit.store.filters import Filters
from vaultkit.store.git_index import GitIndex, Row, Rows
from vaultkit.store.history import History
from vaultkit.store.ignore import IgnoreRules
from vaultkit.store.stored import Stored
from vaultkit.store.trees import Trees, blob_id


def find_converted(
    history: History, files: WorkingFiles, git_index: GitIndex, committed: Mapping[str, tuple[str, str]]
) -> set[str]:
    """The cheapest proof comes first: git's index, then one checkout of many, then a clean filter each."""
    filters, prefix = Filters(history), history.prefix
    same, doubtful = set(), []
    for path, (stored, own) in committed.items():
        if not any(filters.conversion(prefix + path)):
            continue
        with suppress(VaultError):
            if blob_id(files.read(path) or b"") != own:
                continue
            staged, stamp = git_index.read(), files.stamp(path)
            row = staged.row((prefix + path).encode())
            if row.entry and row.entry.id == stored and stamp and staged.vouches_for(row, stamp):
                same.add(path)
            else:
                doubtful.append(Stored(path, stored))
    for (path, stored, _), data in zip(doubtful, history.stored_files().read_each(doubtful), strict=True):
        with suppress(VaultError):
            working = files.read(path) or b""
            if data == working or filters.store(prefix + path, working) == stored:
                same.add(path)
    return same


def find_hand_edits(
    history: History, files: WorkingFiles, staged: Rows, ignore: IgnoreRules, paths: Iterable[str] | None
) -> list[str]:
    prefix = history.prefix
    stamps: dict[str, Stamp | None]
    if paths is None:
        rows = {}
        for key, row in staged.under(prefix.encode()).items():
            with suppress(UnicodeDecodeError):
                rows[key.decode()[len(prefix) :]] = row
        stamps = {**dict.fromkeys(rows), **files.scan()}
    else:
        stamps = {path: files.stamp(path) for path in paths if is_inner(path)}
        rows = {path: row for path in stamps if (row := staged.row((prefix + path).encode())).entry}

    suspects = [
        path
        for path, stamp in stamps.items()
        if not (stamp and path in rows and staged.vouches_for(rows[path], stamp))
        and (stamp or path in rows)
        and "/." not in f"/{path}".removesuffix("/.gitignore")
    ]
    if not suspects:
        return []
    trees, filters = Trees(history.repo), Filters(history)
    tree = trees.of_commit(history.head(), prefix)
    edited, untracked = [], []
    for path in suspects:
        row = rows.get(path, Row())
        entry = row.entry
        if row.is_unmerged or row.is_set_aside or entry != trees.find(tree, path.encode()):
            continue
        if entry is None:
            if os.access(f"{history.root}/{path}", os.R_OK):
                untracked.append(prefix + path)
        elif entry.is_file:
            # A file that cannot be read, or lies behind a symlink now, is neither edited nor removed.
            with suppress(VaultError):
                if stamps[path] is None:
                    files.check_paths([path])
                data = files.read(path)
                if data is None or filters.store(prefix + path, data) != entry.id:
                    edited.append(path)
    ignored = ignore.matching(untracked)
    return sorted(edited + [path[len(prefix) :] for path in untracked if path not in ignored])
