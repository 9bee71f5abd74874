import json

import pytest

from tests.by_hand import commit_all, read, refused, save

PNG = b"\x89PNG\r\n\x1a\n\x00\xff"
BASE = "filters: '!read'\nviews:\n  - type: table\n    name: Unread\n"


def link_findings(vault):
    return [(each.kind, each.detail) for each in vault.lint().items if each.kind != "orphan"]


def with_settings(vault, **settings):
    save(vault, ".obsidian/app.json", json.dumps(settings))


def test_a_repaired_link_keeps_its_form(vault):
    links = "[a](../gear/{0}.md) [[../gear/{0}#H]] [[gear/{0}]] [b](/gear/{0}.md) [[{0}]] [c][k]\n\n"
    links += '[k]: ../gear/{0}.md "Title"\n[unused]: ../gear/Kit.md\n'
    save(vault, "gear/Kit.md", "# H\n")
    save(vault, "trips/Trip.md", links.format("Kit"))
    vault.revise("Kit", rename="Pack")
    assert read(vault, "trips/Trip.md") == links.format("Pack")
    vault.revise("Trip", folder="trips/2026")
    assert read(vault, "trips/2026/Trip.md") == links.format("Pack").replace("../gear/P", "../../gear/P")
    assert link_findings(vault) == []


def test_a_name_is_a_relative_link_where_those_are_usual(vault):
    with_settings(vault, newLinkFormat="relative")
    save(vault, "gear/Kit.md", "Kit")
    save(vault, "gear/List.md", "[kit](Kit.md)\n")
    vault.revise("List", folder="trips")
    assert read(vault, "trips/List.md") == "[kit](../gear/Kit.md)\n"
    vault.revise("Kit", folder="trips/bag")
    assert read(vault, "trips/List.md") == "[kit](bag/Kit.md)\n"


@pytest.mark.parametrize(
    ("settings", "link"),
    [
        ({}, "[[My kit]]"),
        ({"newLinkFormat": "absolute"}, "[[gear/My kit]]"),
        ({"newLinkFormat": "relative"}, "[[../gear/My kit]]"),
        ({"newLinkFormat": "relative", "useMarkdownLinks": True}, "[My kit](../gear/My%20kit.md)"),
    ],
)
def test_new_links_follow_the_settings(vault, settings, link):
    with_settings(vault, **settings)
    save(vault, "gear/My kit.md", "Kit")
    save(vault, "trips/Trip.md", "Trip\n")
    vault.link("Trip", "My kit", "needs")
    vault.link("Trip", "My kit", "causal", weight=0.9)
    assert read(vault, "trips/Trip.md").count(link) == 2
    assert {each.edge_type for each in vault.drill("Trip").outgoing} == {"needs", "causal"}
    vault.unlink("Trip", "My kit")
    assert read(vault, "trips/Trip.md") == "Trip\n"
    vault.link("Trip", "My kit", "supersedes")
    assert "[[My kit]]" in read(vault, "trips/Trip.md")


def test_a_note_for_a_team_links_by_name(vault):
    with_settings(vault, newLinkFormat="absolute")
    save(vault, "Garden.md", "---\ntype: initiative\nshare_policy: team\n---\n")
    save(vault, "mine/Soil.md", "Soil")
    save(vault, "Beds.md", '---\ninitiatives: ["[[Garden]]"]\n---\n')
    vault.link("Beds", "Soil")
    assert "[[Soil]]" in read(vault, "Beds.md")


def test_a_chain_links_as_the_settings_say(vault):
    with_settings(vault, newLinkFormat="relative", useMarkdownLinks=True)
    save(vault, "A.md", "[[B]]")
    save(vault, "B.md", "B")
    path = vault.chain("A", "B", name="Trail").path
    assert "1. [A](../../../A.md)\n" in read(vault, path)
    assert [each.path for each in vault.chains("B").items] == [path]


def test_reference_links_are_edges(vault):
    for name in "ABCDE":
        save(vault, f"{name}.md", name)
    body = "[x][One], [two][] and [three], not `[four]`; [five]\n[five]: E.md\n\n"
    save(vault, "N.md", body + "[one]: A.md\n[two]: <B.md>\n[three]: C\n[four]: D.md\n[x]: Gone.md\n")
    assert [each.name for each in vault.drill("N").outgoing] == ["A", "B", "C"]
    assert link_findings(vault) == []


