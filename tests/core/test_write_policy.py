import pytest

from tests.by_hand import commit_all, git, on_disk, read, refused, save
from vaultkit import VaultError

ACCESS = """[access]
"Diary/**" = "hidden"
"Diary/Open/**" = "write"
"Law/**" = "read"
"Plans/**" = "propose"
"""
TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0" + "k1L2m3N4o5P6q7R8"
FILES = {
    "vaultkit.toml": ACCESS,
    ".gitignore": "Scratch.md\n",
    "Scratch.md": "Ignored.\n",
    "Diary/Monday.md": "Hidden, about [[Free]].\n",
    "Law/Code.md": "Read only, about [[Free]].\n",
    "Plans/Roof.md": "Propose only.\n",
    "Vow.md": "---\nprotected: true\n---\nAbout [[Free]].\n",
    "Slip.md": "---\nprotected: true\nsummary: Oven: hot\n---\nText.\n",
    "Old Mac.md": "---\rprotected: true\r---\rText.\r",
    "Be brief.md": "---\ntype: Rule\n---\nAlways.\n",
    "templates/Task.md": "To do.\n",
    "crew.md": "---\ntype: initiative\nshare_policy: team\n---\n",
    "own.md": "---\ntype: initiative\n---\n",
    "Both.md": '---\ninitiatives: ["[[crew]]", "[[own]]"]\n---\nText.\n',
    "Free.md": "Anyone's.\n",
}


@pytest.fixture(autouse=True)
def fenced(vault):
    for path, text in FILES.items():
        save(vault, path, text)
    commit_all(vault)


def superseding(name):
    return {"name": "New", "body": "Text.", "properties": {"supersedes": f"[[{name}]]"}}


@pytest.mark.parametrize(
    ("verb", "arguments"),
    [
        ("edit", {"name": "Vow", "append": "More."}),
        ("edit", {"name": "Slip", "append": "More."}),
        ("edit", {"name": "Old Mac", "append": "More."}),
        ("revise", {"name": "Vow", "properties": {"protected": None}}),
        ("revise", {"name": "Free", "properties": {"Protected": "TRUE"}}),
        ("revise", {"name": "Roof", "folder": "elsewhere"}),
        ("revise", {"name": "Free", "folder": "plans"}),
        ("note", {"name": "New", "body": "Text.", "type": "RULE"}),
        ("revise", {"name": "Be brief", "properties": {"type": "idea"}}),
        ("edit", {"name": "templates/Task.md", "append": "More."}),
        ("revise", {"name": "Free", "folder": "templates"}),
        ("revise", {"name": "own", "properties": {"share_policy": "team"}}),
        ("revise", {"name": "Free", "properties": {"initiatives": ["[[crew]]"]}}),
        ("revise", {"name": "Both", "properties": {"initiatives": ["[[crew]]"]}}),
        ("revise", {"name": "crew", "properties": {"includes": ["Diary/"]}}),
        ("edit", {"name": "Free", "append": "supersedes:: [[Vow]]"}),
        *(("note", superseding(name)) for name in ("Vow", "Roof", "Code", "Be brief", "Monday", "Scratch")),
    ],
)
def test_these_effects_wait_for_a_person(vault, agent, verb, arguments):
    before = on_disk(vault)
    written = agent.call(verb, arguments)

    assert (written.commit, bool(written.proposal)) == (None, True)
    assert on_disk(vault) == before
    assert not any(name in str(written) for name in ("Monday", "Scratch"))
    assert vault.approve(written.proposal, yes=True).commit


@pytest.mark.parametrize(
    ("verb", "arguments"),
    [
        ("link", {"from": "Free", "to": "Vow"}),
        ("note", {"name": "New", "body": "Text.", "initiative": "crew"}),
        ("note", {"name": "New", "body": "Text.", "folder": "Diary/Open"}),
        ("note", superseding("Free")),
    ],
)
def test_these_do_not(agent, verb, arguments):
    assert agent.call(verb, arguments).commit


