import gc
import json
import os
import sqlite3
import subprocess
import threading
import time
from contextlib import closing

import pytest

from tests.by_hand import git, refused, save
from tests.canon.stack import RUNNING, declare, drift, python
from vaultkit import Vault


def test_json_lists_are_domains_and_the_rest_is_meta(vault, state):
    state(system="shop", last_decision={"id": "D1", "text": "Wait."}, rules=["Be kind."], jobs=[])
    assert vault.state_query("rules").items == [{"value": "Be kind."}]
    assert vault.state_query("jobs").total == 0
    assert vault.state_query("meta", fields=["system", "last_decision.id"]).items == [
        {"system": "shop", "last_decision.id": "D1"}
    ]


def test_unknown_domain_is_an_error_that_lists_the_domains(vault, state):
    with refused(vault, "not_found", "The domains are: services"):
        vault.state_query("servcies")
    with refused(vault, "not_found"):
        vault.state_verify("servcies", RUNNING)


def test_misspelt_field_is_named(vault, state):
    assert "No record has the field nmae" in str(vault.state_query("services", {"nmae": "api"}))
    assert not vault.state_query("services", {"name": "other"}).notices
    verdict = str(vault.state_verify("services", {"status": "running"}, {"name": "api"}))
    assert verdict.startswith("DOES NOT HOLD: api has no field status\n")
    assert "api and 1 more have no field status\n" in str(vault.state_verify("services", {"status": "up"}))
    assert verdict.endswith("No record has the field status. The fields are: name, state, port.")
    assert "No record has the field nmae" in str(vault.state_verify("services", RUNNING, {"nmae": "api"}))


def test_domain_of_two_sources_needs_its_source(vault, state, tmp_path):
    (tmp_path / "other.json").write_text('{"services": [{"name": "mail"}]}')
    declare(vault, sources={"other": {"json": str(tmp_path / "other.json")}})
    with refused(vault, "ambiguous", r"live\.services or other\.services"):
        vault.state_query("services")
    assert vault.state_query("other.services").items == [{"name": "mail"}]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_json_as_windows_saves_it(vault, state, encoding):
    state().write_bytes('{\r\n"towns": [{"name": "Đà Lạt"}]\r\n}'.encode(encoding))
    assert vault.state_query("towns").items == [{"name": "Đà Lạt"}]


@pytest.mark.parametrize(
    ("actual", "wanted", "holds"),
    [
        (8080, "8080", True), ("8080", 8080, True), ("1.10", 1.1, False), ("1.10", "1.1", False),
        (True, "true", True), (1, True, True), (None, None, True), ("Running", "running", False),
        (0, None, False), ("", None, False), ([1], [1], True),
    ],
)  # fmt: skip
def test_what_counts_as_equal(vault, state, actual, wanted, holds):
    state(things=[{"value": actual}])
    assert vault.state_verify("things", {"value": wanted}).holds is holds


def test_claim_holds_only_if_some_match_and_all_agree(vault, state):
    assert vault.state_verify("services", RUNNING, {"name": "api"}).holds
    assert not vault.state_verify("services", RUNNING, {"name": "ghost"}).holds
    assert not vault.state_verify("services", {"absent": None}, {"name": "api"}).holds
    verdict = vault.state_verify("services", RUNNING)
    assert verdict.mismatches == [
        {"subject": "db", "field": "state", "expected": "running", "actual": "stopped"}
    ]
    assert (verdict.holds, verdict.actual[0]["name"], verdict.evidence["source"]) == (False, "db", "live")
    with refused(vault, "usage"):
        vault.state_verify("services", {})


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file.unlink(), "state.json"),
        (lambda file: file.write_text('{"services": ['), "is not JSON"),
        (lambda file: file.write_text(""), "is not JSON"),
        (lambda file: file.write_text("3"), "neither an object nor a list"),
        (lambda file: os.utime(file, (0, time.time() - 700)), "past its max_age of 600 s"),
    ],
)
def test_spoilt_source_never_holds_and_is_named(vault, state, spoil, cause):
    file = state(services=[RUNNING])
    declare(vault, sources={"live": {"json": str(file), "max_age": "10m"}})
    assert vault.state_verify("services", RUNNING).holds
    spoil(file)
    verdict = vault.state_verify("services", RUNNING)
    assert not verdict.holds and '"live"' in verdict.error and cause in verdict.error
    assert vault.state_onboard().problems == [verdict.error]


def test_age_can_come_from_the_document(vault, state):
    declare(vault, sources={"live": {"json": str(state()), "max_age": 60, "time": "taken"}})
    for taken, holds in [(time.time(), True), (time.time() * 1000, True), ("2020-01-01T10:00:00Z", False)]:
        state(taken=taken, services=[RUNNING])
        assert vault.state_verify("services", RUNNING).holds is holds
    state(services=[RUNNING])
    assert "nothing at `taken`" in vault.state_verify("services", RUNNING).error


