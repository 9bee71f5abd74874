"""What is purged, a text or a note, and what that makes of each file and commit message."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, takewhile
from urllib.parse import quote, unquote_to_bytes

import msgspec

from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.features.purge.copies import Copies, stands_for
from vaultkit.index.health import blob_on_disk
from vaultkit.index.read.conversations import later_parts
from vaultkit.index.read.history import versions_with_pending_move
from vaultkit.index.read.node import Node, name_of
from vaultkit.index.read.where import EVERYTHING
from vaultkit.notes.literal import disarmed
from vaultkit.notes.names import legal_name, title_from
from vaultkit.notes.resolution import name_key
from vaultkit.notes.text import clean
from vaultkit.store import Commit, File, blob_id
from vaultkit.store.filters import Locked

_SHORTEST_TEXT = 4
_TELLING_LETTERS = 24
_MOST_LINES = 20
# A text that is purged can occur in these by chance, as a PIN can in a commit id.
_OUR_TRAILERS = (
    rb"(?m)^(Recorded-At: [-+:.T\d]+|(?:Role|Verb): \w+$"
    rb"|Conversation: [-\w ]+$"
    rb"|Known-As: [0-9a-f ]+$|(?:Session|Undoes|Skips|Accepted|Purged|Proposal): [0-9a-f]+\b)"
)
_NAMING_FILES = ("Accepted", "Undoes", "Skips")
_PURGED_NAME = "(purged)"


class TextTarget:
    kind = "text"

    def __init__(self, text: str, head: str | None) -> None:
        self._text = text = clean(text).strip()
        # The suffix keeps apart two files whose names were purged one after the other. It is the same in
        # the preview and when a purge is run again, and says nothing of the text.
        self._marker = f"PURGED-{(head or '0000')[:4].upper()}".encode()
        if len(text) < _SHORTEST_TEXT or text.encode() in self._marker:
            raise VaultError("usage", f"Give the whole text to purge, {_SHORTEST_TEXT} characters or more.")
        spellings = sorted(_spellings(text), key=len, reverse=True)
        self._pattern = re.compile(b"|".join(re.escape(each.encode()) for each in spellings))
        self._names: dict[bytes, bytes] = {}
        self._compile_names()

    def learn_names(self, holders: Iterable[File]) -> bool:
        """Finds the notes whose names were made from the text, and keep some of it in another spelling.

        Such a name could be an ordinary word, so it goes only from paths, links and commit messages.
        """
        starts = {
            name_of(file.path): start for file in holders if (start := self._harmless_start(file)) is not None
        }
        for number, (name, start) in enumerate(sorted(starts.items()), 1):
            self._names[os.fsencode(name).lower()] = b"%s%s-%d" % (os.fsencode(start), self._marker, number)
        self._compile_names()
        return bool(starts)

    def kept(self, file: File, earlier: Callable[[], File | None]) -> File:
        """What is left of a file."""
        # A binary file may hold offsets, so it keeps its length.
        if b"\0" in file.data:
            return File(self.printable(file.path), self._pattern.sub(lambda it: b"X" * len(it[0]), file.data))
        return File(self.printable(file.path), self._purged(file.data))

    def message(self, commit: Commit, raw: bytes, touched: Sequence[bool]) -> bytes:
        pieces = re.split(_OUR_TRAILERS, raw)
        pieces[::2] = (self._purged(self._as_words.sub(self._new_name, each)) for each in pieces[::2])
        return b"".join(pieces)

    def is_in(self, data: bytes) -> bool:
        return self._pattern.search(data) is not None

    def printable(self, text: str) -> str:
        return os.fsdecode(self._purged(os.fsencode(text)))

    def _purged(self, data: bytes) -> bytes:
        return self._pattern.sub(
            self._marker, self._in_link.sub(self._new_name, data) if self._names else data
        )

    def _new_name(self, found: re.Match[bytes]) -> bytes:
        if plain := self._names.get(found[0].lower()):
            return plain
        escaped = self._names.get(unquote_to_bytes(found[0]).lower())
        return quote(escaped).encode() if escaped else found[0]

    def _compile_names(self) -> None:
        # A markdown link may spell any byte with a percent sign.
        spelt = (
            b"".join(b"(?:%s|%%%02x)" % (re.escape(bytes([byte])), byte) for byte in name)
            for name in sorted(self._names, key=len, reverse=True)
        )
        names = b"|".join(spelt) or rb"(?!)"
        end = rb"(?: \(part \d+\))?(?:\][](]|\\?\||#|\.md\b)"  # A conversation's parts bear its name too.
        self._in_link = re.compile(rb"""(?i)(?<![^\[/"(<])(?:%s)(?=%s)""" % (names, end))
        self._as_words = re.compile(rb"(?i)(?<!\w)(?:%s)(?!\w)" % names)

    def _harmless_start(self, file: File) -> str | None:
        """What stands before the text in the note's name. None if the name does not come from the text."""
        name = name_of(file.path)
        if not file.path.endswith(".md") or self.is_in(os.fsencode(name)):
            return None
        # A name may be cut off inside the text, and loses signs that are markup or illegal in a file name.
        for found in islice(self._pattern.finditer(file.data), _MOST_LINES):
            line = file.data[file.data.rfind(b"\n", 0, found.start()) + 1 : found.end() + 2000]
            was, without = (
                legal_name(title_from(each.decode(errors="replace").partition("\n")[0]))
                for each in (line, self._pattern.sub(self._marker, line))
            )
            # A conversation's name has its day in front, and may have a tag and a part behind.
            made = re.fullmatch(rf"([-\d]{{10}} )?{re.escape(was)}(?: \((?:part )?[\da-f ]+\))*", name)
            if made and not without.startswith(was):
                pairs = zip(was.split(), without.split(), strict=False)
                same = takewhile(lambda pair: pair[0] == pair[1], pairs)
                return (made[1] or "") + "".join(f"{word} " for word, _ in same)
        letters = re.findall(r"[^\W_]", unicodedata.normalize("NFC", self._text))[:_TELLING_LETTERS]
        chosen = re.search(r"[\W_]*".join(letters), name) if len(letters) >= _SHORTEST_TEXT else None
        return name[: chosen.start()] if chosen else None


class NoteTarget:
    """One note under all its names. Another note that has held one of its paths is left alone."""

    kind = "note"

    def __init__(
        self, view: View, node: Node | None, stray: File | None = None, elsewhere: Iterable[str] = ()
    ) -> None:
        """`stray` is a copy that was named by the caller. `elsewhere` are its blobs in clouds."""
        parts = [node, *later_parts(view, node)] if node else []
        nodes = [version for part in parts for version in versions_with_pending_move(view, part)]
        strays = [stray] if stray else []
        self._versions = {(each.path, each.blob) for each in nodes}
        self._versions |= {(each.path, blob_id(each.data)) for each in strays}
        # Behind a git filter, a file's bytes are not those that were committed.
        self._versions |= {
            (each.path, blob_on_disk(view.index, each.path)) for each in nodes if each.is_present
        }
        self._paths = {path for path, _ in self._versions}
        self._blobs = {*elsewhere, *(blob for _, blob in self._versions)} - {blob_id(b"")}
        # Held here, since the last look comes after the sidecar is gone.
        self._others = {(each.path, each.blob) for each in view.versions(EVERYTHING)} - self._versions
        self._other_blobs = {blob for path, blob in self._others if not stands_for(path)} - self._blobs
        ids = {each.id for each in nodes if each.id}
        spelt = "|".join(ids).encode()
        self._id = re.compile(rb"""(?mi)^(?:vaultkit_)?id: *["']?(?:%s)""" % spelt) if ids else None
        last = node.path if node else strays[0].path
        is_alone = all(name_key(path) != name_key(last) for path, _ in self._others)
        is_trashed = node is not None and not node.is_present and is_alone
        self.copies = Copies(chain(_texts(view, nodes), strays), ids, last, is_trashed=is_trashed)
        self._commits: set[str] = set()
        self._untouched: set[str] = set()

    def kept(self, file: File, earlier: Callable[[], File | None]) -> File | None:
        """None if the file goes. `earlier` gives the version that it grew from."""
        version = file.path, blob_id(file.data)
        if version in self._versions:
            return None
        if version[1] in self._other_blobs or file not in self.copies:
            if version in self._others:
                return file
            # The index knows nothing of it: it is in a stash, a proposal, another branch or the trash.
            before = earlier()
            grew_from_it = (before.path, blob_id(before.data)) in self._versions if before else None
            if not (self.is_in(file.data) or grew_from_it or (before is None and file.path in self._paths)):
                return file
        self._versions.add(version)
        self._paths.add(file.path)
        return None

    def message(self, commit: Commit, raw: bytes, touched: Sequence[bool]) -> bytes:
        """What is left of a message. `touched` says, for each file of the commit, whether it is purged."""
        if any(touched):
            self._commits.add(commit.id)
        else:
            self._untouched.add(commit.id)
        # A stash repeats the subject of the commit under it.
        quoting = re.match(rb"(?:WIP|index|untracked files) on ", raw) and self._commits
        if not (any(touched) or quoting or any(map(commit.trailer, _NAMING_FILES))):
            return raw
        text = raw.decode(errors="surrogateescape")
        words, gap, trailers = text.rstrip("\n").rpartition("\n\n") if commit.trailers else (text, "", "")
        if touched and all(touched):
            words = f"{commit.trailer('Verb') or 'edit'}: {_PURGED_NAME}" + ("" if gap else "\n")
        elif any(touched) or quoting:
            names = sorted(self._paths | set(map(name_of, self._paths)), key=len, reverse=True)
            naming = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)")
            words = "\n".join(
                line if self._keeps_hidden(line) else naming.sub(_PURGED_NAME, line)
                for line in words.split("\n")
            )
        lines = [line + "\n" for line in trailers.splitlines() if not self._names_it(line, any(touched))]
        return (words + gap + "".join(lines)).encode(errors="surrogateescape")

    def is_in(self, data: bytes) -> bool:
        return blob_id(data) in self._blobs or bool(self._id and self._id.search(data))

    def printable(self, text: str) -> str:
        return text

    def _keeps_hidden(self, line: str) -> bool:
        """A squash leaves the trailers of earlier commits among the words."""
        return line.lstrip().startswith("Follows: ") and not self._names_it(line.lstrip(), touched=True)

    def _names_it(self, trailer: str, touched: bool) -> bool:
        key, _, value = trailer.partition(": ")
        if key in _NAMING_FILES:
            # After a rebase the id is an old one, so only a commit that is known can clear the path.
            id, path = value[:40], value[41:]
            return path in self._paths and id not in self._untouched
        if key == "Follows":
            # While either file stays, the trailer may be what keeps a note hidden.
            return touched and all(path.strip('"') in self._paths for path in value.split(" -> "))
        if key == "Renamed":
            return touched and value.partition(" -> ")[2].strip('"') in self._paths
        return key == "Needs-Approval" and any(path in value for path in self._paths)


Target = TextTarget | NoteTarget


def _texts(view: View, nodes: Iterable[Node]) -> Iterator[File]:
    for node in nodes:
        if node.path.lower().endswith(".md") and len(node.blob) == 40:
            try:
                data = view.data(node)
            except Locked:
                data = view.index.store.blob(node.blob)
            yield File(node.path, data)


def _spellings(text: str) -> set[str]:
    """The text as an editor, YAML, JSON or a file name may have stored it."""
    found = set()
    for form in (text, unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)):
        found |= {form, form.replace("\n", "\r\n"), form.replace("'", "''"), disarmed(form)}
        found.add(msgspec.json.encode(form).decode()[1:-1])
    # A name that has lost much of the text could be an ordinary word.
    with suppress(VaultError):
        if len(name := legal_name(text)) >= max(8, len(text) - 3):
            found.add(name)
    return found
