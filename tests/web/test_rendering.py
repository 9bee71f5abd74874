"""What the server makes of a note. The browser's part is in test_reading.py."""

import json
import re
from html.parser import HTMLParser
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.by_hand import save
from tests.pdfs import pdf
from vaultkit import Vault
from vaultkit.web.note_reads import page_note


@pytest.fixture(scope="module")
def vault(tmp_path_factory):
    with Vault.open(tmp_path_factory.mktemp("rendering") / "vault") as vault:
        vault.note("Start", "Here.")
        save(vault, "map.png", b"\x89PNG")
        save(vault, "Guide.md", "---\nk: v\n---\n# One\nFirst. ^a\n# Two\n- outer\n\t- inner ^b\n")
        yield vault


def shown(vault, text, path="Note.md", **more):
    save(vault, path, text)
    return vault.run(page_note, {"path": path, **more})


def rendered(vault, text, **more):
    return re.sub(r' dir="auto"| rel="[^"]*"|\n', "", shown(vault, text, **more).html)


def tags_of(html):
    found, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(html)
    return found


def assert_inert(html):
    for tag, attributes in tags_of(html):
        assert tag not in (
            "script",
            "style",
            "iframe",
            "link",
            "meta",
            "form",
            "input",
            "object",
            "use",
            "base",
        )
        assert not [name for name in attributes if name.startswith("on") or name in ("style", "src", "name")]
        assert attributes.get("href", "#").startswith(("#", "https://example.org"))
        assert attributes.get("id", "fn").startswith("fn") and "url" not in attributes.get("fill", "")


def test_numbers_in_properties_are_shown_as_they_are_spelt(vault):
    note = shown(vault, "---\nzip: 01234\nversions: [1.10, 2]\n---\n")
    assert note.properties == {"zip": "01234", "versions": "1.10, 2"}


TRAPS = [
    "<script>alert(1)</script>",
    '<img src="x" onerror="alert(1)"> <iframe src="https://example.org"></iframe>',
    "[a](javascript:alert(1)) [b](JaVaScRiPt&colon;alert(1)) <javascript:alert(1)>",
    "[a](data:text/html,x) ![b](data:image/svg+xml,AAAA) [c](file:///etc/hosts) [d](obsidian://new)",
    "![a](https://example.org/pixel.png) ![b](//example.org/pixel.png) ![[https://example.org/a.png]]",
    '[[Note|<b onclick="x">]] [[Note#" onclick="x]] [[<script>]] ![["><script>.png]]',
    '[a](https://example.org/" "onclick=x) [b](https://example.org "a\\" onclick=\\"x")',
    '```"><script>\ncode\n```\n\n> [!"onclick="x] <script>\n\n- ["] <script>',
    '<form><input name="call"><a id="toast" href="/api/call">x</a><svg><rect fill="url(//a)"/></svg></form>',
    r"$\href{javascript:x}{a} \style{color:red}{b} \text{<img src=x onerror=y>}$",
]


@pytest.mark.parametrize("text", TRAPS)
def test_nothing_in_a_note_loads_or_runs(vault, text):
    note = shown(vault, f"---\nsaid: {json.dumps(text)}\n---\n{text}\n\n`= this.said`")
    assert_inert(note.html + "".join(note.properties.values()))


PIECES = [
    *TRAPS, *"[]()>|$`\n\n ", "%%", "==", "$$", "> [!a]-", "- [x] ", "^b", "[^1]", "[^1]: ", "^[", "k:: ",
    "![[Note]]", "![[Guide#^b]]", "<svg>", "<math>", "<![", "<!--", "</div>", "    ", "|-|", "**", "#t",
]  # fmt: skip


@settings(max_examples=100)
@given(pieces=st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_mixture_is_rendered_and_inert(vault, pieces):
    assert_inert(shown(vault, "".join(pieces)).html)


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("==a **b**== and 1 == 2 == 3", "<p><mark>a <strong>b</strong></mark> and 1 == 2 == 3</p>"),
        ("a %%b%% `%%c%%`\n\n%%\nd\n\n# e\n%% f", "<p>a  <code>%%c%%</code></p><p>f</p>"),
        ("a %%b\n%%\nc", "<p>a<br>c</p>"),
        ("Text ^id\n\n- a\n\n^list\n\n2^10", "<p>Text</p><ul><li>a</li></ul><p>2^10</p>"),
        ("- [>] Later", '<ul><li class="task" data-task="&gt;">Later</li></ul>'),
        (
            "> [!tip] Do\n> -",
            '<div class="callout" data-callout="tip"><div class="callout-title">Do</div></div>',
        ),
        ("From $5 to $10.", "<p>From $5 to $10.</p>"),
        ("A List<String> <u>is</u><!-- no -->", "<p>A List&lt;String&gt; <u>is</u></p>"),
        ('<div class="badge good">ok</div>', "<div>ok</div>"),
        ("#2026 a#b #c/d", '<p>#2026 a#b <a class="tag" href="#search=tag%3Ac%2Fd">#c/d</a></p>'),
        ("[due:: *soon*]", '<p><span class="field"><b>due</b><em>soon</em></span></p>'),
        ("See (who:: Jo) today", '<p>See <span class="field">Jo</span> today</p>'),
        (
            "> [!FAQ]+ Why *so*?\n> Because.",
            '<details class="callout" data-callout="faq" open=""><summary class="callout-title">'
            "Why <em>so</em>?</summary><p>Because.</p></details>",
        ),
    ],
)
def test_obsidians_syntax(vault, text, html):
    assert rendered(vault, text) == html