@pytest.mark.skipif(os.name == "nt", reason="signal 0 probes a process on POSIX only")
def test_verdict_follows_a_process_that_is_killed(vault):
    probe = """import json, os, sys
try: os.kill(int(sys.argv[1]), 0); state = "running"
except OSError: state = "gone"
print(json.dumps([{"name": "worker", "state": state}]))"""
    with subprocess.Popen(python("input()"), stdin=subprocess.PIPE) as worker:
        declare(vault, sources={"processes": {"command": python(probe, worker.pid)}})
        assert vault.state_verify("processes", RUNNING).holds
        worker.kill()
    assert vault.state_verify("processes", RUNNING).actual == [{"name": "worker", "state": "gone"}]


def test_command_never_sees_a_filter(vault):
    echo = python("import json, sys; print(json.dumps([{'words': sys.argv[1:], 'name': '; $(x)'}]))", "a b")
    declare(vault, sources={"echo": {"command": echo}})
    assert vault.state_query("echo", {"name": "; $(x)"}).items == [{"words": ["a b"], "name": "; $(x)"}]


def test_command_may_print_json_lines(vault):
    declare(vault, sources={"ps": {"command": python('print(\'{"n": 1}\\n{"n": 2}\')'), "lines": True}})
    assert vault.state_query("ps").items == [{"n": 1}, {"n": 2}]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (
            {"command": python("print('[{\"state\": \"running\"}]'); raise SystemExit('no route')")},
            "1: no route",
        ),
        ({"command": python("import time; time.sleep(60)"), "timeout": 0.1}, "timeout of 0.1 s"),
        ({"command": ["./no-such-program"]}, "no-such-program"),
        ({"sqlite": "absent.db"}, "absent.db"),
        ({"sqlite": "vaultkit.toml"}, "not a database"),
        ({"instance": "absent.py:x"}, "absent.py"),
    ],
)
def test_failing_source_never_holds(vault, source, cause):
    declare(vault, sources={"probe": source})
    verdict = vault.state_verify("probe", RUNNING)
    assert not verdict.holds and '"probe"' in verdict.error and cause in verdict.error
    assert not (vault.root / "absent.db").exists()


def test_remote_source_is_not_called_for_a_local_domain(vault, state, api):
    declare(vault, sources={"far": {"http": api.url}})
    assert vault.state_query("services").total == 2
    assert api.seen == []


@pytest.fixture
def db(tmp_path):
    with closing(sqlite3.connect(tmp_path / "live #1.db", isolation_level=None)) as db:
        db.executescript("""PRAGMA journal_mode = WAL;
            CREATE TABLE "job ""list" (id INTEGER, state TEXT, loose, data BLOB);
            CREATE VIEW jobs AS SELECT * FROM "job ""list";
            INSERT INTO "job ""list" VALUES (1, 'queued', 7, x'00ff'), (2, ''' OR 1=1 --', '7', NULL);""")
        yield db


def test_sqlite_follows_a_writer_at_once(vault, db, tmp_path):
    declare(vault, sources={"db": {"sqlite": str(tmp_path / "live #1.db")}})
    db.executescript("""BEGIN; UPDATE "job ""list" SET state = 'running' WHERE id = 1""")
    assert not vault.state_verify("jobs", RUNNING, {"id": 1}).holds
    db.execute("COMMIT")
    assert vault.state_verify('job "list', RUNNING, {"id": 1}).actual[0]["data"] == "<2 bytes>"
    assert vault.state_verify("jobs", RUNNING, {"id": "1"}).holds


def test_filters_stay_data_in_sql(vault, db, tmp_path):
    declare(vault, sources={"db": {"sqlite": str(tmp_path / "live #1.db")}})
    assert [row["id"] for row in vault.state_query("jobs", {"state": "' OR 1=1 --"}).items] == [2]
    assert vault.state_query("jobs", {'id" = 1 OR "1': 1}).total == 0
    assert vault.state_query("jobs", {"id": "9" * 30}).total == 0
    assert vault.state_query("jobs", {"loose": 7}).total == 2
    with refused(vault, "not_found"):
        vault.state_query("jobs; DROP VIEW jobs")


def test_sqlite_domains_can_be_mapped(vault, db, tmp_path):
    domains = {"work": "jobs", "count": "SELECT count(*) AS jobs FROM jobs;"}
    declare(vault, sources={"db": {"sqlite": str(tmp_path / "live #1.db"), "domains": domains}})
    assert (vault.state_query("work").total, vault.state_query("count").items) == (2, [{"jobs": 2}])
    with refused(vault, "not_found"):
        vault.state_query("jobs")


