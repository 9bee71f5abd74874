"""A filtered and sorted table under `serve`, in searches: python -m tests.benchmarks.queries 1000 10000"""

import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.generate import Words, generate
from tests.benchmarks.timing import median_of, milliseconds, print_table, serving
from vaultkit import Vault

SAMPLES = 15
KINDS = ("episode", "reference", "idea")
DATAVIEW = 'TABLE layer, initiatives WHERE type = "{}" AND layer != "cold" SORT file.name DESC'
BASE = """filters:
  and: ['type == "{}"', 'layer != "cold"']
views:
  - order: [file.name, layer, initiatives]
    sort: [{{property: file.name, direction: DESC}}]
"""


def measure(notes):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "vault")
        generate(folder, notes)
        # A server answers "busy" while a large vault is first indexed.
        with Vault.open(folder) as vault:
            vault.search("index", when="2025-06-01")
        words = Words(random.Random(1))
        searches = [{"query": words.some(2)} for _ in range(200)]

        def tables(source, **more):
            return [
                {"source": source.format(KINDS[number % len(KINDS)]), **more} for number in range(SAMPLES)
            ]

        def after_a_save(arguments):
            (folder / "Saved.md").write_text(words.some(9), encoding="utf-8")
            server.call("status", {})
            return milliseconds(server.call, "query", arguments)

        with serving(folder) as server:
            server.call("search", searches[0] | {"when": "2025-06-01"})
            time.sleep(2)
            new_moments = [
                each | {"when": f"2025-12-{day:02}"} for day, each in enumerate(tables(DATAVIEW), 1)
            ]
            return {
                "search": median_of(server.call, "search", searches),
                "the first table": milliseconds(server.call, "query", tables(DATAVIEW)[0]),
                "Dataview": median_of(server.call, "query", tables(DATAVIEW)),
                "base": median_of(server.call, "query", tables(BASE)),
                "Dataview, after a save": statistics.median(map(after_a_save, tables(DATAVIEW))),
                "Dataview, at a new `when` each time": median_of(server.call, "query", new_moments),
            }


def main(small, large):
    few, many = measure(small), measure(large)
    rows = {
        title: [few[title], many[title], many[title] / many["search"], many[title] / few[title]]
        for title in few
    }
    print_table([f"ms at {small:,}", f"ms at {large:,}", f"searches at {large:,}", "growth"], rows)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
