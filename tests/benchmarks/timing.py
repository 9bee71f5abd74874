"""Times calls to a running server. It speaks JSON-RPC itself, so that no client library is timed."""

import json
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from itertools import count
from pathlib import Path

COMMAND = [sys.executable, "-m", "vaultkit"]


class Connection:
    def __init__(self, process):
        self.process, self._ids = process, count(1)
        client = {"name": "benchmark", "version": "1"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self._send({"method": "notifications/initialized"})

    def _send(self, message):
        self.process.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
        self.process.stdin.flush()

    def request(self, method, **params):
        self._send({"id": next(self._ids), "method": method, "params": params})
        for line in self.process.stdout:
            if "method" not in (message := json.loads(line)):  # Other servers send notifications.
                assert "result" in message, message
                return message["result"]
        raise ConnectionError(f"{self.process.args} exited")

    def call(self, verb, arguments):
        result = self.request("tools/call", name=verb, arguments=arguments)
        assert not result.get("isError"), result
        return result["content"][0]["text"]

    def megabytes(self):
        """Resident memory. This reads /proc, so it needs Linux."""
        return int(Path(f"/proc/{self.process.pid}/statm").read_text().split()[1]) * 4096 / 2**20


@contextmanager
def serving(folder):
    command = [*COMMAND, "--vault", folder, "serve"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        connection = Connection(process)
        connection.call("status", {})
        yield connection


def milliseconds(action, *arguments, **options):
    started = time.perf_counter()
    action(*arguments, **options)
    return (time.perf_counter() - started) * 1000


def median_of(call, verb, calls):
    return statistics.median(milliseconds(call, verb, arguments) for arguments in calls)


def print_table(columns, rows):
    print("| | " + " | ".join(columns) + " |\n|---|" + "---|" * len(columns))
    for title, cells in rows.items():
        print(f"| {title} | " + " | ".join(map(_figure, cells)) + " |")


def _figure(number):
    return "" if number is None else f"{number:.2f}" if number < 100 else f"{number:.0f}"
