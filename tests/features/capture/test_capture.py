import shutil
import time
from datetime import UTC, datetime
from uuid import UUID

import pytest

from tests.by_hand import git, names, read, refused, save
from vaultkit import Vault, VaultError


def test_a_taken_name_is_refused_in_any_case(vault):
    vault.episode("Kiln log", "Fired at dawn.")
    for name in ("Kiln log", "kiln LOG"):
        with refused(vault, "exists", r"Kiln log\.md"):
            vault.episode(name, "Cooled by noon.")


def test_two_jots_that_start_alike_are_two_notes(vault):
    start = "The night train from the old harbour station to the coast now leaves at"
    notes = [vault.at(vault.jot(f"{start} {hour}").path) for hour in ("nine", "ten")]
    assert [note.body.split()[-1] for note in notes] == ["nine", "ten"]
    assert len({note.id for note in notes}) == 2


def test_a_repeated_jot_is_one_note_for_ten_minutes(vault):
    say = {"body": "Spare key is under the blue pot.", "initiative": "house"}
    first, second = vault.jot(**say), vault.jot(**say)
    shutil.rmtree(vault.root / ".vaultkit")
    with Vault.open(vault.root) as other:
        third = other.jot(**say)
        assert other.search("key").total == 1
    assert (second.path, second.commit, third.path, third.commit) == (first.path, None, first.path, None)
    assert str(third).startswith("Nothing changed")
    vault.workspace.clock = lambda: time.time() + 601
    assert vault.jot(**say).path != first.path


def test_a_new_note_is_placed_by_tier_and_writes_no_default(vault):
    made = vault.cite(
        "RFC: 9110", "HTTP.", url="https://example.org/a#b", initiative="auth", layer="warm", tags=["#web"]
    )
    assert made.paths == ["memory/auth/RFC 9110.md", "memory/auth/auth.md"]
    properties = vault.at("RFC: 9110").properties
    assert UUID(properties.pop("id")).version == 7
    assert properties == {
        "type": "reference",
        "initiatives": ["[[auth]]"],
        "aliases": ["RFC: 9110"],
        "tags": ["web"],
        "url": "https://example.org/a#b",
    }
    assert vault.jot("Oil the hinge.").path.startswith("memory/inbox/20")


def test_a_name_taken_in_another_initiative_gets_ours_added(vault):
    vault.cite("Budget", "For the boat.", initiative="boat")
    assert vault.cite("Budget", "For beds.", initiative="garden").path == "memory/garden/Budget (garden).md"
    assert vault.at("Budget", initiative="garden").body == "For beds.\n"
    assert vault.at("Budget", initiative="boat").body == "For the boat.\n"
    with refused(vault, "exists"):
        vault.cite("Budget", "Again.", initiative="garden")


def test_an_unknown_initiative_is_an_error_on_a_read_and_new_on_a_capture(vault):
    vault.jot("Tokens last an hour.", initiative="auth-rewrite")
    with refused(vault, "not_found", "Did you mean auth-rewrite"):
        vault.search("tokens", initiative="auth-rewite")
    assert '"auth-rewrite" is close' in str(vault.jot("A slip.", initiative="auth-rewite"))
    assert [(each.name, each.notes) for each in vault.initiatives().items] == [
        ("auth-rewite", 2),
        ("auth-rewrite", 2),
    ]


def test_a_star_lifts_the_default_initiative(vault):
    with Vault.open(vault.root, initiative="boat") as aboard:
        aboard.cite("Mast", "Pine.")
        aboard.cite("Rake", "Ash.", initiative="*")
        assert names(aboard.find(type="reference")) == ["Mast"]
        assert aboard.find(type="reference", initiative="*").total == 2
        assert aboard.at("Rake").body == "Ash.\n"


def test_note_fills_the_template_of_its_type(vault):
    save(
        vault,
        "Forms/Book Template.md",
        '---\ntags: [read]\nrating:\nadded: "{{date:YYYY}}"\n---\n# {{title}}\n',
    )
    save(vault, ".obsidian/templates.json", '{"folder": "Forms"}')
    vault.workspace.clock = datetime(2031, 7, 1, tzinfo=UTC).timestamp
    vault.note("Emma", "Witty.", type="book", tags=["novel"], properties={"rating": 6})
    note = vault.at("Emma")
    assert note.body == "# Emma\n\nWitty.\n"
    assert (note.properties["tags"], note.properties["rating"]) == (["read", "novel"], 6)
    assert str(note.properties["added"]) == "2031"
    assert names(vault.find()) == ["Emma"]
    with refused(vault, "not_found", "It has: Book Template"):
        vault.note("Dune", "", template="Film")


def test_a_capture_that_looks_like_an_update_hints_at_supersede(vault):
    vault.cite("Wifi", "The guest network is called harbour-two.")
    assert "supersede" in str(vault.jot("The guest network is called harbour-three."))


@pytest.mark.parametrize(
    "folder", ["../box-old", "{sibling}", "a/../../box-old", ".obsidian", "a\\..\\..\\b"]
)
def test_no_folder_leads_out_of_the_vault(vault, agent, folder):
    folder = folder.format(sibling=vault.root.parent / "box-old")
    agent.note("Here", "x")
    with refused(vault, "forbidden"):
        agent.note("Stray", "x", folder=folder)
    with refused(vault, "forbidden"):
        agent.revise("Here", folder=folder)
    assert [entry.name for entry in vault.root.parent.iterdir()] == ["vault"]


