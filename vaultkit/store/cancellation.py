"""Lets another thread call off work that has not begun to write."""

from collections.abc import Callable
from contextvars import ContextVar, copy_context
from typing import TypeVar

from vaultkit.errors import VaultError

T = TypeVar("T")


class Cancellation:
    """Work given to `run` stops once `requested` is set, unless it has begun to write: then it finishes."""

    def __init__(self) -> None:
        self.requested = False

    def run(self, work: Callable[[], T]) -> T:
        context = copy_context()
        context.run(_current.set, self)
        return context.run(work)


_current: ContextVar[Cancellation | None] = ContextVar("cancellation", default=None)


def stop_if_cancelled() -> None:
    if (cancellation := _current.get()) and cancellation.requested:
        raise VaultError("busy", "The call was cancelled, so nothing was done.")


def begin_writing() -> None:
    """The last chance to stop. A verb that makes several commits is not left halfway."""
    stop_if_cancelled()
    _current.set(None)