@pytest.mark.parametrize(
    "text",
    ["![[map.png|A map|9x8]]", "![A map|9x8](map.png)", '<img src="map.png" alt="A map" width=9 height=8>'],
)
def test_a_picture_has_its_size(vault, text):
    [picture] = [attributes for tag, attributes in tags_of(rendered(vault, text)) if tag == "img"]
    assert [picture[name] for name in ("data-file", "alt", "width", "height")] == [
        "map.png",
        "A map",
        "9",
        "8",
    ]


def test_links_lead_where_obsidian_would_go(vault):
    save(vault, "deep/100% sure & more.md", "# Part two")
    html = rendered(
        vault,
        "[[100% sure & more#Part two|there]] [md](deep/100%25%20sure%20&%20more.md) [[Nowhere]] `[[code]]`",
    )
    there = "#note=deep/100% sure & more.md"
    links = [unquote(attributes.get("href", "")) for tag, attributes in tags_of(html) if tag == "a"]
    assert links == [f"{there}&part=#Part two", there, ""]
    assert ">there</a>" in html and "<code>[[code]]</code>" in html


def test_an_embed_shows_its_part_or_says_that_there_is_none(vault):
    html = rendered(vault, "![[Guide#^a]]\n\n![[Guide#^b]]\n\n![[Guide#Three]]")
    assert "<p>First.</p>" in html and "<ul><li>inner</li></ul>" in html and "outer" not in html
    assert "Guide › Three</a> not found" in html


def test_embeds_end(vault):
    assert rendered(vault, "Once. ![[Note]]").count("Once.") == 1
    for level in range(4):
        save(vault, f"L{level}.md", f"![[L{level + 1}]]" * 30)
    note = shown(vault, "![[L0]]")
    assert note.html.count('class="embed"') == 200 and "Not all of it is shown" in note.notices[0]


def test_lists_tasks_groups_and_more_rows(vault):
    for number in range(3):
        save(vault, f"Jobs/{number}.md", f"odd:: {number % 2}\n\n- [/] Job **{number}**")
    assert '"/">Job <strong>2</strong></li>' in rendered(vault, '```dataview\nTASK FROM "Jobs"\n```')
    assert ">1</a>: 1</li>" in rendered(vault, '```dataview\nLIST odd FROM "Jobs"\n```')
    base = 'filters: file.inFolder("Jobs")\nviews: [{type: table, groupBy: file.folder}]'
    html = rendered(vault, base, path="Jobs.base")
    assert html.count("<td") == 3 and "Jobs <small>3</small>" in html
    tables = {re.search(r'data-table="(\w+)"', html)[1]: {"rows": 2}}
    html = rendered(vault, base, path="Jobs.base", tables=tables)
    assert html.count("<td") == 2 and "Show more" in html


def test_a_canvas_shows_its_cards(vault):
    cards = [{"type": "text", "text": "**Plan**"}, {"type": "file", "file": "Guide.md", "subpath": "#One"}]
    html = rendered(vault, json.dumps({"nodes": cards}), path="Board.canvas")
    assert "<strong>Plan</strong>" in html and "First." in html


def test_a_pdf_opens_as_its_text(vault):
    assert "Rent &lt; 900" in rendered(vault, pdf("Rent < 900"), path="lease.pdf")


def test_an_embed_shows_no_drawing_data_and_says_why_a_note_is_unread(vault):
    drawing = "---\nexcalidraw-plugin: parsed\n---\nMast ^abcdefgh\n\n# Drawing\n```json\n[12345]\n```\n"
    save(vault, "Rig.excalidraw.md", drawing)
    save(vault, "Sealed.md", b"\0GITCRYPT\0")
    html = rendered(vault, "![[Rig.excalidraw]] ![[Sealed]]")
    assert "Mast" in html and "12345" not in html and "git-crypt unlock" in html
