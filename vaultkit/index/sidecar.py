"""Where the sidecar lives, and how it is replaced or deleted while other processes have it open.

Each build gets a folder of its own, and the file `current` names the one in use.
"""

import os
import re
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from hashlib import sha1
from pathlib import Path
from typing import Any

from vaultkit.errors import VaultError
from vaultkit.index.schema import TABLES
from vaultkit.notes.names import fold
from vaultkit.store import Store, durable

_BUILD_NAME = re.compile(r"[0-9a-f]{12}-[0-9a-f]{8}")


class Catalog(sqlite3.Connection):
    _is_masked: Callable[[int], bool]
    _failure: BaseException | None = None

    def rows_under_masks(
        self, sql: str, values: Sequence[Any], is_masked: Callable[[int], bool]
    ) -> list[Any]:
        """Runs SQL that may call masked(id). SQLite would hide what `is_masked` raises."""
        self._is_masked, self._failure = is_masked, None
        try:
            return self.execute(sql, values).fetchall()
        except sqlite3.OperationalError as error:
            if "user-defined function" not in str(error):
                raise
        # Only Ctrl-C can strike before `masked` has begun.
        raise self._failure or KeyboardInterrupt

    def masked(self, version: int) -> bool:
        try:
            return self._is_masked(version)
        except BaseException as failure:
            self._failure = failure
            raise

    def one(self, sql: str, *parameters: Any) -> Any:
        """The first column of the first row, if there is one."""
        row = self.execute(sql, parameters).fetchone()
        return row[0] if row else None

    def column(self, sql: str, *parameters: Any) -> list[Any]:
        """The first column of every row."""
        return [row[0] for row in self.execute(sql, parameters)]

    def state(self, key: str) -> Any:
        return self.one("SELECT value FROM state WHERE key = ?", key)

    def set_state(self, key: str, value: Any) -> None:
        self.execute("INSERT OR REPLACE INTO state VALUES (?, ?)", (key, value))

    def mark_changed(self, key: str) -> None:
        """A random mark, not a count: a count could repeat after a rollback."""
        self.set_state(key, os.urandom(8))


class Sidecar:
    def __init__(self, root: Path, fingerprint: str) -> None:
        if sqlite3.sqlite_version_info < (3, 35):  # the first with RETURNING
            raise VaultError(
                "io",
                f"vaultkit needs SQLite 3.35 or later, and this Python has {sqlite3.sqlite_version}. "
                "Install vaultkit with a newer Python, such as one from `uv python install`.",
            )
        self.home = sidecar_home(root)
        self._fingerprint = sha1(fingerprint.encode()).hexdigest()[:12]
        self._pointer = str(self.home / "current")

    def current(self) -> str | None:
        """The build in use, unless it is missing or was made for other settings."""
        try:
            with open(self._pointer, "rb", buffering=0) as pointer:
                name = pointer.read(64).decode("ascii", "replace")
        except OSError:
            return None
        return name if name.startswith(self._fingerprint) and _BUILD_NAME.fullmatch(name) else None

    def connect(self, build: str) -> Catalog:
        if not (self.home / build).is_dir():
            raise sqlite3.DatabaseError("the sidecar's folder is missing")
        db = sqlite3.connect(
            self.home / build / "catalog.db",
            timeout=30,
            isolation_level=None,
            check_same_thread=False,
            factory=Catalog,
            cached_statements=512,
        )
        db.create_function("fold", 1, fold, deterministic=True)
        db.create_function("masked", 1, db.masked)
        # No fsync: whatever a power cut loses here is rebuilt from the files.
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA cache_size = -48000")
        db.execute("PRAGMA journal_size_limit = 4000000")
        # Or each new version, with its many indexes, would write an undo log to a temporary file.
        db.execute("PRAGMA temp_store = MEMORY")
        return db

    def start_anew(self) -> str:
        """Makes an empty build the current one. The caller holds the lock."""
        import shutil

        self.home.mkdir(parents=True, exist_ok=True)
        # Tantivy's files are for their owner alone, so other users must keep a sidecar of their own.
        with suppress(OSError):
            self.home.chmod(self.home.stat().st_mode & ~0o022)
        (self.home / ".gitignore").write_bytes(b"*\n")
        for old in self.home.iterdir():
            if _BUILD_NAME.fullmatch(old.name):
                # Windows keeps files that another process has open; a later rebuild removes them.
                shutil.rmtree(old, ignore_errors=True)
        build = f"{self._fingerprint}-{os.urandom(4).hex()}"
        (self.home / build).mkdir()
        db = self.connect(build)
        db.executescript(f"PRAGMA journal_mode = WAL; BEGIN; {TABLES} COMMIT;")
        db.close()
        Path(f"{self._pointer}.new").write_text(build, encoding="ascii")
        durable.replace(f"{self._pointer}.new", self._pointer)
        return build

    def discard(self) -> None:
        durable.remove(self._pointer)


def sidecar_home(root: Path) -> Path:
    inside = root / ".vaultkit"
    elsewhere = os.environ.get("VAULTKIT_INDEX_DIR")
    if not elsewhere:
        if not inside.is_symlink() and os.access(inside if inside.exists() else root, os.W_OK):
            return inside
        from platformdirs import user_cache_dir

        elsewhere = user_cache_dir("vaultkit", appauthor=False)
    return Path(elsewhere).expanduser().absolute() / sha1(os.fsencode(root)).hexdigest()[:16]


def remember_home(store: Store, home: Path) -> None:
    """Records a folder outside the vault, so that a purge finds the sidecars of other processes too."""
    if home.is_relative_to(store.root):
        return
    # A vault may be read-only, and then this process could not purge it either.
    with suppress(OSError):
        (records := store.own_dir / "sidecars").mkdir(parents=True, exist_ok=True)
        (records / sha1(os.fsencode(home)).hexdigest()).write_bytes(os.fsencode(home))


def delete_sidecars(store: Store) -> list[Path]:
    """Catalogs, text indexes and vectors. Gives the builds that stay, as on Windows those that are open."""
    import shutil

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
