"""Adding objects to the repository, a few as loose files and many as one pack, and keeping it packed."""

import os
import struct
import sys
import threading
import time
import zlib
from bisect import bisect_right
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from hashlib import sha1

from vaultkit.errors import VaultError
from vaultkit.store import durable
from vaultkit.store.command import start_git
from vaultkit.store.files import status_of
from vaultkit.store.repository import Repository
from vaultkit.store.trees import object_id

_PACK_FROM = 64
_HOLD_BYTES = 64 << 20
_PACK_TYPES = {b"commit": 1, b"tree": 2, b"blob": 3}
_LOOSE_LIMIT = 2048
_REPACK_PAUSE = 60


class NewObjects:
    """Holds objects until `flush`, so that a write which is refused leaves nothing behind."""

    def __init__(self, repository: Repository) -> None:
        self._folder = f"{repository.common_dir}/objects"
        self._aside = f"{repository.own_dir}/object-"
        self._held: dict[str, tuple[bytes, bytes]] = {}
        self._size = 0

    def add(self, kind: bytes, data: bytes) -> str:
        name = object_id(kind, data)
        self._held[name] = kind, data
        self._size += len(data)
        if self._size > _HOLD_BYTES:
            self.flush()
        return name

    def flush(self) -> None:
        """Returns when all are on disk. Each gets its name only once it is whole."""
        files = self._packed() if len(self._held) >= _PACK_FROM else self._loose()
        asides = [f"{self._aside}{number}" for number in range(len(files))]
        try:
            with durable.Batch() as batch:
                for aside, chunks in zip(asides, files.values(), strict=True):
                    batch.recreate(aside, chunks)
            changed = []
            for aside, name in zip(asides, files, strict=True):
                changed += self._move_in(aside, f"{self._folder}/{name}")
            durable.sync_folders(changed)
        except OSError:
            for aside in asides:
                durable.remove(aside)
            raise
        self._held, self._size = {}, 0

    def _loose(self) -> dict[str, list[bytes]]:
        return {
            f"{name[:2]}/{name[2:]}": [zlib.compress(b"%s %d\0%s" % (kind, len(data), data), 1)]
            for name, (kind, data) in self._held.items()
        }

    def _packed(self) -> dict[str, list[bytes]]:
        """A pack and its index, as gitformat-pack describes them."""
        objects = list(self._held.values())
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            batches = pool.map(_pack_records, (objects[at : at + 64] for at in range(0, len(objects), 64)))
            records = [record for batch in batches for record in batch]
        header = struct.pack(">4sII", b"PACK", 2, len(records))
        digest, offset, rows = sha1(header, usedforsecurity=False), len(header), []
        for name, record in zip(self._held, records, strict=True):
            rows.append((bytes.fromhex(name), zlib.crc32(record), offset))
            digest.update(record)
            offset += len(record)
        names, checksums, offsets = zip(*sorted(rows), strict=True)
        first_bytes = [name[0] for name in names]
        index = b"".join([
            struct.pack(">4sI256I", b"\xfftOc", 2, *(bisect_right(first_bytes, byte) for byte in range(256))),
            *names,
            struct.pack(f">{2 * len(rows)}I", *checksums, *offsets),
            digest.digest(),
        ])  # fmt: skip
        # git looks for packs by their index, so that comes last.
        stem = f"pack/pack-{digest.hexdigest()}"
        return {
            f"{stem}.pack": [header, *records, digest.digest()],
            f"{stem}.idx": [index, sha1(index, usedforsecurity=False).digest()],
        }

    def _move_in(self, aside: str, file: str) -> list[str]:
        """Returns the folders that changed. A repack removes empty ones at any moment."""
        changed = [folder := os.path.dirname(file)]
        while True:
            try:
                durable.when_free(lambda: _move_unless_there(aside, file), file)
            except FileNotFoundError:
                os.stat(aside)
                with suppress(FileExistsError):
                    os.mkdir(folder)
                changed.append(self._folder)
                continue
            return changed


def _move_unless_there(aside: str, file: str) -> None:
    try:
        os.replace(aside, file)
    except PermissionError:
        # Windows cannot replace git's read-only copy of the same object.
        if not os.path.exists(file):
            raise
        durable.remove(aside)


def repack_if_due(repository: Repository) -> None:
    """Starts a repack in the background. Unlike `git gc` it locks no ref and drops no object."""
    marker = repository.own_dir / "repacked"
    with suppress(OSError, VaultError):
        # Ids spread evenly over 256 folders, so one folder is a fair sample.
        if len(os.listdir(f"{repository.common_dir}/objects/17")) * 256 < _LOOSE_LIMIT:
            return
        last = status_of(str(marker))
        if last and abs(time.time() - last.st_mtime) < _REPACK_PAUSE:
            return
        marker.touch()
        # The first time only starts the pause, so that a repack never competes with the first index.
        if last and repository.settings.is_on("gc.auto", default=True):
            options = ("-d", "-l", "-n", "-q", "--geometric=2", "--no-write-bitmap-index")
            process = start_git(repository.work_tree, "-c", "pack.threads=1", "repack", *options)
            threading.Thread(target=process.wait, daemon=True).start()
            if sys.platform != "win32":
                os.setpriority(os.PRIO_PGRP, process.pid, 19)


def _pack_records(objects: list[tuple[bytes, bytes]]) -> list[bytes]:
    records = []
    for kind, data in objects:
        header, size = bytearray([_PACK_TYPES[kind] << 4 | len(data) & 15]), len(data) >> 4
        while size:
            header[-1] |= 128
            header.append(size & 127)
            size >>= 7
        records.append(bytes(header) + zlib.compress(data, 1))
    return records
