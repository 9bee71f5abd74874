import json
import sys

import pytest

from tests.by_hand import commit_all, git, names, read, refused, save


def test_a_write_never_guesses(vault):
    for side in ("east", "west"):
        vault.episode(f"Ferry plan {side}", "Runs.")
    for call in (
        lambda: vault.edit("Ferry plan north", append="Cancelled."),
        lambda: vault.forget("Ferry plan"),
    ):
        with refused(vault, "not_found") as caught:
            call()
        assert "Ferry plan east" in caught.value.message and "Ferry plan west" in caught.value.message


def test_a_shared_name_needs_a_path(vault):
    save(vault, "garden/Budget.md", "Beds.")
    save(vault, "boat/Budget.md", "Sails.")
    for call in (lambda: vault.at("Budget"), lambda: vault.edit("Budget", append="x")):
        with refused(vault, "ambiguous", r"boat/Budget\.md, garden/Budget\.md"):
            call()
    assert vault.at("boat/Budget.md").body == vault.at("BOAT/budget").body == "Sails."


def test_removing_a_property_changes_one_line(vault):
    lines = [
        "# checked by hand",
        "sown: 2025-04-09",
        'plot: "B7"',
        "code: 007",
        "tags: [herb, shade]",
        "draft: true",
    ]
    save(vault, "Mint.md", "---\n" + "\n".join(lines) + "\n---\nMint.\n")
    commit_all(vault)
    vault.revise("Mint", properties={"draft": None})
    assert git(vault, "show", "--format=", "-U0").splitlines()[5:] == ["-draft: true"]


def test_an_edit_keeps_bom_line_endings_and_mode(vault):
    file = save(vault, "Log.md", "\ufeff# Log\r\n\r\n## May\r\nDry.\r\n\r\n## June\r\nDry.\r\n")
    file.chmod(0o755)
    mode = file.stat().st_mode
    with refused(vault, "ambiguous"):
        vault.edit("Log", "Dry.", "Wet.")
    vault.edit("Log", "Dry.", "Wet.\nVery.", heading="June")
    assert read(vault, "Log.md") == "\ufeff# Log\r\n\r\n## May\r\nDry.\r\n\r\n## June\r\nWet.\r\nVery.\r\n"
    assert file.stat().st_mode == mode


def test_hand_edits_are_committed_on_their_own_first(vault, agent):
    save(vault, "List.md", "- flour\n")
    save(vault, "Other.md", "Not yet.\n")
    agent.edit("List", append="- yeast")
    assert [(each.role, each.subject) for each in vault.history("List").items] == [
        ("agent", "edit: List"),
        ("person", "edited outside vaultkit"),
    ]
    assert vault.status().uncommitted == ["Other.md"]


def test_if_hash_refuses_a_note_that_changed(vault):
    save(vault, "Plan.md", "One.\n")
    seen = vault.at("Plan").hash
    vault.edit("Plan", append="Two.", if_hash=seen)
    with refused(vault, "stale"):
        vault.revise("Plan", body="Three.", if_hash=seen)


def test_broken_yaml_is_searchable_and_its_properties_are_left_alone(vault):
    save(vault, "Oven.md", "---\nsummary: Oven: runs hot\n---\nUse the lower rack.\n")
    assert names(vault.search("rack")) == ["Oven"]
    with refused(vault, "format", "YAML"):
        vault.revise("Oven", properties={"layer": "hot"})


def test_a_file_that_is_not_utf8_is_named_and_never_rewritten(vault):
    save(vault, "Old.md", "Café crème\n".encode("latin-1"))
    assert [(each.path, each.kind) for each in vault.status().problems] == [("Old.md", "not_utf8")]
    for call in (
        lambda: vault.edit("Old", append="x"),
        lambda: vault.revise("Old", body="x"),
        lambda: vault.at("Old"),
    ):
        with refused(vault, "format", "UTF-8"):
            call()


def test_a_note_over_the_limit_is_known_by_name_only(vault):
    save(vault, "Huge.md", "lantern " * 1_400_000)
    assert (vault.recall("Huge").path, vault.search("lantern").total) == ("Huge.md", 0)
    for call in (lambda: vault.at("Huge"), lambda: vault.edit("Huge", append="x")):
        with refused(vault, "limit", "10 MB"):
            call()


def test_a_git_ignored_note_is_for_people_and_is_not_changed(vault, agent):
    save(vault, "Private/Diary.md", "Sunflowers.\n")
    assert agent.search("sunflowers").total == 1
    save(vault, ".gitignore", "Private/\n")
    assert (vault.search("sunflowers").total, agent.search("sunflowers").total) == (1, 0)
    with refused(vault, "forbidden"):
        vault.edit("Diary", append="x")


