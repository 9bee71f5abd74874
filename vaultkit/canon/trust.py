"""Which sources of vaultkit.toml a person has allowed on this machine. Nothing of it is ever cloned."""

import os
from hashlib import sha256
from pathlib import Path

import msgspec

from vaultkit.canon.settings import Declaration
from vaultkit.errors import VaultError

_SCRIPTS = (".py", ".sh", ".bash", ".zsh", ".js", ".mjs", ".ts", ".rb", ".pl", ".php", ".ps1", ".bat", ".cmd")


class Trust:
    """One small file for each trusted source, holding the hash of what the person saw."""

    def __init__(self, root: Path, own_dir: Path) -> None:
        self._root, self._folder = root, own_dir / "trusted"

    def covers(self, name: str, source: Declaration) -> bool:
        if source.notes:
            return True
        file = self._file(name)
        return file.is_file() and file.read_bytes() == self._fingerprint(source)

    def grant(self, name: str, source: Declaration) -> None:
        self._folder.mkdir(parents=True, exist_ok=True)
        self._file(name).write_bytes(self._fingerprint(source))

    def revoke(self, name: str) -> None:
        self._file(name).unlink(missing_ok=True)

    def code_of(self, source: Declaration) -> list[Path]:
        """Files whose change withdraws trust: an instance module, and a command's scripts in the vault."""
        if source.instance:
            return [self._root / os.path.expanduser(source.module[0])]
        named = (Path(os.path.normpath(self._root / word)) for word in source.command)
        return [
            file
            for place, file in enumerate(named)
            if file.is_relative_to(self._root)
            and os.path.isfile(file)
            and (place == 0 or file.suffix.lower() in _SCRIPTS or _has_shebang(file))
        ]

    def _fingerprint(self, source: Declaration) -> bytes:
        code = [file.read_bytes() if file.is_file() else None for file in self.code_of(source)]
        return sha256(msgspec.json.encode([source, code], order="sorted")).hexdigest().encode()

    def _file(self, name: str) -> Path:
        # Several vaults may share one repository.
        place = os.path.relpath(self._root, self._folder)
        return self._folder / sha256(os.fsencode(f"{place}\0{name}")).hexdigest()[:32]


def untrusted(name: str) -> VaultError:
    return VaultError(
        "untrusted",
        f'The source "{name}" is new or has changed, so it is not read. '
        "A person can allow it with `vaultkit trust`.",
    )


def _has_shebang(file: Path) -> bool:
    with file.open("rb") as opened:
        return opened.read(2) == b"#!"
