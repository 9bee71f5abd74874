"""Is advice right, and safe to follow unread?

python -m tests.benchmarks.advice                 the supersede hint and near-duplicates, on the pairs
python -m tests.benchmarks.advice hints FOLDER    the same on a vault, and on changed copies of its notes
python -m tests.benchmarks.advice fixes FOLDER    runs every fix of lint and reflect on a copy of a vault
"""

import random
import re
import shutil
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from tests.features.search.pairs import HELD_OUT, TUNING, pairs
from vaultkit import Vault, VaultError
from vaultkit.core.call import Call
from vaultkit.declare.registry import find_verb
from vaultkit.features.search import content_of, repeated_by

SAMPLED_NOTES = 60
_LINK = re.compile(r"\[\[.*?\]\]|\]\(.*?\)")


@dataclass
class Outcome:
    notes: int = 0
    findings: dict = field(default_factory=dict)
    calls: Counter = field(default_factory=Counter)
    refused: list = field(default_factory=list)
    losses: list = field(default_factory=list)


def viewed(vault):
    return Call(vault.workspace, vault.caller, "").view()


def held(vault):
    """For each valid note: its properties with their values, and its lines. Where a link leads may change."""
    with viewed(vault) as view:
        return {
            node.path: {
                *((name, _LINK.sub("", repr(value))) for name, value in view.note(node).properties.items()),
                *(_LINK.sub("", line) for line in view.body(node).split("\n")),
            }
            for node in view.notes()
        }


def found_by_name(vault, paths):
    def is_found(path):
        name = " ".join(re.findall(r"\w+", Path(path).stem))
        return any(hit.path == path for hit in vault.search(f'"{name}"', limit=200).items)

    return set(filter(is_found, paths))


def sample(paths):
    return {*sorted(paths)[:: len(paths) // SAMPLED_NOTES + 1]}


def follow_all_advice(root):
    """Compares every note. Searches for a sample of those that a fix changes, and one of all."""
    with Vault.open(root) as vault:
        vault.run("init")
    with Vault.open(root, watch=True) as vault:
        before, agent = held(vault), vault.as_agent("follower")
        found = agent.reflect(limit=1_000_000)  # It has all of lint's findings too.
        assert len(found.items) == found.total
        outcome = Outcome(len(before), found.counts)
        fixes = {msgspec.json.encode(each.fix): each.fix for each in found.items}.values()
        changed = {fix.args.get("name") for fix in fixes if find_verb(fix.verb).writes} & before.keys()
        sought = found_by_name(vault, sample(changed) | sample(before))
        for fix in fixes:
            try:
                agent.call(fix.verb, fix.args)
                outcome.calls[fix.verb] += 1
            except VaultError as error:
                outcome.refused.append((fix.verb, error.message))
        after = held(vault)
        outcome.losses = [path for path, had in before.items() if path not in after or had - after[path]]
        outcome.losses += sought - found_by_name(vault, sought)
    return outcome


def hinted(written):
    return [notice for notice in written.notices if "use supersede" in notice]


def spoken(folder, old, new):
    """Whether the hint speaks, and whether reflect does."""
    with Vault.open(folder, agent=True) as agent:
        for name, body in (old, new):
            written = agent.episode(name, body) if name else agent.jot(body)
        return bool(hinted(written)), "near_duplicate" in agent.reflect().counts


def report_pairs(scratch):
    for title, lines in (("tuning", TUNING), ("held out", HELD_OUT)):
        rows = []
        for number, (is_update, old, new) in enumerate(pairs(lines)):
            rows.append((is_update, *spoken(scratch / f"{title} {number}", old, new)))
            if len({*rows[-1]}) > 1:
                print("  wrong:", rows[-1], old, new)
        updates = sum(row[0] for row in rows)
        for column, what in ((1, "hint"), (2, "reflect")):
            said = [row[0] for row in rows if row[column]]
            print(
                f"{title}, {len(rows)} pairs, {what}: right {sum(said)} of {len(said)} times; "
                f"speaks for {sum(said)} of {updates} updates"
            )


def report_hints(root):
    """Lists what the vault's own notes are said to repeat, to be judged. Then writes updates of some."""
    with Vault.open(root) as vault:
        vault.run("init")
        with viewed(vault) as view:
            notes = {node: content_of(view, node) for node in view.notes()}
            alike = {
                tuple(sorted((node.path, other.path)))
                for node, said in notes.items()
                for other in repeated_by(view, said, node.path, ())[:1]
            }
            texts = {node: (view.note(node).properties, view.body(node)) for node in notes}
        for pair in sorted(alike):
            print("  alike:", *pair, sep="\t")
        print(f"{len(notes)} notes, {len(alike)} pairs called alike")
        holders = Counter(line for said in notes.values() for line in {*said.lines})
        with_prose = [
            node
            for node, said in notes.items()
            if sum(len(each) for each in said.lines if holders[each] < 3) > 30
        ]
        chosen = random.Random(0).sample(with_prose, min(SAMPLED_NOTES, len(with_prose)))
        right = spoke = 0
        for number, node in enumerate(chosen):
            properties, body = texts[node]
            body = updated(body, [line for line in notes[node].lines if holders[line] < 3], number)
            own = {name: value for name, value in properties.items() if name not in ("id", "tags", "aliases")}
            written = vault.note(f"{node.name} revised", body, properties=own)
            spoke += bool(said := hinted(written))
            right += any(node.name in notice.partition(", use")[0] for notice in said)
            if not said:
                print("  missed:", node.path)
            vault.forget(written.path)
        print(f"{len(chosen)} updates: the hint spoke for {spoke}, and named the right note for {right}")


def updated(body, own_lines, number):
    """In turn: the same text, its last number changed, and a few words more."""
    lines = body.split("\n")
    own = [place for place, line in enumerate(lines) if line.strip().casefold() in own_lines]
    numbered = [place for place in own if re.search(r"\d", lines[place])]
    if number % 3 == 1 and numbered:
        lines[numbered[-1]] = re.sub(
            r"\d(?=\D*$)", lambda digit: str((int(digit[0]) + 1) % 10), lines[numbered[-1]]
        )
    elif number % 3 and own:
        lines[own[-1]] += " Checked again."
    return "\n".join(lines)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        if not sys.argv[1:]:
            report_pairs(Path(scratch))
        elif sys.argv[1] == "hints":
            report_hints(shutil.copytree(sys.argv[2], Path(scratch) / "copy"))
        else:
            print(follow_all_advice(shutil.copytree(sys.argv[2], Path(scratch) / "copy")))
