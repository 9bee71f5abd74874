"""Merges two branches of a vault's history, file by file. Whatever clashes, both versions are kept."""

from datetime import UTC, datetime
from functools import cached_property
from itertools import count
from posixpath import dirname, splitext

from vaultkit.config import CONFIG_FILE, MAX_FILE_BYTES
from vaultkit.errors import VaultError
from vaultkit.features.conversations import merge_conversation
from vaultkit.features.sync.merged_links import Names, Origin, holds_links, relinked
from vaultkit.features.sync.settings_merge import SettingsMerge, merge_patterns, with_rules_for_copies
from vaultkit.index.read.conversations import CONVERSATION
from vaultkit.index.read.periodic_notes import is_journal
from vaultkit.notes.identity import id_property
from vaultkit.notes.merge import Labels, Merged, merge_journal, merge_lines, merge_texts
from vaultkit.notes.note import Note
from vaultkit.notes.parse import parse_note
from vaultkit.notes.properties import set_properties
from vaultkit.notes.text import decode, encode
from vaultkit.obsidian import Obsidian
from vaultkit.store import Commit, Recorded, Store, run_git
from vaultkit.store.trees import Trees

_MARKED = "both versions stand in it, between <<<<<<< and >>>>>>>"
_COPY = "conflicted copy"


class Side:
    """What one commit made of the base."""

    def __init__(self, store: Store, base: str | None, commit: str) -> None:
        self._store, self._base, self.commit = store, base, commit
        trees = Trees(store.repo)
        self.changed = {
            name.decode(errors="surrogateescape"): (old, new)
            for name, old, new in trees.differences(trees.of_commit(base), trees.of_commit(commit))
        }
        self.added = {path for path, (old, _) in self.changed.items() if not old}
        self.removed = {path for path, (_, new) in self.changed.items() if not new}

    def read(self, path: str) -> bytes | None:
        return self._store.file_at(self.commit, path)

    def place_of(self, path: str) -> str:
        """Where a file of the base is now."""
        return self._moves.get(path, path) if path in self.removed else path

    def label(self, path: str) -> str:
        """Tells this side's version of a file from the other's, in words that are true on any device."""
        if not (commit := self._last_commits.get(path)):
            return f"as of commit {self.commit[:10]}"
        who = " ".join((commit.trailer("Actor") or commit.author).split())
        when = datetime.fromtimestamp(commit.time, UTC)
        return f"{when:%Y-%m-%d %H:%M} UTC, by {who}, commit {commit.id[:10]}"

    @cached_property
    def paths(self) -> set[str]:
        return set(self._store.tree(self.commit))

    @cached_property
    def _history(self) -> list[tuple[Commit, list[Recorded]]]:
        """Since the base, oldest first."""
        commits = self._store.commits(self.commit, [self._base] if self._base else [])
        return [(commit, self._store.recorded(commit)) for commit in reversed(commits)]

    @cached_property
    def _last_commits(self) -> dict[str, Commit]:
        return {each.path: commit for commit, recorded in self._history for each in recorded}

    @cached_property
    def _moves(self) -> dict[str, str]:
        if not self._base or not self.added:
            return {}
        origins: dict[str, str] = {}
        for _, recorded in self._history:
            moved = [(each.previous, each.path) for each in recorded if each.previous]
            origins |= {new: origins.get(old, old) for old, new in moved}
        moves = {old: new for new, old in origins.items() if old in self.removed and new in self.added}
        if lost := self.removed - moves.keys():
            by_id = {
                _note(path, self.read(path)).id: path for path in sorted(self.added - set(moves.values()))
            }
            for path in sorted(lost):
                if (id := _note(path, self._store.file_at(self._base, path)).id) and id in by_id:
                    moves[path] = by_id.pop(id)
        return moves


