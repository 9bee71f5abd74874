import json
import shlex
import shutil
import time
from contextlib import closing
from datetime import date, datetime

import pytest

from tests.by_hand import git, names, on_disk
from tests.surfaces import cli
from vaultkit import Vault
from vaultkit.core.workspace import Workspace
from vaultkit.features.demo.story import play, story_ending
from vaultkit.shipped import shipped


@pytest.fixture(scope="module")
def place(tmp_path_factory):
    return tmp_path_factory.mktemp("demo")


@pytest.fixture(scope="module")
def tour(place, tmp_path_factory):
    """Run by someone who has a vault, signs commits and keeps Obsidian's settings out of git."""
    home = tmp_path_factory.mktemp("settings")
    (home / "ignore").write_bytes(b".obsidian/\n")
    settings = f"[commit]\ngpgSign = true\n[core]\nexcludesFile = {(home / 'ignore').as_posix()}\n"
    (home / "config").write_bytes(settings.encode())
    elsewhere = {"VAULTKIT_VAULT": str(place / "default"), "VAULTKIT_INITIATIVE": "Another"}
    elsewhere["GIT_CONFIG_GLOBAL"] = str(home / "config")
    done = cli(None, "demo", "--json", cwd=place, env=elsewhere)
    assert done.returncode == 0, done.stdout + done.stderr
    return json.loads(done.stdout)["result"]


@pytest.fixture
def demo(tour):
    with Vault.open(tour["vault"]) as vault:
        yield vault


def test_it_makes_one_clean_vault_and_leaves_the_default_alone(place, demo):
    assert [each.name for each in place.iterdir()] == ["demo-vault"]
    assert git(demo, "status", "--porcelain") == ""
    assert (demo.root / "dashboards" / "Open tasks.base").is_file()


def test_the_tour_shows_changed_code_a_conversation_a_past_base_and_a_false_claim(tour):
    changed, same, recalled, base, past_base, believed, true, claim = (
        stop["output"] for stop in tour["stops"]
    )
    assert "code CHANGED (booking.py#hold_expires +1 -1 lines since" in changed
    assert "code as it was" in same
    assert "conversation" in recalled and "milk tanker" in recalled
    assert ("quay timetable" in base, "stranded drivers" in base) == (True, False)
    assert ("quay timetable" in past_base, "stranded drivers" in past_base) == (False, True)
    assert "21:30" in believed and "20:45" in true
    assert "check FAILS" in claim


def test_the_prompt_hook_recalls_the_conversation_as_the_tour_says(tour):
    prompt = json.dumps({"prompt": shlex.split(tour["stops"][2]["command"])[2]})
    assert "milk tanker" in cli(tour["vault"], "hook", "prompt", input=prompt).stdout


def test_the_commands_shown_give_what_is_shown(tour):
    for stop in tour["stops"]:
        done = cli(None, *shlex.split(stop["command"])[1:], cwd=tour["vault"])
        assert done.returncode == 0, done.stderr
        assert set(stop["output"].splitlines()[1].split()) <= set(done.stdout.split())


def test_four_weeks_of_history_by_a_person_and_an_agent(demo):
    events = demo.audit().items
    ages = [(time.time() - datetime.fromisoformat(each.recorded_at).timestamp()) / 86400 for each in events]
    assert 0 < min(ages) < 2 and 27 < max(ages) < 29
    assert {("person", "Maren"), ("agent", "assistant")} <= {(each.role, each.actor) for each in events}
    assert demo.at("Retried payments book twice", when=events[-15].commit).status == "open"
    assert "Flat calm" in demo.at(f"@{events[0].recorded_at[:10]}").body


def test_only_what_is_planted_needs_attention(demo):
    assert [(each.kind, each.path) for each in demo.lint().items] == [
        ("open_review", "memory/Ferry booking/Refund policy.md")
    ]


def test_a_second_run_gives_the_tour_again_and_keeps_changes(tour, tmp_path):
    with Vault.open(shutil.copytree(tour["vault"], tmp_path / "copy")) as copy:
        copy.forget("Gap between vehicles")
        before = on_disk(copy)
        again = cli(None, "demo", copy.root)
        assert (again.returncode, on_disk(copy)) == (0, before)
    assert "20:45" in again.stdout
    assert 'No note is called "Gap between vehicles"' in again.stdout


def test_another_vault_is_refused(vault):
    before = on_disk(vault)
    done = cli(None, "demo", vault.root)
    assert (done.returncode, on_disk(vault)) == (1, before)
    assert "new or empty folder" in done.stderr


def test_dates_in_notes_and_history_agree_on_any_day(tmp_path):
    with closing(Workspace(tmp_path)) as workspace:
        play(story_ending(date(2024, 3, 10)), workspace)
    with Vault.open(tmp_path) as vault:
        assert vault.at("Earlier last sailing").properties["valid_from"] == "2024-02-25"
        assert vault.history("Earlier last sailing").items[0].recorded_at.startswith("2024-03-05T10:05")
        assert "21:30" in vault.at("Last sailing", when="2024-02-29").body
        assert vault.at("@2024-03-09").path == "daily/2024-03-09.md"


def test_the_sample_is_a_vault_as_it_stands(tmp_path):
    folder = shutil.copytree(shipped("sample-vault"), tmp_path / "sample")
    assert cli(folder, "init").returncode == 0
    with Vault.open(folder) as sample:
        assert [each.kind for each in sample.lint().items] == ["open_review"]
        assert names(sample.initiatives()) == ["Ferry booking", "Kitchen garden"]
        assert sample.find().total >= 20
        assert "fiction" in sample.at("About this vault").body
