"""Keeps a long-running process small where glibc would hold on to what Tantivy has freed."""

import sys
from collections.abc import Callable
from ctypes import CDLL
from functools import cache

_M_ARENA_MAX = -8


def share_freed_memory() -> None:
    """Otherwise the buffers of each short-lived thread that a flush starts are kept apart."""
    _glibc("mallopt")(_M_ARENA_MAX, 2)


def return_freed_memory() -> None:
    _glibc("malloc_trim")(0)


@cache
def _glibc(name: str) -> Callable[..., object]:
    return getattr(CDLL(None) if sys.platform == "linux" else None, name, lambda *_: None)
