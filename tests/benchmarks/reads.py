"""Reads on a real vault, over MCP and in Python: python -m tests.benchmarks.reads FOLDER_OF_NOTES"""

import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.timing import COMMAND, median_of, milliseconds, print_table, serving
from vaultkit import Vault

SAMPLES = 200


def calls_for(folder, rng):
    paths = sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*.md"))
    words = (
        re.findall(r"\b[a-z]{4,12}\b", (folder / path).read_text())
        for path in rng.choices(paths, k=SAMPLES * 3)
    )
    queries = [" ".join(rng.sample(each, 2)) for each in words if len(each) > 20][:SAMPLES]
    starts = rng.choices(paths, k=SAMPLES)
    # Notes of one top folder, since a path between two that share no link is found missing at once.
    ends = [
        rng.choice([path for path in paths if path.split("/")[0] == start.split("/")[0]]) for start in starts
    ]
    return {
        "search": [{"query": query} for query in queries],
        "gather": [{"question": query} for query in queries],
        "at": [{"name": path} for path in rng.choices(paths, k=SAMPLES)],
        "drill": [{"name": path} for path in rng.choices(paths, k=SAMPLES)],
        "awake": [{}] * 50,
        "walk": [{"name": path, "depth": 3} for path in rng.choices(paths, k=SAMPLES)],
        "path": [{"from": start, "to": end} for start, end in zip(starts, ends, strict=True)],
        "lint": [{}],  # A second call would come from the cache.
    }


def main(notes):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(shutil.copytree(notes, Path(scratch, "vault")))
        subprocess.run([*COMMAND, "--vault", folder, "init"], check=True, capture_output=True)
        calls = calls_for(folder, random.Random(7))
        with serving(folder) as server:
            time.sleep(2)
            floor = statistics.median(milliseconds(server.request, "ping") for _ in range(SAMPLES))
            over_mcp = {verb: median_of(server.call, verb, each) for verb, each in calls.items()}
        with Vault.open(folder, agent=True, watch=True) as vault:
            vault.status()
            time.sleep(2)
            in_python = {verb: median_of(vault.call, verb, each) for verb, each in calls.items()}
        rows = {
            verb: [over_mcp[verb], in_python[verb], over_mcp[verb] / over_mcp["search"]] for verb in calls
        }
        print_table(["over MCP, ms", "in Python, ms", "in searches"], rows)
        print(f"\nAn empty MCP request (ping): {floor:.2f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