def test_links_follow_a_heading_and_a_block_id(vault):
    links = '---\nsee: "[[Guide#{0}]]"\n---\n![[Guide#{0}#Tools|t]]'
    links += " [a](Guide.md#{1}) [[Other#Setup]] [[Guide#^{2}]]\n"
    cards = [{"type": "file", "file": f"{name}.md", "subpath": "#Setup"} for name in ("Guide", "Other")]
    save(vault, "Guide.md", "# Setup\nPlug in. ^a\n## Tools\nSee [[#Setup]].\n")
    save(vault, "Other.md", "# Setup\n")
    save(vault, "N.md", links.format("Setup", "Setup", "a"))
    save(vault, "Map.canvas", json.dumps({"nodes": cards}))
    vault.edit("Guide", old="# Setup", new="# First: steps")
    vault.edit("Guide", old="^a", new="^plug")
    assert read(vault, "N.md") == links.format("First steps", "First%20steps", "plug")
    assert "[[#First steps]]" in read(vault, "Guide.md")
    nodes = json.loads(read(vault, "Map.canvas"))["nodes"]
    assert [each["subpath"] for each in nodes] == ["#First steps", "#Setup"]
    assert link_findings(vault) == []


def test_a_part_that_is_gone_is_reported_and_not_guessed(vault):
    save(vault, "Guide.md", "# Setup\nPlug it in. ^a\n")
    save(vault, "N.md", links := "[[Guide#Setup]] [[Guide#^a]]\n")
    (notice,) = vault.revise("Guide", body="# Costs\nForty a year.").notices
    assert "#Setup in N.md" in notice and read(vault, "N.md") == links
    assert link_findings(vault) == [
        ("broken_anchor", "[[Guide#Setup]]: Guide.md has no such heading"),
        ("broken_anchor", "[[Guide#^a]]: Guide.md has no such block"),
    ]


def test_a_note_named_in_a_query_block_is_followed(vault):
    blocks = "```base\nfilters:\n  and:\n    - a.contains(link(\"{0}\"))\n    - file.hasLink('{0}')\n```\n"
    blocks += '```dataview\nLIST FROM [[{0}]]\n```\n\n```js\nlink("Books")\n```\n'
    save(vault, "Books.md", "Books")
    save(vault, "Shelf.md", blocks.format("Books"))
    vault.revise("Books", rename="Reading")
    assert read(vault, "Shelf.md") == blocks.format("Reading")
    assert vault.drill("Shelf").outgoing == []
    vault.forget("Reading")
    assert [kind for kind, _ in link_findings(vault)] == ["broken_link"]


def test_a_base_file_is_repaired_and_linted(vault):
    base = """filters: 'a == link("{0}") || b == "[[{0}]]"'\nviews:\n  - name: All\n"""
    save(vault, "Books.md", "Books")
    save(vault, "Shelf.base", base.format("Books"))
    query = '![[Shelf.base#All]] ![[Shelf.base#Gone]]\n```dataview\nLIST WHERE a = link("{}")\n```\n'
    save(vault, "N.md", query.format("Books"))
    vault.revise("Books", rename="Ann's")
    assert read(vault, "Shelf.base") == base.format(r"Ann\u0027s")
    assert read(vault, "N.md") == query.format("Ann's")
    assert link_findings(vault) == [("broken_anchor", "[[Shelf.base#Gone]]: Shelf.base has no such view")]
    vault.forget("Ann's")
    broken = [each.path for each in vault.lint().items if each.kind == "broken_link"]
    assert sorted(broken) == ["N.md", "Shelf.base"]


def test_an_attachment_moves_and_its_links_follow(vault, agent):
    save(vault, "img/a b.png", PNG)
    save(vault, "n/N.md", before := '---\ncover: "[[a b.png]]"\n---\n![[a b.png|80]] ![](../img/a%20b.png)\n')
    commit_all(vault)
    moved = agent.revise("a b.png", rename="hull", folder="boat")
    assert (vault.root / "boat/hull.png").read_bytes() == PNG and not (vault.root / "img/a b.png").exists()
    assert (
        read(vault, "n/N.md") == '---\ncover: "[[hull.png]]"\n---\n![[hull.png|80]] ![](../boat/hull.png)\n'
    )
    with refused(vault, "usage", "kind of file"):
        agent.revise("hull.png", rename="hull.md")
    save(vault, "boat/keel.png", PNG + b"k")
    with refused(vault, "exists"):
        agent.revise("hull.png", rename="Keel")
    vault.undo(moved.commit)
    assert (vault.root / "img/a b.png").read_bytes() == PNG and read(vault, "n/N.md") == before


def test_moving_files_keeps_to_the_access_rules(vault, agent):
    save(vault, "vaultkit.toml", '[access]\n"Private/**" = "hidden"\n"Shared/**" = "propose"\n')
    for path in ("Private/scan.png", "Shared/logo.png", "run.sh"):
        save(vault, path, PNG + path.encode())
    commit_all(vault)
    with refused(vault, "forbidden"):
        agent.revise("run.sh", folder="hooks")
    with refused(vault, "not_found"):
        agent.revise("scan.png", folder="Open")
    assert agent.revise("logo.png", folder="Open").proposal
    vault.revise("scan.png", folder="Open", rename="other")
    with refused(vault, "not_found"):
        agent.at("Open/other.png")


