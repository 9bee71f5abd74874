"""Does the right note come first? Prints JSON.

    python tests/benchmarks/recall.py conversations FILE   evidence recall@10, with and without links
    python tests/benchmarks/recall.py passages FILE        evidence in one reply of `gather`
    python tests/benchmarks/recall.py languages XQUAD      the right paragraph first, in each language
    python tests/benchmarks/recall.py titles FOLDER        a name or alias as the query

FILE holds LoCoMo conversations as [{id, sessions: [{date, turns: [{id, speaker, text}]}], questions:
[{question, evidence}]}], and XQUAD holds {language: [{text, questions}]}. Passages and languages are given
for the part that weights were chosen on, and for the rest.
Set VAULTKIT_SEMANTIC=1 to measure search by meaning.
"""

import argparse
import json
import random
import shutil
import tempfile
from collections import defaultdict
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from statistics import mean

from vaultkit.core.creation import make_vault
from vaultkit.notes.parse import parse_note
from vaultkit.notes.text import decode
from vaultkit.vault import Vault

TUNED_CONVERSATIONS = 3  # the first ones
ARTICLE = 5  # paragraphs; every other article was tuned on


@contextmanager
def vault_at(folder, watch):
    make_vault(Path(folder), own_repo=True)
    with Vault.open(folder, watch=watch, read_only=True) as vault:
        yield vault


def percent(values):
    return round(100 * mean(values), 1)


def write_turns(conversation, folder, linked):
    """A note for each turn, under a name that says nothing. Gives the turns' ids by path."""
    turns, names = {}, random.Random(1)
    for session in conversation["sessions"]:
        day = datetime.strptime(session["date"].partition(" on ")[2], "%d %B, %Y").date()
        previous = None
        for turn in session["turns"]:
            name = f"n{names.getrandbits(48):012x}"
            properties = [
                f"valid_from: {day}",
                *([f'temporal: "[[{previous}]]"'] if linked and previous else []),
            ]
            lines = ["---", *properties, "---", f"{turn['speaker']}: {turn['text']}", ""]
            (folder / f"{name}.md").write_text("\n".join(lines), encoding="utf-8")
            turns[f"{name}.md"], previous = turn["id"], name
    return turns


def recall_of_each_question(conversation, linked):
    with tempfile.TemporaryDirectory() as folder:
        turns = write_turns(conversation, Path(folder), linked)
        # Without a watcher, a search waits for its vectors.
        with vault_at(folder, watch=False) as vault:
            shares = []
            for question in conversation["questions"]:
                found = {turns[hit.path] for hit in vault.search(question["question"], limit=10).items}
                shares.append(mean(turn in found for turn in question["evidence"]))
            return shares


def split(shares):
    """From a list of shares for each conversation."""
    parts = {"tuned on": shares[:TUNED_CONVERSATIONS], "held out": shares[TUNED_CONVERSATIONS:]}
    return {name: percent(chain(*part)) for name, part in (parts | {"all": shares}).items() if part}


def conversations(file):
    """The weights of links and dates were chosen on all five conversations, so none is held out."""
    data = json.loads(file.read_bytes())
    return {
        label: percent(chain(*(recall_of_each_question(each, linked) for each in data)))
        for label, linked in (("with links", True), ("without links", False))
    }


def evidence_gathered(conversation, budgets):
    """A note for each session, a paragraph for each turn. Gives a list of shares for each budget."""
    with tempfile.TemporaryDirectory() as folder:
        said = {}
        for number, session in enumerate(conversation["sessions"]):
            day = datetime.strptime(session["date"].partition(" on ")[2], "%d %B, %Y").date()
            turns = {
                turn["id"]: f"**{turn['speaker']}:** {' '.join(turn['text'].split())}".strip()
                for turn in session["turns"]
            }
            text = "\n\n".join(turns.values())
            Path(folder, f"n{number}x.md").write_text(f"---\ndate: {day}\n---\n{text}\n", encoding="utf-8")
            said |= turns
        with vault_at(folder, watch=False) as vault:

            def share(question, budget):
                reply = str(vault.gather(question["question"], budget=budget))
                return mean(said[turn] in reply for turn in question["evidence"])

            return {budget: [share(each, budget) for each in conversation["questions"]] for budget in budgets}


def passages(file, budgets=(2000, 500)):
    shares = [evidence_gathered(each, budgets) for each in json.loads(file.read_bytes())]
    return {f"{budget} tokens": split([each[budget] for each in shares]) for budget in budgets}


def first_hits(paragraphs):
    """With all these languages in one vault: for each part and language, the share of right first hits."""
    right = defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder:
        asked, names = [], random.Random(1)
        for language, own in paragraphs.items():
            for number, paragraph in enumerate(own):
                path = f"n{names.getrandbits(48):012x}.md"
                Path(folder, path).write_text(paragraph["text"], encoding="utf-8")
                part = "held out" if number // ARTICLE % 2 else "tuned on"
                asked += [(language, part, question, path) for question in paragraph["questions"]]
        with vault_at(folder, watch=True) as vault:
            for language, part, question, path in asked:
                is_right = [hit.path for hit in vault.search(question, limit=1).items] == [path]
                right[part][language].append(is_right)
                right["all"][language].append(is_right)
    return {part: {language: percent(each) for language, each in own.items()} for part, own in right.items()}


def languages(file):
    data, apart = json.loads(file.read_bytes()), defaultdict(dict)
    for language, paragraphs in data.items():
        for part, figure in first_hits({language: paragraphs}).items():
            apart[part] |= figure
    return {
        label: {part: own | {"mean": round(mean(own.values()), 1)} for part, own in figures.items()}
        for label, figures in (("a vault for each", apart), ("one vault", first_hits(data)))
    }


def titles(source):
    with tempfile.TemporaryDirectory() as scratch:
        folder = shutil.copytree(source, Path(scratch, "vault"))
        with vault_at(folder, watch=True) as vault:
            paths = [hit.path for hit in vault.search("path:.md", limit=10**6).items]
            names = {path: parse_note(decode((folder / path).read_bytes()), UTC).aliases for path in paths}
            names = {path: {name.lower() for name in (Path(path).stem, *names[path])} for path in paths}
            first = defaultdict(list)
            for path in paths:
                for name in names[path]:
                    hits = vault.search(name, limit=1).items
                    first[path.split("/")[0]].append(bool(hits) and name in names[hits[0].path])
    everything = [right for each in first.values() for right in each]
    return {
        "queries": len(everything),
        "all": percent(everything),
        "worst folder": min(map(percent, first.values())),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    measures = {each.__name__: each for each in (conversations, passages, languages, titles)}
    parser.add_argument("measure", choices=measures)
    parser.add_argument("data", type=Path)
    options = parser.parse_args()
    print(json.dumps(measures[options.measure](options.data)))
