import subprocess
import sys

import pytest

from tests.by_hand import commit_all, git, names, read, refused, save
from tests.surfaces import cli
from vaultkit import VaultError
from vaultkit.features.purge import rewriting

SECRET = "zebrafinch77swordfish"


def run(vault, **arguments):
    return vault.run("purge", {"yes": True} | arguments)


def holders(vault, text=SECRET):
    """Every file, name and git object that has the text."""
    command = ["git", "-C", vault.root, "cat-file", "--batch-all-objects", "--batch"]
    found = ["objects"] * (text.encode() in subprocess.run(command, capture_output=True, check=True).stdout)
    for entry in vault.root.rglob("*"):
        if text in entry.name or (entry.is_file() and text.encode() in entry.read_bytes()):
            found.append(str(entry.relative_to(vault.root)))
    return found


def past(vault):
    """Each commit's time and author, and the other notes as they read then."""
    return [
        (
            (item.recorded_at, item.actor, item.role, item.verb, item.session),
            [vault.at(name, when=item.commit).body for name in names(vault.search("kiln", when=item.commit))],
        )
        for item in reversed(vault.audit().items)
    ]


def test_a_text_goes_from_everywhere_and_the_rest_stays(vault, agent):
    untouched = vault.note("Kiln", "kiln one").commit
    first = vault.note("Router", f"Login {SECRET} on the box.\nSecond line.", why=f"Got {SECRET}").commit
    vault.jot(f"{SECRET} is the password")
    vault.edit("Kiln", append="kiln two")
    vault.revise("Router", properties={"protected": True})
    agent.edit("Router", append="Proposed.")
    git(vault, "tag", "-a", "v1", "-m", f"Tagged {SECRET}")
    git(vault, "tag", "-a", "early", "-m", f"Tagged {SECRET}", untouched)
    git(vault, "branch", "side")
    save(vault, "Lost.md", f"Only the reflog knows {SECRET}")
    commit_all(vault, f"Oops {SECRET}")
    git(vault, "reset", "-q", "--hard", "HEAD~1")
    for number in (1, 2):
        save(vault, "Draft.md", f"stash {number} {SECRET}\n")
        git(vault, "stash", "push", "-q", "-u", "-m", f"draft {number} {SECRET}")
    save(vault, ".obsidian/workspace.json", f'{{"query": "{SECRET}"}}')
    git(vault, "gc", "-q")
    before = past(vault)
    assert vault.search(SECRET).total == 2

    result = run(vault, text=SECRET + "\n", why=f"Leaked {SECRET}")

    assert holders(vault) == []
    assert SECRET not in repr(result)
    assert not result.failed()
    assert "change that now" in str(result)
    assert past(vault)[:-1] == before
    assert vault.at("Router").body.splitlines()[1] == "Second line."
    assert git(vault, "log", "-1", "--format=%(trailers:key=Purged,valueonly)").split()[0] == first
    assert git(vault, "rev-parse", "early^{commit}") == untouched
    assert git(vault, "rev-parse", "side") == git(vault, "rev-parse", "v1^{commit}", "HEAD~1").split()[0]
    assert git(vault, "status", "--porcelain") == "?? .obsidian/"
    git(vault, "fsck", "--strict")
    vault.approve(vault.proposals().items[0].id, yes=True)
    git(vault, "stash", "pop", "-q", "stash@{1}")
    assert read(vault, "Draft.md").startswith("stash 1 PURGED")
    assert "draft 2" in git(vault, "stash", "list")


def test_staged_and_unstaged_work_stay_as_they_were(vault):
    save(vault, "Essay.md", f"{SECRET}\r\ncommitted\r\n").chmod(0o755)
    save(vault, "Other.md", "committed\n")
    commit_all(vault)
    for stage in ("staged", "unstaged"):
        git(vault, "add", "-A")
        for path in ("Essay.md", "Other.md"):
            save(vault, path, read(vault, path) + f"{stage}\r\n")
        if stage == "staged":
            save(vault, "New.md", f"new {SECRET}")
    status = git(vault, "status", "--porcelain")

    run(vault, text=SECRET)

    assert holders(vault) == []
    assert git(vault, "status", "--porcelain") == status == "MM Essay.md\nA  New.md\nMM Other.md"
    assert git(vault, "show", ":Essay.md").split()[1:] == ["committed", "staged"]
    assert read(vault, "Essay.md").endswith("\r\ncommitted\r\nstaged\r\nunstaged\r\n")
    assert sys.platform == "win32" or (vault.root / "Essay.md").stat().st_mode & 0o100


