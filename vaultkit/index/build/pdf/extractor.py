"""Hands PDFs to a worker process, one at a time, without making the caller wait."""

import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path

import msgspec

from vaultkit.index.build.pdf import worker
from vaultkit.index.build.pdf.extract import Extract
from vaultkit.index.build.pdf.worker import receive, send


class Extraction(threading.Thread):
    """Once it has ended, `extract` is set."""

    def __init__(self, process: subprocess.Popen[bytes], blob: str, data: bytes) -> None:
        super().__init__(name="vaultkit-pdf", daemon=True)
        self.blob, self._process, self._data = blob, process, data
        self.extract: Extract

    def run(self) -> None:
        try:
            send(self._process.stdin, self._data)  # type: ignore[arg-type]
            self.extract = msgspec.msgpack.decode(receive(self._process.stdout), type=Extract)  # type: ignore[arg-type]
        except (OSError, ValueError, msgspec.DecodeError):
            self._process.kill()
            self.extract = Extract(problem=worker.problem_of(self._process.wait()))


class Extractor:
    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def start(self, blob: str, data: bytes) -> Extraction:
        if self._process is None or self._process.poll() is not None:
            self.close()
            self._process = subprocess.Popen(
                [sys.executable, "-m", worker.__name__],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                cwd=Path(__file__).parents[4],  # so that no file of the vault can stand in for a module
                start_new_session=True,  # or Ctrl-C would pass for a fault of the file
            )
        extraction = Extraction(self._process, blob, data)
        extraction.start()
        return extraction

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()
