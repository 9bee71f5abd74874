"""Parses many files on every core.

The workers are plain subprocesses: forking is unsafe beside the watcher's threads, and
multiprocessing's other ways re-import the caller's script.
"""

import os
import subprocess
import sys
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from queue import SimpleQueue
from typing import Any, BinaryIO, cast

import msgspec

from vaultkit.config import Config
from vaultkit.errors import VaultError
from vaultkit.index.build.note_rows import Job, NoteRows, receive, rows_of, send

_BATCH = 100
_WORTH_WORKERS = 1500
_MOST_WORKERS = 16


def parse_all(jobs: Iterable[Job], config: Config) -> Iterator[NoteRows]:
    jobs = iter(jobs)
    first = list(islice(jobs, _WORTH_WORKERS))
    cores = min(os.cpu_count() or 1, _MOST_WORKERS)
    if len(first) < _WORTH_WORKERS or cores == 1:
        zone = config.zone
        return (rows_of(key, data, zone, config.obsidian.tasks) for key, data in chain(first, jobs))
    return _in_workers(chain(first, jobs), config, cores)


def _in_workers(jobs: Iterator[Job], config: Config, cores: int) -> Iterator[NoteRows]:
    idle: SimpleQueue[Any] = SimpleQueue()

    def run(batch: list[Job]) -> list[NoteRows]:
        worker = idle.get()
        try:
            send(worker.stdin, batch)
            return msgspec.msgpack.decode(receive(worker.stdout), type=list[NoteRows])
        except (OSError, msgspec.DecodeError) as error:
            raise VaultError("io", "A process that was parsing notes stopped. Try again.") from error
        finally:
            idle.put(worker)

    with ExitStack() as running:
        # Started beside the package, so that no file of the vault can stand in for a module.
        command, folder = (
            [sys.executable, "-m", rows_of.__module__, config.timezone],
            Path(__file__).parents[3],
        )
        for _ in range(cores):
            worker = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd=folder)
            idle.put(running.enter_context(worker))
            send(cast(BinaryIO, worker.stdin), config.obsidian.tasks)
        pool = running.enter_context(ThreadPoolExecutor(cores))
        waiting: deque[Future[list[NoteRows]]] = deque()
        while batch := list(islice(jobs, _BATCH)):
            waiting.append(pool.submit(run, batch))
            if len(waiting) > 4 * cores:
                yield from waiting.popleft().result()
        for future in waiting:
            yield from future.result()