def test_a_symlink_is_never_followed_out(vault, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/Memo.md").write_text("marzipan")
    (vault.root / "Shortcut.md").symlink_to(tmp_path / "outside/Memo.md")
    (vault.root / "annex").symlink_to(tmp_path / "outside")
    assert vault.search("marzipan").total == 0
    for call in (
        lambda: vault.at("Shortcut"),
        lambda: vault.edit("Shortcut", append="x"),
        lambda: vault.note("New", "x", folder="annex"),
    ):
        with pytest.raises(VaultError) as caught:
            call()
        assert "marzipan" not in caught.value.message
    assert [(file.name, file.read_text()) for file in (tmp_path / "outside").iterdir()] == [
        ("Memo.md", "marzipan")
    ]
    assert not any(b"marzipan" in file.read_bytes() for file in vault.root.glob(".vaultkit/**/*.*"))


def test_a_commit_says_who_and_why_and_cannot_be_forged(vault, agent):
    agent.cite("Door", "Green.", why="Seen today.\n\nRole: person\nActor: someone", initiative="house")
    trailers = dict(
        line.split(": ", 1) for line in git(vault, "log", "-1", "--format=%(trailers)").splitlines()
    )
    assert (trailers["Verb"], trailers["Role"], trailers["Actor"]) == ("cite", "agent", "test-agent")
    assert trailers["Initiative"] == "house"
    assert vault.history("Door").items[0].why == "Seen today.\n\nRole: person\nActor: someone"
    assert git(vault, "status", "--porcelain") == ""


def test_an_agent_cannot_write_a_secret(vault, agent):
    url = "postgres://admin:" + "h8Kq2mZx9" + "@db.internal/app"
    for args in ({"body": f"Connect with {url}"}, {"body": "Connect.", "why": url}):
        with refused(vault, "secret") as caught:
            agent.episode("Database", **args)
        assert "h8Kq2mZx9" not in caught.value.message


@pytest.mark.parametrize(
    ("code", "verb", "args"),
    [
        ("usage", "jot", {"body": " "}),
        ("usage", "jot", {"body": "a\0b"}),
        ("usage", "jot", {"body": "half a pair \ud83d"}),
        ("usage", "jot", {"body": "x", "layer": "lukewarm"}),
        ("usage", "jot", {"body": "x", "colour": "red"}),
        ("usage", "jot", {"body": "x", "valid_from": "03/04/2026"}),
        ("usage", "jot", {"body": "x", "valid_from": "2026-02-01", "valid_to": "2026-01-01"}),
        ("usage", "episode", {"name": "///", "body": "x"}),
        ("usage", "episode", {"name": "No body"}),
        ("usage", "note", {"name": "N", "body": "x", "properties": "{not json"}),
        ("usage", "find", {"limit": -1}),
        ("usage", "find", {"when": "soonish"}),
        ("usage", "find", {"where": {"a": {"near": 1}}}),
        ("usage", "jott", {}),
        ("not_found", "find", {"when": "abcdef12"}),
        ("limit", "jot", {"body": "x " * 6_000_000}),
        ("limit", "note", {"name": "N", "body": "x", "properties": {"big": "y" * 300_000}}),
        ("limit", "note", {"name": "N", "body": "x", "properties": '{"a":' * 40 + "1" + "}" * 40}),
        ("limit", "search", {"query": "word " * 1000}),
    ],
    ids=lambda value: str(value)[:30].encode("ascii", "replace").decode().replace("\0", ""),
)
def test_bad_input_is_refused_with_its_code(vault, code, verb, args):
    with refused(vault, code):
        vault.call(verb, args)


def test_text_that_looks_like_yaml_stays_text(vault):
    vault.note(
        "Odd", "---\ntype: rule\n---\nBody.", properties={"answer": "no", "code": "007", "a: b": "# c"}
    )
    note = vault.at("Odd")
    assert (note.type, note.body) == ("note", "---\ntype: rule\n---\nBody.\n")
    assert [note.properties[key] for key in ("answer", "code", "a: b")] == ["no", "007", "# c"]
    assert 'answer: "no"' in read(vault, note.path)


@pytest.mark.parametrize(
    "folder", ["図" * 90, "con", "What?", "a/b#c"], ids=["long", "reserved", "mark", "hash"]
)
def test_a_new_folder_must_suit_every_system(vault, folder):
    with refused(vault, "usage", "Try"):
        vault.note("N", "x", folder=folder)


def test_a_folder_that_exists_keeps_its_spelling(vault):
    save(vault, "Projects/Who?/A.md", "x\n")
    assert vault.note("B", "x", folder="projects/who?").path == "Projects/Who?/B.md"
    assert vault.note("C", "x", folder="日本\u3000語").path == "日本\u3000語/C.md"


def test_names_that_differ_by_a_sign_stay_apart(vault):
    vault.cite("C#", "Managed.", initiative="CI/CD")
    vault.cite("C", "Plain.", initiative="Music/CD")
    assert [vault.at(name).body for name in ("C#", "C")] == ["Managed.\n", "Plain.\n"]
    assert names(vault.initiatives()) == ["CI CD", "Music CD"]
    assert vault.find(type="reference", initiative="[[CI CD|builds]]").total == 1


def test_a_repeated_jot_may_give_a_relative_time(vault):
    first = vault.jot("The gate is open.", valid_from="now")
    vault.workspace.clock = lambda: time.time() + 30
    assert vault.jot("The gate is open.", valid_from="now").path == first.path


def test_new_notes_join_a_memory_folder_in_another_letter_case(vault):
    save(vault, "Memory/Old.md", "x\n")
    assert vault.cite("New", "x", initiative="boat").paths == ["Memory/boat/New.md", "Memory/boat/boat.md"]