def test_a_base_is_checked_and_written_as_a_base(vault, agent):
    assert agent.note("Unread.base", BASE, folder="Bases").path == "Bases/Unread.base"
    assert read(vault, "Bases/Unread.base") == BASE
    agent.edit("Unread.base", old="name: Unread", new="name: Next")
    assert "name: Next" in read(vault, "Bases/Unread.base")
    slips = dict.fromkeys(("views: [", "filter: read\nviews: []", "Idea: a list"), "format")
    for wrong, code in {**slips, BASE.replace("!read", "size("): "usage"}.items():
        with refused(vault, code):
            agent.revise("Unread.base", body=wrong)
        with refused(vault, code):
            agent.note("Other.base", wrong)
    with refused(vault, "usage", "no properties"):
        agent.note("Other.base", BASE, tags=["a"])
    with refused(vault, "exists"):
        agent.note("unread.base", BASE)
    assert agent.forget("Unread.base").paths == ["Bases/Unread.base"]


def test_bases_and_attachments_in_a_list_of_writes(vault, agent):
    save(vault, "a.png", PNG)
    save(vault, "b.png", PNG + b"b")
    save(vault, "Books.md", "![[a.png]] ![[b.png]]\n")
    commit_all(vault)
    base = 'filters: file.hasLink("{}")\n'
    calls = [
        ("note", {"name": "Shelf.base", "body": base.format("Books")}),
        ("revise", {"name": "a.png", "rename": "old"}),
        ("revise", {"name": "old.png", "folder": "attic"}),
        ("revise", {"name": "b.png", "rename": "a"}),
        ("revise", {"name": "Books", "rename": "Reading"}),
        ("revise", {"name": "Shelf.base", "folder": "Bases"}),
    ]
    written = agent.together([{"verb": verb, "args": args} for verb, args in calls])
    assert read(vault, "Reading.md") == "![[old.png]] ![[a.png]]\n"
    assert read(vault, "Bases/Shelf.base") == base.format("Reading")
    assert (vault.root / "attic/old.png").read_bytes() == PNG
    assert (vault.root / "a.png").read_bytes() == PNG + b"b"
    vault.undo(written.commit)
    assert (vault.root / "a.png").read_bytes() == PNG and not (vault.root / "Bases/Shelf.base").exists()


def test_a_base_keeps_naming_a_note_when_a_namesake_moves_closer(vault):
    save(vault, "old/Books.md", "Old")
    save(vault, "far/away/Books.md", "Other")
    save(vault, "Shelf.base", 'filters: file.hasLink("Books")\n')
    vault.revise("far/away/Books", folder="")
    assert read(vault, "Shelf.base") == 'filters: file.hasLink("old/Books")\n'


def test_a_repair_shows_an_agent_nothing_of_a_hidden_note(vault, agent):
    save(vault, "vaultkit.toml", 'format = 1\n[access]\n"Clinic/**" = "hidden"\n"old/Plan.md" = "hidden"\n')
    save(vault, ".obsidian/app.json", json.dumps({"newLinkFormat": "relative"}))
    notes = {
        "Clinic/Visit": "x",
        "old/Plan": "x",
        "Other": "x",
        "old/Log": "[[Visit]] [[Plan]] [[../Clinic/Visit]]",
    }
    for name, text in notes.items():
        save(vault, f"{name}.md", text)
    commit_all(vault)
    with refused(vault, "forbidden", "a link in old/Log.md"):
        agent.revise("Other", rename="Visit")
    agent.revise("Log", folder="new/er")
    assert read(vault, "new/er/Log.md") == "[[Visit]] [[Plan]] [[../../Clinic/Visit]]"


def test_a_note_that_a_query_takes_its_rows_from_is_followed(vault):
    text = (
        '```dataview\nTASK FROM "{0}"\nWHERE text != "work/Plan"\n```\n\n'
        '> ```Dataview\n> TABLE "from" //from "work/Plan"\n> from (#a or\n>  "{0}.md") and -"work"\n> ```\n\n'
        'An example:\n\n    ```dataview\n    LIST FROM "work/Plan"\n    ```\n'
    )
    save(vault, "work/Plan.md", "- [ ] Paint\n")
    save(vault, "Board.md", text.format("work/Plan"))
    moved = vault.revise("Plan", rename="Ann's", folder="done")
    assert read(vault, "Board.md") == text.format("done/Ann's")
    assert [each.line for each in vault.at("Board").embeds] == [1, 6]
    assert "Paint" in str(vault.query("Board", view="1"))
    assert link_findings(vault) == []
    vault.undo(moved.commit)
    assert read(vault, "Board.md") == text.format("work/Plan")


def test_a_folder_comes_before_a_note_of_its_name_in_a_query(vault):
    query = '```dataview\nLIST FROM "{}" OR "{}"\n```\n'
    for path in ("Trips.md", "Trips/Rome.md", "Plan.md"):
        save(vault, path, path)
    save(vault, "Board.md", query.format("Trips", "Plan"))
    vault.revise("Trips.md", rename="Journeys")
    vault.revise("Plan", rename="Trips")
    assert read(vault, "Board.md") == query.format("Trips", "Trips.md")