class BranchMerge:
    """`files` is what must change in `ours`; `conflicts` says, by path, what a person should look at."""

    def __init__(self, store: Store, base: str | None, ours: str, theirs: str, obsidian: Obsidian) -> None:
        self._store, self._base, self._obsidian = store, base, obsidian
        self.ours, self.theirs = Side(store, base, ours), Side(store, base, theirs)
        self.files: dict[str, bytes | None] = {}
        self.conflicts: dict[str, str] = {}
        self._arrivals: dict[str, bytes] = {}
        self._followed: set[str] = set()
        self._copies: dict[str, str] = {}  # each conflicted copy, with its original
        for path, entries in self.theirs.changed.items():
            if not all(entry.is_file for entry in entries if entry):
                message = (
                    f'The other device changed "{path}", a symlink or submodule. Use `git pull` this once.'
                )
                raise VaultError("git_state", message)
        for path in sorted(self.theirs.changed.keys() - self.theirs.added):
            self._follow(path)
        for path in sorted(self.theirs.added - self._followed):
            self._arrive(path, self.theirs.read(path) or b"")
        for path, data in self._arrivals.items():
            self._place(path, data)
        if self.ours.changed:
            self._repair_links()
        self._protect_copies()

    def _arrive(self, path: str, data: bytes) -> None:
        """A conversation that both sides took stays one note, though its client retitled it in between."""
        folder, twin = dirname(path), None
        # A rule that the other device added may hide it by its name.
        if folder in self._new_conversations and CONFIG_FILE not in self.theirs.changed:
            twin = self._new_conversations[folder].get(_note(path, data).id or "")
        if twin and twin not in self.theirs.paths and path not in self.ours.paths:
            self.files[twin] = self._merged(twin, b"", self._present(twin) or b"", data, twin, path)
        else:
            self._arrivals[path] = data

    @cached_property
    def _new_conversations(self) -> dict[str, dict[str, str]]:
        """The paths of those that ours added, by folder and id."""
        found: dict[str, dict[str, str]] = {}
        for path in sorted(path for path in self.ours.added if "/conversations/" in path):
            if (note := _note(path, self.ours.read(path))).type == CONVERSATION and note.id:
                found.setdefault(dirname(path), {})[note.id] = path
        return found

    def _protect_copies(self) -> None:
        """A rule that names a file would miss the copy beside it."""
        if self._copies and (settings := self._present(CONFIG_FILE)):
            asked = "\0".join(f"./{path}" for path in self._copies.values()).encode()
            options = ("--stdin", "-z", "--no-index")
            answer = run_git(self._store.work_tree, "check-ignore", *options, input=asked, check=False).stdout
            ignored = {path.removeprefix("./") for path in answer.decode().split("\0")}
            if text := with_rules_for_copies(decode(settings), self._copies, ignored):
                self.files[CONFIG_FILE] = encode(text, settings)

    def _repair_links(self) -> None:
        """Each side wrote its links without knowing of the other's moves."""
        ours: dict[str, str] = {}
        theirs: dict[str, str] = {}
        for path in self.ours.removed | self.theirs.removed:
            here, there = self.ours.place_of(path), self.theirs.place_of(path)
            if here != there:
                ours[here] = theirs[there] = there if here == path else here
        if not ours:
            return
        origins: dict[str, list[Origin]] = {}
        for side, moves in ((self.ours, ours), (self.theirs, theirs)):
            names = Names(side.paths)
            for path in filter(holds_links, side.changed.keys() & side.paths):
                origin = Origin(path, side.read(path) or b"", names, moves)
                origins.setdefault(moves.get(path, path), []).append(origin)
        gone = {path for path, data in self.files.items() if data is None}
        names = Names((self.ours.paths | self.files.keys()) - gone)
        for path, versions in origins.items():
            data = self._present(path)
            if not data or len(data) > MAX_FILE_BYTES:
                continue
            if (new := relinked(path, data, versions, names)) != data:
                self.files[path] = new

    def _follow(self, path: str) -> None:
        """A file of the base that they changed, moved or removed."""
        if path not in self.ours.changed:
            self.files[path] = self.theirs.read(path)
            return
        here, there = self.ours.place_of(path), self.theirs.place_of(path)
        mine, other = self.ours.read(here), self.theirs.read(there)
        self._followed.add(there)
        if other is None:
            if mine is not None:
                self.conflicts[here] = "removed on the other device but changed here, so it is kept"
        elif mine is None:
            self._arrivals[there] = other
            self.conflicts[there] = "removed here but changed on the other device, so it is back"
        else:
            place = there if here == path else here
            base = self._store.file_at(self._base or "", path) or b""
            merged = self._merged(place, base, mine, other, here, there)
            if place == here:
                self.files[here] = merged
            else:
                self.files[here], self._arrivals[place] = None, merged
            if there not in (path, place):
                self.conflicts.setdefault(here, f"the other device named it {there}")

    def _place(self, path: str, data: bytes) -> None:
        """A file that is new at this path, which ours may have taken too."""
        mine = self._present(path)
        if mine is None:
            self.files[path] = data
            return
        one, other = _note(path, mine), _note(path, data)
        if one.id and other.id and one.id != other.id:
            same_id = encode(set_properties(decode(data), {id_property(other.properties): one.id}), data)
            # Two devices that each start an initiative mean the same one.
            if same_id != mine and not one.type == other.type == "initiative":
                self._keep_beside(path, data)
                return
            data = same_id
        self.files[path] = self._merged(path, b"", mine, data, path, path)

    def _merged(self, path: str, base: bytes, mine: bytes, other: bytes, here: str, there: str) -> bytes:
        """`here` and `there` are the file's paths on the two sides."""
        if other in (base, mine):
            return mine
        if mine == base:
            return other
        if path == CONFIG_FILE:
            return self._merged_settings(base, mine, other)
        if path.rpartition("/")[2] == ".gitignore":
            lines = (each.decode("utf-8-sig", "surrogateescape").splitlines() for each in (base, mine, other))
            return "".join(f"{line}\n" for line in merge_patterns(*lines)).encode(errors="surrogateescape")
        labels = self.ours.label(here), self.theirs.label(there)
        is_new_journal = not base and is_journal(self._obsidian, path)
        if (merged := _merged_text(path, labels, base, mine, other, is_new_journal=is_new_journal)) is None:
            self._keep_beside(path, other)
            return mine
        if not merged.clean:
            self.conflicts[path] = _MARKED
        return encode(merged.text, mine)

    def _merged_settings(self, base: bytes, mine: bytes, other: bytes) -> bytes:
        texts = decode(base), decode(mine), decode(other)
        merged = SettingsMerge(*texts, self.ours.paths | self.theirs.paths)
        if merged.clashes:
            self._keep_beside(CONFIG_FILE, other)
            self.conflicts[CONFIG_FILE] = (
                f"both changed {', '.join(merged.clashes)}; {self.conflicts[CONFIG_FILE]}"
            )
        return encode(merged.text, mine)

    def _keep_beside(self, path: str, data: bytes) -> None:
        stem, ending = splitext(path)
        mark = f"{_COPY} {self.theirs.commit[:7]}"
        marks = (f"{mark} {number}" if number > 1 else mark for number in count(1))
        copies = (f"{stem} ({each}){ending}" for each in marks)
        copy = next(each for each in copies if self._present(each) is None)
        self.files[copy], self._copies[copy] = data, path
        self.conflicts[path] = f"the other device's version is beside it, as {copy}"

    def _present(self, path: str) -> bytes | None:
        return self.files[path] if path in self.files else self.ours.read(path)