def test_git_tree_drifts_and_recovers(vault, tree, tmp_path):
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-q", str(tree), str(clone))
    git(clone, "tag", "-am", "First", "v1")
    git(clone, "remote", "add", "other", "https://me:word@git.invalid/x.git")
    declare(vault, sources={"code": {"git": str(clone)}})
    assert vault.state_verify("meta", {"clean": True, "branch": "main", "ahead": 0}).holds
    assert vault.state_verify("tags", {"name": "v1", "commit": git(clone, "rev-parse", "HEAD")}).holds
    assert vault.state_verify("remotes", {"url": "https://git.invalid/x.git"}, {"name": "other"}).holds
    git(clone, "commit", "-q", "--allow-empty", "-m", "More")
    (clone / "auth.py").write_text("changed")
    (clone / "old.py").unlink()
    (clone / "new é.py").write_text("new")
    assert drift(vault.state_reconcile()) == [
        ("declared_but_missing", "old.py"), ("mismatch", "auth.py"),
        ("mismatch", "main"), ("orphan", "new é.py"),
    ]  # fmt: skip
    assert [entry["subject"] for entry in vault.state_query("log").items] == ["More", "Start"]
    git(clone, "reset", "-q", "--hard", "origin/main")
    git(clone, "clean", "-qf")
    assert vault.state_reconcile().total == 0


@pytest.mark.parametrize("folder", [".", "memory"])
def test_the_vaults_own_repository_names_no_hidden_note_to_an_agent(vault, agent, tree, folder):
    vault.cite("Open", "For all.")
    save(vault, "vaultkit.toml", 'format = 1\n[access]\n"**/Diary/**" = "hidden"\n')
    vault.note("Marzipan", "Private.", folder="memory/Diary")
    save(vault, "memory/Diary/Marzipan.md", "Changed.")
    declare(vault, sources={"own": {"git": folder}, "code": {"git": str(tree)}})
    assert "Marzipan" in str(vault.state_query("own.status"))
    for domain in ("own.status", "own.log"):
        with refused(vault, "forbidden", "hidden notes"):
            agent.state_query(domain)
    for reply in (agent.state_onboard(), agent.state_reconcile(), agent.state_verify("own.log", RUNNING)):
        assert "Marzipan" not in repr(reply)
    for name in ("Marzipan", "Absent"):
        with refused(vault, "forbidden", "hidden notes"):
            agent.ground("Open", files=[f"own:{'memory/' * (folder == '.')}Diary/{name}.md"])
    with refused(vault, "forbidden", "not recorded"):
        vault.state_reconcile(record=True)
    assert agent.state_query("code.log").total == 1


def test_nor_does_a_clone_of_the_vault(vault, agent, tmp_path):
    vault.cite("Open", "For all.")
    save(vault, "vaultkit.toml", 'format = 1\n[access]\n"Diary/**" = "hidden"\n')
    vault.note("Marzipan", "Private.", folder="Diary")
    git(tmp_path, "clone", "-q", str(vault.root), "clone")
    declare(vault, sources={"copy": {"git": str(tmp_path / "clone")}})
    assert "Marzipan" in str(vault.state_query("log"))
    with refused(vault, "forbidden", "hidden notes"):
        agent.state_query("log")
    with refused(vault, "forbidden", "hidden notes"):
        agent.ground("Open", files=["Diary/Marzipan.md"])


def test_git_tree_without_commits_and_folder_without_git(vault, tmp_path):
    (folder := tmp_path / "new").mkdir()
    declare(vault, sources={"code": {"git": str(folder)}})
    assert '"code"' in vault.state_verify("meta", {"clean": True}).error
    git(folder, "init", "-q")
    assert vault.state_verify("meta", {"clean": True, "commit": None}).holds
    assert vault.state_query("log").total == 0


@pytest.mark.parametrize(
    ("options", "pages"),
    [
        (
            {},
            {"/": (200, {"Link": '</a>; rel="prev", </b>; rel="next"'}, {"jobs": [1]}), "/b": {"jobs": [2]}},
        ),
        ({}, {"/": (302, {"Location": "/b"}, b""), "/b": {"jobs": [1, 2]}}),
        ({"next": "more"}, {"/": {"jobs": [1], "more": "/b"}, "/b": {"jobs": [2], "more": None}}),
        ({"next": "at", "cursor": "c"}, {"/": {"jobs": [1], "at": "a&b"}, "/?c=a%26b": {"jobs": [2]}}),
        (
            {"page": "p"},
            {"/?p=1": {"jobs": [1], "n": 2}, "/?p=2": {"jobs": [2]}, "/?p=3": {"jobs": [], "n": 2}},
        ),
        ({"domains": {"jobs": "data.all"}}, {"/": {"data": {"all": [1, 2]}}}),
    ],
)
def test_http_reads_every_page(vault, api, options, pages):
    api.answer = pages.get
    declare(vault, sources={"api": {"http": f"{api.url}/", **options}})
    assert vault.state_query("jobs").items == [{"value": 1}, {"value": 2}]


