"""Instance modules as state-canon's users write them, with only their imports changed."""

import json
import os
import sqlite3
from contextlib import closing

import pytest

from tests.by_hand import save
from tests.canon.stack import RUNNING, declare, drift
from vaultkit import Vault
from vaultkit.server.resources import STATE_RESOURCES

STACK = """
import json
class Services(Reconciler):
    def __init__(self, path):
        self.sides = json.load(open(path))["sides"]
    def declared(self):
        return self.sides["declared"]
    def observe(self):
        return self.sides["observed"]

def load(path):
    return JsonStateProvider(path), [Services(path)]
"""


@pytest.fixture
def ported(vault, tmp_path):
    def open_instance(code, argument):
        (tmp_path / "instance.py").write_text(f"from vaultkit.canon import *\n{code}")
        sources = {"instance": [f"{tmp_path / 'instance.py'}:{argument}"]}
        return Vault(vault.workspace, vault.caller, None, sources)

    return open_instance


def stack(ported, file, running):
    declared = [{"name": name, "node": "n1"} | RUNNING for name in ("api", "cache")]
    services = [it | {"actual": "running" if it["name"] in running else "stopped"} for it in declared]
    sides = {"declared": declared, "observed": [it for it in declared if it["name"] in running]}
    decision = {"id": "D7", "text": "Keep the cache off."}
    file.write_text(json.dumps({"services": services, "sides": sides, "last_decision": decision}))
    return ported(STACK, file)


def test_what_a_query_shows_can_be_confirmed_but_no_declared_state(ported, tmp_path):
    live = stack(ported, tmp_path / "state.json", ["api"])
    verdict = live.state_verify("services", {"actual": "running"} | RUNNING, {"name": "api"})
    assert (verdict.holds, verdict.evidence["judged_on"]) == (True, {"actual": "shown", "state": "observed"})
    assert "actual: not observed" in str(verdict)
    assert live.state_verify("services", {"actual": "stopped"}, {"name": "cache"}).holds
    assert not live.state_verify("services", {"actual": "running"}, {"node": "n1"}).holds
    for running in (["api"], []):
        live = stack(ported, tmp_path / "state.json", running)
        for filter in ({"name": "cache"}, {"actual": "stopped"}):
            assert not live.state_verify("services", RUNNING, filter).holds
            assert live.state_verify("services", {"actual": "stopped"}, filter).holds


def test_a_field_that_is_only_declared_is_judged_on_the_declaration(vault, state):
    save(vault, "db.md", "---\ntype: service\nstate: running\nowner: Ada\n---\n")
    declare(vault, sources={"planned": {"notes": "service"}}, reconcile={"services": {"declared": "planned"}})
    assert vault.state_verify("planned", {"owner": "Ada"}, {"name": "db"}).holds
    assert not vault.state_verify("planned", {"owner": "Ada"} | RUNNING, {"name": "db"}).holds


def test_the_handoff_falls_back_on_the_last_decision(ported, tmp_path):
    live = stack(ported, tmp_path / "state.json", [])
    assert str(live.run(STATE_RESOURCES["handoff"])) == "last decision: D7 Keep the cache off."
    live.handoff("Half done.")
    assert str(live.run(STATE_RESOURCES["handoff"])).endswith("\nHalf done.")


def test_a_database_with_its_policy_and_its_freshness(ported, tmp_path):
    file = tmp_path / "ops.db"
    with closing(sqlite3.connect(file)) as db:
        db.executescript("CREATE TABLE log (n); INSERT INTO log VALUES (1), (2), (3);")
    code = """
DIGEST_POLICY = {"deploys": {"max": 2, "last": True}}
def load(path):
    database = SqliteStateProvider(path, {"deploys": "log"}, meta={"system": "ops"})
    return database, [FreshnessReconciler(path, 600)]
"""
    live = ported(code, file)
    digest = live.state_onboard()
    assert (digest.system, digest.domains[0].records, digest.drift) == ("ops", [{"n": 2}, {"n": 3}], [])
    assert not digest.failed() and live.state_verify("deploys", {"n": 3}, {"n": 3}).holds
    os.utime(file, (1e9, 1e9))
    assert drift(live.state_reconcile()) == [("stale", str(file))]
    file.unlink()
    assert drift(live.state_reconcile()) == [("missing", str(file))]
    assert live.state_onboard().failed()


def test_a_git_repository(ported, tree):
    code = (
        "def load(path):\n    git = GitStateProvider(path, log_limit=1)\n    return git, [GitReconciler(git)]"
    )
    (tree / "old.py").unlink()
    (tree / "new.py").write_text("1")
    live = ported(code, tree)
    assert drift(live.state_reconcile(domain="status")) == [
        ("declared_but_missing", "old.py"),
        ("orphan", "new.py"),
    ]
    assert live.state_verify("status", {"code": "??", "untracked": True}, {"path": "new.py"}).holds
    [commit] = live.state_query("log").items
    assert live.state_verify("meta", {"system": "git:tree", "branch": "main", "head": commit["commit"]}).holds
    assert live.state_verify("branches", {"head": commit["commit"], "track": None}).holds


def test_another_format_whose_reconciler_observes_other_things(ported, tmp_path):
    code = """
class Lines(JsonStateProvider):
    def __init__(self, path):
        self.path = path
    def _reload_if_changed(self):
        self._doc = {"tasks": [{"id": line, "status": "open"} for line in open(self.path).read().split()]}

class Sessions(Reconciler):
    domain = "tasks"
    declared = diff = lambda self: []
    observe = lambda self: [{"id": "monday", "status": "over"}]

def load(path):
    return Lines(path), [Sessions()]
"""
    (tmp_path / "tasks.txt").write_text("T1 T2")
    assert ported(code, tmp_path / "tasks.txt").state_verify("tasks", {"status": "open"}, {"id": "T2"}).holds
