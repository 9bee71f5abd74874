"""Where a verb may put a note."""

import os

from vaultkit.core.stage import require_inside
from vaultkit.core.transaction import Transaction
from vaultkit.errors import VaultError
from vaultkit.notes.names import fold, legal_name


def checked_folder(tx: Transaction, folder: str) -> str:
    """A caller's folder as a path in the vault; "" is its root. One that exists keeps its spelling."""
    folder = folder.strip().replace("\\", "/").removeprefix("./").rstrip("/")
    if folder in ("", "."):
        return ""
    require_inside(folder)
    parts: list[str] = []
    for part in folder.split("/"):
        above = tx.store.root.joinpath(*parts)
        if os.path.isdir(above / part) and tx.store.is_spelt_so("/".join((*parts, part))):
            parts.append(part)
            continue
        existing = os.listdir(above) if os.path.isdir(above) and not above.is_symlink() else []
        if same := [name for name in sorted(existing) if fold(name) == fold(part)]:
            parts.append(same[0])
        elif " ".join(fold(part).split()) == fold(legal := legal_name(part)):
            parts.append(part)
        else:
            message = (
                f'"{part[:200]}" is no folder name that every system and every link allows. Try "{legal}".'
            )
            raise VaultError("usage", message)
    return "/".join(parts)


def require_findable(tx: Transaction, path: str) -> None:
    kind = tx.view.index.rules.kind(path)
    if kind == "ignored":
        raise VaultError(
            "forbidden", f"{path} matches `ignore` in vaultkit.toml, so it could not be found again."
        )
    if kind == "template":
        tx.notices.append("In the templates folder it is a template: no list or search shows it.")
