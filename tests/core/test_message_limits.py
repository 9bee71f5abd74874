import pytest

from tests.by_hand import refused, save
from tests.surfaces import cli

LONG = "é" * 40_000


@pytest.mark.parametrize("argument", ["why", "initiative"])
def test_oversized_text_for_a_commit_is_refused(vault, argument):
    with refused(vault, "limit", f"{argument} is over the limit of 64 KB"):
        vault.episode("Tide", "High at six.", **{argument: LONG})


def test_a_snapshot_has_the_same_limit(vault):
    save(vault, "Tide.md", "High at six.")
    assert "over the limit" in cli(vault, "snapshot", "--why", LONG).stderr
    assert cli(vault, "snapshot", "--why", "x" * 20_000).returncode == 0


def test_an_oversized_actor_is_refused(vault):
    with refused(vault, "limit", "actor"):
        vault.as_agent(LONG).episode("Tide", "High at six.")
