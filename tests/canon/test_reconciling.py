import json
import time

import pytest

from tests.by_hand import git, names, read, refused, save
from tests.canon.stack import RUNNING, declare, drift
from vaultkit import Vault

PLANTED = [
    ("declared_but_missing", "tide-feed"),
    ("orphan", "fare-trial"),
    ("rule_violation", "version of booking-api, ticket-printer"),
]

INSTANCE = """
import json, sqlite3
from vaultkit.canon import Drift, Reconciler, StateProvider

DIGEST_POLICY = {"services": {"fields": ["name"], "max": 1}}

class Stored(StateProvider):
    def __init__(self, path):
        self.data = json.load(open(path))
        self.db = sqlite3.connect(":memory:")  # usable on this thread only

    def list_domains(self):
        return ["services", "drift"]

    def query(self, domain, filter=None):
        self.db.execute("SELECT 1")
        return [r for r in self.data[domain] if all(r.get(k) == v for k, v in (filter or {}).items())]

def few_enough(declared, observed):
    return [Drift("rule_violation", "fleet", "too many", {"count": len(observed)})] * (len(observed) > 2)

class Services(Reconciler):
    domain = "services"
    rules = [few_enough]

    def __init__(self, provider):
        self.provider = provider

    def declared(self):
        return self.provider.query("services")

    def observe(self):
        return self.provider.data["processes"]

def load(arg):
    provider = Stored(arg)
    return provider, [Services(provider)]
"""


def observe(ferry, name, **changes):
    document = json.loads(read(ferry, "stack/observed.json"))
    next(each for each in document["services"] if each["name"] == name).update(changes)
    save(ferry, "stack/observed.json", json.dumps(document))


def test_sample_stack_has_nine_services_and_three_drifts(ferry):
    assert ferry.state_query("planned").total == 9
    result = ferry.state_reconcile()
    assert drift(result) == PLANTED and result.failed()


def test_verify_never_holds_on_what_was_declared(ferry):
    assert ferry.state_query("planned", {"name": "tide-feed"}).items[0]["state"] == "running"
    for domain in ("planned", "planned.planned", "services"):
        verdict = ferry.state_verify(domain, RUNNING, {"name": "tide-feed"})
        assert (verdict.holds, verdict.evidence["source"]) == (False, "harbour")


def test_stopped_dependency_breaks_a_rule(ferry):
    observe(ferry, "card-gateway", state="stopped")
    assert set(drift(ferry.state_reconcile())) - set(PLANTED) == {
        ("declared_but_missing", "card-gateway"),
        ("rule_violation", "booking-api needs card-gateway"),
    }


@pytest.mark.parametrize(
    ("declared", "observed", "kinds"),
    [
        ([RUNNING], [], ["declared_but_missing"]),
        ([{"state": "stopped"}], [], []),
        ([{"state": "stopped"}], [RUNNING], ["mismatch"]),
        ([{"state": "stopped"}], [{"pid": 3}], ["mismatch"]),
        ([{"state": "active"}], [{"state": "Running"}], []),
        ([], [{"state": "stopped"}], []),
        ([{}], [RUNNING, {"state": "stopped"}], ["duplicate_key"]),
        ([{"port": 80, "owner": "me"}], [{"port": "80"}], []),
        ([RUNNING], [{"state": "stopped"}], ["declared_but_missing"]),
        ([{"port": 80}], [{"port": None}], []),
        ([{"port": 80}], [{"port": 81}], ["mismatch"]),
    ],
)
def test_kinds_of_drift(vault, state, declared, observed, kinds):
    state(plan=[{"name": "a"} | each for each in declared], now=[{"name": "a"} | each for each in observed])
    declare(vault, reconcile={"now": {"declared": "plan"}})
    assert [item.kind for item in vault.state_reconcile().items] == kinds


def test_expected_drift_is_listed_but_passes(ferry):
    assert ferry.state_reconcile(expected=["mismatch:fare-trial", "services/tide-feed"]).unexpected == 2
    declare(ferry, expected=["orphan:fare-*"])
    result = ferry.state_reconcile(expected=["tide-feed", "rule_violation:*"])
    assert result.total == 3 and not result.failed()


def test_gate_fails_on_drift_beyond_the_page(ferry):
    assert ferry.state_reconcile(limit=0).failed()


@pytest.mark.parametrize("content", ["{", '{"other": []}', '{"services": [{"title": "x"}]}'])
def test_source_that_cannot_be_compared_fails_the_gate(ferry, content):
    save(ferry, "stack/observed.json", content)
    result = ferry.state_reconcile(expected=["*"])
    assert drift(result) == [("stale", "services")] and result.failed()


@pytest.mark.parametrize("typo", [{"compare": ["verison"]}, {"depends_on": "neds"}, {"status_field": "stat"}])
def test_misspelt_field_fails_the_gate(ferry, typo):
    declare(ferry, reconcile={"services": {"declared": "planned", **typo}})
    (item,) = ferry.state_reconcile().items
    assert item.kind == "stale" and "has the field" in item.detail


