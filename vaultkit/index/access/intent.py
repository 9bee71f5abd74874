"""The protections that people have set and no person has lifted, whatever git has done to their files.

A rule is set or lifted by an edit of vaultkit.toml or a .gitignore, or by a commit of one that is no merge.
A checkout, a reset, a merge and an emptied vaultkit.toml change the file, and not what people intend.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from vaultkit.config import CONFIG_FILE, Access, is_blank_config, parse_config
from vaultkit.errors import VaultError
from vaultkit.index.access.rules import STRICTNESS
from vaultkit.store import Store, durable, run_git

IGNORE_FILES = ":(glob)**/.gitignore"


class Protections(Struct, frozen=True):
    """What one file sets."""

    access: dict[str, Access] = {}
    ignore: list[str] = []

    def after(self, old: "Protections", new: "Protections") -> "Protections":
        """With the edit from `old` to `new` made. Of two people who add one pattern, the stricter counts."""
        access = {
            key: level for key, level in self.access.items() if key in new.access or key not in old.access
        }
        for key, level in new.access.items():
            if key not in old.access:
                access[key] = max(level, access.get(key, level), key=STRICTNESS.__getitem__)
            elif level != old.access[key]:
                access[key] = level
        kept = [line for line in self.ignore if line in new.ignore or line not in old.ignore]
        return Protections(access, kept + [line for line in new.ignore if line not in (*old.ignore, *kept)])

    def without(self, other: "Protections") -> "Protections":
        access = {key: level for key, level in self.access.items() if other.access.get(key) != level}
        return Protections(access, [line for line in self.ignore if line not in other.ignore])


NONE = Protections()


class _Look(Struct, frozen=True):
    """A file as it was last seen, blank spells aside."""

    written: Protections
    staged: Protections  # in git's index
    head: str | None


class Intent(Struct):
    """Kept in git's folder, since git's history lacks what was never committed or was reset away."""

    intended: dict[str, Protections] = {}  # by file
    looks: dict[str, _Look] = {}
    tips: dict[str, list[str]] = {}  # by pathspec: how far the history has been read


def follow_intent(store: Store, ignore_files: Iterable[str]) -> dict[str, tuple[Protections, Protections]]:
    """By file: what it says now, and what people intend. The caller holds the lock."""
    file = store.own_file("intent")
    intent = _load(file)
    before = msgspec.json.encode(intent)
    head = store.head()
    local = sorted({*filter(None, [head]), *store.refs("refs/heads/").values()})
    # A remote may be another project's, with a .gitignore that was never meant for these notes.
    tips = {CONFIG_FILE: sorted({*local, *store.refs("refs/remotes/").values()}), IGNORE_FILES: local}
    for pathspec, wanted in tips.items():
        for path, old, new in _committed_edits(store, pathspec, wanted, intent.tips.get(pathspec, [])):
            intent.intended[path] = intent.intended.get(path, NONE).after(old, new)
    intent.tips = tips
    staged, found = _staged(store), {}
    for path in sorted({CONFIG_FILE, *ignore_files, *intent.intended}):
        written = _protections(path, _read(store, path))
        if written is not None:
            _follow_file(store, intent, path, written, staged.get(path))
        found[path] = written or NONE, intent.intended.get(path, NONE)
    if (after := msgspec.json.encode(intent)) != before and store.writable:
        durable.write_whole(file, after)
    return found


def _follow_file(
    store: Store, intent: Intent, path: str, written: Protections, entry: tuple[str, int] | None
) -> None:
    head, look = store.head(), intent.looks.get(path)
    staged = (_stored(store, path, entry[0]) if entry else NONE) or (look.staged if look else NONE)
    # git's index has the time of each file that git wrote.
    saved_by_hand = not (entry and (stamp := store.stamp(path)) and stamp[1] == entry[1])
    if look and look.staged == staged and saved_by_hand:
        old = look.written
    elif look and look.head and head and look.head != head and store.is_ancestor(look.head, head):
        # What was typed and removed again between two commits is in neither.
        old = staged.after(NONE, look.written.without(look.staged))
    else:
        old = staged
    if not store.operation_under_way():
        intent.intended[path] = intent.intended.get(path, NONE).after(old, written)
    intent.looks[path] = _Look(written, staged, head)


def _committed_edits(
    store: Store, pathspec: str, tips: list[str], read: list[str]
) -> Iterator[tuple[str, Protections, Protections]]:
    """Oldest first."""
    if not set(tips) - set(read):
        return
    order = ("--reverse", "--date-order", "--full-history", "--no-merges", "--ignore-missing")
    span = "".join(f"{each}\n" for each in (*tips, *(f"^{tip}" for tip in read))).encode()
    if not (commits := run_git(store.root, "rev-list", *order, "--stdin", "--", pathspec, input=span).stdout):
        return
    options = ("--stdin", "--root", "-r", "-z", "--no-commit-id", "--no-renames", "--relative")
    fields = run_git(store.root, "diff-tree", *options, "--", pathspec, input=commits).stdout.split(b"\0")
    for change, name in zip(fields[::2], fields[1::2], strict=False):
        path, (old_blob, new_blob) = os.fsdecode(name), change.decode().split()[2:4]
        if (new := _stored(store, path, new_blob)) is not None:
            yield path, _stored(store, path, old_blob) or NONE, new


def _staged(store: Store) -> dict[str, tuple[str, int]]:
    """By path: the blob in git's index, and the file's time in ns as git recorded it."""
    listing = run_git(store.root, "ls-files", "-z", "--stage", "--debug", "--", CONFIG_FILE, IGNORE_FILES)
    entries = re.findall(rb"\d+ (\w{40}) 0\t([^\0]+)\0.*\n\s*mtime: (\d+):(\d+)", listing.stdout)
    return {os.fsdecode(path): (blob.decode(), int(s) * 10**9 + int(ns)) for blob, path, s, ns in entries}


def _stored(store: Store, path: str, blob: str) -> Protections | None:
    from vaultkit.store.stored import Stored

    try:
        return _protections(path, store.stored_files().read(Stored(path, blob)) if blob.strip("0") else None)
    except VaultError:  # as behind a filter that is locked
        return None


def _read(store: Store, path: str) -> bytes | None:
    with suppress(OSError):
        return (store.root / path).read_bytes()
    return None


def _protections(path: str, data: bytes | None) -> Protections | None:
    """None for a vaultkit.toml that is missing, blank or broken, and so says nothing."""
    if path != CONFIG_FILE:
        lines = (line.rstrip() for line in (data or b"").decode("utf-8-sig", "replace").splitlines())
        return Protections(ignore=list(dict.fromkeys(line for line in lines if line and line[0] != "#")))
    if data is not None and not is_blank_config(data):
        with suppress(VaultError):
            config = parse_config(data)
            return Protections(config.access, list(config.ignore))
    return None


def _load(file: Path) -> Intent:
    try:
        return msgspec.json.decode(file.read_bytes(), type=Intent)
    except (FileNotFoundError, msgspec.DecodeError):
        return Intent()
