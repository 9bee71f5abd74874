"""Tells the formats apart by what they hold."""

from pathlib import Path

from vaultkit.errors import VaultError
from vaultkit.features.transfer import basic_memory, claude_code, folder, kaeru, memory_server
from vaultkit.features.transfer.bundle import Bundle, is_note


def read_source(source: Path, initiative: str | None) -> Bundle:
    if not (source.is_dir() or source.is_file()):
        raise VaultError("not_found", f"There is no file or folder at {source}.")
    if source.is_file() and not is_note(source.name):
        return memory_server.read(source)
    found = folder.read(source)
    if kaeru.recognises(found):
        return kaeru.convert(found, source)
    if basic_memory.recognises(found):
        return basic_memory.convert(found)
    return claude_code.convert(found, initiative) if claude_code.recognises(found) else found
