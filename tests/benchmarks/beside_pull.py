"""Writes beside a looping git: python -m tests.benchmarks.beside_pull merge|rebase [WRITES] [--control].

In the vault, `git add -A`, `commit`, `pull` and `push` repeat, taking turns with another clone that pushes.
An agent makes, edits and removes notes. With --control, plain git does so in vaultkit's place.
Prints JSON, and exits 1 if a write of either side is lost or a rebase is stuck.
"""

import argparse
import json
import random
import subprocess
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path
from threading import Event, Lock

from tests.by_hand import git
from vaultkit import Vault, VaultError

# Without turns, the quicker clone wins every push, and the other has nothing to pull.
REMOTE_TURN = Lock()


def succeeds(folder, *arguments):
    return subprocess.run(["git", *arguments], cwd=folder, capture_output=True).returncode == 0


def two_clones(folder, mode):
    here, there, remote = folder / "vault", folder / "other", folder / "remote.git"
    with Vault.open(here) as vault:
        vault.jot("The first note.")
    git(folder, "init", "-q", "--bare", "-b", "main", str(remote))
    git(here, "remote", "add", "origin", str(remote))
    git(here, "push", "-qu", "origin", "main")
    git(folder, "clone", "-q", str(remote), str(there))
    for clone in (here, there):
        git(clone, "config", "user.name", "A Person")
        git(clone, "config", "user.email", "person@example.org")
        git(clone, "config", "pull.rebase", str(mode == "rebase"))
    return here, there


def back_up(root):
    """One round of the loop. Whether its pull worked."""
    succeeds(root, "add", "-A")
    succeeds(root, "commit", "-m", "vault backup")
    with REMOTE_TURN:
        pulled = succeeds(root, "pull", "--no-edit")
        succeeds(root, "push")
    return pulled


def keep_backing_up(root, stop):
    tally = Counter(pulls=0, failed_pulls=0, stuck=0)
    while not stop.is_set():
        tally.update(pulls=1, failed_pulls=int(not back_up(root)))
        if (root / ".git" / "rebase-merge").exists():
            tally.update(stuck=1)
            stop.set()
    return tally


def keep_pushing(root, stop):
    paths = []
    while not stop.is_set():
        paths.append(f"Theirs {len(paths) // 100}/Their {len(paths)}.md")
        (root / paths[-1]).parent.mkdir(exist_ok=True)
        (root / paths[-1]).write_text("From the other clone.\n")
        back_up(root)
    return paths


def with_vaultkit(vault, path, exists, line):
    """Makes the note or adds the line to it. No line removes the note."""
    folder, name = path.removesuffix(".md").split("/")
    try:
        if line is None:
            vault.forget(name)
        elif exists:
            vault.edit(name, append=line)
        else:
            vault.note(name, line, folder=folder)
    except VaultError as error:
        return error.code
    return None


def with_git(vault, path, exists, line):
    file = vault.root / path
    try:
        if line is None:
            file.unlink()
        else:
            file.parent.mkdir(exist_ok=True)
            with file.open("a") as stream:
                stream.write(line + "\n")
    except FileNotFoundError:
        return "not_found"
    committed = succeeds(vault.root, "add", "--", path) and succeeds(vault.root, "commit", "-m", "write")
    return None if committed else "failed"


def keep_writing(vault, write, writes, stop):
    """The acknowledged (path, line) pairs that no later removal outdates, their number, and the refusals."""
    dice, notes, expected, refusals, acknowledged = random.Random(13), [], [], Counter(), 0
    for number in count():
        if acknowledged == writes or stop.wait(dice.uniform(0, 0.02)):
            break
        kind = dice.choice(["make"] * 3 + ["edit", "remove"]) if notes else "make"
        path = f"Batch {number // 100}/Note {number}.md" if kind == "make" else dice.choice(notes[-5:])
        line = None if kind == "remove" else f"Line {number}."
        if kind == "remove":
            notes.remove(path)
            expected = [pair for pair in expected if pair[0] != path]
        if refusal := write(vault, path, kind != "make", line):
            refusals[refusal] += 1
            continue
        acknowledged += 1
        expected.append((path, line))
        if kind == "make":
            notes.append(path)
    return expected, acknowledged, refusals


def holds(root, path, line):
    file = root / path
    return not file.exists() if line is None else file.exists() and line in file.read_text()


def run(folder, mode, writes, control=False):
    here, there = two_clones(folder, mode)
    stop, began = Event(), time.monotonic()
    with Vault.open(here, agent=True) as vault, ThreadPoolExecutor() as pool:
        looping, pushing = pool.submit(keep_backing_up, here, stop), pool.submit(keep_pushing, there, stop)
        try:
            write = with_git if control else with_vaultkit
            expected, acknowledged, refusals = keep_writing(vault, write, writes, stop)
        finally:
            stop.set()
    for clone in (there, here, there):
        back_up(clone)
    theirs = pushing.result()
    return {
        "acknowledged": acknowledged,
        "lost": sum(not (holds(here, *pair) and holds(there, *pair)) for pair in expected),
        "refused": dict(refusals),
        "their_notes": len(theirs),
        "their_notes_lost": sum(not (here / path).exists() for path in theirs),
        **looping.result(),
        "seconds": round(time.monotonic() - began),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("mode", choices=["merge", "rebase"])
    parser.add_argument("writes", nargs="?", type=int, default=5000)
    parser.add_argument("--control", action="store_true")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        figures = run(Path(scratch), **vars(parser.parse_args()))
    print(json.dumps(figures))
    raise SystemExit(bool(figures["lost"] or figures["their_notes_lost"] or figures["stuck"]))
