"""A wrong clock moves its own commits, and no others."""

import random
import shutil
import time
from datetime import UTC, datetime

import pytest

from tests.by_hand import commit_all, git, names, save
from vaultkit import Vault

HOUR = 3600
NOON = datetime(2024, 3, 5, 12, tzinfo=UTC).timestamp()


def at(seconds):
    return datetime.fromtimestamp(NOON + seconds, UTC).isoformat()


def write(vault, name, seconds):
    vault.workspace.clock = lambda: NOON + seconds
    vault.note(name, "Text.")
    vault.workspace.clock = time.time


def times(vault):
    return [(item.commit, item.recorded_at) for item in vault.audit(limit=99).items]


@pytest.fixture
def vault(tmp_path):
    with Vault.open(tmp_path / "vault") as vault:
        vault.workspace.clock = lambda: NOON - 48 * HOUR
        vault.workspace.create_if_blank()
        write(vault, "Old", -24 * HOUR)
        yield vault


@pytest.mark.parametrize("count", [1, 4])
@pytest.mark.parametrize("error", [600, 9 * HOUR, 30 * HOUR, 900_000 * HOUR])
def test_a_fast_clock_does_not_move_later_commits(vault, error, count):
    for number in range(count):
        write(vault, f"Fast {number}", error + number)
    write(vault, "Keep", 60)
    assert vault.at("Keep", when=at(90)).name == "Keep"
    write(vault, "Mistake", 120)
    write(vault, "Next day", 40 * HOUR)
    assert len(vault.undo(since=at(90)).undone) == 2
    assert vault.find().total == count + 2


def test_a_fast_commit_that_a_merge_or_a_rebase_brings_moves_none(vault):
    git(vault, "switch", "-qc", "laptop")
    write(vault, "Fast", 9 * HOUR)
    git(vault, "switch", "-q", "main")
    write(vault, "Keep", 60)
    for joining in ("merge", "rebase"):
        git(vault, "switch", "-qc", joining, "main")
        git(vault, joining, "-q", "laptop", at=at(70))
        write(vault, "Mistake", 120)
        vault.undo(since=at(90))
        assert (
            sorted(names(vault.find(when=at(90)))) == sorted(names(vault.find())) == ["Fast", "Keep", "Old"]
        )


@pytest.mark.parametrize("error", [9 * HOUR, 9000 * HOUR])
def test_a_slow_clock_does_not_move_earlier_commits(vault, error):
    write(vault, "Keep", 60)
    write(vault, "Mistake", 120)
    before = times(vault)
    save(vault, "Slow.md", "Text.\n")
    commit_all(vault, at=at(130 - error))
    assert times(vault)[1:] == before
    write(vault, "Next", 180)
    assert times(vault)[2:] == before


def test_commits_that_the_first_release_dated_with_a_fast_parent_move_back_with_it(vault):
    for name in ("Fast", "Dragged", "Dragged too"):
        write(vault, name, 9 * HOUR)
    write(vault, "Mistake", 120)
    vault.undo(since=at(90))
    assert sorted(names(vault.find(when=at(90)))) == sorted(names(vault.find()))
    assert vault.find().total == 4


def test_since_spares_older_writes_that_a_rebase_put_on_top(vault):
    git(vault, "switch", "-qc", "laptop")
    write(vault, "Theirs", 100)
    git(vault, "switch", "-q", "main")
    write(vault, "Keep", 60)
    git(vault, "rebase", "-q", "laptop", at=at(200))
    vault.undo(since=at(90))
    assert sorted(names(vault.find())) == ["Keep", "Old"]


@pytest.mark.parametrize("seed", range(3))
def test_an_index_built_at_once_agrees_with_one_that_followed(vault, seed):
    chance = random.Random(seed)
    for number in range(14):
        write(vault, f"Note {number}", number * HOUR + chance.choice([0, 0, 0, 9, -9, 30, -900]) * HOUR)
        if number % 4 == 1:
            followed = times(vault)
            shutil.rmtree(vault.root / ".vaultkit")
            assert times(vault) == followed
