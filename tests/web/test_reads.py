from datetime import UTC, datetime
from html.parser import HTMLParser
from urllib.parse import unquote

import pytest

from tests.by_hand import commit_all, save
from vaultkit.web import reads
from vaultkit.web.reads import page_note, page_state


def shown(vault, name, **more):
    return vault.run(page_note, {"name": name, **more})


def rendered(vault, text):
    save(vault, "Note.md", text)
    return shown(vault, "Note").html


def tags_of(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def midnight(day):
    return datetime.fromisoformat(day).replace(tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        '<img src="x" onerror="alert(1)"> <iframe src="https://example.org"></iframe>',
        "[a](javascript:alert(1)) [b](JaVaScRiPt&colon;alert(1)) <javascript:alert(1)>",
        "[a](data:text/html,x) ![b](data:image/png;base64,AAAA) [c](file:///etc/hosts) [d](obsidian://new)",
        "![a](https://example.org/pixel.png) ![b](//example.org/pixel.png) ![[https://example.org/a.png]]",
        '[[Note|<b onclick="x">]] [[Note#" onclick="x]] [[<script>]] ![["><script>.png]]',
        '[a](https://example.org/" "onclick=x) [b](https://example.org "a\\" onclick=\\"x")',
        '```"><script>\ncode\n```\n\n> [!note] <script>\n\n- [<] <script>',
    ],
)
def test_nothing_in_a_note_loads_or_runs(vault, text):
    save(vault, "Note.md", f"---\nsaid: {text.splitlines()[0]!r}\n---\n{text}")
    note = shown(vault, "Note")
    for tag, attributes in tags_of(note.html + "".join(note.properties.values())):
        assert tag in ("p", "a", "pre", "code", "blockquote", "ul", "li")
        assert attributes.keys() <= {"class", "href", "target", "rel", "data-heading"}
        assert attributes.get("href", "#note=").startswith(("#note=", "https://example.org"))


def test_links_lead_where_obsidian_would_go(vault):
    save(vault, "deep/100% sure & more.md", "# Part two")
    html = rendered(
        vault,
        "[[100% sure & more#Part two|there]] [md](deep/100%25%20sure%20&%20more.md) [[Nowhere]] `[[code]]`",
    )
    links = [attributes for tag, attributes in tags_of(html) if tag == "a"]
    there = "#note=deep/100% sure & more.md"
    assert [unquote(link.get("href", "")) for link in links] == [there, there, ""]
    assert links[0]["data-heading"] == "Part two"
    assert ">there</a>" in html and "<code>[[code]]</code>" in html


def test_obsidians_blocks_need_no_inline_style(vault):
    save(vault, "map.png", b"\x89PNG")
    table = "| a | b |\n|--:|---|\n| [[Note\\|me]] | 2 |"
    html = rendered(vault, f"- [ ] open\n- [x] shut\n\n> [!tip]\n> Mind.\n\n![[map.png]]\n\n{table}")
    for piece in ('"task">open', '"task done">shut', "Tip<br>", 'data-file="map.png"', '"right"', ">me</a>"):
        assert piece in html
    assert "style" not in html


def test_obsidian_link_holds_the_whole_path(vault):
    file = save(vault, "a & b/Çay #1.md", "Tea")
    link = shown(vault, "a & b/Çay #1.md").obsidian
    assert unquote(link) == f"obsidian://open?path={file}" and not set(link) & set("&# ")


def test_a_correction_splits_the_span_that_it_masks(vault):
    save(vault, "Old.md", "---\nvalid_from: 2024-01-01T00:00:00Z\n---\n")
    span = "valid_from: 2025-01-01T00:00:00Z\nvalid_to: 2025-02-01T00:00:00Z"
    save(vault, "Fix.md", f'---\n{span}\nsupersedes: "[[Old]]"\n---\n')
    start, cut, back = map(midnight, ("2024-01-01", "2025-01-01", "2025-02-01"))
    spans = [(fact.name, fact.spans) for fact in shown(vault, "Old").line]
    assert spans == [("Old", [(start, cut), (back, None)]), ("Fix", [(cut, back)])]


def test_mark_changes_with_all_that_the_page_shows(vault, agent):
    def mark():
        return vault.run(page_state, {}).mark

    vault.note("Rules", "Keep them.", properties={"protected": True}, valid_to="+1d")
    marks = [mark()]
    assert vault.run(page_state, {"seen": marks[0]}).commits == []
    now = vault.workspace.clock()
    for change in (
        lambda: save(vault, "By hand.md", "Not committed"),
        lambda: commit_all(vault),
        lambda: agent.edit("Rules", append="A proposal"),
        lambda: setattr(vault.workspace, "clock", lambda: now + 2 * 86400),
    ):
        change()
        marks.append(mark())
    assert len(set(marks)) == 5 and mark() == marks[-1]


def test_a_long_history_is_thinned_but_keeps_its_ends(vault, monkeypatch):
    monkeypatch.setattr(reads, "_MOST_STOPS", 3)
    for number in range(4):
        vault.cite(f"Fact {number}", "So.")
    every = [event.commit for event in reversed(vault.audit().items)]
    assert [stop.commit for stop in vault.run(page_state, {}).commits] == every[::2]
