import json
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import msgspec
import pytest

from vaultkit.notes.canvas import parse_canvas
from vaultkit.notes.note import Checkbox, Heading, Link, Note
from vaultkit.notes.parse import parse_note


def parse(text):
    return parse_note(text, UTC)


def head(yaml):
    return parse(f"---\n{yaml}\n---\nBody\n")


def day(*parts):
    return datetime(*parts, tzinfo=UTC).timestamp()


def kinds(note):
    return [problem.kind for problem in note.problems]


@pytest.mark.parametrize(
    ("text", "target", "subpath", "embed"),
    [
        ("[[N]]", "N", "", False),
        ("[[ dir/N.md |shown#x]]", "dir/N.md", "", False),
        ("[[N#H#Sub]]", "N", "#H#Sub", False),
        ("[[#H]]", "", "#H", False),
        ("![[N#^id]]", "N", "#^id", True),
        (r"| a | [[Tide chart\|tides]] |", "Tide chart", "", False),
        ("[[My%20N]]", "My%20N", "", False),
        ("[[Cafe\u0301\xa0bar]]", "Café bar", "", False),
        ("[[a [[N]]", "N", "", False),
        ("[t](My%20N.md#H%201)", "My N.md", "#H 1", False),
        ("[`t` [u]](<My N>)", "My N", "", False),
        ('![](../a(1).png "title")', "../a(1).png", "", True),
        ("[![](a.png)](https://example.org)", "a.png", "", True),
        ("> [!note]\n> [[N]]", "N", "", False),
        ("[^1]: [[N]]", "N", "", False),
        ("%% [[N]] %%", "N", "", False),
        ("- a\n\t- b\n\n\t\t- [[N]]", "N", "", False),
        ("From $5 [[N]] to $6", "N", "", False),
        ("- a ` b\n- [[N]] ` c", "N", "", False),
        ("```\ncode\n```\n[[N]]", "N", "", False),
    ],
)
def test_link_forms(text, target, subpath, embed):
    assert [(link.target, link.subpath, link.embed) for link in parse(text).links] == [
        (target, subpath, embed)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "`[[N]] #t`", "``a ` [[N]]``", "`a\n[[N]]`",
        "```\n[[N]] #t", "````\n```\n[[N]]\n````", "~~~\n[[N]]\n~~~",
        "    [[N]]", "# H\n\t[[N]]", "- a\n  ```\n  [[N]]\n  ```", "> ```\n> [[N]]\n> ```", "$a [[N]]$",
        "$$\n[[N]]\n\n#t\n$$", r"\[\[N]]",
        "<div>\n[[N]]\n</div>", "<!--\n\n[[N]]\n\n-->", "a <!-- [[N]] -->",
        "[t](https://example.org/N.md)", "[t](mailto:a@example.org)", "[[a\nb]]",
        "[[]]", "[[ |x]]", "a](N.md)",
        'a <span style="color: #fff">b</span>', "#2026 a#b", r"\#x", "# H", "https://example.org/#frag",
    ],
)  # fmt: skip
def test_neither_link_nor_tag(text):
    note = parse(text)
    assert (note.links, note.tags) == ((), ())


def test_tags_come_from_properties_and_body_in_lower_case():
    note = parse(
        "---\nTags: ['#Herb', two words, 42, 2025-11-03]\nk: '#no'\n---\n#a/B, #herb #日本語 #🌱 #y1984…"
    )
    assert note.tags == ("herb", "2025-11-03", "a/b", "日本語", "🌱", "y1984")


def test_headings():
    assert parse("# One #\n\nTwo\n---\n> # Quoted\n```\n# Code\n```\n### C#\n").headings == (
        Heading(1, "One", 0),
        Heading(2, "Two", 9),
        Heading(3, "C#", 43),
    )


def test_checkboxes_with_due_dates():
    note = parse(
        "- [ ] a [Due:: 2026-03-01]\n> 1. [X] b 📅 2026-03-02\n[ ] no\n- x [ ] no\n- [ ] c [due:: soon]"
    )
    assert note.checkboxes == (
        Checkbox("a [Due:: 2026-03-01]", " ", 1, day(2026, 3, 1)),
        Checkbox("b 📅 2026-03-02", "X", 2, day(2026, 3, 2)),
        Checkbox("c [due:: soon]", " ", 5),
    )
    assert kinds(note) == ["bad_date"]


