import threading

import pytest

from tests.by_hand import read, refused, save
from tests.canon.stack import RUNNING, declare
from vaultkit import Vault
from vaultkit.canon import grounding

API = {"name": "api"}


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    """On a busy machine a quick source can miss 200 ms. Tests of slow sources shorten this again."""
    monkeypatch.setattr(grounding, "BUDGET_SECONDS", 20)


def finish_checks():
    for thread in threading.enumerate():
        if thread.name == "check":
            thread.join(20)


def test_verdict_follows_the_source_wherever_the_note_is_read(vault, state):
    vault.cite("Api is up", "The api runs.")
    written = vault.ground("Api is up", "services", RUNNING, API)
    assert written.grounded == "holds" and written.commit
    assert "check_filter:\n  - name = api\ncheck_expect:\n  - state = running\n" in read(vault, written.path)

    def verdicts():
        notes = [vault.at("Api is up"), *vault.search("api").items, *vault.find("reference").items]
        return [(note.grounded, note.grounded_age) for note in notes]

    assert verdicts() == [("holds", None)] * 3
    state(services=[API | {"state": "stopped"}])
    assert verdicts() == [("fails", None)] * 3
    state(services=[])
    assert verdicts() == [("fails", None)] * 3
    state().unlink()
    assert verdicts() == [("unknown", None)] * 3
    assert vault.at("Api is up", when=written.commit).grounded is None


def test_awake_leads_with_what_fails(vault, state):
    vault.cite("Principles", "Be kind.", layer="core")
    vault.cite("Db is up", "The db runs.", layer="cold")
    vault.ground("Db is up", "services", RUNNING, {"name": "db"})
    text = str(vault.awake())
    assert text.index("Db is up") < text.index("Principles")


@pytest.mark.parametrize(
    ("properties", "verdict"),
    [
        (
            "check_domain: services\ncheck_filter: name=api\ncheck_expect: [state = running, port = 80]",
            "holds",
        ),
        ("Check_Domain: services\ncheck_filter: {name: api}\ncheck_expect:\n  - port: 81", "fails"),
        ('check_domain: services\ncheck_filter: \'{"name": "api"}\'', "holds"),
        ("check_domain: services\ncheck_filter: name = db\ncheck_expects: state = running", "unknown"),
        ("check_domain: services\ncheck_expect: running", "unknown"),
        ("check_domain: services", "unknown"),
        ("check_domain: nothing\ncheck_expect: a = b", "unknown"),
        ("check_files: [auth.py]", "unknown"),
        ("check_in: 2026-03-01", None),
    ],
)
def test_check_written_by_hand(vault, state, properties, verdict):
    save(vault, "Claim.md", f"---\n{properties}\n---\n")
    assert vault.at("Claim").grounded == verdict


@pytest.mark.parametrize(
    "value", ["1.10", 1.5, True, None, "null", "", " a = b ", "[[Link]]", '"q"', "a\nb", [1, "x"], {"a": 1}]
)
def test_any_value_survives_the_note(vault, state, value):
    state(things=[{"field": value}])
    save(vault, "Claim.md", "So.")
    assert vault.ground("Claim", "things", {"field": value}).grounded == vault.at("Claim").grounded == "holds"
    state(things=[{"field": "1.1"}])
    assert vault.at("Claim").grounded == "fails"


def test_wrong_check_is_refused(vault, state):
    save(vault, "Claim.md", "So.")
    for code, arguments in [
        ("usage", {}),
        ("usage", {"expect": RUNNING}),
        ("usage", {"domain": "services"}),
        ("not_found", {"domain": "servcies", "expect": RUNNING}),
        ("stale", {"domain": "services", "expect": RUNNING, "if_hash": "0" * 64}),
    ]:
        with refused(vault, code):
            vault.ground("Claim", **arguments)


def test_broken_settings_do_not_break_a_read(vault):
    save(vault, "Claim.md", "---\ncheck_domain: a\ncheck_expect: b = c\n---\n")
    declare(vault, trusted=False, sources={"a": {}})
    assert vault.at("Claim").grounded == "unknown"


def test_check_on_the_vaults_own_notes(vault):
    declare(vault, sources={"people": {"notes": "person"}})
    save(vault, "Ada.md", "---\ntype: person\non_call: true\n---\n")
    save(vault, "Claim.md", "Ada is on call.")
    assert vault.ground("Claim", "people", {"on_call": True}, {"name": "Ada"}).grounded == "holds"
    vault.revise("Ada", properties={"on_call": False})
    assert vault.at("Claim").grounded == "fails"


def test_note_tied_to_files_is_marked_when_they_change(vault, tree):
    declare(vault, sources={"code": {"git": str(tree)}})
    save(vault, "Claim.md", "Tokens last 15 minutes.")
    assert vault.ground("Claim", files=["./auth.py"]).grounded == "holds"
    (tree / "auth.py").write_bytes((tree / "auth.py").read_bytes().replace(b"\n", b"\r\n"))
    (tree / "old.py").unlink()
    assert vault.at("Claim").grounded == "holds"
    (tree / "auth.py").write_text("LIMIT = 30")
    again = vault.ground("Claim")
    assert (again.grounded, again.commit) == ("changed", None)
    assert vault.ground("Claim", files=["code:auth.py"]).grounded == "holds"
    tree.rename(tree.with_name("moved"))
    assert vault.at("Claim").grounded == "unknown"


def test_files_must_lie_in_the_tree(vault, tree, tmp_path):
    declare(vault, sources={"code": {"git": str(tree)}})
    save(vault, "Claim.md", "So.")
    (tmp_path / "beside.txt").write_text("beside")
    for path in ("../beside.txt", str(tmp_path / "beside.txt"), ".git/config"):
        with refused(vault, "forbidden"):
            vault.ground("Claim", files=[path])
    with refused(vault, "not_found"):
        vault.ground("Claim", files=["absent.py"])


def test_read_gives_the_last_verdict_while_a_source_hangs(vault, api, monkeypatch):
    api.answer = lambda _: [RUNNING]
    declare(vault, sources={"api": {"http": api.url, "timeout": 60}})
    save(vault, "Known.md", "So.")
    save(vault, "New.md", "---\ncheck_domain: api\ncheck_expect: state = stopped\n---\n")
    vault.ground("Known", "api", RUNNING)
    released = threading.Event()
    api.answer = lambda _: released.wait(60) and [{"state": "stopped"}]
    monkeypatch.setattr(grounding, "BUDGET_SECONDS", 0.05)
    with Vault.open(vault.root) as later:
        for _ in range(3):
            known, new = later.find().items
            assert (known.grounded, new.grounded, new.grounded_age) == ("holds", "unknown", None)
            assert known.grounded_age > 0
        released.set()
        finish_checks()
        assert len(api.seen) == 2  # one for ground, and one for all three reads
        released.clear()
        assert [note.grounded for note in later.find().items] == ["fails", "holds"]
        released.set()
        finish_checks()
