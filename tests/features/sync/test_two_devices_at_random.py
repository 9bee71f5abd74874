"""Two devices live an ordinary, random life. Nothing hidden reaches an agent, and no file is lost."""

import os
import re
from itertools import count
from random import Random

import pytest

from tests.by_hand import commit_all, git, read, save
from vaultkit import Vault, VaultError

# VAULTKIT_TEST_SEEDS=200 runs more lives than there is time for in CI.
SEEDS = range(int(os.environ.get("VAULTKIT_TEST_SEEDS", 4)))
STEPS = 40
FOLDERS = ["Diary", "Notes", "Notes/Deep", "Boat"]


class Life:
    """Each note has a word of its own, such as `w7x`, by which it is found wherever it has gone."""

    def __init__(self, folder, seed):
        self.random, self.numbers, self.log = Random(seed), count(), []
        git(folder, "init", "-q", "--bare", "--initial-branch=main", "remote.git")
        first = Vault.open(folder / "one")
        first.jot("The start.")
        first.hide("Diary/")
        first.note("Dear diary", self.sentence(), folder="Diary")
        git(first, "remote", "add", "origin", str(folder / "remote.git"))
        git(first, "push", "-q", "-u", "origin", "main")
        git(folder, "clone", "-q", "remote.git", "two")
        self.devices = [first, Vault.open(folder / "two")]
        self.secret = {device: set() for device in self.devices}  # words that its agents must not get
        self.held = {device: set() for device in self.devices}  # words that must be in its files
        self.deleted, self.ignored_folders = set(), set()

    def files(self, device):
        paths = (file.relative_to(device.root).as_posix() for file in device.root.glob("[!.]*/**/*.md"))
        return {path: set(re.findall(r"w\d+x", read(device, path))) for path in sorted(paths)}

    def some_note(self, device):
        return self.random.choice([path for path, words in self.files(device).items() if words] or [None])

    def sentence(self):
        number = next(self.numbers)
        return f"w{number}x " + " ".join(f"{letter}{number}" for letter in "abcdef") + "\n"

    def step(self):
        device = self.random.choice(self.devices)
        note = self.some_note(device)
        steps = [self.write, self.write, self.jot, self.snapshot, self.commit, self.sync, self.sync]
        steps += [self.rebase, self.check_out_the_past, self.hide_a_folder, self.reindex]
        on_a_note = [self.move, self.move, self.edit, self.move_folder, self.delete, self.ignore_a_folder]
        on_a_note += [self.supersede, self.revise]
        step = self.random.choice(steps + on_a_note if note else steps)
        self.log.append((device.root.name, step.__name__, note if step in on_a_note else None))
        try:
            step(device, note) if step in on_a_note else step(device)
        except VaultError as refusal:
            self.log.append(str(refusal))
        self.check(device)

    def write(self, device):
        save(device, f"{self.random.choice(FOLDERS)}/Note {next(self.numbers)}.md", self.sentence())

    def jot(self, device):
        device.as_agent("helper").note(f"Jotted {next(self.numbers)}", self.sentence())

    def edit(self, device, note):
        save(device, note, read(device, note) + f"And line {next(self.numbers)}.\n")

    def move(self, device, note):
        name = self.random.choice([note.rpartition("/")[2], f"Renamed {next(self.numbers)}.md"])
        new = f"{self.random.choice([*FOLDERS, *sorted(self.ignored_folders)])}/{name}"
        if not (device.root / new).exists():
            self.log.append(new)
            os.renames(device.root / note, device.root / new)
            if self.random.random() < 0.5:
                self.edit(device, new)

    def move_folder(self, device, note):
        new = self.random.choice(["", "Archive/"]) + f"Moved {next(self.numbers)}"
        self.log.append(new)
        os.renames((device.root / note).parent, device.root / new)

    def delete(self, device, note):
        self.deleted |= self.files(device)[note]
        (device.root / note).unlink()

    def supersede(self, device, note):
        was_secret = self.files(device)[note] & self.secret[device]
        made = device.supersede(note, self.sentence(), name=f"Successor {next(self.numbers)}").path
        if was_secret:
            self.secret[device] |= self.files(device)[made]

    def revise(self, device, note):
        self.log.append(folder := self.random.choice(FOLDERS))
        device.revise(note, folder=folder)

    def hide_a_folder(self, device):
        device.hide("Boat/")

    def ignore_a_folder(self, device, note):
        if (folder := note.rpartition("/")[0]).startswith(("Moved", "Notes/Deep")):
            rules = read(device, ".gitignore") if (device.root / ".gitignore").exists() else ""
            save(device, ".gitignore", f"{rules}/{folder}/\n")
            self.ignored_folders.add(folder)

    def snapshot(self, device):
        device.run("snapshot")

    def reindex(self, device):
        device.run("reindex")

    def commit(self, device):
        """Plain git would commit the first half of a move into an ignored folder, so then it is left out."""
        if not any(each.kind == "half_move" for each in device.status().problems):
            commit_all(device)

    def sync(self, device):
        self.log.append(str(device.run("sync")))

    def rebase(self, device):
        self.snapshot(device)
        if git(device, "status", "--porcelain") or self.ignored_folders:
            return  # git overwrites an ignored file without a word.
        git(device, "pull", "-q", "--rebase", check=False)
        git(device, "rebase", "--abort", check=False)

    def check_out_the_past(self, device):
        self.snapshot(device)
        if git(device, "status", "--porcelain") or self.ignored_folders:
            return
        past = self.random.choice(git(device, "rev-list", "--topo-order", "HEAD").split())
        git(device, "checkout", "-q", "-B", "past", past)
        self.check_nothing_leaks(device)
        git(device, "checkout", "-q", "main")

    def check(self, device):
        files, rules = self.files(device), read(device, "vaultkit.toml")
        ignored = git(device, "check-ignore", "--no-index", "--", "none", *files, check=False).splitlines()
        for path, words in files.items():
            if path in ignored or f'"{path.partition("/")[0]}/**"' in rules:
                self.secret[device] |= words
        present = set().union(*files.values())
        assert self.held[device] - self.deleted <= present, self.log
        self.held[device] |= present
        self.check_nothing_leaks(device)

    def check_nothing_leaks(self, device, *, at_every_time=False):
        agent, commits = device.as_agent("reader"), git(device, "rev-list", "--topo-order", "HEAD").split()
        answers = [
            agent.audit(limit=1000),
            agent.diff(commits[-1], limit=1000),
            agent.status(),
            agent.awake(),
        ]
        for when in (None, *(commits if at_every_time else commits[:3])):
            answers.append(agent.search("w*", when=when, valid_at="any", limit=1000))
        leaked = self.secret[device] & set(re.findall(r"w\d+x", repr(answers)))
        assert not leaked, "\n".join(map(str, (*self.log, device.root.name, self.files(device))))


@pytest.mark.parametrize("seed", SEEDS)
def test_nothing_leaks_and_nothing_is_lost(tmp_path, seed):
    life = Life(tmp_path, seed)
    one, two = life.devices
    with one, two:
        for _ in range(STEPS):
            life.step()
        for device in (one, two, one):
            life.snapshot(device)
            said = str(device.run("sync"))
            life.check(device)
        for device, other in ((one, two), (two, one)):
            life.check_nothing_leaks(device, at_every_time=True)
            if said.startswith("In step") and not life.ignored_folders:
                assert life.files(device) == life.files(other), life.log
                life.secret[device] |= life.secret[other]
                life.check_nothing_leaks(device, at_every_time=True)
        assert life.secret[one]
        # The checks above would pass too if agents were shown nothing.
        made = one.as_agent().note("Open to all", life.sentence(), folder="Last")
        assert [hit.path for hit in one.as_agent().search("w*", folder="Last").items] == [made.path]