def test_a_rename_that_only_changes_case(vault):
    made = vault.cite("pantry", "Shelves.")
    vault.cite("Menu", "From the [[pantry]].")
    before = vault.at("pantry")
    renamed = vault.revise("pantry", rename="Pantry")
    assert (vault.at("pantry").id, vault.at("pantry").path) == (before.id, renamed.path)
    assert made.path not in git(vault, "ls-files").splitlines()
    assert [each.name for each in vault.drill("Pantry").incoming] == ["Menu"]
    assert vault.history("Pantry").total == 2


def test_rename_repairs_every_form_of_link(vault):
    save(vault, "sea/Tide chart.md", "See [[#Spring]] and [the log](./Log.md).\n")
    save(vault, "sea/Log.md", "x\n")
    save(vault, "Log.md", "y\n")
    trips = (
        '---\nsource: "[[{0}]]"\n---\n| a | b |\n|-|-|\n| [[{0}\\|tides]] | x |\n\n'
        "![[{0}#Spring]] [t]({1}.md) `[[Tide chart]]`\n"
    )
    save(vault, "Trips.md", trips.format("Tide chart", "Tide%20chart"))
    save(
        vault, "Map.canvas", json.dumps({"nodes": [{"id": "1", "type": "file", "file": "sea/Tide chart.md"}]})
    )
    assert [(each.name, each.edge_type) for each in vault.drill("Tide chart").incoming] == [
        ("Trips", "refers_to"),
        ("Trips", "source"),
    ]
    vault.revise("Tide chart", rename="Tide times", folder="charts")
    assert read(vault, "Trips.md") == trips.format("Tide times", "Tide%20times")
    assert json.loads(read(vault, "Map.canvas"))["nodes"][0]["file"] == "charts/Tide times.md"
    assert [each.path for each in vault.drill("Tide times").outgoing] == ["sea/Log.md"]


def test_a_move_does_not_steal_links_from_a_namesake(vault):
    save(vault, "boat/Budget.md", "Sails.\n")
    save(vault, "garden/far/Budget.md", "Beds.\n")
    save(vault, "Plans.md", "[[Budget]]\n")
    vault.revise("garden/far/Budget", folder=".")
    assert [each.path for each in vault.drill("Plans").outgoing] == ["boat/Budget.md"]


def test_forget_names_the_links_that_dangle_and_the_past_keeps_the_note(vault):
    made = vault.cite("Well", "Deep.")
    citing = vault.cite("Map", "The [[Well]] is north.")
    assert citing.path in str(vault.forget("Well"))
    assert vault.at("Map").body == "The [[Well]] is north.\n"
    assert vault.at("Well", when=made.commit).body == "Deep.\n"
    assert [each.name for each in vault.drill("Map", when=citing.commit).outgoing] == ["Well"]


@pytest.mark.parametrize(
    "options", [{}, {"strong": True}, {"edge_type": "part-of", "valid_from": "2020-01-01"}]
)
def test_link_then_unlink_gives_the_same_bytes(vault, options):
    save(vault, "A.md", "Text.\n")
    save(vault, "B.md", "Text.\n")
    assert vault.link("A", "B", **options).commit
    assert vault.link("A", "B", **options).commit is None
    assert [each.weight for each in vault.drill("B").incoming] == [1 if "strong" in options else 0.5]
    vault.unlink("A", "B")
    assert read(vault, "A.md") == "Text.\n"


def test_unlink_leaves_prose_and_says_so(vault):
    save(vault, "A.md", "Ask [[B]] first.\n")
    save(vault, "B.md", "Text.\n")
    result = vault.unlink("A", "B")
    assert result.commit is None and "prose, on line 1" in str(result)


def test_a_new_body_keeps_the_links_section(vault):
    vault.cite("A", "Old.")
    vault.cite("B", "Text.")
    vault.link("A", "B", "causal", weight=0.8)
    vault.revise("A", body="New.")
    vault.edit("A", append="More.")
    assert vault.at("A").body == "New.\n\nMore.\n\n## Links\n- [causal:: [[B]]] [weight:: 0.8]\n"


def test_rename_repairs_a_base(vault):
    save(vault, "Books.md", "A category.\n")
    save(
        vault,
        "Books.base",
        'filters:\n  and:\n    - categories.contains(link("Books"))\n    - kind == "Books"\n',
    )
    vault.revise("Books", rename="Novels")
    assert read(vault, "Books.base").endswith('contains(link("Novels"))\n    - kind == "Books"\n')


def test_a_note_that_no_link_can_name_is_not_linked_in_vain(vault):
    save(vault, "Ticket #12.md", "Open.\n")
    save(vault, "C#/Notes.md", "Records.\n")
    save(vault, "Plan.md", "See [[old/Spec]].\n")
    save(vault, "old/Spec.md", "Text.\n")
    with refused(vault, "usage", "Rename it first"):
        vault.supersede("Ticket #12", "Closed.")
    vault.revise("Spec", folder="c#")
    assert [each.path for each in vault.drill("Plan").outgoing] == ["C#/Spec.md"]


