"""Recognising a file that has moved where git does not: edited on the way, or never committed."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from msgspec import Struct

from vaultkit.config import MAX_FILE_BYTES
from vaultkit.errors import VaultError
from vaultkit.index.access.versions import Version, Versions
from vaultkit.index.build.past_files import read_past
from vaultkit.index.schema import NOW
from vaultkit.notes.resemblance import TELLING_PAIRS, Candidates, Pairs, resembles, word_pairs
from vaultkit.store import Store, blob_id

_MOST_KEPT, _NEIGHBOURS = 500, 5


class Text(Struct, frozen=True):
    """What a file is recognised by."""

    path: str
    key: str  # of its name
    identities: frozenset[str]  # any of these is proof: its bytes, its id
    pairs: Pairs

    def lives_on_in(self, other: "Text") -> bool:
        return not self.identities.isdisjoint(other.identities) or resembles(self.pairs, other.pairs)


class Texts:
    def __init__(self, versions: Versions, store: Store) -> None:
        self._versions, self._store = versions, store
        self._pairs_by_blob: dict[str, Pairs] = {}

    def of(self, version: Version, *, hashed: bool = True) -> Text:
        """Without `hashed`, an attachment that is not committed is known by its size and time alone."""
        pairs = self._pairs(version) - self._boilerplate if version.content else frozenset()
        # Blank notes, and those that hold nothing but a template, are all alike.
        identities = {version.note_id, version.blob if pairs or not version.content else None}
        if not version.content and version.last == NOW and (stamp := self._store.stamp(version.path)):
            identities.add(f"{stamp[0]} {stamp[1]}")  # which a move keeps
            if hashed and not version.blob and 0 < stamp[0] <= MAX_FILE_BYTES:
                identities.add(self.blob_of(version))
        return Text(version.path, version.key, frozenset(filter(None, identities)), pairs)

    def blob_of(self, version: Version) -> str:
        return blob_id(self._read(version))

    def is_telling(self, old: Text, new: Version) -> bool:
        """Whether they still match without the layout that notes around them share, or an open one shows."""
        arrived = self.of(new)
        if old.key == arrived.key or not old.identities.isdisjoint(arrived.identities):
            return True
        holders = Counter[int]()
        paths = old.path, new.path
        for other in {each for path in paths for each in self._versions.beside(path, new.first, _NEIGHBOURS)}:
            is_open = not self._versions.strictness(self._versions.origin(other))
            holders.update(dict.fromkeys(self._pairs(other), 2 if is_open else 1))
        layout = {pair for pair, count in holders.items() if count > 1}
        return resembles(old.pairs - layout, arrived.pairs - layout)

    @cached_property
    def _boilerplate(self) -> Pairs:
        templates = self._versions.where("kind = 'template' AND kind != 'note'")
        return frozenset[int]().union(*map(self._pairs, templates))

    def _pairs(self, version: Version) -> Pairs:
        if version.blob not in self._pairs_by_blob:
            if len(self._pairs_by_blob) > _MOST_KEPT:
                self._pairs_by_blob.clear()
            data = self._read(version) if len(version.blob) == 40 else b""
            self._pairs_by_blob[version.blob] = word_pairs(data)
        return self._pairs_by_blob[version.blob]

    def _read(self, version: Version) -> bytes:
        try:
            if version.first == NOW:
                return self._store.read_scanned(version.path) or b""
            return read_past(self._versions.db, self._store, version.path, version.blob, version.first)
        except (OSError, VaultError):  # The indexer reports what cannot be read.
            return b""


class Departed:
    """Texts that have left their files, to be looked for in those that arrive."""

    def __init__(self, just_now: Iterable[Text], earlier: Iterable[Text] = ()) -> None:
        self._just_now = set(just_now)
        texts = [*self._just_now, *earlier]
        self._candidates = Candidates({text: text.pairs for text in texts})
        self._by_sign: dict[str, list[Text]] = defaultdict(list)
        for text in texts:
            for sign in (*text.identities, f"/{text.key}"):
                self._by_sign[sign].append(text)

    def found_in(self, arrived: Text) -> Iterator[Text]:
        """A text that left earlier needs more evidence than one that left as this one arrived."""
        for sign in arrived.identities:
            yield from self._by_sign.get(sign, ())
        for text in self._by_sign.get(f"/{arrived.key}", ()):
            if text.path != arrived.path if text in self._just_now else resembles(text.pairs, arrived.pairs):
                yield text
        for text in self._candidates.near(arrived.pairs):
            is_telling = text in self._just_now or len(text.pairs & arrived.pairs) >= TELLING_PAIRS
            if is_telling and resembles(text.pairs, arrived.pairs):
                yield text
