"""Maps a function over many jobs on every core. Run as a program, this is one worker.

The workers are plain subprocesses: forking is unsafe beside the watcher's threads, and
multiprocessing's other ways re-import the caller's script.
"""

import os
import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, TypeVar

from vaultkit.errors import VaultError

Job = TypeVar("Job")
Done = TypeVar("Done")

_BATCH = 100
_WORTH_WORKERS = 1500
_MOST_WORKERS = 16


def map_on_cores(work: Callable[[Job], Done], jobs: Iterable[Job]) -> Iterator[Done]:
    """Like `map`, but it reads ahead, and all three must survive pickling."""
    jobs = iter(jobs)
    first = list(islice(jobs, _WORTH_WORKERS))
    if len(first) < _WORTH_WORKERS or (cores := min(os.cpu_count() or 1, _MOST_WORKERS)) == 1:
        return map(work, chain(first, jobs))
    return _in_workers(work, chain(first, jobs), cores)


def _in_workers(work: Callable[[Job], Done], jobs: Iterator[Job], cores: int) -> Iterator[Done]:
    from concurrent.futures import Future, ThreadPoolExecutor
    from queue import SimpleQueue
    from subprocess import PIPE, Popen

    idle: SimpleQueue[Any] = SimpleQueue()

    def run(batch: list[Job]) -> Any:
        worker = idle.get()
        try:
            _send(worker.stdin, (work, batch))
            return pickle.load(worker.stdout)
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise VaultError("io", "A process that was indexing notes stopped. Try again.") from error
        finally:
            idle.put(worker)

    with ExitStack() as running:
        # Started beside the package, so that no file of the vault can stand in for a module.
        command, folder = [sys.executable, "-m", __name__], Path(__file__).parents[2]
        for _ in range(cores):
            worker = running.enter_context(Popen(command, stdin=PIPE, stdout=PIPE, cwd=folder))
            running.callback(_close, worker.stdin)
            idle.put(worker)
        pool = running.enter_context(ThreadPoolExecutor(cores))
        waiting: deque[Future[list[Done]]] = deque()
        while batch := list(islice(jobs, _BATCH)):
            waiting.append(pool.submit(run, batch))
            if len(waiting) > 4 * cores:
                yield from waiting.popleft().result()
        for future in waiting:
            yield from future.result()


def _send(pipe: IO[bytes], value: object) -> None:
    pipe.write(pickle.dumps(value, pickle.HIGHEST_PROTOCOL))
    pipe.flush()


def _close(pipe: IO[bytes] | None) -> None:
    # What a dead worker left unread would otherwise raise in place of the error that names it.
    if pipe:
        with suppress(OSError):
            pipe.close()


def _serve() -> None:
    with suppress(EOFError):
        while True:
            work, batch = pickle.load(sys.stdin.buffer)
            _send(sys.stdout.buffer, list(map(work, batch)))


if __name__ == "__main__":
    _serve()
