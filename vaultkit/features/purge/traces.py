"""What outlives a rewritten history: reflogs, git's scratch files, unreachable objects and the sidecar."""

import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from vaultkit.core.workspace import Workspace
from vaultkit.features.purge.survey import LARGEST_FILE, STASH, every_file
from vaultkit.features.purge.targets import Target
from vaultkit.index.access import forget_sightings
from vaultkit.index.sidecar import delete_sidecars
from vaultkit.store import File, Store, run_git

_SCRATCH = (
    "ORIG_HEAD", "FETCH_HEAD", "AUTO_MERGE", "REBASE_HEAD", "*_EDITMSG", "*_MSG", "rr-cache", "lost-found",
    "objects/info/commit-graph*", "objects/tmp_*", "objects/pack/tmp_*",
    "vaultkit/index", "vaultkit/object-*", "vaultkit/purge-*",
)  # fmt: skip


def unfinished_mark(store: Store) -> Path:
    """It exists from just before the refs move until the traces are gone."""
    return store.own_dir / "purging"


def clear_traces(workspace: Workspace, stuck: list[Path]) -> list[Path]:
    """Gives `stuck` and the sidecars that could not be deleted. The caller holds the lock."""
    store = workspace.store
    workspace.discard_sidecar()
    forget_sightings(store)
    stuck = [*stuck, *delete_sidecars(store)]
    logs = store.common_dir / "logs"
    for log in logs.rglob("*"):
        if log.is_file() and log != logs / STASH:
            log.write_bytes(b"")
    for pattern in _SCRATCH:
        for found in store.common_dir.glob(pattern):
            shutil.rmtree(found) if found.is_dir() else found.unlink()
    store.close()
    run_git(store.root, "repack", "-a", "-d", "-l", "-q", "--no-write-bitmap-index")
    run_git(store.root, "prune", "--expire=now")
    if not stuck:
        unfinished_mark(store).unlink(missing_ok=True)
    return stuck


def files_left(store: Store, target: Target) -> Iterator[Path]:
    """A second look, at the vault's files and at those that git keeps unpacked."""
    for path in every_file(store.root):
        file = store.root / path
        if file.stat().st_size <= LARGEST_FILE:
            found = File(path, file.read_bytes())
            if target.kept(found, lambda: None) != found:
                yield file
    unpacked = (store.common_dir / "config", *store.common_dir.glob("lfs/objects/**/*"))
    for file in unpacked:
        if file.is_file() and file.stat().st_size <= LARGEST_FILE and target.is_in(file.read_bytes()):
            yield file


def survivors(store: Store, objects: Iterable[str]) -> list[str]:
    asked = "".join(f"{id}\n" for id in objects).encode()
    answers = run_git(store.root, "cat-file", "--batch-check", input=asked).stdout.decode().splitlines()
    return [answer[:40] for answer in answers if not answer.endswith("missing")]