def conflict_in(path: str, data: bytes) -> str | None:
    """What a merge on another device left to settle in this file."""
    if f" ({_COPY} " in path.rpartition("/")[2]:
        return "it is one of two versions; the other is beside it"
    problems = _note(path, data).problems if b"\n>>>>>>> " in data else ()
    return _MARKED if any(each.kind == "conflict_markers" for each in problems) else None


def _merged_text(path: str, labels: Labels, *versions: bytes, is_new_journal: bool) -> Merged | None:
    """None if the two versions cannot stand in one file."""
    # Any other file may have a structure that a merge by line would break.
    is_note = path.lower().endswith(".md")
    is_mergeable = is_note or path.rpartition("/")[2] == ".gitattributes"
    if not is_mergeable or max(map(len, versions)) > MAX_FILE_BYTES:
        return None
    try:
        base, ours, theirs = map(decode, versions)
        if is_new_journal:
            return merge_journal(ours, theirs, labels)
        if is_note:
            is_conversation = all(_note(path, each).type == CONVERSATION for each in versions[1:])
            return (merge_conversation if is_conversation else merge_texts)(base, ours, theirs, labels)
        merged = merge_lines(base, ours, theirs)
    except (UnicodeDecodeError, VaultError):
        return None
    return merged if merged.clean else None


def _note(path: str, data: bytes | None) -> Note:
    try:
        return parse_note(decode(data), UTC) if data and path.lower().endswith(".md") else Note()
    except UnicodeDecodeError:
        return Note()
