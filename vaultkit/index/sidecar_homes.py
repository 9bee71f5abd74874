"""Every folder that has held this vault's sidecar, so that a purge finds those of other processes too."""

import os
import shutil
from contextlib import suppress
from hashlib import sha1
from pathlib import Path

from vaultkit.index.sidecar import sidecar_home
from vaultkit.store import Store


def remember_home(store: Store, home: Path) -> None:
    if home.is_relative_to(store.root):
        return
    # A vault may be read-only, and then this process could not purge it either.
    with suppress(OSError):
        (records := store.own_dir / "sidecars").mkdir(parents=True, exist_ok=True)
        (records / sha1(os.fsencode(home)).hexdigest()).write_bytes(os.fsencode(home))


def delete_sidecars(store: Store) -> list[Path]:
    """Catalogs, text indexes and vectors. Gives the builds that stay, as on Windows those that are open."""
    homes = {Path(os.fsdecode(each.read_bytes())) for each in store.own_dir.glob("sidecars/*")}
    homes |= {sidecar_home(store.root), store.root / ".vaultkit"}
    builds: list[Path] = []
    for home in sorted(home for home in homes if home.is_absolute() and not home.is_symlink()):
        with suppress(OSError):
            (home / "current").unlink()
        builds += home.glob(f"{'[0-9a-f]' * 12}-{'[0-9a-f]' * 8}")
    for build in builds:
        shutil.rmtree(build, ignore_errors=True)
    return [build for build in builds if any(each.is_file() for each in build.rglob("*"))]
