"""Adding objects to the repository, and keeping it packed."""

import os
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pygit2

from vaultkit.errors import VaultError
from vaultkit.store import durable
from vaultkit.store.command import run_git, start_git
from vaultkit.store.files import status_of
from vaultkit.store.repository import Repository
from vaultkit.store.trees import blob_id

_PACK_FROM = 64
_HOLD_BYTES = 64 << 20
_PACK_SETTINGS = (
    "core.fsync=pack,pack-metadata",
    "core.fsyncMethod=fsync",
    "fastimport.unpackLimit=0",
    "pack.compression=1",
)
_LOOSE_LIMIT = 2048
_REPACK_PAUSE = 60


def write_object(write: Callable[[], pygit2.Oid]) -> str:
    """Runs a pygit2 call that stores one object. libgit2 flushes the file before it names it."""
    try:
        # A repack removes empty folders at any moment, even the one that libgit2 has just made.
        with suppress(pygit2.GitError, KeyError, OSError):
            return str(write())
        return str(write())
    except (pygit2.GitError, KeyError) as error:
        raise OSError(str(error)) from error


class NewBlobs:
    """Holds blobs until `flush`, so that a write which is refused leaves nothing behind."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._held: dict[str, bytes] = {}
        self._size = 0

    def add(self, data: bytes) -> str:
        name = blob_id(data)
        self._held[name] = data
        self._size += len(data)
        if self._size > _HOLD_BYTES:
            self.flush()
        return name

    def flush(self) -> None:
        """Many go into one pack, since each loose file costs a wait for the disk."""
        if len(self._held) >= _PACK_FROM:
            self._pack()
        else:
            for data in self._held.values():
                write_object(partial(self._repository.repo.create_blob, data))
        self._held, self._size = {}, 0

    def _pack(self) -> None:
        stream = b"".join(b"blob\ndata %d\n%s\n" % (len(data), data) for data in self._held.values())
        settings = [word for setting in _PACK_SETTINGS for word in ("-c", setting)]
        command = (*settings, "fast-import", "--quiet", "--depth=0")
        packs = self._repository.common_dir / "objects/pack"
        # git leaves half a pack and a crash report when it fails, so it works in a folder of its own.
        # `git prune` removes one of this name that a crash has left.
        with TemporaryDirectory(prefix="tmp_objdir-", dir=packs.parent) as aside:
            run_git(aside, "init", "--quiet", "--bare", "--template=", "--object-format=sha1", check=False)
            done = run_git(aside, *command, input=stream, env={"GIT_DIR": aside}, check=False)
            if done.returncode:
                said = done.stderr.decode(errors="replace").partition("\n")[0]
                raise OSError(said or "git could not write a pack")
            packs.mkdir(exist_ok=True)
            # git looks for packs by their .idx, so that comes last.
            made = Path(aside, "objects/pack").glob("pack-*")
            for file in sorted(made, key=lambda file: file.suffix == ".idx"):
                if not (packs / file.name).exists():
                    durable.replace(str(file), str(packs / file.name))
        durable.sync_folders([str(packs)])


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
