"""What a new process costs: python -m tests.benchmarks.one_shot FOLDER_OF_NOTES [ROUNDS]"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from tests.benchmarks.timing import COMMAND, milliseconds, print_table
from vaultkit.store import Store

PYTHON, SWEEP, SEARCH = "python -c pass", "one look at every file", "vaultkit search"
QUESTION = "How do I sync my vault between devices?"
PLUGIN_HOOK = Path(__file__).resolve().parents[2] / "install/hook.sh"


def actions(scratch, vault):
    """The hooks get no session, or a second round would have nothing left to recall."""
    (scratch / "environment").symlink_to(sys.prefix)
    plugin = {"PLUGIN_DATA": scratch, "PROJECT_DIR": scratch, "PLUGIN_OPTION_VAULT": vault}
    env = os.environ | {f"CLAUDE_{name}": str(value) for name, value in plugin.items()}
    env |= {"XDG_STATE_HOME": str(scratch / "state")}
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed program has its bytecode.
    prompt = json.dumps({"prompt": QUESTION}).encode()
    run = partial(subprocess.run, check=True, capture_output=True, env=env, input=prompt)
    program = [*COMMAND, "--vault", vault]
    return {
        PYTHON: partial(run, [sys.executable, "-c", "pass"]),
        SWEEP: Store(vault).scan,
        SEARCH: partial(run, [*program, "search", "sync vault"]),
        "the prompt hook of connect": partial(run, [*program, "--agent", "hook", "prompt"]),
        "the prompt hook of the plugin": partial(run, ["sh", PLUGIN_HOOK, "UserPromptSubmit"]),
    }


def main(notes, rounds=30):
    with tempfile.TemporaryDirectory() as scratch:
        vault = Path(shutil.copytree(notes, Path(scratch, "vault")))
        subprocess.run([*COMMAND, "--vault", vault, "init"], check=True, capture_output=True)
        timed = actions(Path(scratch), vault)
        # They take turns, and the first round only warms the caches.
        taken = [list(map(milliseconds, timed.values())) for _ in range(int(rounds) + 1)][1:]
    typical = dict(zip(timed, map(statistics.median, zip(*taken, strict=True)), strict=True))
    python, sweep = typical[PYTHON], typical[SWEEP]
    rows = {
        title: [spent, (spent - sweep) / python, spent / (python + sweep)] for title, spent in typical.items()
    }
    rows |= {PYTHON: [python, None, None], SWEEP: [sweep, None, None]}
    print_table(["ms", "less the look, in starts of Python", "in starts and looks together"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