def test_an_edge_that_has_ended_can_be_made_again(vault):
    save(vault, "A.md", "Text.\n")
    save(vault, "B.md", "Text.\n")
    vault.link("A", "B", "blocks", valid_from="2024-01-01", valid_to="2024-06-01")
    with refused(vault, "usage", "before it starts"):
        vault.link("A", "B", "blocks", valid_to="2020-01-01")
    vault.link("A", "B", "blocks")
    assert [each.name for each in vault.drill("A").outgoing] == ["B"]


def test_a_note_is_not_moved_out_of_sight(vault):
    save(vault, "vaultkit.toml", 'format = 1\nignore = ["old/**"]\n')
    save(vault, "A.md", "Text.\n")
    with refused(vault, "forbidden", "ignore"):
        vault.revise("A", folder="old")


def test_a_verb_on_a_note_just_moved_by_hand_keeps_its_history(vault):
    made = vault.cite("Before", "Text.")
    (vault.root / made.path).rename(vault.root / "After.md")
    vault.edit("After", append="More.")
    assert [each.change for each in vault.history("After").items] == ["edited", "renamed", "created"]
    assert vault.at("After", when=made.commit).path == made.path


@pytest.mark.skipif(sys.platform == "win32", reason="needs file modes")
def test_a_rename_keeps_the_mode(vault):
    save(vault, "Key.md", "Text.\n").chmod(0o700)
    vault.revise("Key", rename="Spare key")
    assert (vault.root / "Spare key.md").stat().st_mode & 0o777 == 0o700
    assert git(vault, "status", "--porcelain") == ""


SPELT = (
    "zip: 01234\nversion: 1.10\nmask: 0x1F\nsize: 1e3\nanswer: no\nat: 2026-03-01 09:30\nok: True\n"
    "one: 'it''s'\ntwo: \"2026-03-01\"\ncodes: [007, 1.1, 1.10]\n"
)


@pytest.mark.parametrize("text", ["", "New.\n"])
def test_a_bodys_new_properties_are_written_as_given(vault, text):
    given = f"{SPELT}poem: |\n  Two\n  lines\nplace:\n    room: 012 # upstairs\n"
    save(vault, "N.md", "Old.\n")
    vault.revise("N", body=f"---\n{given}---\n{text}")
    assert read(vault, "N.md") == f"---\n{given}---\n" + (text or "Old.\n")


def test_a_bodys_values_keep_their_spelling_in_the_notes_layout(vault):
    held = "zip: 1\nversion: 1.1\nmask: 1\nsize: 1\nanswer: 1\nat: 1\nok: 1\none: 1\ntwo: 1\ncodes: [1]\n"
    save(vault, "N.md", f"---\n{held}pin: 0042\nName: Ann # short\n---\nOld.\n")
    vault.revise("N", body=f'---\n{SPELT}pin: 42\nname: "Ann"\n---\nNew.\n')
    assert read(vault, "N.md") == f"---\n{SPELT}pin: 42\nName: Ann # short\n---\nNew.\n"
    save(vault, "Field.md", "zip:: 1\n")
    vault.revise("Field", body="---\nzip: 01234\n---\n")
    assert read(vault, "Field.md") == "zip:: 01234\n"
    save(vault, "Json.md", '---\n{"a": 1}\n---\n')
    vault.revise("Json", body="---\nv: &v 1.10\nw: *v\nx: a, b\n---\n")
    assert read(vault, "Json.md") == '---\n{"a": 1, "v": 1.10, "w": 1.10, "x": "a, b"}\n---\n'


def test_at_shows_properties_as_spelt_and_a_body_may_respell_them(vault):
    head = 'zip: 01234\nv: 1.10\npin: "007"\ncodes: [007, a, 1.10]\nplace: {room: 012}\nn: 5\n'
    save(vault, "N.md", f"---\n{head}---\nText.\n")
    assert head in str(vault.at("N"))
    assert vault.at("N").properties["zip"] == 1234
    assert vault.revise("N", body=f"---\n{head}---\nText.\n").commit is None
    vault.revise("N", body="---\nv: 1.1\ncodes: [007, a, 1.1]\n---\n")
    assert read(vault, "N.md") == f"---\n{head.replace('1.10', '1.1')}---\nText.\n"


@pytest.mark.parametrize("text", ["", "Text.\n"])
def test_an_empty_property_in_a_body_is_written_empty(vault, text):
    save(vault, "N.md", "---\nowner: Ann # why\ntags:\n  - a\nwas: 1\nv: 1\n---\nText.\n")
    vault.revise("N", body=f"---\nowner:\ntags:\nwas: null\nv: 1.10\nnew:\n---\n{text}")
    assert read(vault, "N.md") == "---\nowner: # why\ntags:\nwas:\nv: 1.10\nnew:\n---\nText.\n"