def test_a_note_goes_under_all_its_names_and_its_old_path_keeps_its_new_owner(vault, agent):
    vault.note("Kiln", "kiln one")
    save(vault, "Codes.md", f"{SECRET} first\n")
    commit_all(vault, "Add codes and more")
    agent.revise("Codes", rename="Quokka list", why=f"It has {SECRET}")
    agent.edit("Quokka list", append="second")
    save(vault, "Codes.md", "kiln codes\n")
    commit_all(vault)
    vault.revise("Quokka list", properties={"protected": True})
    agent.revise("Quokka list", body=f"{SECRET} proposed", rename="Quokka two")
    save(vault, "Quokka list.md", f"{SECRET} stashed\n")
    save(vault, "Codes.md", "kiln stashed\n")
    git(vault, "stash", "-q")
    save(vault, ".trash/Quokka list.md", read(vault, "Quokka list.md"))
    before = past(vault)

    run(vault, name="Quokka list")

    assert holders(vault) == holders(vault, "Quokka") == []
    assert past(vault)[:-1] == before
    assert vault.proposals().total == 0
    assert git(vault, "status", "--porcelain") == ""
    assert git(vault, "show", "stash:Codes.md") == "kiln stashed"
    with refused(vault, "not_found"):
        vault.history("Quokka list")


def test_a_forgotten_jot_goes_with_the_name_that_its_words_gave_it(vault):
    made = vault.jot(f"{SECRET} opens the safe")
    vault.forget(made.path)
    run(vault, name=made.path)
    assert holders(vault) == []


def test_accept_and_undo_still_hold_afterwards(vault, agent):
    vault.note("Router", SECRET)
    agent.note("Seen", "Accepted.", why=SECRET)
    agent.note("Waiting", "Not yet.")
    vault.accept("Seen")
    agent.note("Mistake", "Undone.")
    vault.undo(why=SECRET)

    run(vault, text=SECRET)

    assert names(vault.review()) == ["Waiting"]
    vault.undo()
    assert sorted(names(vault.find())) == ["Router", "Seen"]


def test_each_side_of_a_merge_is_named_as_purged(vault):
    sides = []
    for branch in ("left", "right"):
        git(vault, "switch", "-qc", branch, "main")
        sides.append(vault.note(branch, f"{branch} {SECRET}").commit)
    git(vault, "merge", "-q", "left")

    run(vault, text=SECRET)

    assert holders(vault) == []
    assert set(git(vault, "log", "-1", "--format=%(trailers:key=Purged,valueonly)").split()) == set(sides)
    assert sorted(names(vault.find())) == ["left", "right"]


def test_a_text_goes_as_yaml_and_file_names_spell_it_and_links_still_resolve(vault):
    text = 'it\'s "a": pass#word9'
    made = vault.note(text, "Body.", properties={"hint": text})
    vault.note("Index", f"See [[{made.path[:-3]}]].")

    run(vault, text=text)

    assert holders(vault, "word9") == []
    assert len(vault.drill("Index").outgoing) == 1


def test_a_long_key_goes_from_the_name_that_was_cut_from_it_and_signs_alone_go_too(vault):
    key = SECRET * 4
    vault.jot(f"Key: {key}\nand #^|[] too")
    run(vault, text=key)
    run(vault, text="#^|[]")
    assert holders(vault) == []
    assert "#^" not in vault.at(vault.find().items[0].path).body


def test_a_pin_leaves_times_alone_and_a_binary_file_its_length(vault):
    year = vault.audit().items[0].recorded_at[:4]
    save(vault, "card.bin", b"\0pin " + year.encode() + b" end")
    commit_all(vault)
    vault.note("Kiln", "kiln one")
    times = [item.recorded_at for item in vault.audit().items]

    run(vault, text=year)

    assert (vault.root / "card.bin").read_bytes() == b"\0pin XXXX end"
    assert [item.recorded_at for item in vault.audit().items][1:] == times


def test_the_command_shows_what_will_go_and_names_the_remote_but_never_the_text(vault, tmp_path):
    vault.jot(f"{SECRET} is the password")
    git(tmp_path, "init", "-q", "--bare", "remote.git")
    git(vault, "remote", "add", "backup", str(tmp_path / "remote.git"))
    git(vault, "push", "-q", "backup", "main")

    asked = cli(vault, "purge", "--text", "-", input=SECRET)
    assert (asked.returncode, vault.search(SECRET).total) == (1, 1)
    done = cli(vault, "purge", "--text", "-", "--yes", input=SECRET)

    assert "is the password.md" in asked.stderr
    assert (done.returncode, holders(vault)) == (0, [])
    for said in (asked.stderr, done.stdout):
        assert "The remote backup still holds it" in said
        assert SECRET not in said
    assert vault.search(SECRET).total == 0
    assert cli(vault, "sync").returncode == 1
    assert holders(vault) == []


def test_a_cloud_that_holds_the_text_is_named(vault, tmp_path):
    git(tmp_path, "init", "-q", "--bare", "team.git")
    assert cli(vault, "cloud", "add", "crew", tmp_path / "team.git").returncode == 0
    vault.note("Router", SECRET, initiative="boat")
    vault.policy("team", initiative="boat")
    vault.share("Router")
    assert run(vault, text=SECRET).clouds == ["crew"]


def test_a_text_that_only_a_dropped_commit_holds_goes_too(vault):
    vault.note("Router", SECRET)
    git(vault, "reset", "-q", "--hard", "HEAD~1")
    assert run(vault, text=SECRET).commit is None
    assert holders(vault) == []


