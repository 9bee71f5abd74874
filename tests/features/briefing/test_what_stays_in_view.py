from datetime import UTC, datetime, timedelta

from tests.by_hand import commit_all, git, save
from tests.surfaces import served
from vaultkit import Vault

NOW = datetime(2031, 3, 1, 12, tzinfo=UTC)


def day(days):
    return f"{NOW + timedelta(days):%Y-%m-%d}"


def test_both_sides_of_a_fork_are_marked_wherever_they_show(vault, tmp_path):
    vault.cite("Diet", "Eats everything.")
    git(tmp_path, "clone", "-q", str(vault.root), "other")
    with Vault.open(tmp_path / "other") as other:
        other.supersede("Diet", "Eats only plants.", "Vegan")
    vault.supersede("Diet", "Eats fish.", "Fish")
    vault.supersede("Fish", "Eats fish and eggs.", "Eggs")
    git(vault, "pull", "-q", "--no-rebase", "--no-edit", "-X", "ours", str(tmp_path / "other"), "HEAD")
    for shown in (vault.awake(), vault.search("eats"), vault.gather("eats"), vault.find(), vault.graph()):
        assert str(shown).count("FORK") == 2
    assert "FORK: Vegan replaced the same note" in str(vault.at("Eggs"))
    assert not vault.at("Fish", valid_at="any").forked_with
    vault.resolve("Vegan", "Eggs")
    assert "FORK" not in str(vault.awake())


def test_successors_for_different_times_or_a_hidden_one_make_no_fork(vault, agent):
    vault.cite("Office", "Lisbon", valid_from="2020-01-01")
    save(vault, "Braga.md", "---\nvalid_to: 2021-06-01\n---\nsupersedes:: [[Office]]")
    save(vault, "Porto.md", "---\nvalid_from: 2022-01-01\n---\nsupersedes:: [[Office]]")
    assert "FORK" not in str(vault.find(valid_at="any"))
    save(vault, "vaultkit.toml", 'format = 1\n[access]\n"Diary/**" = "hidden"\n')
    save(vault, "Diary/Faro.md", "supersedes:: [[Office]]")
    assert (vault.at("Porto").forked_with, agent.at("Porto").forked_with) == (("Faro",), ())


def test_current_tasks_come_before_old_ones_which_get_little_room(tmp_path):
    with Vault.open(tmp_path / "adopted") as vault:
        vault.workspace.clock = NOW.timestamp
        for number in range(1, 29):
            save(vault, f"Days/2019-02-{number:02}.md", "- [ ] Old\n")
            save(vault, f"Bills/{number}.md", f"- [ ] Old 📅 2019-03-{number:02}\n")
        save(vault, f"Days/{day(0)}.md", "- [ ] Today\n")
        save(vault, "Tasks.md", f"- [ ] Old 📅 2018-01-01\n- [ ] Soon 📅 {day(3)}\n")
        save(vault, "Visa.md", f"- [ ] Later 📅 {day(200)}\n- [ ] Late 📅 {day(-5)}\n")
        vault.run("init")
        assert [task.text.split()[0] for task in vault.awake().tasks] == [
            "Late", "Soon", "Today", "Later", "Old",
        ]  # fmt: skip
        vault.task("New")
        assert [task.text.split()[0] for task in vault.awake().tasks][2:] == ["New", "Today", "Later"]


def test_a_checkbox_in_a_note_untouched_for_years_comes_last(tmp_path):
    git(tmp_path, "init", "-q")
    with Vault.open(tmp_path) as vault:
        vault.workspace.clock = NOW.timestamp
        save(vault, "vaultkit.toml", "format = 1\n")
        save(vault, "A.md", "- [ ] Forgotten\n")
        commit_all(vault, at="2019-01-01T00:00:00Z")
        save(vault, "B.md", f"- [ ] Far off 📅 {day(400)}\n")
        assert [task.name for task in vault.awake().tasks] == ["B", "A"]


def test_the_listed_tools_say_how_to_keep_a_preference_and_it_works(vault):
    with served(vault, "--initiative", "boat") as client:
        told = client.tools()["jot"]["inputSchema"]["properties"]["layer"]["description"]
        assert "core" in told
        assert "initiative *" in told
        client.call("jot", body="Prefers metric units.", layer="core", initiative="*")
        client.call("jot", body="Prefers bronze screws.", layer="core")
    for number in range(36):
        save(vault, f"Note {number}.md", "Later words.")
    vault.jot("Sow beans.", initiative="garden")
    assert len(vault.awake(initiative="boat").core) == 2
    assert [each.text for each in vault.awake(initiative="garden").core] == ["Prefers metric units."]
