import sys

import pytest

from tests.by_hand import commit_all, git, refused, save
from tests.canon.stack import RUNNING, declare
from vaultkit import Vault
from vaultkit.errors import NeedsConsent

PROBE = "open('ran', 'w').close(); print('[{\"state\": \"running\"}]')"


def test_untrusted_source_neither_runs_nor_is_fetched(vault, api):
    save(vault, "probe.py", PROBE)
    save(vault, "module.py", f"open({str(vault.root / 'ran')!r}, 'w')")
    save(vault, "Claim.md", "---\ncheck_domain: probe\ncheck_expect: state = running\n---\n")
    sources = {
        "probe": {"command": [sys.executable, "probe.py"]},
        "api": {"http": api.url},
        "module": {"instance": "module.py:"},
    }
    declare(vault, trusted=False, sources=sources, reconcile={"api": {"declared": "probe"}})
    for call in (
        lambda: vault.state_query("api"),
        lambda: vault.state_verify("probe", RUNNING),
        lambda: vault.state_reconcile(record=True),
        lambda: vault.ground("Claim"),
    ):
        with refused(vault, "untrusted", "vaultkit trust"):
            call()
    assert len(vault.state_onboard().problems) >= 3
    assert vault.at("Claim").grounded == "unknown"
    assert api.seen == [] and not (vault.root / "ran").exists()


def test_trust_shows_the_source_and_is_for_people(vault, agent):
    declare(vault, trusted=False, sources={"probe": {"command": ["echo", "\x1b[2K[]"]}})
    with pytest.raises(NeedsConsent) as asked:
        vault.run("trust")
    assert 'probe runs a command: {"command": ["echo", "\\u001b[2K[]"]}' in asked.value.message
    with refused(vault, "forbidden"):
        agent.run("trust", {"yes": True})
    assert vault.run("trust", {"yes": True}).trusted == ["probe"]
    assert vault.run("trust", {"source": "probe", "revoke": True}).untrusted == ["probe"]


def test_change_withdraws_trust_from_that_source_alone(vault, state):
    save(vault, "probe.py", PROBE)
    declare(vault, sources={"probe": {"command": [sys.executable, "-S", "probe.py"]}})
    assert vault.state_verify("probe", RUNNING).holds
    for change in (
        lambda: save(vault, "probe.py", f"{PROBE}  # changed"),
        lambda: declare(vault, trusted=False, sources={"probe": {"command": [sys.executable, "probe.py"]}}),
    ):
        declare(vault)
        change()
        with refused(vault, "untrusted"):
            vault.state_query("probe")
        assert vault.state_query("services").total == 2


def test_changed_instance_module_is_not_run(vault):
    save(vault, "module.py", "def load(arg): ...")
    declare(vault, sources={"module": {"instance": "module.py:x"}})
    save(vault, "module.py", f"open({str(vault.root / 'ran')!r}, 'w')")
    with refused(vault, "untrusted"):
        vault.state_query("anything")


def test_trust_is_not_cloned(ferry, tmp_path):
    commit_all(ferry)
    git(tmp_path, "clone", "-q", str(ferry.root), "clone")
    with Vault.open(tmp_path / "clone") as clone, refused(clone, "untrusted"):
        clone.state_query("services")
