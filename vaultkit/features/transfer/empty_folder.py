"""Fills a folder outside the vault without ever touching a file that was there."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from vaultkit.errors import VaultError


@contextmanager
def filling(folder: Path) -> Iterator[None]:
    """Refuses a folder that holds anything. After a failure it is as it was, so the call can be repeated."""
    existed = folder.exists()
    if existed and (not folder.is_dir() or any(folder.iterdir())):
        raise VaultError("exists", f"{folder} is in use. Name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=existed)
    try:
        yield
    except BaseException:
        for made in list(folder.iterdir()) if existed else [folder]:
            if made.is_file():
                made.unlink()
            else:
                shutil.rmtree(made, ignore_errors=True)
        raise
