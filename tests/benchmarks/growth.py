"""What four times the edits of one note, four times the proposals and a long PDF cost.

On Linux or macOS: python -m tests.benchmarks.growth [prose] [list] [links] [proposals] [pdf]
"""

import os
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.benchmarks.timing import COMMAND
from tests.pdfs import pdf

LINES = {
    "prose": "{words}\n",
    "list": "- [ ] {words} #log\n",
    "links": "- {words} [[Person {person}]]\n",
}
EDITS, PROPOSALS, PAGES = (750, 3000), (125, 500), 2000


def make_words(chance):
    return ["".join(chance.choices("abcdefghilmnoprstu", k=6)) for _ in range(2000)]


def make_log(folder, line, edits):
    chance = random.Random(1)
    words = make_words(chance)
    subprocess.run(["git", "init", "-q", "-b", "main", folder], check=True)
    with subprocess.Popen(["git", "-C", folder, "fast-import", "--quiet"], stdin=subprocess.PIPE) as git:
        text = b"# Log\n\n"
        for number in range(edits):
            text += line.format(words=" ".join(chance.choices(words, k=12)), person=number).encode()
            git.stdin.write(
                b"commit refs/heads/main\ncommitter A <a@example.org> %d +0000\ndata 4\nEdit\n"
                b"M 644 inline vaultkit.toml\ndata 11\nformat = 1\nM 644 inline Log.md\ndata %d\n%b\n"
                % (1_700_000_000 + 600 * number, len(text), text)
            )
    subprocess.run(["git", "-C", folder, "reset", "-q", "--hard"], check=True)


def cost(folder, *words):
    """Seconds of processor time, its workers' included, and the peak of memory in MB."""
    process = subprocess.Popen([*COMMAND, "--vault", folder, *words], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = status
    assert status == 0
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def log_costs(line, edits):
    with TemporaryDirectory() as folder:
        make_log(folder, line, edits)
        reindex, memory = cost(folder, "reindex")
        sidecar = sum(each.stat().st_size for each in Path(folder, ".vaultkit").rglob("*")) / 2**20
        history, more_memory = cost(folder, "history", "Log")
    return {
        "reindex, s": reindex,
        "history, s": history,
        "memory, MB": max(memory, more_memory),
        "sidecar, MB": sidecar,
    }


def proposal_costs(count):
    from vaultkit import Vault

    with TemporaryDirectory() as folder, Vault.open(Path(folder, "vault")) as vault:
        vault.workspace.create_if_blank()
        (vault.root / "vaultkit.toml").write_text('format = 1\n[access]\n"**" = "propose"\n')
        cost(vault.root, "snapshot")
        agent, started = vault.as_agent("benchmark"), time.process_time()
        for number in range(count):
            assert agent.episode(f"Entry {number}", f"Reading {number}").proposal
        made = time.process_time()
        assert vault.proposals().total == count
        return {"making, s": made - started, "listing, s": time.process_time() - made}


def pdf_costs():
    chance = random.Random(1)
    words = make_words(chance)
    pages = ("\n".join(" ".join(chance.choices(words, k=12)) for _ in range(30)) for _ in range(PAGES))
    with TemporaryDirectory() as folder:
        cost(folder, "init")
        Path(folder, "Book.pdf").write_bytes(pdf(*pages))
        calls = {
            "first at": ["at", "Book.pdf"],
            "later at": ["at", "Book.pdf", "--offset", "8000"],
            "first search": ["search", words[0]],
            "later search": ["search", words[1]],
            "gather": ["gather", " ".join(words[:3])],
            "at on a short file": ["at", "vaultkit.toml"],
        }
        for name, call in calls.items():
            print(f"pdf, {name}: {cost(folder, *call)[0]:.2f} s", flush=True)


def compare(kind):
    sizes = PROPOSALS if kind == "proposals" else EDITS
    few, many = (proposal_costs(n) if kind == "proposals" else log_costs(LINES[kind], n) for n in sizes)
    for name in few:
        print(f"{kind}, {name}: {few[name]:.2f} at {sizes[0]}, {many[name]:.2f} at {sizes[1]}", end="")
        print(f" ({many[name] / few[name]:.1f} times)", flush=True)


if __name__ == "__main__":
    for kind in sys.argv[1:] or [*LINES, "proposals", "pdf"]:
        if kind == "pdf":
            pdf_costs()
        else:
            compare(kind)