@pytest.mark.parametrize(
    ("text", "edges"),
    [
        ("causal:: [[A]]", ["causal"]),
        ("- **Part Of**:: [[A]], [[B]]", ["part_of", "part_of"]),
        ("see (Derived-From:: [[A]]) and [[B]]", ["derived_from", "refers_to"]),
        ("a:: [[A]] [w:: 1]", ["refers_to"]),
        ("[a:: [[A]]] [w:: 1]", ["a"]),
        ("[a:: [t](A.md)]", ["a"]),
        ("- [ ] a:: [[A]]", ["refers_to"]),
        ("remark:: see [[A]] first", ["refers_to"]),
        ("`a::` [[A]]", ["refers_to"]),
    ],
)
def test_fields_type_their_links(text, edges):
    assert [link.edge_type for link in parse(text).links] == edges


def test_a_typed_edge_takes_weight_and_validity_from_its_line():
    note = parse("x\n- [causal:: [[A]]] [Weight:: 0.9] [link_from:: 2026-03-04] [link-to:: 5 March 2026]")
    assert note.links == (Link("A", "causal", "field", 2, "", False, 0.9, day(2026, 3, 4), day(2026, 3, 5)),)


def test_senseless_edge_details_are_named():
    note = parse("[a:: [[A]]] [weight:: 7] [link_from:: 2026-03-04] [link_to:: 2026-03-04]")
    assert (note.links[0].weight, kinds(note)) == (0.5, ["bad_value", "bad_interval"])


def test_property_links_fill_a_string_at_any_depth():
    note = head('Part-Of: "[[A]]"\nk:\n  deep:\n    - "[t](B.md)"\nbare: [[C]]\nprose: "see [[D]]"')
    assert note.links == (Link("A", "part_of", "property", 2), Link("B.md", "k", "property", 5))


def test_known_properties_are_read_in_any_case():
    note = head(
        "ID: 007\nType: Idea\nLAYER: Core\nStatus: Open\npinned: for launch\nprotected: Yes\naliases: a, b\n"
        'initiatives: ["[[x/Auth|a]]", Garden]\nincludes: [Projects/Auth, "#Auth"]\nVisibility: Shared'
    )
    assert (note.own_id, note.type, note.tier, note.layer, note.status) == (
        "007",
        "idea",
        "archival",
        "core",
        "open",
    )
    assert (note.pinned, note.protected, note.visibility) == ("for launch", True, "shared")
    assert (note.aliases, note.initiatives) == (("a, b",), ("x/Auth", "Garden"))
    assert note.includes == ("Projects/Auth/", "#auth")
    assert [link.edge_type for link in note.links] == ["initiatives"]


def test_links_in_type_and_status_are_edges():
    note = head('type: "[[Books]]"\nstatus:\n  - "[[Read]]"')
    assert (note.type, note.status, kinds(note)) == ("note", None, [])
    assert [link.edge_type for link in note.links] == ["type", "status"]


@pytest.mark.parametrize(
    ("yaml", "kind"),
    [
        ("layer: 3", "bad_value"),
        ("type: [a, b]", "bad_value"),
        ("protected: {a: b}", "bad_value"),
        ("valid_from: 03/04/2026", "bad_date"),
        ("due: 2026-02-30", "bad_date"),
    ],
)
def test_a_senseless_value_counts_as_absent(yaml, kind):
    note = head(yaml)
    assert kinds(note) == [kind]
    assert msgspec.structs.replace(note, body_start=0, properties={}, problems=()) == Note()


def test_an_empty_interval_is_named():
    assert kinds(head("valid_from: 2026-03-01\nvalid_to: 2026-03-01")) == ["bad_interval"]


def test_dates_are_in_the_vaults_zone():
    note = parse_note("---\ndue: 2026-03-01\nvalid_to: [[2026-03-02]]\n---\n", ZoneInfo("Asia/Tokyo"))
    assert (note.due, note.valid_to) == (day(2026, 2, 28, 15), day(2026, 3, 1, 15))


