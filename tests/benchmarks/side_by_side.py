"""vaultkit beside other servers, which take turns: python -m tests.benchmarks.side_by_side FOLDER_OF_NOTES"""

import argparse
import json
import random
import re
import shlex
import shutil
import statistics
import string
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import ExitStack
from pathlib import Path

from tests.benchmarks.products import BasicMemory, MarkdownVaultMcp, Qmd, Vaultkit, wait_until_idle
from tests.benchmarks.timing import COMMAND, milliseconds, print_table

PEERS = (MarkdownVaultMcp, BasicMemory, Qmd)
RATIOS = {"Ratio to the better": (MarkdownVaultMcp.name, BasicMemory.name), "Ratio to qmd": (Qmd.name,)}
# A product leaves a row once it has had this long and this many turns.
ENOUGH_MILLISECONDS, FEWEST_TURNS = 30_000, 3
PATIENCE_SECONDS = 3600
LANDMARKS = 20


def made_up_word(rng):
    return "qx" + "".join(rng.choice(string.ascii_lowercase) for _ in range(12))


def text_of(result):
    return "\n".join(part.get("text", "") for part in result["content"])


def wait_until_found(product, name, word):
    """The reply must name the note, since it may repeat the word that was asked for."""
    started = time.perf_counter()
    while name not in text_of(product.call(*product.search(word))):
        if (waited := time.perf_counter() - started) > PATIENCE_SECONDS:
            raise TimeoutError(f"{product.name} did not find {name}.md")
        time.sleep(min(max(waited / 20, 0.002), 1))