def test_http_follows_the_server_with_a_token_and_no_filter(vault, api, monkeypatch):
    declare(vault, sources={"api": {"http": f"{api.url}/v1?all=1", "token_env": "SHOP_TOKEN"}})
    assert "SHOP_TOKEN holds no token" in vault.state_verify("api", RUNNING).error
    monkeypatch.setenv("SHOP_TOKEN", "letmein\n")
    for state in ("running", "stopped"):
        api.answer = lambda _, state=state: [{"name": "../x?y", "state": state}]
        assert vault.state_verify("api", RUNNING, {"name": "../x?y"}).holds is (state == "running")
    assert api.seen == [("/v1?all=1", "Bearer letmein")] * 2


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        (lambda api: (503, {}, b""), "503"),
        (lambda api: b"<html>", "not JSON"),
        (lambda api: {"jobs": [], "more": "/"}, "pages repeat"),
        (lambda api: {"jobs": [], "more": api.url.replace("http:", "https:")}, "another origin"),
    ],
)
def test_a_part_of_a_list_never_holds(vault, api, second, cause):
    api.answer = {"/": {"jobs": [RUNNING], "more": "/b"}, "/b": second(api)}.get
    declare(vault, sources={"api": {"http": f"{api.url}/", "next": "more"}})
    verdict = vault.state_verify("jobs", RUNNING)
    assert not verdict.holds and cause in verdict.error


def test_slow_server_never_holds(vault, api):
    released = threading.Event()
    api.answer = lambda _: released.wait(30) and [RUNNING]
    declare(vault, sources={"api": {"http": api.url, "timeout": "100ms"}})
    assert "timeout of 0.1 s" in vault.state_verify("api", RUNNING).error
    released.set()


def test_notes_are_records_as_the_caller_sees_them(vault, agent):
    save(
        vault, "api.md", '---\ntype: Service\nversion: 1.10\nneeds: ["[[infra/db|the db]]"]\ntags: [x]\n---\n'
    )
    save(vault, "old.md", "---\ntype: service\nvalid_to: 2020-01-01\n---\n")
    save(vault, "Private/vpn.md", "---\ntype: service\n---\n")
    save(
        vault, "vaultkit.toml", '[access]\n"Private/**" = "hidden"\n[canon.sources.plan]\nnotes = "service"\n'
    )
    assert vault.state_query("plan").total == 2
    assert agent.state_query("plan").items == [{"name": "api", "version": "1.10", "needs": ["db"]}]
    assert "vpn" not in str(agent.state_onboard())


def test_flag_needs_neither_trust_nor_a_vault(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "now.json").write_text(json.dumps({"services": [RUNNING]}))
    with Vault.open(tmp_path / "none", sources={"state": "now.json"}) as vault:
        assert vault.state_verify("services", RUNNING).holds
    assert not (tmp_path / "none").exists()


def test_without_a_source_the_verbs_say_how_to_add_one(vault):
    with refused(vault, "usage", "--state FILE"):
        vault.state_onboard()


@pytest.mark.parametrize(
    ("table", "named"),
    [
        ({"source": {}}, "`source`"),
        ({"sources": {"a": {"jsno": "x"}}}, "canon.sources.a: a source needs exactly one"),
        ({"sources": {"a": {"json": "x", "max_aeg": 1}}}, "canon.sources.a.max_aeg"),
        ({"sources": {"a": {"json": "x", "max_age": "soon"}}}, "canon.sources.a.max_age"),
        ({"sources": {"a": {"command": "ls -l"}}}, "canon.sources.a.command: give a list"),
        ({"sources": {"a": {"command": ["ls"], "max_age": 5}}}, "needs `time`"),
        ({"sources": {"a": {"http": "http://me:word@api.invalid/"}}}, "use token_env"),
        ({"reconcile": {"a": {"declared": "a"}}}, "canon.reconcile.a: declared and observed"),
        ({"digest": {"a": {"max": -1}}}, "canon.digest.a: .*`max`"),
    ],
)
def test_wrong_setting_is_named(vault, table, named):
    declare(vault, trusted=False, **table)
    with refused(vault, "format", named):
        vault.state_onboard()


def test_calls_leave_no_thread_behind(vault, state):
    vault.state_verify("services", RUNNING)
    state().unlink()
    vault.state_onboard()
    gc.collect()  # A failure's traceback holds its source in a cycle.
    for thread in threading.enumerate():
        if thread.name == "source live":
            thread.join(5)
            assert not thread.is_alive()
