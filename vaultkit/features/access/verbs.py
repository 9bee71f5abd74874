"""Access: hiding notes from agents, and opening one that a rule has followed."""

from typing import Annotated

from vaultkit.config import CONFIG_FILE
from vaultkit.core.hand_edits import snapshot
from vaultkit.core.lookup import ANY_FILE, lookup, resolve
from vaultkit.core.protections import settings_with
from vaultkit.core.stage import require_inside
from vaultkit.core.transaction import Transaction
from vaultkit.declare.declaration import verb
from vaultkit.errors import VaultError
from vaultkit.index.access import literal_pattern
from vaultkit.notes.names import fold
from vaultkit.results import Written, counted
from vaultkit.store import REVEALED


@verb(for_people=True)
def hide(tx: Transaction, path: Annotated[str, "A folder or a note; end a new folder with /"]) -> Written:
    """Hide a folder or a note from agents, by a rule in vaultkit.toml."""
    folder = _folder(tx, path)
    place = folder or resolve(tx.view, path, ANY_FILE).path
    pattern = f"{literal_pattern(place)}/**" if folder else f"/{literal_pattern(place)}"
    tx.write(CONFIG_FILE, settings_with(tx.store, {pattern: "hidden"}))
    tx.notices.append(f'Agents cannot see {place}: "{pattern}" = "hidden".')
    # The longest pattern wins, so a rule that opens a part of the place still holds.
    rules = tx.view.index.access.rules
    inside = tx.store.scan(folder) if folder else [place]
    for rule in dict.fromkeys(map(rules.at, inside)):
        if rule.level != "hidden" and len(rule.pattern or "") > len(pattern):
            if not folder:
                raise VaultError("conflict", f"{rule} in {CONFIG_FILE} keeps {place} open. Change that rule.")
            tx.notices.append(f"{rule} keeps a part of it open.")
    return tx.commit(f"hide: {place}", CONFIG_FILE)


@verb(for_people=True)
def reveal(tx: Transaction, name: Annotated[str, "A note, or a folder for all in it"]) -> Written:
    """Open a note to agents that is restricted because of where it was or what it was made from.

    Its earlier versions stay hidden. The commit tells every clone.
    """
    index = tx.view.index
    folder = None if lookup(tx.view, name, ANY_FILE) else _folder(tx, name)
    place = f"{folder}/" if folder else resolve(tx.view, name, ANY_FILE).path

    def is_meant(path: str) -> bool:
        return fold(path).startswith(fold(place)) if folder else path == place

    paths = [each.path for each in index.access.followed() if is_meant(each.path)]
    folders = [f"{each}/" for each in index.access.followed_folders() if is_meant(f"{each}/")]
    rule = index.access.rules.at(f"{place}a note.md" if folder else place)
    if not (paths or folders):
        if rule.level == "write":
            return Written(path=place, paths=[], commit=None, notices=("It is open to agents already.",))
        raise VaultError("usage", f"{place} is restricted where it lies, by {rule}. Change that, or move it.")
    # The trailer names a path, so the file must be committed there.
    for path, hold in snapshot(index, paths).held.items():
        raise VaultError("git_state", f"Nothing was revealed: {path} {hold.detail}.")
    tx.notices.append(f"Revealed {counted(len(paths), 'file')}.")
    if rule.level != "write":
        tx.notices.append(f"{rule} still applies there.")
    trailers = tuple((REVEALED, each) for each in (*paths, *folders))
    return tx.commit(f"reveal: {place}", place, trailers=trailers, allow_empty=True)


def _folder(tx: Transaction, spelling: str) -> str | None:
    spelling = spelling.strip().replace("\\", "/").removeprefix("./")
    if not (folder := spelling.removesuffix("**").strip("/")) or folder == ".":
        raise VaultError("usage", "Name a folder or a note in the vault.")
    require_inside(folder)
    return folder if spelling.endswith(("/", "/**")) or (tx.store.root / folder).is_dir() else None