class Notes:
    """A committed copy of the notes, with what to ask of them."""

    def __init__(self, source, folder):
        self.folder, rng = folder, random.Random(7)
        shutil.copytree(source, folder, ignore=shutil.ignore_patterns(".git", ".vaultkit", "vaultkit.toml"))
        paths = sorted(file.relative_to(folder).as_posix() for file in folder.rglob("*.md"))
        # The products differ on whether these are notes.
        self.paths = [path for path in paths if not re.search(r"(?i)(^|/)\.|templates", path)]
        self.to_read = rng.sample(self.paths, min(100, len(self.paths)))
        texts = ((folder / path).read_text("utf-8", "replace") for path in rng.choices(self.paths, k=2000))
        words = (re.findall(r"\b[a-z]{4,12}\b", text) for text in texts)
        self.queries = [" ".join(rng.sample(each, 2)) for each in words if len(each) > 20][:200]
        if not self.queries:
            sys.exit(f"{source} has no note with twenty words to search for.")
        # Spread over the folders: an index that finds them all is taken to be complete.
        self.landmarks = {made_up_word(rng): made_up_word(rng) for _ in range(LANDMARKS)}
        for number, (name, word) in enumerate(self.landmarks.items()):
            neighbour = self.paths[number * (len(self.paths) - 1) // (LANDMARKS - 1)]
            (folder / neighbour).with_name(f"{name}.md").write_text(f"This mentions {word}.\n")
        git = ["git", "-C", folder, "-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.org"]
        for words in (["init", "-b", "main"], ["add", "-A"], ["commit", "--no-gpg-sign", "-m", "Add notes"]):
            subprocess.run([*git, "-c", "gc.auto=0", *words], check=True, stdout=subprocess.DEVNULL)


class Comparison:
    """A method named in ROWS gives {title: {product's name: figure}}. A smaller figure is better."""

    def __init__(self, products, notes, most_samples):
        self.products, self.notes, self.most_samples = products, notes, most_samples
        self.refusals = Counter()
        self._order = random.Random(7)
        self._names = random.Random()  # Unseeded, since a kept copy has the notes of earlier runs.

    def in_turns(self, sample, inputs, able="search", fewest=FEWEST_TURNS):
        """Each product's milliseconds for each input. The order changes, so none always follows another."""
        taken = {product: [] for product in self.products if getattr(product, able)}
        for each in inputs[: self.most_samples]:
            for product in self._order.sample(list(taken), len(taken)):
                if len(taken[product]) < fewest or sum(taken[product]) < ENOUGH_MILLISECONDS:
                    taken[product].append(sample(product, each))
        return {product.name: times for product, times in taken.items()}

    def from_idle(self, sample):
        """A write leaves work behind, which would otherwise slow the next product's turn."""

        def sample_once_idle(product, each):
            wait_until_idle(self.products)
            return sample(product, each)

        return sample_once_idle

    def timed(self, product, tool, arguments, replies=None):
        started = time.perf_counter()
        result = product.call(tool, arguments)
        spent = (time.perf_counter() - started) * 1000
        self.refusals[product.name, tool] += bool(result.get("isError"))
        if replies is not None:
            replies.setdefault(product.name, []).append(result)
        return spent

    def build(self, product):
        product.stop()
        product.copy_notes(self.notes.folder)
        started = time.perf_counter()
        product.set_up()
        product.start()
        for name, word in self.notes.landmarks.items():
            wait_until_found(product, name, word)
        spent = (time.perf_counter() - started) * 1000
        wait_until_idle([product])
        product.stop()
        (product.folder / "indexed").touch()
        return spent

    def start_again(self, product):
        product.stop()
        started = time.perf_counter()
        product.start()
        wait_until_found(product, *next(iter(self.notes.landmarks.items())))
        spent = (time.perf_counter() - started) * 1000
        wait_until_idle([product])
        return spent

    def warm_up(self):
        for product in self.products:
            if not (product.folder / "indexed").exists():
                self.build(product)
            if not product.server:
                self.start_again(product)
        wait_until_idle(self.products)

    def index(self):
        times = self.in_turns(lambda product, _: self.build(product), range(3), fewest=1)
        return {"First index, s": medians(times, 1000)}

    def restart(self):
        times = self.in_turns(lambda product, _: self.start_again(product), range(5))
        return {"Restart to an answer, s": medians(times, 1000)}

    def tools(self):
        lists = {product.name: product.server.request("tools/list")["tools"] for product in self.products}
        return {"List of tools, KB": {name: len(json.dumps(tools)) / 1000 for name, tools in lists.items()}}

    def search(self):
        replies = {}
        times = self.in_turns(
            lambda it, words: self.timed(it, *it.search(words), replies), self.notes.queries
        )

        def kilobytes(form):
            return medians(
                {name: [len(form(it).encode()) for it in all] for name, all in replies.items()}, 1000
            )

        return {
            "Search, ms": medians(times),
            "Search, 95th percentile, ms": {
                name: sorted(it)[len(it) * 95 // 100] for name, it in times.items()
            },
            "A search's reply, KB": kilobytes(text_of),
            "The same with its structured part, KB": kilobytes(lambda it: json.dumps(it, ensure_ascii=False)),
        }

    def read(self):
        times = self.in_turns(lambda it, path: self.timed(it, *it.read(path)), self.notes.to_read)
        return {"Read a note, ms": medians(times)}

    def backlinks(self):
        times = self.in_turns(
            lambda it, path: self.timed(it, *it.backlinks(path)), self.notes.to_read, "backlinks"
        )
        return {"Backlinks, ms": medians(times)}

    def write(self):
        def sample(product, note):
            return self.timed(product, *product.write(note[0], f"This mentions {note[1]}."))

        return {"Write, ms": medians(self.in_turns(self.from_idle(sample), self._new_notes(20), "write"))}

    def write_find(self):
        def write_then_find(product, name, word):
            product.server.call(*product.write(name, f"This mentions {word}."))
            wait_until_found(product, name, word)

        times = self.in_turns(
            self.from_idle(lambda it, note: milliseconds(write_then_find, it, *note)),
            self._new_notes(10),
            "write",
        )
        return {"Write, then find, ms": medians(times)}

    def hand_edit(self):
        def save_then_find(product, name, word):
            (product.notes / self.notes.paths[0]).with_name(f"{name}.md").write_text(
                f"This mentions {word}.\n"
            )
            product.after_a_hand_edit()
            wait_until_found(product, name, word)

        times = self.in_turns(
            self.from_idle(lambda it, note: milliseconds(save_then_find, it, *note)), self._new_notes(5)
        )
        return {"A hand edit is found, ms": medians(times)}

    def memory(self):
        return {"Memory, MB": {product.name: product.megabytes() for product in self.products}}

    def _new_notes(self, count):
        return [(made_up_word(self._names), made_up_word(self._names)) for _ in range(count)]


# In the order in which they run: reads come before the writes that would change them.
ROWS = (
    "index",
    "restart",
    "tools",
    "search",
    "read",
    "backlinks",
    "write_find",
    "hand_edit",
    "write",
    "memory",
)


def medians(samples, unit=1):
    return {name: statistics.median(each) / unit for name, each in samples.items()}


def report(figures, names):
    ratios = {title: peers for title, peers in RATIOS.items() if set(peers) & set(names)}

    def cells(row):
        bests = [min((row[peer] for peer in peers if peer in row), default=None) for peers in ratios.values()]
        return [*map(row.get, names), *(best and best / row[Vaultkit.name] for best in bests)]

    print_table([*names, *ratios], {title: cells(row) for title, row in figures.items()})


def command_line():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notes", type=Path)
    for peer in PEERS:
        parser.add_argument(f"--{peer.name}", dest=peer.name, metavar="COMMAND", help="measure this peer too")
    parser.add_argument("--vaultkit", metavar="COMMAND", help="another build, or one under a profiler")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--samples", type=int, help="at most this many turns in a row")
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="keep the indexes of these notes for the next run"
    )
    return parser.parse_args()


def program(command):
    """With a full path, since a product starts in its home folder."""
    name, *words = shlex.split(command)
    return [str(Path(shutil.which(name) or sys.exit(f"There is no program {name}.")).absolute()), *words]


def main():
    options = command_line()
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
        notes, top = Notes(options.notes, Path(scratch, "notes")), (options.keep or Path(scratch)).resolve()
        commands = {Vaultkit: options.vaultkit or shlex.join(COMMAND)}
        commands |= {peer: command for peer in PEERS if (command := vars(options)[peer.name])}
        place = top / f"side-by-side-{options.notes.resolve().name}"
        products = [kind(program(command), place / kind.name) for kind, command in commands.items()]
        for product in products:
            running.callback(product.stop)
        comparison, figures = Comparison(products, notes, options.samples), {}
        for row in (row for row in ROWS if row in options.rows):
            if row != "index":
                comparison.warm_up()
            figures |= (measured := getattr(comparison, row)())
            print(measured, file=sys.stderr)
    print(f"{len(notes.paths):,} notes. A ratio above 1 is in vaultkit's favour.\n")
    report(figures, [product.name for product in products])
    for (name, tool), count in (+comparison.refusals).items():
        print(f"\n{name} refused {count} calls of {tool}, and their times are counted.")


if __name__ == "__main__":
    main()