def test_yaml_is_1_2_and_safe_for_json():
    properties = head(
        "on: no\ncontent: 1:30\n1: 010\nd: 2026-02-30\ne: 1e3\nn: .nan\nbig: 99999999999999999999\n"
        "i: 1e999\ns: !!str 1\nh: 0x1F\nz:\nb: True\nr: &r [1]\ncopy: *r"
    ).properties
    assert properties == {
        "on": "no", "content": "1:30", "1": 10, "d": "2026-02-30", "e": 1000.0, "n": ".nan",
        "big": "99999999999999999999", "i": "1e999", "s": "1", "h": 31,
        "z": None, "b": True, "r": [1], "copy": [1],
    }  # fmt: skip
    assert json.loads(json.dumps(properties, allow_nan=False)) == properties


LAUGHS = "a0: &a0 [x, x]\n" + "\n".join(
    f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}, *a{n - 1}]" for n in range(1, 25)
)


@pytest.mark.parametrize(
    ("yaml", "cause"),
    [
        ("a: 1\nsummary: Oven: runs hot", "line 3"),
        ("a: 1\na: 2", "twice"),
        ("a: &a [*a]", "anchor"),
        ("a: \x00", "not allowed"),
        ("a: " + "[" * 100_000, "deeper"),
        ("a:\n" + "- " * 100_000, "deeper"),
        ("a: " + "é" * 140_000, "256 KB"),
        (LAUGHS, "aliases"),
    ],
    ids=lambda value: value[:12],
)
def test_broken_frontmatter_gives_no_properties_and_keeps_the_body(yaml, cause):
    note = parse(f"---\n{yaml}\n---\n[[N]]")
    assert (note.properties, kinds(note), note.links[0].target) == ({}, ["bad_yaml"], "N")
    assert cause in note.problems[0].detail


def test_depth_32_is_allowed():
    assert kinds(head("a: " + "[" * 31 + "]" * 31)) == []
    assert kinds(head("a: " + "[" * 32 + "]" * 32)) == ["bad_yaml"]


@pytest.mark.parametrize(
    "text", ["---\nJust prose, [[N]].\n---\nMore", "---\nNever closed [[N]]", "\n---\na: [[N]]\n---\n"]
)
def test_text_after_a_leading_rule_stays_in_the_body(text):
    note = parse(text)
    assert (note.body_start, note.links[0].target) == (0, "N")


def test_conflict_markers_count_outside_code():
    conflict = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n"
    assert kinds(parse(conflict)) == ["conflict_markers"]
    assert kinds(head(conflict)) == ["bad_yaml", "conflict_markers"]
    assert kinds(parse(f"```\n{conflict}```")) == []


def test_canvas_links():
    nodes = [
        {"type": "file", "file": "a/N.md", "subpath": "#H"},
        {"type": "text", "text": "---\nk:: [[M]] `[[no]]`"},
        {"type": "group", "background": "a.png"},
        {"type": "link", "url": "https://example.org"},
        {"type": ["file"], "file": 3},
        7,
    ]
    links = parse_canvas(json.dumps({"nodes": nodes})).links
    assert [(link.target, link.origin, link.subpath) for link in links] == [
        ("a/N.md", "property", "#H"),
        ("M", "body", ""),
        ("a.png", "property", ""),
    ]
    assert {link.edge_type for link in links} == {"refers_to"}


@pytest.mark.parametrize(
    ("text", "problems"), [("", 0), ("[]", 0), ("{", 1), ("[" * 100_000, 1)], ids=range(4)
)
def test_a_canvas_without_nodes_has_no_links(text, problems):
    note = parse_canvas(text)
    assert (note.links, len(note.problems)) == ((), problems)


def test_past_the_block_parsers_budget_links_fences_and_headings_are_still_read():
    note = parse("> ```\nlazy\n" * 20_000 + "\n# End\n```\n[[code]]\n```\n[[N]]")
    assert ([link.target for link in note.links], note.headings[0].text) == (["N"], "End")