def test_a_pack_that_git_must_keep_is_reported_as_a_failure(vault):
    vault.note("Router", SECRET)
    git(vault, "gc", "-q")
    next(vault.root.glob(".git/objects/pack/*.pack")).with_suffix(".keep").touch()
    result = run(vault, text=SECRET)
    assert result.failed()
    assert "NOT GONE" in str(result)


@pytest.mark.parametrize("step", ["replace_staged", "replace_files", "move_refs"])
def test_a_purge_that_is_cut_short_is_finished_by_the_next(vault, monkeypatch, step):
    vault.note("Router", SECRET)
    real = getattr(rewriting, step)

    def interrupted(*arguments):
        real(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(rewriting, step, interrupted)
        run(vault, name="Router")

    assert not run(vault, name="Router").failed()
    assert holders(vault) == []
    assert git(vault, "status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        ({}, "usage"),
        ({"name": "Router", "text": SECRET}, "usage"),
        ({"text": " \n"}, "usage"),
        ({"text": "never written"}, "not_found"),
        ({"name": "Rooter"}, "not_found"),
        ({"name": "Router", "yes": False}, "forbidden"),
    ],
)
def test_refusals_change_nothing(vault, arguments, code):
    vault.note("Router", SECRET)
    with refused(vault, code):
        run(vault, **arguments)


def test_an_agent_cannot_purge(vault, agent):
    vault.note("Router", SECRET)
    with refused(vault, "forbidden"):
        run(agent, name="Router")


def test_a_parent_repository_is_never_rewritten(tmp_path):
    git(tmp_path, "init", "-q", "project")
    notes = tmp_path / "project" / "notes"
    assert cli(notes, "init", "--use-parent").returncode == 0
    done = cli(notes, "purge", "--text", "-", "--yes", input=SECRET)
    assert (done.returncode, "git filter-repo" in done.stderr) == (1, True)


def test_a_text_is_not_looked_for_in_encrypted_notes(vault):
    vault.note("Router", SECRET)
    save(vault, ".gitattributes", "*.md filter=git-crypt\n")
    with pytest.raises(VaultError, match="git-crypt"):
        run(vault, text=SECRET)


@pytest.mark.parametrize(
    ("body", "text", "traces"),
    [
        ("Wifi password is {}", "Kestrel#42*Moon", ["Kestrel", "42Moon"]),
        ("Wifi `{}` upstairs", "_Kazoo*7~~Quince_", ["Kazoo", "Quince"]),
        ("The gate code is {}", "Marzipan77!", ["Marzipan"]),
        ("The phrase for the safe is {}", "quartz walrus lantern mango", ["quartz", "walrus"]),
        ("Codes {}", "first-kumquat\nsecond-kumquat", ["kumquat"]),
        ("pw={} for now", "https://Wombat9/x", ["Wombat"]),
    ],
)
def test_a_text_goes_from_the_name_that_was_made_from_it(vault, agent, body, text, traces):
    paths = [agent.jot(body.format(text) + more).path for more in ("", "\nAgain.")]
    name = paths[0].rpartition("/")[2][:-3]
    vault.note("Index", f"[[{name}|one]] and [two]({paths[1].replace(' ', '%20').replace('(2)', '%282%29')})")
    vault.link("Index", paths[1], "part_of")
    vault.revise(paths[1], rename="Plain", why=f"It was {name}")
    vault.revise(paths[0], folder="/")

    result = run(vault, text=text)

    assert [place for each in traces for place in holders(vault, each)] == []
    assert not any(each in git(vault, "log", "--all", "--patch") + str(result) for each in traces)
    assert vault.find().total == 3
    assert [item for item in vault.lint().items if "link" in item.kind] == []
    assert git(vault, "status", "--porcelain") == ""


def test_a_short_text_goes_from_a_chosen_name(vault):
    vault.note("Safe Zq#4*Wx code", "Upstairs.")
    run(vault, text="Zq#4*Wx")
    assert "Zq" not in git(vault, "log", "--all", "--patch")
    assert vault.find().items[0].name.startswith("Safe PURGED-")


def test_a_name_that_is_an_ordinary_word_stays_in_prose(vault):
    vault.jot("Summer!")
    vault.note("Plans", "Summer is near. See [[Summer]].")
    run(vault, text="Summer!")
    assert vault.at("Plans").body.startswith("Summer is near. See [[PURGED-")


def test_the_preview_gives_the_names_that_result(vault):
    vault.jot(f"{SECRET} is the password")
    with refused(vault, "forbidden") as asked:
        run(vault, text=SECRET, yes=False)
    run(vault, text=SECRET)
    assert vault.find().items[0].path in str(asked.value)


def test_two_files_never_end_up_under_one_name(vault):
    save(vault, "it's-a-secret.md", "One.")
    save(vault, "it''s-a-secret.md", "Two.")
    with refused(vault, "exists", "Rename one"):
        run(vault, text="it's-a-secret")