@pytest.mark.parametrize(
    ("verb", "arguments"),
    [
        ("edit", {"name": "Code", "append": "More."}),
        ("revise", {"name": "Code", "folder": "elsewhere"}),
        ("revise", {"name": "Free", "folder": "LAW"}),
        ("revise", {"name": "Free", "folder": "diary"}),
        ("note", {"name": "New", "body": "Text.", "folder": "Diary"}),
        ("note", {"name": "New", "body": "Text.", "folder": ".obsidian"}),
        ("restore", {"name": "vaultkit.toml", "when": "first"}),
        ("undo", {"commit": "last"}),
    ],
)
def test_these_are_refused(vault, agent, verb, arguments):
    commits = {"first": git(vault, "rev-parse", "HEAD~1"), "last": git(vault, "rev-parse", "HEAD")}
    before = on_disk(vault)
    with pytest.raises(VaultError) as caught:
        agent.call(verb, {name: commits.get(value, value) for name, value in arguments.items()})
    assert caught.value.code in ("forbidden", "not_found")
    assert (on_disk(vault), vault.proposals().total) == (before, 0)


def test_link_repair_is_exempt_and_names_no_hidden_note(vault, agent):
    written = agent.revise("Free", rename="Loose", why="Shorter")
    assert "Monday" not in repr(written)
    assert all("[[Loose]]" in read(vault, path) for path in ("Diary/Monday.md", "Law/Code.md", "Vow.md"))


def test_a_hidden_note_that_cannot_be_repaired_is_not_named(vault, agent):
    for version in ("staged", "unstaged"):
        git(vault, "add", "-A")
        save(vault, "Diary/Monday.md", f"{version} [[Free]]")
    with refused(vault, "git_state") as caught:
        agent.revise("Free", rename="Loose")
    assert "Monday" not in caught.value.message


def test_masking_through_a_line_is_judged_too(vault, agent):
    text = '---\nsupersedes: "[[Vow]]"\nvalid_from: 2020-01-01\nvalid_to: 2021-01-01\n---\nFor a year.\n'
    save(vault, "Pause.md", text)
    assert agent.revise("Pause", properties={"valid_to": None}).proposal
    assert agent.note(**superseding("Pause")).proposal
    assert agent.edit("Pause", append="Harmless.").commit


def test_removing_a_decoy_cannot_turn_a_link_on_a_protected_note(vault, agent):
    save(vault, "deep/down/Oath.md", FILES["Vow.md"])
    save(vault, "Oath.md", "A namesake.\n")
    assert agent.note(**superseding("Oath")).commit

    assert agent.forget("Oath.md").proposal
    assert vault.at("deep/down/Oath.md").valid


@pytest.mark.parametrize(
    "arguments",
    [
        {"body": f"Use {TOKEN}"},
        {"why": TOKEN},
        {"name": TOKEN},
        {"properties": {"key": TOKEN}},
        {"type": "rule", "body": TOKEN},
    ],
)
def test_a_secret_is_refused_wherever_it_stands_and_is_not_repeated(vault, agent, arguments):
    with refused(vault, "secret") as caught:
        agent.note(**{"name": "New", "body": "Text."} | arguments)
    assert TOKEN not in caught.value.message
    assert vault.proposals().total == 0


def test_a_secret_that_a_person_committed_does_not_block_the_note(vault, agent):
    save(vault, "Keys.md", f"{TOKEN}\n")
    commit_all(vault)
    assert agent.edit("Keys", append="Rotate it.").commit
    assert agent.revise("Keys", rename="Old keys").commit


def test_a_person_is_held_to_none_of_it(vault):
    assert all(vault.edit(name, append=TOKEN).commit for name in ("Vow", "Code", "Roof", "Monday"))


def test_a_new_rule_waits_as_a_rule_even_if_protected(agent):
    made = agent.note("R", "x", type="rule", properties={"protected": True})
    assert "because it creates the rule memory/inbox/R.md." in str(made)
