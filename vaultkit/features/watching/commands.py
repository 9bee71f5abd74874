"""The `watch` command, and how it and `serve` run until they are stopped."""

import logging
import signal
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from vaultkit.core.call import Call
from vaultkit.core.workspace import Workspace
from vaultkit.declare.declaration import command
from vaultkit.features.watching.allocator import share_freed_memory
from vaultkit.features.watching.background import start_watching
from vaultkit.results import Report

log = logging.getLogger("vaultkit")


@command(for_people=True, lasting=True)
def watch(call: Call) -> Report:
    """Keep the index up to date and commit hand edits after a quiet spell, until stopped."""
    with watching_until_stopped(call.workspace, autocommit=True):
        log.info("Watching %s. Ctrl-C stops it.", call.workspace.root)
        while True:
            time.sleep(3600)
    return Report()


@contextmanager
def watching_until_stopped(workspace: Workspace, *, autocommit: bool) -> Iterator[None]:
    """Watches the vault, logging to stderr. Ctrl-C and SIGTERM end the block as a success."""
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%Y-%m-%d %H:%M:%S")
    log.setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    share_freed_memory()
    with suppress(KeyboardInterrupt):
        start_watching(workspace, autocommit=autocommit)
        yield
    if not workspace.ready.is_set():
        # A first index can take minutes. This ends the background thread at its next step.
        workspace.progress = lambda *_: sys.exit()
