"""Random verbs, hand edits, renames, merges and resets, checked against the model after each."""

import random
import shutil
from contextlib import suppress
from datetime import UTC, datetime

import pytest

from tests.by_hand import git, save
from tests.index.model import Model, past_states, present_state
from vaultkit import Vault, VaultError

NAMES = ["Alder", "Birch", "Cedar", "Elm", "Fir", "Hazel"]
FOLDERS = ["", "north/", "south/deep/"]
WORDS = ["quartz", "basalt", "gneiss"]
DAYS = ["2020-01-01", "2021-01-01", "2022-01-01", "2023-01-01"]


class Player:
    def __init__(self, vault, seed):
        self.vault, self.random = vault, random.Random(seed)
        self.now = datetime(2024, 1, 1, tzinfo=UTC).timestamp()
        vault.workspace.clock = lambda: self.now

    def step(self):
        self.now += self.random.choice([0, 60, 3600])
        moves = (
            [self.verb] * 5 + [self.write] * 3 + [self.move, self.remove, self.commit, self.merge, self.reset]
        )
        self.random.choice(moves)()

    def pick(self, choices):
        return self.random.choice(sorted(choices) or ["Nothing.md"])

    def note(self):
        return self.pick(present_state(self.vault))

    def body(self):
        return f"{self.pick(WORDS)} near [[{self.pick(NAMES)}]] {self.random.random()}\n"

    def verb(self):
        day = self.random.choice([None, *DAYS])
        fresh = f"Later {self.random.randrange(1000)}"
        verb, args = self.random.choice(
            [
                ("cite", {"name": self.pick(NAMES), "body": self.body(), "valid_from": day}),
                ("supersede", {"old": self.note(), "body": self.body(), "valid_from": day, "name": fresh}),
                ("edit", {"name": self.note(), "append": self.body()}),
                ("revise", {"name": self.note(), "rename": self.pick(NAMES), "folder": self.pick(FOLDERS)}),
                (
                    "link",
                    {
                        "from": self.note(),
                        "to": self.note(),
                        "edge_type": self.pick(["causal", "supersedes"]),
                    },
                ),
                ("expire", {"name": self.note(), "valid_to": day}),
                ("forget", {"name": self.note()}),
            ]
        )
        try:
            self.vault.call(verb, args)
        except VaultError as error:
            assert error.code in ("not_found", "exists", "usage", "conflict", "ambiguous"), error

    def write(self):
        lines = [
            f"valid_from: {self.pick(DAYS)}",
            f"valid_to: {self.pick(DAYS)}",
            f'supersedes: "[[{self.pick(NAMES)}]]"',
        ]
        head = "".join(f"{line}\n" for line in lines if self.random.random() < 0.4)
        save(
            self.vault,
            f"{self.pick(FOLDERS)}{self.pick(NAMES)}.md",
            f"---\n{head}---\n" * bool(head) + self.body(),
        )

    def move(self):
        with suppress(FileNotFoundError):
            old = self.vault.root / self.note()
            text = old.read_text()
            old.unlink()
            save(self.vault, f"{self.pick(FOLDERS)}{self.pick(NAMES)}.md", text)

    def remove(self):
        (self.vault.root / self.note()).unlink(missing_ok=True)

    def date(self):
        return f"{int(self.now)} +0000"

    def commit(self):
        """A rebased commit may have been written before its parent."""
        authored = f"--date={int(self.now) - self.random.choice([0, 0, 5000])} +0000"
        git(self.vault, "add", "-A")
        git(self.vault, "commit", "-q", "--allow-empty", "-m", "Save", authored, at=self.date())

    def merge(self):
        self.commit()
        git(self.vault, "checkout", "-q", "-B", "side", self.ancestor())
        for _ in range(2):
            self.random.choice([self.write, self.write, self.remove])()
            self.commit()
        git(self.vault, "checkout", "-q", "main")
        git(
            self.vault,
            "merge",
            "-q",
            "--no-ff",
            "-Xours",
            "-Xno-renames",
            "side",
            at=self.date(),
            check=False,
        )
        self.commit()

    def reset(self):
        git(self.vault, "reset", "-q", self.pick(["--hard", "--mixed"]), self.ancestor())

    def ancestor(self):
        return self.random.choice(git(self.vault, "rev-list", "-4", "--first-parent", "HEAD").split())


def answers(vault, **times):
    listed = vault.find(**times)
    drilled = [vault.drill(item.path, **times) for item in listed.items]
    return {
        "valid": [item.path for item in listed.items],
        "not_valid": listed.not_valid,
        "bodies": [vault.at(item.path, **times).body for item in listed.items],
        "hits": [sorted(hit.path for hit in vault.search(word, limit=99, **times).items) for word in WORDS],
        "outgoing": {(each.path, to.edge_type, to.path) for each in drilled for to in each.outgoing},
        "incoming": {
            (by.path, by.edge_type, each.path) for each in drilled for by in each.incoming if not by.via
        },
    }


def expected(texts, moment):
    model = Model(texts, moment)
    valid = model.valid()
    return {
        "valid": valid,
        "not_valid": len(texts) - len(valid),
        "bodies": [model.bodies[path] for path in valid],
        "hits": [[path for path in valid if word in model.bodies[path] + path] for word in WORDS],
        "outgoing": {edge for edge in model.edges if edge[0] in valid},
        "incoming": {edge for edge in model.edges if edge[0] in valid and edge[2] in valid},
    }


def histories(vault):
    return {item.path: vault.history(item.path).items for item in vault.find(valid_at="any").items}


@pytest.mark.parametrize("seed", range(8))
def test_index_agrees_with_a_slow_model_and_with_its_own_rebuild(tmp_path, seed):
    with Vault.open(tmp_path / "vault") as vault:
        player = Player(vault, seed)
        vault.cite("Start", "The first note.")
        for _ in range(40):
            player.step()
            assert answers(vault) == expected(present_state(vault), player.now)
        past = list(past_states(vault))
        for rebuilt in (False, True):
            for commit, time, texts in past:
                assert answers(vault, when=commit) == expected(texts, time)
            for day in DAYS:
                commit, _, texts = player.random.choice(past)
                moment = datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp()
                assert answers(vault, when=commit, valid_at=day) == expected(texts, moment)
            if not rebuilt:
                before = histories(vault)
                shutil.rmtree(vault.root / ".vaultkit")
        assert histories(vault) == before
