import pytest

from tests.by_hand import read, refused, save


def test_a_body_that_starts_with_frontmatter_sets_those_properties(vault):
    save(vault, "Boat.md", "---\nstatus: old # why\nowner: Ann\nempty:\n---\nOld.\n")
    vault.revise("Boat", body="---\r\nstatus: new\r\nempty:\r\ntags: [sail]\r\n---\r\nNew.")
    head = "---\nstatus: new # why\nowner: Ann\nempty:\ntags: [sail]\n---\n"
    assert read(vault, "Boat.md") == f"{head}New.\n"
    vault.revise("Boat", body="---\nowner: Bo\n---\n")
    assert read(vault, "Boat.md") == f"{head.replace('Ann', 'Bo')}New.\n"
    with refused(vault, "format", "YAML"):
        vault.revise("Boat", body="---\na: [\n---\nText")


@pytest.mark.parametrize(
    ("before", "properties", "after"),
    [
        ("**status**:: waiting\n", {"status": "done"}, "**status**:: done\n"),
        ("- Due Day:: 1 ^id\n", {"due-day": 2}, "- Due Day:: 2 ^id\n"),
        ("I felt (mood:: ok) [n::1].\n", {"mood": ["a", "b"], "n": None}, "I felt (mood:: a, b).\n"),
        ("a\nmood:: ok\nb\n", {"mood": None}, "a\nb\n"),
        ("mood::\n", {"mood": "ok"}, "mood:: ok\n"),
        ("---\nmood: a\n---\nmood:: a\n", {"mood": "b"}, "---\nmood: b\n---\nmood:: b\n"),
        ("layer:: cold\n", {"layer": "hot"}, "---\nlayer: hot\n---\nlayer:: hot\n"),
        ("- [ ] a [km:: 1]\n\n`km:: 1`\n", {"km": 2}, "---\nkm: 2\n---\n- [ ] a [km:: 1]\n\n`km:: 1`\n"),
    ],
)
def test_an_inline_field_changes_where_it_stands(vault, before, properties, after):
    save(vault, "Day.md", before)
    vault.revise("Day", properties=properties)
    assert read(vault, "Day.md") == after


def test_a_field_is_neither_guessed_nor_broken(vault):
    save(vault, "Day.md", "- a [cost:: 1]\n- b [cost:: 2]\n\n[mood:: ok]\n")
    with refused(vault, "ambiguous", "lines 1, 2"):
        vault.revise("Day", properties={"cost": 3})
    for value in ("a] b", "a\nb"):
        with refused(vault, "usage", "inline field"):
            vault.revise("Day", properties={"mood": value})


def test_a_tag_comes_and_goes_alone(vault):
    save(vault, "Boat.md", "---\ntags: [Boat, sail]\n---\nMy #boat leaks. #Boat #boat/hull\n#boat\n`#boat`\n")
    vault.revise("Boat", add_tags=["#wood", "SAIL"], remove_tags=["boat"])
    assert read(vault, "Boat.md") == "---\ntags: [sail, wood]\n---\nMy boat leaks. #boat/hull\n`#boat`\n"
    with refused(vault, "usage", "digits"):
        vault.revise("Boat", add_tags=["2026"])
    with refused(vault, "usage", "list"):
        vault.revise("Boat", properties={"tags": "boat, sail"})


def test_an_edit_that_misses_shows_the_near_match(vault):
    save(vault, "Boat.md", "One.\n\nShe said “it’s fine”.\n")
    with refused(vault, "not_found", "(?s)Line 3.*“it’s fine”"):
        vault.edit("Boat", old='"it\'s fine"', new="no")


def test_a_link_names_a_section_or_a_block(vault):
    save(vault, "Guide.md", "# Setup\nOne\n\nFeed at six. ^feed\n# Use\nOne\n# Setup\nLater\n")
    assert vault.at("[[Guide#^feed]]").body == vault.at("Guide#^feed").body == "Feed at six. ^feed\n"
    assert vault.at("![[Guide#setup|how]]").body == "# Setup\nOne\n\nFeed at six. ^feed\n"
    vault.edit("[[Guide#Use]]", old="One", new="Two")
    assert vault.at("Guide", heading="Use").body == "# Use\nTwo\n"
    with refused(vault, "not_found", r"\^feed"):
        vault.at("[[Guide#^food]]")
    with refused(vault, "usage", "whole note"):
        vault.revise("[[Guide#Use]]", body="Three")


def test_a_board_keeps_its_settings_last(vault):
    settings = '\n%% kanban:settings\n```\n{"kanban-plugin":"board"}\n```\n%%'
    save(vault, "Board.md", f"---\nkanban-plugin: board\n---\n## To do\n\n- [ ] a\n{settings}")
    save(vault, "Boat.md", "A boat.")
    vault.task("b", into="Board")
    assert read(vault, "Board.md").endswith(f"- [ ] a\n- [ ] b\n{settings}")
    vault.link("Board", "Boat", weight=0.9)
    assert read(vault, "Board.md").endswith(settings)


def test_a_heading_between_two_rules_is_no_frontmatter(vault):
    save(vault, "Boat.md", "Old.\n")
    vault.revise("Boat", body="---\n# Title\n---\nNew.\n")
    assert vault.at("Boat").body == "---\n# Title\n---\nNew.\n"
