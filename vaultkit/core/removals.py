"""Decides which hand edits may be committed. A disappearance is no deletion until that is plain."""

from collections import Counter
from collections.abc import Collection, Iterable
from typing import Literal

from msgspec import Struct

from vaultkit.config import CONFIG_FILE, MAX_FILE_BYTES, is_blank_config
from vaultkit.index.indexer import Index
from vaultkit.index.kinds import is_dotted
from vaultkit.store import Store, run_git
from vaultkit.store.whereabouts import BACKUP_ENDINGS, Whereabouts, stands_for

# The trailer of a commit with removals. It says whether a person's `snapshot` made them.
REMOVALS, CONFIRMED = "Removals", "confirmed"
_MASS = 10
_BY_SNAPSHOT = "it waits for a person's `vaultkit snapshot`"
_BY_NAME = "To remove it from git and your other devices, run `vaultkit snapshot --remove` with its path"


class Hold(Struct, frozen=True):
    """Why a hand edit waits. But for a secret's, `detail` is for people: it may name a hidden place."""

    kind: Literal["secret", "placeholder", "half_move", "mass_removal"]
    detail: str


def secret_hold(secret: str) -> Hold:
    return Hold("secret", f"looks like a secret ({secret}), so {_BY_SNAPSHOT}")


def added_secret(index: Index, path: str, data: bytes) -> str | None:
    """What the guard finds in `data` that HEAD's version of the path lacks."""
    from vaultkit.notes.secrets import find_secrets, new_secrets

    if b"\0" in data[:8000] or not find_secrets(text := data.decode(errors="replace")):
        return None
    found = new_secrets(_committed(index.store, path).decode(errors="replace"), text)
    return f"{found[0].kind} on line {found[0].line}" if found else None


def why_not_covered(index: Index, path: str) -> str | None:
    """Why a snapshot leaves this path out."""
    if stands_for(path):
        return "is a placeholder"
    if is_dotted(path.removesuffix(".gitignore")):
        return "has a name or folder that starts with a dot"
    if index.rules.kind(path) == "ignored":
        return f"matches `ignore` in {CONFIG_FILE}"
    if index.is_open and index.access.rules.was_ignored(path):
        return "is ignored by a rule that its file has lost"
    if index.is_open and path.endswith((CONFIG_FILE, ".gitignore")) and path in index.access.lost():
        return "has lost rules that no person removed; `vaultkit init` brings them back"
    if (
        path == CONFIG_FILE
        and is_blank_config(index.store.read(path) or b"")
        and _committed(index.store, path)
    ):
        return "has lost its settings; `vaultkit init` brings them back"
    if path.lower().endswith(BACKUP_ENDINGS):
        return "is named like an editor's backup"
    if (index.store.stamp(path) or (0,))[0] > MAX_FILE_BYTES:
        return f"is over {MAX_FILE_BYTES >> 20} MB"
    return None


