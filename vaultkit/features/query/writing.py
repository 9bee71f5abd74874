"""Stages a base, if it can be run."""

from vaultkit.core.transaction import Transaction
from vaultkit.errors import VaultError
from vaultkit.features.query.dispatch import check_base


def create_base(tx: Transaction, name: str, text: str, folder: str | None) -> str:
    """Gives its path."""
    # Not at the top, since reads would then load the parser too.
    from vaultkit.editing.new_notes import free_name
    from vaultkit.editing.other_files import file_name
    from vaultkit.editing.places import checked_folder, require_findable

    place = checked_folder(tx, tx.view.config.folders.memory if folder is None else folder)
    file = file_name(name, ".base")
    free_name(tx, file, ())
    path = f"{place}/{file}".lstrip("/")
    require_findable(tx, path)
    if tx.read(path) is not None:
        message = f"{path} cannot be written. Choose another name."
        raise VaultError("forbidden" if tx.view.hide else "exists", message)
    write_base(tx, path, text)
    return path


def write_base(tx: Transaction, path: str, text: str) -> None:
    from vaultkit.notes.properties import as_lines

    check_base(text := as_lines(text))
    tx.write(path, text)
