"""The protections that people have set and no person has lifted, whatever git has done to their files.

A rule is set or lifted by an edit of vaultkit.toml or a .gitignore, or by a commit of one that is no merge.
A checkout, a reset, a merge and an emptied vaultkit.toml change the file, and not what people intend.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from hashlib import sha1
from pathlib import Path

import msgspec
from msgspec import Struct

from vaultkit.config import CONFIG_FILE, Access, is_blank_config, parse_config
from vaultkit.errors import VaultError
from vaultkit.index.access.rules import STRICTNESS
from vaultkit.store import Store, durable, run_git

IGNORE_FILES = ":(glob)**/.gitignore"
_CHANGE = re.compile(r"(?:(\w{40})\0)?:\d+ \d+ (\w{40}) (\w{40}) \w\0([^\0]+)\0")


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
    from_git: int = 0  # the file's time in ns, if git wrote it without rules that are still intended


class Intent(Struct):
    """Kept in git's folder, since git's history lacks what was never committed or was reset away."""

    intended: dict[str, Protections] = {}  # by file
    looks: dict[str, _Look] = {}
    tips: dict[str, list[str]] = {}  # by pathspec: how far the history has been read
    edits_read: set[str] = set()  # so that a rebased copy of one is not taken for a new act
    ever: dict[str, Access] = {}  # each [access] rule that was intended at some time

    def edit(self, path: str, old: Protections, new: Protections) -> None:
        self.intended[path] = self.intended.get(path, NONE).after(old, new)
        self.ever |= old.access | new.access


class FileRules(Struct, frozen=True):
    written: Protections  # what the file says now
    intended: Protections
    lifted: dict[str, Access]

    @property
    def lost(self) -> Protections:
        return self.intended.without(self.written)


def follow_intent(store: Store, ignore_files: Iterable[str]) -> dict[str, FileRules]:
    """By file. The caller holds the lock."""
    file = store.own_file("intent")
    intent = _load(file)
    before = msgspec.json.encode(intent, order="sorted")
    head = store.head()
    local = sorted({*filter(None, [head]), *store.refs("refs/heads/").values()})
    # A remote may be another project's, with a .gitignore that was never meant for these notes.
    tips = {CONFIG_FILE: sorted({*local, *store.refs("refs/remotes/").values()}), IGNORE_FILES: local}
    staged, read_before = _staged(store), set(intent.edits_read)
    for pathspec, wanted in tips.items():
        for name, path, old, new in _committed_edits(store, pathspec, wanted, intent.tips.get(pathspec, [])):
            # Committing what a checkout left in the file, as a timer does, is no act of a person.
            look = intent.looks.get(path)
            if name not in read_before and not (
                look and look.written == new and _is_from_git(store, path, look)
            ):
                intent.edit(path, old, new)
            intent.edits_read.add(name)
    intent.tips, found = tips, {}
    for path in sorted({CONFIG_FILE, *ignore_files, *intent.intended}):
        data = _read(store, path)
        written = None if data is None and _is_stashed(store, path) else _protections(path, data)
        if written is not None:
            _follow_file(store, intent, path, written, staged.get(path))
        intended = intent.intended.get(path, NONE)
        lifted = {key: level for key, level in intent.ever.items() if key not in intended.access}
        found[path] = FileRules(written or NONE, intended, lifted if path == CONFIG_FILE else {})
    if (after := msgspec.json.encode(intent, order="sorted")) != before and store.writable:
        durable.write_whole(file, after)
    return found


def _follow_file(
    store: Store, intent: Intent, path: str, written: Protections, entry: tuple[str, int] | None
) -> None:
    head, look = store.head(), intent.looks.get(path)
    staged = (_stored(store, path, entry[0]) if entry else NONE) or (look.staged if look else NONE)
    # git's index has the time of each file that git wrote.
    saved_at = (store.stamp(path) or (0, 0))[1]
    by_git = bool(entry and saved_at == entry[1]) or bool(look and _is_from_git(store, path, look))
    if look and (
        _is_from_git(store, path, look) or (not by_git and (look.from_git or look.staged == staged))
    ):
        old = look.written
    elif look and look.head and head and look.head != head and store.is_ancestor(look.head, head):
        # What was typed and removed again between two commits is in neither.
        old = staged.after(NONE, look.written.without(look.staged))
    else:
        old = staged
    if not store.operation_under_way():
        intent.edit(path, old, written)
    has_lost = intent.intended.get(path, NONE).without(written) != NONE
    intent.looks[path] = _Look(written, staged, head, saved_at if by_git and has_lost else 0)


def _is_from_git(store: Store, path: str, look: _Look) -> bool:
    return bool(look.from_git) and look.from_git == (store.stamp(path) or (0, 0))[1]


def _is_stashed(store: Store, path: str) -> bool:
    """As `git stash -u` leaves a file that git does not track: in the stash's third parent."""
    stash = store.read_commit(store.resolve("refs/stash")[1] or "")
    return bool(stash and len(stash.parents) == 3 and store.file_at(stash.parents[2], path))


def _committed_edits(
    store: Store, pathspec: str, tips: list[str], read: list[str]
) -> Iterator[tuple[str, str, Protections, Protections]]:
    """Oldest first: a name that outlasts a rebase, the file, and its rules before and after."""
    if not set(tips) - set(read):
        return
    order = ("--reverse", "--author-date-order", "--full-history", "--no-merges", "--ignore-missing")
    span = "".join(f"{each}\n" for each in (*tips, *(f"^{tip}" for tip in read))).encode()
    if not (commits := run_git(store.root, "rev-list", *order, "--stdin", "--", pathspec, input=span).stdout):
        return
    options = ("--stdin", "--root", "-r", "-z", "--no-renames", "--relative")
    listing = run_git(store.root, "diff-tree", *options, "--", pathspec, input=commits).stdout
    commit = None
    for id, old_blob, new_blob, path in _CHANGE.findall(os.fsdecode(listing)):
        commit = store.read_commit(id) if id else commit
        old, new = _stored(store, path, old_blob) or NONE, _stored(store, path, new_blob)
        if commit and new is not None and new != old:
            edit = commit.mark, commit.subject, path, new.without(old), old.without(new)
            yield sha1(msgspec.json.encode(edit)).hexdigest()[:16], path, old, new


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
