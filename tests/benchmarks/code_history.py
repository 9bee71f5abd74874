"""Facts about this repository's own code, remembered at an old commit and read at later ones.

Usage: python -m tests.benchmarks.code_history [OLD [LATER...]]. It works on a scratch clone. What each
verdict should be is worked out apart from vaultkit: by `git diff` for a file, by `ast` for a function.
"""

import ast
import json
import os
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.by_hand import commit_all, git

ROOT = Path(__file__).parents[2]
# Without -P, the old vaultkit in the clone would be the one to run.
COMMAND = [sys.executable, "-P", "-m", "vaultkit"]


def vaultkit(folder, *words, agent=True):
    command = [*COMMAND, "--vault", str(folder.parent / "vault"), *words, "--json"]
    environment = os.environ | {"VAULTKIT_AGENT": str(int(agent)), "HOME": str(folder.parent / "home")}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False)
    assert done.returncode == 0, done
    return json.loads(done.stdout)["result"]


def functions(text):
    return {
        it.name: ast.get_source_segment(text, it)
        for it in ast.parse(text).body
        if type(it) is ast.FunctionDef
    }


def expected(clone, fact, old, later):
    path, _, name = fact.partition("#")
    changes = [
        line.split("\t") for line in git(clone, "diff", "-M", "--name-status", old, later).splitlines()
    ]
    letter, *_, now = next((each for each in changes if each[1] == path), ("", path))
    if letter == "D":
        return "gone"
    before, after = git(clone, "show", f"{old}:{path}"), git(clone, "show", f"{later}:{now}")
    if name:
        before, after = functions(before)[name], functions(after).get(name)
    return "gone" if after is None else "holds" if before == after else "changed"


def chosen_facts(clone, old, later):
    """Five, at random among those of each kind, so that neither verdict is missing."""
    paths = git(clone, "ls-tree", "-r", "--name-only", old, "vaultkit").splitlines()
    paths = [path for path in paths if path.endswith(".py")]
    random.Random(0).shuffle(paths)
    wanted = [(False, "holds"), (False, "changed"), (True, "holds"), (True, "changed"), (True, "changed")]
    for path in paths:
        for fact in [path, *(f"{path}#{name}" for name in functions(git(clone, "show", f"{old}:{path}")))][
            :3
        ]:
            if (kind := ("#" in fact, expected(clone, fact, old, later))) in wanted:
                wanted.remove(kind)
                yield fact
                break
        if not wanted:
            return


def compare(folder, title, right):
    found = {note["name"]: note for note in vaultkit(folder, "find", "--type", "reference")["items"]}
    print(f"\n{title}")
    for name, verdict in right.items():
        print(f"  expected {verdict:8} got {found[name]['grounded']:8} {found[name]['check']['reason']}")
    return sum(found[name]["grounded"] != verdict for name, verdict in right.items())


def main(old="8e731b0", *later):
    later = later or ("HEAD",)
    old, *later = (git(ROOT, "rev-parse", each) for each in (old, *later))
    with tempfile.TemporaryDirectory() as scratch:
        clone, second, other = (Path(scratch, name) for name in ("clone", "second", "other"))
        git(scratch, "clone", "-q", "--no-checkout", str(ROOT), "clone")
        git(clone, "checkout", "-q", "-B", "trial", old)
        vaultkit(clone, "connect", "claude-code", "--yes", agent=False)
        facts = {f"Fact {number}": fact for number, fact in enumerate(chosen_facts(clone, old, later[0]), 1)}
        for name, fact in facts.items():
            vaultkit(clone, "cite", name, f"About {fact}.", "--files", fact)
        vaultkit(clone, "handoff", "From the clone.")
        wrong = 0
        for commit in later:
            git(clone, "merge", "-q", "--ff-only", commit)
            right = {name: expected(clone, fact, old, commit) for name, fact in facts.items()}
            wrong += compare(
                clone, f"{git(clone, 'rev-list', '--count', f'{old}..HEAD')} commits later", right
            )
        git(clone, "worktree", "add", "-q", "-b", "old", str(second), old)
        wrong += compare(second, "A second worktree, at the old commit", dict.fromkeys(facts, "holds"))
        git(scratch, "init", "-q", "other")
        commit_all(other)
        vaultkit(other, "connect", "claude-code", "--yes", agent=False)
        wrong += compare(other, "A second project, which has none of these files", right)
        for folder in (second, other):
            vaultkit(folder, "handoff", f"From the {folder.name}.")
        for folder in (clone, second, other):
            first = vaultkit(folder, "awake")["handoffs"][0]
            print(f"\nawake in {folder.name}: {first['text']} {first['remark']}")
            wrong += first["text"] != f"From the {folder.name}."
    print(f"\n{wrong} wrong, with {len(facts)} facts")
    return wrong or len(facts) != 5


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
