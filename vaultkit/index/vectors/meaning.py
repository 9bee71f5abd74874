"""Search by meaning: the optional `semantic` extra, and whether it is on."""

import os
from typing import TYPE_CHECKING

from msgspec import Struct

from vaultkit.core.view import View

if TYPE_CHECKING:
    from vaultkit.index.vectors.embedder import Embedder


class Nearest(Struct, frozen=True):
    closeness: dict[int, float] = {}  # by version, from 0 to 1
    offsets: dict[int, int] = {}  # of the passage that is nearest
    notices: tuple[str, ...] = ()


def meaning_of(view: View) -> "Embedder | None":
    switch = os.environ.get("VAULTKIT_SEMANTIC", "").strip().lower()
    if not (switch in ("1", "true", "yes", "on") if switch else view.config.semantic):
        return None
    from vaultkit.index.vectors.embedder import Embedder

    return view.workspace.service(Embedder, lambda: Embedder(view.workspace))
