"""Keeps the copy of Obsidian's settings in vaultkit.toml up to date, for devices that lack their files."""

from contextlib import suppress

import msgspec

from vaultkit.config import CONFIG_FILE, is_blank_config, parse_config
from vaultkit.errors import VaultError
from vaultkit.notes.text import decode, encode
from vaultkit.obsidian import Table, read_settings
from vaultkit.store import Store, durable

_LAST_COPIED = "obsidian-settings.json"


def copy_obsidian_settings(store: Store) -> None:
    """Writes the file, which is then committed like any hand edit.

    Only what has changed here since the last copy is written. Otherwise two devices that differ would
    overwrite each other's at every sync.
    """
    here, record = read_settings(store.root), store.own_dir / _LAST_COPIED
    before: Table = {}
    with suppress(OSError, msgspec.DecodeError):
        before = msgspec.json.decode(record.read_bytes(), type=Table)
    if here == before:
        return
    import tomlkit

    file = store.root / CONFIG_FILE
    with store.lock():
        present = file.read_bytes() if file.is_file() else b""
        if is_blank_config(present):
            return
        document = tomlkit.parse(decode(present))
        key = next((key for key in document if key.lower() == "obsidian"), "obsidian")
        copy = document.unwrap().get(key, {})
        if (wanted := _changed(copy, before, here)) != copy:
            document[key] = wanted
            text = tomlkit.dumps(document)
            if _but_for_the_copy(text.encode()) != _but_for_the_copy(present):
                raise VaultError("format", f"{CONFIG_FILE}: [obsidian] cannot be updated. Delete that table.")
            durable.write_whole(file, encode(text, present))
        record.parent.mkdir(exist_ok=True)
        durable.write_whole(record, msgspec.json.encode(here))


def _changed(copy: Table, before: Table, here: Table) -> Table:
    kept = {key: value for key, value in copy.items() if key in here or key not in before}
    return kept | {key: value for key, value in here.items() if value != before.get(key)}


def _but_for_the_copy(data: bytes) -> object:
    return msgspec.structs.replace(parse_config(data), obsidian=None)