class HandEdits:
    """`ready` may be committed, once the secret guard has seen it; `held` waits."""

    def __init__(
        self,
        index: Index,
        among: Iterable[str] | None = None,
        *,
        guard: bool = True,
        confirmed: bool = False,
        remove: Collection[str] = (),
    ) -> None:
        """`confirmed` lets a mass removal through; `remove` are files and folders that a person gives up."""
        self._index, self._store = index, index.store
        edits = self._store.hand_edits(among)
        if among is not None and not all(map(self._store.stamp, edits)):
            edits = self._store.hand_edits()  # The other half of a move may be anywhere.
        stamps = {path: self._store.stamp(path) for path in edits}
        self.ready = {path for path in edits if not why_not_covered(index, path)}
        self.held: dict[str, Hold] = {}
        self.moves: dict[str, str] = {}  # old path to new, both ready
        self.gone = {path for path, stamp in stamps.items() if not stamp}
        self.removed_early: set[str] = set()  # of a held mass removal, committed before it showed as one
        self._present = stamps.keys() - self.gone
        blank = {path for path, stamp in stamps.items() if stamp and not stamp[0]} & self.ready
        if not (self.gone or blank):
            return
        found = Whereabouts(self._store, self.gone, self._present)
        for path in found.evicted:
            self._hold(path, Hold("placeholder", f"has a placeholder in its place. Download it. {_BY_NAME}"))
        for old, new in found.moves.items():
            self._judge_move(found, old, new, guard)
        if not confirmed:
            # Some sync services leave an empty file for one that they keep online.
            emptied = {path for path in blank if path in found.tracked and found.committed(path)}
            self._hold_if_many(found, ((self.gone & self.ready) - self.moves.keys()) | emptied)
        for path in self.gone:
            if any(f"{path}/".startswith(f"{each}/") for each in remove):
                self.held.pop(path, None)
                self.ready.add(path)

    def _judge_move(self, found: Whereabouts, old: str, new: str, guard: bool) -> None:
        obstacle = why_not_covered(self._index, new)
        if new not in self._present:
            ignored = self._store.is_ignored(new)
            obstacle = obstacle or ("is ignored by git" if ignored else "is staged or cannot be read")
        elif new in found.unchanged and obstacle and obstacle.startswith("is over"):
            obstacle = None  # git has these bytes already.
        if not obstacle and guard and new not in found.unchanged:
            data = self._store.read(new) or b""
            if (secret := added_secret(self._index, new, data)) and added_secret(self._index, old, data):
                self._hold(new, secret_hold(secret))
                self._hold(old, Hold("half_move", f"seems to have moved to {new}, and waits with it"))
                return
        if obstacle:
            detail = f"seems to have moved to {new}, which {obstacle}, so neither half is committed"
            self._hold(old, Hold("half_move", f"{detail}. {_BY_NAME}"))
        else:
            self.moves[old] = new
            self.ready |= {old, new}

    def _hold_if_many(self, found: Whereabouts, vanished: set[str]) -> None:
        if not vanished:
            return
        earlier = _removed_unconfirmed(self._store) - found.tracked.keys() - self._present
        # What vanished beside placeholders may be about to get its own.
        count = len(vanished | earlier | found.evicted)
        before = len((found.tracked.keys() | earlier) - {CONFIG_FILE})
        is_mass = count >= _MASS or (count > 1 and 2 * count > before)
        bare = {path: found.emptied_folder(path) for path in vanished | earlier}
        lost_from = Counter(bare.values())
        for path in vanished:
            if is_mass:
                cause = f"is one of {count} files that vanished or were emptied"
            elif bare[path] and lost_from[bare[path]] > 1:
                cause = f"vanished with all else in {bare[path]}, as if that were not mounted"
            elif found.unreadable and path in self.gone:
                cause = f"may have moved to {found.unreadable[0]}, which cannot be read"
            else:
                continue
            self._hold(path, Hold("mass_removal", f"{cause}, so {_BY_SNAPSHOT}"))
            self.removed_early = earlier

    def _hold(self, path: str, hold: Hold) -> None:
        self.ready.discard(path)
        self.held[path] = hold


def _committed(store: Store, path: str) -> bytes:
    head = store.head()
    return (head and store.file_at(head, path)) or b""


def _removed_unconfirmed(store: Store) -> set[str]:
    """In the last hour, and since a person last confirmed any: a folder can vanish file by file."""
    options = ("--since=1.hour.ago", f"--grep=^{REMOVALS}: ", "--no-show-signature", "--format=%H")
    removed: set[str] = set()
    for id in run_git(store.work_tree, "log", *options, "HEAD", "--").stdout.decode().split():
        if not (commit := store.read_commit(id)) or commit.trailer(REMOVALS) == CONFIRMED:
            break
        recorded = store.recorded(commit)
        removed |= {each.path for each in recorded if not each.blob} - {each.previous for each in recorded}
    return removed
