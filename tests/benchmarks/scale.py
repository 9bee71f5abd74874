"""How costs grow with the vault: python -m tests.benchmarks.scale SCRATCH_DIR [NOTES ...]"""

import random
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from itertools import product
from pathlib import Path
from unittest.mock import patch

from tests.benchmarks.generate import INITIATIVES, generate
from tests.benchmarks.timing import COMMAND, milliseconds, print_table, serving
from vaultkit import Vault
from vaultkit.store.git_index import GitIndex

SAMPLES = 200
TURN = 10


def git(folder, *arguments):
    return subprocess.run(
        ["git", "-C", folder, *arguments], capture_output=True, text=True, check=True
    ).stdout


def megabytes(*folders):
    return (
        sum(file.stat().st_size for folder in folders for file in folder.rglob("*") if file.is_file()) / 2**20
    )


def reads(folder, rng):
    """Every call names other notes or words than the last, so that no cache answers it."""
    # The first half of the years, which exists at every `when` that is asked for.
    paths = [path for path in git(folder, "ls-files").splitlines() if "/201" in path or "/2020-" in path]

    def names():
        return [{"name": path} for path in rng.choices(paths, k=SAMPLES)]

    texts = ((folder / each["name"]).read_text().rpartition("---\n")[2] for each in names())
    words = [text.split()[:19] for text in texts]
    return {
        "search": [{"query": " ".join(rng.sample(each, 2))} for each in words],
        "gather": [{"question": " ".join(rng.sample(each, 6))} for each in words],
        "at": names(),
        "drill": names(),
        "history": names(),
        "awake": [{"initiative": f"project {rng.randrange(INITIATIVES)}"} for _ in range(SAMPLES)],
    }


def in_the_past(calls, rng):
    return [call | {"when": f"{rng.randint(2021, 2025)}-{rng.randint(1, 12):02}-15"} for call in calls]


def entry(rng):
    return {"name": f"Entry {rng.random()}", "body": f"Seen {rng.random()}."}


def first_index(folder):
    """A short one is repeated, since a long one also meets the machine's slow spells."""
    init, seconds = [*COMMAND, "--vault", folder, "init"], []
    while sum(seconds) < 60 and len(seconds) < 5:
        shutil.rmtree(folder / ".vaultkit", ignore_errors=True)
        seconds.append(milliseconds(subprocess.run, init, check=True, capture_output=True) / 1000)
    return {
        "first index with history, s": statistics.mean(seconds),
        "notes and their history, MB": megabytes(folder / "memory", folder / ".git/objects"),
        "sidecar, MB": megabytes(folder / ".vaultkit"),
    }


def measurements(folder, server):
    """Groups of rows to compare. A row is a list of functions that each take one sample."""
    rng = random.Random(7)

    def timed(verb, calls):
        return [partial(milliseconds, server.call, verb, arguments) for arguments in calls]

    def after_a_write(sample):
        server.call("episode", entry(rng))
        return sample()

    now, then = reads(folder, rng), reads(folder, rng)
    for verb in ("search", "gather", "at", "drill", "history"):
        yield {verb: timed(verb, now[verb]), f"{verb} in the past": timed(verb, in_the_past(then[verb], rng))}
    one_day = [call | {"when": "2024-06-15"} for call in then["awake"]]
    yield {
        "awake, repeated": timed("awake", now["awake"]),
        "awake in the past, repeated": timed("awake", one_day),
    }
    yield {
        "awake, first after a write": [
            partial(after_a_write, each) for each in timed("awake", now["awake"][:40])
        ],
        "awake in the past, first at that time": timed("awake", in_the_past(then["awake"][:40], rng)),
    }
    outdated = [{"old": name} for name in sorted({each["name"] for each in now["at"]})[:40]]
    yield {
        "episode": timed("episode", [entry(rng) for _ in range(40)]),
        "supersede": timed("supersede", [entry(rng) | each for each in outdated]),
    }


def served(folders):
    """Servers and rows take turns, so that a slow spell of the machine falls on all of them."""
    with ExitStack() as running:
        servers = [running.enter_context(serving(folder)) for folder in folders]
        time.sleep(2)
        rows = {}
        for plans in zip(*map(measurements, folders, servers), strict=True):
            samples = {title: [[] for _ in plans] for title in plans[0]}
            for start, title in product(range(0, SAMPLES, TURN), samples):
                for plan, taken in zip(plans, samples[title], strict=True):
                    taken += [sample() for sample in plan[title][start : start + TURN]]
            rows |= {f"{title}, ms": list(map(statistics.median, each)) for title, each in samples.items()}
        return rows | {"server memory, MB": [server.megabytes() for server in servers]}


def write_without_gits_index(folder):
    """In this process, where the time that git's index file takes can be told apart."""
    rng, update, spent = random.Random(8), GitIndex.update, []

    def timed_update(*arguments):
        spent.append(milliseconds(update, *arguments))

    with (
        Vault.open(folder, agent=True, watch=True) as vault,
        patch.object(GitIndex, "update", timed_update),
    ):
        vault.status()
        return statistics.median(
            milliseconds(vault.call, "episode", entry(rng)) - spent.pop() for _ in range(40)
        )


def main(scratch, *sizes):
    sizes = [int(size) for size in sizes] or [1_000, 10_000, 100_000]
    folders = [Path(scratch, str(size)) for size in sizes]
    for folder, size in zip(folders, sizes, strict=True):
        if not folder.exists():
            generate(folder, size)
    starts = {folder: git(folder, "rev-parse", "HEAD").strip() for folder in folders}
    built = list(map(first_index, folders))
    try:
        rows = {title: [each[title] for each in built] for title in built[0]} | served(folders)
        rows["episode in Python, git's index file aside, ms"] = list(map(write_without_gits_index, folders))
    finally:
        for folder, start in starts.items():
            git(folder, "reset", "-q", "--hard", start)
    print_table(
        [*(f"{size:,} notes" for size in sizes), "last step"],
        {title: [*cells, cells[-1] / cells[-2:][0]] for title, cells in rows.items()},
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