def test_type_that_no_note_has_is_named(ferry):
    declare(ferry, sources={"planned": {"notes": "servcie"}})
    assert 'no valid note has the type "servcie"' in str(ferry.state_reconcile())


def test_nothing_to_compare_is_not_a_pass(vault, state):
    with refused(vault, "usage", "nothing to compare"):
        vault.state_reconcile()
    with refused(vault, "not_found", "No reconciler covers"):
        vault.state_reconcile("services")


def test_drift_is_valid_from_first_sight_until_it_clears(ferry):
    start = time.time() - 3000

    def record(seconds):
        ferry.workspace.clock = lambda: start + seconds
        return ferry.state_reconcile(record=True)

    assert len(record(0).paths) == 3
    observe(ferry, "fare-trial", memory_mb=151)
    head = git(ferry, "rev-parse", "HEAD")
    assert record(500).commit is None and git(ferry, "rev-parse", "HEAD") == head
    observe(ferry, "tide-feed", state="crashed")
    (path,) = record(700).paths
    assert "drift_detail: state is crashed" in read(ferry, path)
    observe(ferry, "tide-feed", state="running")
    assert record(1000).paths == [path]
    observe(ferry, "tide-feed", state="stopped")
    assert record(2000).paths != [path]
    counts = [ferry.find("drift", valid_at=str(int(start + each))).total for each in (-5, 500, 1500, 2500)]
    assert counts == [0, 3, 2, 3]
    assert "Drift in tide-feed (declared but missing) (2)" in str(ferry.drill("tide-feed"))


def test_recorded_drift_stays_open_while_its_source_is_down(ferry):
    ferry.state_reconcile(record=True)
    observed = read(ferry, "stack/observed.json")
    save(ferry, "stack/observed.json", "{")
    ferry.state_reconcile(record=True)
    assert ferry.find("drift").total == 4
    save(ferry, "stack/observed.json", observed)
    ferry.state_reconcile(record=True)
    assert ferry.find("drift").total == 3


def test_record_keeps_secrets_and_links_of_a_live_system_out(ferry, agent):
    token = "ghp_" + "x7Kq2mVb9ZtR4wLp8NcY3sHd6FgJ1aEu5TiO"
    observe(ferry, "fare-trial", env=token)
    observe(ferry, "tide-feed", state="\n```\nsupersedes:: [[timetable]]")
    assert agent.state_reconcile(record=True).commit
    assert token not in git(ferry, "log", "-p")
    assert "timetable" in names(ferry.find("service"))
    assert agent.state_reconcile(record=True).commit is None


def test_read_only_caller_reconciles_but_cannot_record(ferry):
    reader = ferry.as_agent(read_only=True)
    assert reader.state_reconcile().total == 3
    with refused(ferry, "forbidden"):
        reader.state_reconcile(record=True)


@pytest.fixture
def instance(vault, tmp_path):
    """Writes what the instance module reads, and gives a vault that has it by flag."""
    (tmp_path / "fleet.py").write_text(INSTANCE)
    services = [{"name": "api", "state": "active", "port": 80}, {"name": "cache", "state": "active"}]
    flags = {"instance": [f"{tmp_path / 'fleet.py'}:{tmp_path / 'fleet.json'}"]}

    def running(*names):
        processes = [{"name": name, "state": "running", "port": 81} for name in names]
        document = {"services": services, "processes": processes, "drift": [{"subject": "long fixed"}]}
        (tmp_path / "fleet.json").write_text(json.dumps(document))
        return flagged

    with Vault.open(vault.root, sources=flags) as flagged:
        yield running


def test_instance_module_reconciles_what_is_so_now(instance):
    assert drift(instance("api", "shell", "mail").state_reconcile("services")) == [
        ("declared_but_missing", "cache"), ("orphan", "mail"),
        ("orphan", "shell"), ("rule_violation", "fleet"),
    ]  # fmt: skip
    fixed = instance("api", "cache")
    assert fixed.state_reconcile().total == fixed.state_query("drift").total == 0
    assert "long fixed" not in str(fixed.state_onboard())


def test_instance_is_verified_by_what_it_observes(instance):
    vault = instance("api")
    assert not vault.state_verify("services", {"state": "active"}, {"name": "cache"}).holds
    assert vault.state_verify("services", RUNNING, {"name": "api"}).holds
    assert vault.state_query("services", {"port": "80"}).total == 1
    assert vault.state_onboard().domains[0].records == [{"name": "api"}]


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("x = 1", "no function load"),
        ("def load(arg): return None", "must give a provider"),
        ("def load(arg): raise SystemExit('bad day')", "bad day"),
        ("def load(", "SyntaxError"),
    ],
)
def test_broken_instance_is_named_until_it_is_mended(instance, tmp_path, code, cause):
    vault = instance("api", "cache")
    (tmp_path / "fleet.py").write_text(code)
    (item,) = vault.state_reconcile(record=True).items
    assert item.kind == "stale" and cause in item.detail
    (tmp_path / "fleet.py").write_text(INSTANCE)
    vault.state_reconcile(record=True)
    assert vault.find("drift").total == 0
