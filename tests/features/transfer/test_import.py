"""imports/ holds invented notes as basic-memory 0.24.1 and the reference memory server wrote them."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from tests.by_hand import commit_all, git, names, on_disk, read, refused, save
from vaultkit import Vault

WRITTEN_BY_THEM = Path(__file__).parent / "imports"
HOME = "memory/imported/old"
PNG = b"\x89PNG\r\n\x1a\n\0pixels"


def uuid(number):
    return f"019b5a3e-7c1d-7f02-9a41-{number:012}"


def kaeru_page(number, place, title, body, tags=()):
    tier, type, slug = place.split("/")
    listed = "tags:\n" + "".join(f"  - {tag}\n" for tag in tags) if tags else ""
    head = f"id: {uuid(number)}\ntype: {type}\ntier: {tier}\nlayer: warm\ninitiatives:\n  - pottery\n{listed}"
    return {f"{tier}/{type}/{slug}.md": f"---\n{head}---\n\n# {title}\n\n{body}"}


FOLDER = {
    "Budget.md": "See [[trips/Plan]], ![[map.png]] and [the list](trips/Kit%20list.md).\n",
    "trips/Plan.md": "Within [[Budget#Costs|means]]. [Up](../Budget.md), ![](../img/map.png), [[/Budget]]\n",
    "trips/Kit list.md": '---\npart_of: "[[Plan]]"\n---\n| [[Budget\\|sum]] | `[[Budget]]` |\n',
    "Board.canvas": '{"nodes":[{"id":"a","type":"file","file":"trips/Plan.md"}]}',
    "img/map.png": PNG,
}
KAERU = {
    "README.md": "# Export\n",
    "INDEX.md": "- [[cracks]]\n- [[buy-clay]]\n",
    "LOG.md": "- a log\n",
    **kaeru_page(
        1,
        "operational/episode/cracks",
        "Cracks!",
        "Three bowls.\n\n## Incoming\n\n### derived_from\n\n- [[dry-slowly]]\n",
    ),
    **kaeru_page(
        2,
        "operational/hypothesis/cracks",
        "Cracks?",
        "Drafts.\n\n## Incoming\n\n### verifies\n\n- [[dry-slowly]]\n",
        ["status:supported"],
    ),
    **kaeru_page(
        3,
        "archival/outcome/dry-slowly",
        "Dry slowly",
        "Cover them.\n\n## Outgoing\n\n### derived_from\n\n- [[cracks]]\n\n### verifies\n\n- [[cracks]]\n",
    ),
    **kaeru_page(
        4,
        "operational/task/buy-clay",
        "Buy clay",
        "Two bags.\n\n## Outgoing\n\nBy van.\n",
        ["shop", "status:open", "due:2026-03-01"],
    ),
}
CLAUDE = {
    "MEMORY.md": "# Memory\n\n- [Style](feedback_style.md): short answers\n",
    "feedback_style.md": "---\nname: terse\ntype: feedback\n---\nBe brief. [All](MEMORY.md), [[terse]].\n",
}
BASIC_MEMORY = {
    file.relative_to(WRITTEN_BY_THEM / "basic-memory").as_posix(): file.read_text(encoding="utf-8")
    for file in (WRITTEN_BY_THEM / "basic-memory").rglob("*.md")
}
SERVER = (WRITTEN_BY_THEM / "memory.jsonl").read_text(encoding="utf-8")
FORMATS = {
    "folder": FOLDER,
    "kaeru": KAERU,
    "claude-code": CLAUDE,
    "basic-memory": BASIC_MEMORY,
    "memory-server": SERVER,
}


@pytest.fixture
def source(tmp_path):
    """Saves a folder's files, or one file's text, and gives its path."""

    def saved(files, name="old", resave=lambda text: text):
        for path, content in files.items() if isinstance(files, dict) else [("", files)]:
            file = tmp_path / name / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(resave(content).encode() if isinstance(content, str) else content)
        return tmp_path / name

    return saved


def edges(vault, name):
    return {(each.edge_type, each.path.removeprefix(f"{HOME}/")) for each in vault.drill(name).outgoing}


@pytest.mark.parametrize("format", FORMATS)
def test_an_import_is_one_commit_and_a_second_adds_nothing(vault, source, format):
    path, before = source(FORMATS[format]), on_disk(vault)
    planned = vault.import_(path, dry_run=True, initiative="Studio work")
    assert on_disk(vault) == before
    done = vault.import_(path, initiative="Studio work")
    assert (done.format, done.paths) == (format, planned.paths)
    assert git(vault, "rev-parse", "HEAD~") == before[0]
    assert git(vault, "status", "--porcelain") == ""
    assert vault.find(initiative="Studio work").total == done.notes + 1
    after = on_disk(vault)
    vault.workspace.discard_sidecar()
    again = vault.import_(path, initiative="Studio work")
    assert (again.commit, again.already_there) == (None, done.notes + done.attachments)
    assert on_disk(vault) == after


@pytest.mark.parametrize("format", FORMATS)
def test_files_saved_on_windows_give_the_clean_result(vault, source, tmp_path, format):
    def texts(vault):
        files = on_disk(vault)[1]
        return {path: data and re.sub(rb"id: .*", b"", data) for path, data in files.items()}

    vault.import_(source(FORMATS[format]))
    resaved = source(FORMATS[format], "windows/old", lambda text: "\ufeff" + text.replace("\n", "\r\n"))
    with Vault.open(tmp_path / "other") as other:
        other.import_(resaved)
        assert texts(other) == texts(vault)
    assert vault.import_(resaved).commit is None


def test_a_folder_keeps_its_layout_its_words_and_its_attachments(vault, source):
    done = vault.import_(source(FOLDER | {".obsidian/app.json": "{}", ".trash/Gone.md": "x"}))
    assert done.paths == sorted(f"{HOME}/{path}" for path in FOLDER)
    assert read(vault, f"{HOME}/Budget.md") == FOLDER["Budget.md"]
    assert (vault.root / HOME / "img/map.png").read_bytes() == PNG
    assert read(vault, f"{HOME}/trips/Plan.md") == FOLDER["trips/Plan.md"].replace("[[/B", "[[B")
    assert json.loads(read(vault, f"{HOME}/Board.canvas"))["nodes"][0]["file"] == f"{HOME}/trips/Plan.md"


def test_a_taken_name_stays_with_its_note_and_links_on_both_sides_hold(vault, source):
    mine = {"very/deep/in/the/vault/of/mine/budget.md": "Mine.", "Home.md": "[[Budget]]", "map.png": b"other"}
    for path, content in mine.items():
        save(vault, path, content)
    commit_all(vault)
    done = vault.import_(source(FOLDER))
    assert done.renamed == {
        "Budget.md": f"{HOME}/Budget (imported).md",
        "img/map.png": f"{HOME}/img/map (imported).png",
    }
    assert git(vault, "diff", "--name-only", "--diff-filter=a", "HEAD~") == ""
    assert edges(vault, "Home") == {("refers_to", "very/deep/in/the/vault/of/mine/budget.md")}
    assert read(vault, f"{HOME}/trips/Plan.md") == (
        "Within [[Budget (imported)#Costs|means]]. [Up](Budget%20%28imported%29.md), "
        "![](map%20%28imported%29.png), [[Budget (imported)]]\n"
    )
    assert "| [[Budget (imported)\\|sum]] | `[[Budget]]` |" in read(vault, f"{HOME}/trips/Kit list.md")
    assert vault.import_(source(FOLDER)).commit is None


def test_notes_edited_or_moved_since_are_not_imported_again(vault, source):
    vault.import_(source(FOLDER))
    vault.revise("Budget", body="Rewritten.", rename="Money", folder="mine")
    vault.revise("Plan", folder="mine")
    save(vault, "mine/Plan.md", "Not committed yet.")
    done = vault.import_(source(FOLDER | {"New.md": "[[Budget]]"}))
    assert done.paths == [f"{HOME}/New.md"]
    assert edges(vault, "New") == {("refers_to", "mine/Money.md")}


def test_a_note_that_changed_at_the_source_arrives_beside_the_old_one(vault, source):
    vault.import_(source({"Note.md": "See [[A]].\n"}))
    assert vault.import_(source({"Note.md": "See [[B]].\n"})).paths == [f"{HOME}/Note (imported).md"]
    assert read(vault, f"{HOME}/Note.md") == "See [[A]].\n"
    assert vault.import_(source({"Note.md": "See [[B]].\n"})).commit is None


def test_a_reverted_import_can_be_made_again(vault, source):
    first = vault.import_(source(FOLDER))
    git(vault, "revert", "--no-edit", "HEAD")
    assert vault.import_(source(FOLDER)).paths == first.paths


def test_only_a_uuid_identifies_a_note(vault, source):
    save(vault, "Seven.md", "---\nid: 7\n---\nMine.")
    save(vault, "Known.md", f"---\nid: {uuid(1)}\n---\nMine.")
    done = vault.import_(
        source({"A.md": "---\nid: 7\n---\nTheirs.", "B.md": f"---\nid: {uuid(1)}\n---\nTheirs."})
    )
    assert done.paths == [f"{HOME}/A.md"]
    assert done.notices == ("B.md differs from Known.md, which has its id and is left as it is.",)


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot hold these names")
def test_names_that_some_system_forbids_are_made_legal(vault, source):
    path = source({"a:b/Why?.md": "one", "a:b/Why.md": "two", "???.md": "[[Why?]]", "con.md": "[[???]]"})
    assert vault.import_(path).notes == 4
    [(_, linked)] = edges(vault, "Untitled")
    assert read(vault, f"{HOME}/{linked}") == "one"
    assert edges(vault, "con_") == {("refers_to", "Untitled.md")}
    assert vault.import_(path).commit is None


@pytest.mark.skipif(os.name == "nt", reason="symlinks need a privilege on Windows")
def test_symlinks_are_named_and_not_followed(vault, source):
    outside, path = source({"Memo.md": "marzipan"}, "outside"), source({"Note.md": "plain"})
    (path / "Shortcut.md").symlink_to(outside / "Memo.md")
    (path / "annex").symlink_to(outside)
    done = vault.import_(path)
    assert done.paths == [f"{HOME}/Note.md"]
    assert done.skipped == {"Shortcut.md": "a symlink", "annex": "a symlink"}


def test_files_that_the_vault_cannot_take_are_named(vault, source):
    save(vault, ".gitignore", "*.log\n")
    done = vault.import_(source({"Note.md": "x", "run.log": "y", "film.mp4": bytes(11 << 20)}))
    assert (done.paths, set(done.skipped)) == ([f"{HOME}/Note.md"], {"run.log", "film.mp4"})


def test_a_hub_keeps_the_folders_that_it_includes(vault, source):
    vault.import_(source({"Trips.md": '---\nincludes: [trips/, "#away"]\n---\n', "trips/Plan.md": "x"}))
    assert sorted(names(vault.find(initiative="Trips"))) == ["Plan", "Trips"]


def test_kaeru_edges_states_names_and_hubs(vault, source):
    done = vault.import_(source(KAERU))
    assert set(done.skipped) == {"README.md", "INDEX.md", "LOG.md"}
    assert edges(vault, "Dry slowly") == {
        ("derived_from", "operational/episode/cracks.md"),
        ("verifies", "operational/hypothesis/cracks.md"),
    }
    assert (vault.at(uuid(1)).body, edges(vault, uuid(1))) == ("Three bowls.\n", set())
    assert vault.at("Cracks?").status == "supported"
    task = vault.at("Buy clay")
    assert task.body == "Two bags.\n\n## Outgoing\n\nBy van.\n"
    assert [task.properties[name] for name in ("status", "due", "tags", "initiatives")] == [
        "open", "2026-03-01", ["shop"], ["[[pottery]]"],
    ]  # fmt: skip
    assert vault.at("pottery").type == "initiative"


def test_kaeru_in_other_case_and_date_spellings(vault, source):
    def respelled(text):
        text = text.replace("status:open", "Status:Open").replace("due:2026-03-01", "DUE:1 March 2026")
        return text.replace("Outgoing", "OUTGOING").replace("tier:", "Tier:").replace("\n\n", "\n\n\n")

    assert vault.import_(source(KAERU, resave=respelled)).format == "kaeru"
    task = vault.at("Buy clay").properties
    assert (task["status"], task["due"], len(edges(vault, "Dry slowly"))) == ("open", "2026-03-01", 2)


def test_of_kaeru_twins_the_current_one_keeps_the_id_and_neither_is_lost(vault, source):
    path = source(KAERU | kaeru_page(4, "operational/task/get-clay", "Get clay", "One bag.\n"))
    assert "operational/task/get-clay.md has the id" in vault.import_(path).notices[0]
    assert (vault.recall("buy-clay").id, vault.recall("get-clay").id) == (uuid(4), None)
    assert vault.import_(path).commit is None


def test_basic_memory_relations_become_edges_and_links_resolve(vault, source):
    vault.import_(source(BASIC_MEMORY))
    assert edges(vault, "Glaze: tenmoku") == {
        ("requires", "equipment/Gas kiln.md"),
        ("pairs_well_with", "clay/Stoneware body.md"),
    }
    glaze = vault.at("Glaze: tenmoku").body
    assert "- [recipe] Ten percent red iron oxide #iron\n" in glaze
    assert "- [pairs_well_with:: [[Stoneware body]]] (on thick walls)\n" in glaze
    assert edges(vault, "Stoneware body") == {("relates_to", "equipment/Gas kiln.md")}
    assert vault.at("Gas kiln").body.strip() == (
        "Fires [[Glaze- tenmoku]] twice a month. See [[Glaze- tenmoku#Observations]] and "
        "[[Stoneware body|the clay]].\n\n- [part_of:: [[Studio]]]\n- Ask about [[Stoneware body]] shrinkage\n"
        "- [note] heats [[Studio]]\n- [[Studio]]\n\n```\n- requires [[Studio]]\n```"
    )


def test_a_basic_memory_title_may_hold_a_hash(vault, source):
    note = "---\ntitle: {}\ntype: note\npermalink: {}\n---\n{}\n"
    files = {
        "Kiln #2.md": note.format("'Kiln #2'", "kiln-2", ""),
        "B.md": note.format("B", "b", "- uses [[Kiln #2]]"),
    }
    vault.import_(source(files))
    assert edges(vault, "B") == {("uses", "Kiln 2.md")}


def test_each_claude_code_index_is_a_core_note_of_its_initiative(vault, source):
    vault.import_(source(CLAUDE), initiative="Ferry")
    vault.import_(source({"MEMORY.md": "Uses tabs.\n"}, "other/old"), initiative="Garden")
    for initiative in ("Ferry", "Garden"):
        assert names(vault.find(where={"layer": "core"}, initiative=initiative)) == [f"{initiative} memory"]
    assert edges(vault, "Ferry memory") == {("refers_to", "feedback_style.md")}
    assert vault.at("feedback_style").body == "Be brief. [All](Ferry%20memory.md), [[feedback_style]].\n"


def test_a_note_about_memory_is_no_index(vault, source):
    assert vault.import_(source({"Memory.md": "How recall works.", "Sleep.md": "x"})).format == "folder"


def test_memory_server_entities_and_relations(vault, source):
    done = vault.import_(source(SERVER, "old.jsonl"))
    ines = vault.at("Ines Varga")
    assert ines.body == "- Keeps the bees\n- Allergic to: nothing\n  Says so herself\n"
    assert (ines.type, ines.properties["entity_type"]) == ("entity", "Person")
    assert edges(vault, "Ines Varga") == {
        ("looks_after", "Hive 1 A.md"),
        ("owns_half", "ines varga (2).md"),
        ("member_of", "Bee club.md"),
    }
    assert edges(vault, "Hive 1/A") == {("produces", "蜂蜜.md")}
    assert "1 thing with no entity" in done.notices[0]


def test_entity_names_that_look_the_same_are_one(vault, source):
    lines = [
        {"type": "entity", "name": "Zoe\u0308\xa0Ash ", "observations": ["Rows."]},
        {"type": "relation", "from": "Zoë Ash", "to": "Boat", "relationType": "owns"},
    ]
    assert vault.import_(source("\n".join(map(json.dumps, lines)))).notes == 2
    assert (vault.at("Zoë Ash").body, edges(vault, "Zoë Ash")) == ("- Rows.\n", {("owns", "Boat.md")})


def test_a_note_that_opens_with_a_rule_can_join_an_initiative(vault, source):
    vault.import_(source({"Poem.md": "---\nA line.\n---\n"}), initiative="Verse")
    assert vault.at("Poem").body.strip() == "---\nA line.\n---"


@pytest.mark.parametrize("label", ["type", "layer", "weight", "initiatives", "entity type"])
def test_a_relation_cannot_take_over_a_property(vault, source, label):
    lines = [
        {"Type": "ENTITY", "Name": "A", "EntityType": "thing", "Observations": []},
        {"type": "relation", "from": "A", "to": "B", "relationType": label},
    ]
    vault.import_(source("\n\n".join(map(json.dumps, lines))))
    assert edges(vault, "A") == {(f"has_{label.replace(' ', '_')}", "B.md")}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (SERVER + '\n\n{"type": "entity", "name": "Cut', "old, line 10: "),
        (SERVER + '\n{"type": "relation", "from": "A", "relationType": "x"}', "old, line 9: .*`to`"),
        ('{"type": "entity", "name": "A", "observations": [3]}', "old, line 1: .*observations"),
        (FOLDER | {"a/Oven.md": "---\nok: 1\nsummary: Oven: hot\n---\n"}, "a/Oven.md, line 3: .*YAML"),
        (FOLDER | {"Old.md": b"one\ncaf\xe9"}, "Old.md, line 2: it is not UTF-8"),
        (
            KAERU | kaeru_page(5, "archival/idea/x", "X", "## Outgoing\n### blocks\n- [[y\n"),
            "x.md, line 14: ",
        ),
    ],
    ids=["cut short", "no field", "wrong type", "yaml", "encoding", "edge list"],
)
def test_a_malformed_import_names_file_and_line_and_imports_nothing(vault, source, files, message):
    with refused(vault, "format", message):
        vault.import_(source(files))


def test_a_source_with_nothing_to_import_is_refused(vault, source, tmp_path):
    for path in (tmp_path / "missing", source({"a.png": PNG}), source("\n", "empty.jsonl")):
        with refused(vault, "not_found"):
            vault.import_(path)
    for path in (vault.root, tmp_path, ""):
        with refused(vault, "usage"):
            vault.import_(path)


def test_a_secret_waits_for_consent(vault, source):
    path = source({"Keys.md": "\ntoken ghp_" + "q7Zk2LmP9xW4" * 3})
    assert "Keys.md" in vault.import_(path, dry_run=True).notices[0]
    with refused(vault, "secret", r"Keys.md \(.* on line 2\)"):
        vault.import_(path)
    assert vault.import_(path, yes=True).commit


def test_an_agent_gets_a_guide_and_no_files(vault, agent, source):
    assert "one fact in each note" in str(agent.import_())
    with refused(vault, "forbidden", "for people"):
        agent.import_(source(FOLDER))


def test_a_real_vault_keeps_every_edge(vault, kepano_vault, tmp_path):
    def graph(vault, prefix=""):
        paths = [item.path for item in vault.find(valid_at="any").items]
        return {
            (path.removeprefix(prefix), each.edge_type, each.path.removeprefix(prefix))
            for path in paths
            for each in vault.drill(path, valid_at="any").outgoing
        }

    copy = shutil.copytree(kepano_vault, tmp_path / "old", ignore=shutil.ignore_patterns(".*", "Templates"))
    vault.import_(copy)
    (copy / "vaultkit.toml").touch()
    git(copy, "init", "-q")
    with Vault.open(copy) as original:
        assert graph(vault, f"{HOME}/") == graph(original) != set()
