"""awake on 200 notes that are tied to code, against the same notes tied to nothing.

Usage: python -m tests.benchmarks.grounded_awake. Each note has a file of its own, of 200 lines, and every
second one names a function. Then 20 of the files change, 5 are renamed and 5 are deleted.
"""

import os
import statistics
import subprocess
import tempfile
import time
from contextlib import chdir
from pathlib import Path

from tests.benchmarks.timing import COMMAND, milliseconds, print_table, serving
from tests.by_hand import commit_all, git
from vaultkit import Vault
from vaultkit.canon import register_project

NOTES = 200


def fill(folder, project, grounded):
    with Vault.open(folder) as vault:
        for number in range(NOTES):
            name = f"part{number}.py" + (f"#step_{number}_7" if number % 2 else "")
            vault.cite(f"Fact {number}", f"Part {number} adds seven.", files=[name] if grounded else [])
        register_project(vault.workspace, project, None)
        vault.handoff("Half done.")


def move_on(project):
    for number in range(20):
        file = project / f"part{number}.py"
        file.write_text(file.read_text().replace("+ 7\n", "+ 8\n"))
    for number in range(20, 25):
        git(project, "mv", f"part{number}.py", f"moved{number}.py")
        git(project, "rm", "-q", f"part{number + 5}.py")
    commit_all(project)


def in_turns(actions, rounds):
    times = [[milliseconds(action) for action in actions] for _ in range(rounds)]
    plain, grounded = map(statistics.median, zip(*times, strict=True))
    return plain, grounded, grounded / plain


def measure(vaults, title):
    time.sleep(2.1)  # A file that was saved just now is read on every call.
    with serving(vaults[0]) as plain, serving(vaults[1]) as grounded:
        served = in_turns([lambda it=it: it.call("awake", {}) for it in (plain, grounded)], 60)
    commands = [[*COMMAND, "--vault", each, "awake"] for each in vaults]
    once = in_turns([lambda it=it: subprocess.run(it, capture_output=True, check=True) for it in commands], 7)
    return {f"Server, {title}": served, f"One command, {title}": once}


def main():
    with tempfile.TemporaryDirectory() as scratch:
        project, vaults = (
            Path(scratch, "project"),
            [os.path.join(scratch, it) for it in ("plain", "grounded")],
        )
        git(scratch, "init", "-q", "project")
        for number in range(NOTES):
            steps = (f"def step_{number}_{step}(x):\n    return x + {step}\n\n\n" for step in range(50))
            (project / f"part{number}.py").write_text("".join(steps))
        commit_all(project)
        with chdir(project):
            for grounded, folder in enumerate(vaults):
                fill(folder, project, grounded)
            rows = measure(vaults, "nothing changed")
            move_on(project)
            rows |= measure(vaults, "30 files changed")
    print_table(["None, ms", "200 grounded, ms", "Ratio"], rows)


if __name__ == "__main__":
    main()
