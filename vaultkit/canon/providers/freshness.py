"""A reconciler that reports a file which has not been written for too long."""

import time
from datetime import UTC
from os import PathLike
from pathlib import Path

from vaultkit.canon.extension import Drift, Reconciler
from vaultkit.canon.records import Record
from vaultkit.notes.times import format_time


class FreshnessReconciler(Reconciler):
    """Its drift is `stale`, or `missing` if there is no such file."""

    domain = "freshness"
    key = "path"

    def __init__(
        self,
        path: str | PathLike[str],
        max_age_seconds: float,
        domain: str | None = None,
        label: str | None = None,
    ) -> None:
        self.path, self.max_age_seconds = Path(path), max_age_seconds
        self.domain, self.label = domain or self.domain, label or str(self.path)

    def declared(self) -> list[Record]:
        return [{"path": str(self.path), "max_age_seconds": self.max_age_seconds}]

    def observe(self) -> list[Record]:
        exists = self.path.exists()
        return [
            {"path": str(self.path), "exists": exists, "mtime": self.path.stat().st_mtime if exists else None}
        ]

    def diff(self) -> list[Drift]:
        file = self.declared()[0] | self.observe()[0]
        if not file["exists"]:
            return [Drift("missing", file["path"], f"{self.label} does not exist", file)]
        if time.time() - file["mtime"] <= self.max_age_seconds:
            return []
        # The time and not the age, so that a recorded drift stays the same from run to run.
        detail = (
            f"{self.label} dates from {format_time(file['mtime'], UTC)}, over {self.max_age_seconds:g} s ago"
        )
        return [Drift("stale", file["path"], detail, file)]
