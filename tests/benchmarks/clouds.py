"""What clouds cost, as ratios of interleaved calls: python -m tests.benchmarks.clouds [NOTES]. Prints JSON.

`cloud_recall` is set against `search` in a vault of the same notes, and `share` from a vault of NOTES
notes against `share` from one of 100. Vaults are open with a watcher, as under `serve`, or without.
"""

import json
import random
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from tests.benchmarks.generate import Words, generate
from tests.by_hand import commit_all, git
from vaultkit import Vault

SMALL = 100


def interleaved(calls, arguments):
    """The median of each call in ms, and the first's against the second's. They take turns to go first."""
    times = {name: [] for name in calls}
    for turn, argument in enumerate(arguments):
        for name in list(calls)[:: -1 if turn % 2 else 1]:
            start = time.perf_counter()
            calls[name](argument)
            times[name].append(1000 * (time.perf_counter() - start))
    first, second = map(median, times.values())
    return dict(zip(calls, (round(first, 2), round(second, 2)), strict=True), ratio=round(first / second, 2))


def opened(stack, folder, watch):
    vault = stack.enter_context(Vault.open(folder, watch=watch))
    vault.search("anything", when="1h")  # Waits until the present and the past are indexed.
    return vault


def recalling(folder):
    cloud = folder / "full"
    git(folder, "clone", "-q", "large", str(cloud))
    (cloud / "vaultkit.toml").write_text("cloud = true\n")
    commit_all(cloud)
    words = Words(random.Random(1))
    with ExitStack() as stack:
        vault = opened(stack, folder / "large", watch=True)
        vault.run("cloud_add", {"name": "full", "url": cloud})
        start = time.perf_counter()
        vault.cloud_recall("anything", cloud="full")
        first = round(time.perf_counter() - start, 1)
        queries = [words.some(1 + turn % 3) for turn in range(300)]
        assert all(vault.cloud_recall(query, cloud="full").total for query in queries[1:30:3])
        calls = {
            "cloud_recall": lambda query: vault.cloud_recall(query, cloud="full"),
            "search": vault.search,
        }
        return interleaved(calls, queries[30:]) | {"first cloud_recall, s": first}


def sharing(folder, watch):
    names, label = [f"Shared {watch} {number}" for number in range(21)], f"watch-{watch}"
    with ExitStack() as stack:
        vaults = {size: opened(stack, folder / size, watch) for size in ("large", "small")}
        for size, vault in vaults.items():
            git(folder, "init", "-q", "--bare", f"{size}-{label}.git")
            vault.run("cloud_add", {"name": label, "url": folder / f"{size}-{label}.git"})
            vault.policy("team", initiative="project 0")
            for name in names:
                vault.cite(name, "For the team. See [[project 1]].", initiative="project 0")
        calls = {size: lambda name, vault=vault: vault.share(name, label) for size, vault in vaults.items()}
        return interleaved(calls, names)


def measure(notes):
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        generate(folder / "large", notes)
        generate(folder / "small", SMALL)
        return {
            "notes": notes,
            "recall": recalling(folder),
            "share, with a watcher": sharing(folder, watch=True),
            "share, without": sharing(folder, watch=False),
        }


if __name__ == "__main__":
    print(json.dumps(measure(int(sys.argv[1]) if sys.argv[1:] else 10_000), indent=2))
