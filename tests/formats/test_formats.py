"""A vault of each format opens whole. N.bundle is the vault, and N.toml what it answers."""

import tomllib
from pathlib import Path

import msgspec
import pytest

from tests.by_hand import git, names
from vaultkit import Vault
from vaultkit.config import FORMAT
from vaultkit.store import Message

HERE = Path(__file__).parent


def part_of(actual, wanted):
    """`actual`, without the fields that `wanted` does not mention."""
    if isinstance(actual, dict) and isinstance(wanted, dict):
        return {name: part_of(actual.get(name), value) for name, value in wanted.items()}
    if isinstance(actual, list) and isinstance(wanted, list) and len(actual) == len(wanted):
        return list(map(part_of, actual, wanted))
    return actual


@pytest.mark.parametrize("name", [*map(str, range(1, FORMAT + 1)), "1-reviewed"])
def test_a_vault_of_each_format_gives_its_answers(name, tmp_path):
    bundle = str(HERE / f"{name}.bundle")
    git(tmp_path, "clone", "-q", bundle, ".")
    git(tmp_path, "fetch", "-q", bundle, "refs/vaultkit/*:refs/vaultkit/*")
    with Vault.open(tmp_path) as vault:
        for call in tomllib.loads((HERE / f"{name}.toml").read_text(encoding="utf-8"))["call"]:
            caller = vault.as_agent() if call.get("agent") else vault
            result = msgspec.json.decode(msgspec.json.encode(caller.call(call["verb"], call.get("args"))))
            assert part_of(result, call["gives"]) == call["gives"], (call["verb"], call.get("args"))
    assert git(tmp_path, "status", "--porcelain") == ""


def test_what_the_first_release_accepted_and_undid_survives_a_rebase(tmp_path):
    def undone(vault):
        return [item.subject for item in vault.audit(limit=50).items if item.undone]

    git(tmp_path, "clone", "-q", str(HERE / "1-reviewed.bundle"), "here")
    with Vault.open(tmp_path / "here") as vault:
        before, waiting = undone(vault), names(vault.review())
        git(vault, "switch", "-qc", "laptop", ":/^Merge branch")
        vault.as_agent("far").note("Unseen", "Written elsewhere.")
        git(vault, "rebase", "-q", "laptop", "main")
        assert undone(vault) == before
        assert sorted(names(vault.review())) == sorted([*waiting, "Unseen"])
    git(tmp_path, "clone", "-q", (tmp_path / "here").as_uri(), "fresh")
    with Vault.open(tmp_path / "fresh") as fresh:
        assert undone(fresh) == before


def test_the_first_releases_acceptance_of_all_does_not_cover_what_a_rebase_puts_beneath_it(vault, agent):
    git(vault, "switch", "-qc", "laptop")
    agent.note("Unseen", "Written elsewhere, and earlier.")
    git(vault, "switch", "-q", "main")
    agent.note("Seen", "Here.")
    trailers = (("Verb", "accept"), ("Role", "person"), ("Accepted", "all"))
    vault.workspace.store.commit({}, Message("accept: changes to 1 file", "", trailers, allow_empty=True))
    assert names(vault.review()) == []
    git(vault, "rebase", "-q", "laptop")
    assert names(vault.review()) == ["Unseen"]
