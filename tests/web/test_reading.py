"""Reading in a real browser, while an agent writes through a real MCP client.

The tests share one vault, page server and client. Each has notes of its own.
"""

import re
import struct
import threading
import zlib
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.by_hand import read, save
from tests.surfaces import served
from tests.transcripts import claude_rows, write_rows
from tests.web.launching import NO_WEBGL, launched
from vaultkit import Vault

expect.set_options(timeout=60_000)

# Waits until the graph has caught up.
IS_RINGED = """async (name) => {
    const { scene } = await import("./scene.js");
    const isRinged = () => scene(() => true).focus?.name === name;
    for (let tries = 0; tries < 1200 && !isRinged(); tries++) await new Promise((go) => setTimeout(go, 50));
    return isRinged();
}"""
LONG = "\n\n".join(f"Paragraph {number}." for number in range(80))


@pytest.fixture(scope="module")
def vault(tmp_path_factory):
    with Vault.open(tmp_path_factory.mktemp("reading") / "vault") as vault:
        vault.note("Start", "Here.")
        yield vault


@pytest.fixture(scope="module")
def client(vault):
    with served(vault, "--tools", "all") as client:
        yield client


@pytest.fixture(scope="module")
def server(vault):
    with launched(vault) as server:
        yield server


@pytest.fixture
def visit(browser, server, vault):
    """Opens a note, or the page. The test fails if it logs an error or asks another site for anything."""
    faults = []

    def open_page(name=None, width=1000, **address):
        context = stack.enter_context(browser.new_context(viewport={"width": width, "height": 620}))
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda said: said.type == "error" and faults.append(said.text))
        context.on("request", lambda asked: asked.url.startswith(server.origin) or faults.append(asked.url))
        context.add_init_script(NO_WEBGL)
        address |= {"note": vault.at(name).path} if name else {}
        page = context.new_page()
        page.goto(server.address + "".join(f"&{key}={quote(value)}" for key, value in address.items()))
        expect(page.locator("#counts")).to_contain_text("note")
        if "note" in address:
            expect(title(page)).to_be_visible()
        return page

    with ExitStack() as stack:
        yield open_page
    assert faults == []


def title(page):
    return page.locator("#note > h2")


def text(page):
    return page.locator("#note > article")


def step(page, slider, steps):
    for _ in range(abs(steps)):
        page.get_by_label(slider).press("ArrowRight" if steps > 0 else "ArrowLeft")


def top(locator):
    return locator.bounding_box()["y"]


def png(width, height):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    head = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    pixels = chunk(b"IDAT", zlib.compress(bytes((width + 1) * height)))
    return b"\x89PNG\r\n\x1a\n" + head + pixels + chunk(b"IEND", b"")


def test_the_past_of_a_renamed_or_forgotten_note_opens(vault, client, visit):
    client.call("note", name="Kiln", body="Fired on Monday. See [[Glaze]].")
    client.call("note", name="Glaze", body="Celadon.")
    kiln, then = vault.at("Kiln").path, vault.audit().items[0].commit
    client.call("revise", name="Kiln", rename="Oven")
    client.call("forget", name="Glaze")
    client.call("note", name="Kiln", body="Another one.")

    page = visit(note=kiln, known=then)
    expect(text(page)).to_contain_text("Fired on Monday.")
    expect(page.locator("#note .events")).to_contain_text("renamed from")
    text(page).get_by_role("link", name="Glaze").click()
    expect(text(page)).to_have_text("Celadon.")
    page.get_by_role("button", name="Now").click()
    expect(page.locator("#note")).to_contain_text("not in the vault now")
    page.get_by_role("button", name="See it as it was").click()
    expect(text(page)).to_have_text("Celadon.")

    # Its path is another note's by now.
    page.locator("#note").get_by_role("link", name="Kiln").click()
    expect(title(page)).to_have_text("Kiln")
    page.get_by_role("button", name="Now").click()
    expect(title(page)).to_have_text("Oven")


def test_before_the_open_note_it_offers_what_was_believed(client, visit):
    client.call("note", name="Diet", body="No nuts.")
    client.call("supersede", old="Diet", body="Nuts are fine.", name="Diet now")
    page = visit("Diet now")
    step(page, "Known at", -2)
    expect(page.locator("#note")).to_contain_text("What was believed then: Diet")
    step(page, "Known at", 1)
    expect(text(page)).to_have_text("Nuts are fine.")
    step(page, "Known at", -1)
    page.get_by_text("What was believed then").get_by_role("link").click()
    expect(text(page)).to_have_text("No nuts.")


def test_it_follows_a_note_that_is_renamed_on_disk(vault, client, visit):
    client.call("note", name="Mast", body=LONG)
    path = vault.at("Mast").path
    page = visit("Mast")
    (vault.root / path).rename(vault.root / "Spar.md")
    expect(title(page)).to_have_text("Spar")
    save(vault, ".Boom", read(vault, "Spar.md") + "\nVarnished.").rename(vault.root / "Boom.md")
    (vault.root / "Spar.md").unlink()
    expect(title(page)).to_have_text("Boom")
    expect(page).to_have_url(re.compile("note=Boom.md"))
    vault.run("snapshot", {})


def test_results_and_notes_are_marked(vault, client, visit):
    client.call("claim", body="Moths eat quince")
    client.call("refute", hypothesis="Moths eat quince", by="Start")
    client.call("note", name="Quince price", body="Two euros.", valid_to="2020-01-01")
    save(vault, "vaultkit.toml", read(vault, "vaultkit.toml") + '\n[access]\n"Diary/**" = "hidden"\n')
    save(vault, "Diary/Monday.md", "Stole a quince.")
    vault.run("snapshot", {})
    assert "Monday" not in client.call("search", query="quince")
    page = visit(true="any")
    page.locator("#search").fill("quince")
    for name, mark in {"Moths eat": "refuted", "price": "not true", "Monday": "hidden from agents"}.items():
        hit = page.get_by_role("option").filter(has=page.locator("b", has_text=name))
        expect(hit.locator(".badges")).to_contain_text(mark)
    hit.click()
    expect(page.locator("#note > .badges")).to_contain_text("hidden from agents")
    page.locator("#search").fill("Moths")
    page.keyboard.press("Enter")
    expect(page.locator("#note > .badges")).to_contain_text("refuted")
    expect(page.locator("#note > .badges")).not_to_contain_text("hidden")


def test_a_note_looks_as_in_obsidian(vault, client, visit):
    save(vault, "wide.png", png(300, 30))
    save(vault, "sign.svg", '<svg xmlns="http://www.w3.org/2000/svg" width="44" height="9"/>')
    save(
        vault, "Guide.md", f"# Setup\nPlug it in.\n# Care\n{LONG}\n\n> [!tip]- Shut\n> Oil it. ^oil\n\n{LONG}"
    )
    vault.run("snapshot", {})
    body = """![[wide.png|100]] ![[sign.svg]] ==bright== %%unseen%% said[^1] $x^2$ [[Guide#^oil|oiling]]
        <span style="color: rgb(1, 2, 3); position: fixed">tinted</span> #boats

        ![[Guide#Setup]]

        | a |
        |---|
        | one<br>two |

        > [!warning] Mind
        > The step.

        > [!success]- Folded
        > Inside.

        - [/] Half

        [^1]: Word"""
    client.call("note", name="Looks", body=re.sub(r"(?m)^ +", "", body))
    page = visit("Looks")
    note = text(page)
    expect(note.get_by_alt_text("wide.png")).to_have_js_property("naturalWidth", 300)
    assert [note.get_by_alt_text("wide.png").bounding_box()[side] for side in ("width", "height")] == [
        100,
        10,
    ]
    expect(note.get_by_alt_text("sign.svg")).to_have_js_property("naturalWidth", 44)
    expect(note.locator("mark")).to_have_text("bright")
    expect(note.locator(".embed")).to_have_text("Guide › Setup Setup Plug it in.", use_inner_text=True)
    expect(note.locator(".footnotes")).to_contain_text("Word")
    expect(note.get_by_text("Inside.")).to_be_hidden()
    expect(note.get_by_text("tinted")).to_have_css("color", "rgb(1, 2, 3)")
    expect(note.get_by_text("tinted")).to_have_css("position", "static")
    assert "unseen" not in note.inner_text() and note.locator("td").inner_text() == "one\ntwo"
    assert note.locator("msup mn").bounding_box()["y"] < note.locator("msup mi").bounding_box()["y"]
    tints = note.locator(".callout-title").evaluate_all("all => all.map(it => getComputedStyle(it).color)")
    assert len(set(tints)) == 2
    assert note.locator("li.task").evaluate("it => getComputedStyle(it, '::before').content") == '"/"'

    note.get_by_role("link", name="[1]").click()
    expect(note.locator(".footnotes")).to_be_in_viewport()
    note.get_by_role("link", name="oiling").click()
    expect(note.get_by_text("Oil it.")).to_be_in_viewport()
    page.go_back()
    note.get_by_role("link", name="#boats").click()
    expect(page.get_by_role("option")).to_contain_text(["Looks"])


def test_bases_and_queries_follow_both_sliders(vault, client, visit):
    views = "[{type: table, name: Pages, order: [file.name, pages]}, {type: table, name: Names}]"
    save(vault, "Books.base", f"filters: pages > 0\nviews: {views}\n")
    query = "```dataview\nTABLE pages WHERE pages\n```"
    save(vault, "Shelf.md", f"![[Books.base]]\n\n{query}\n\nDune has `= [[Dune]].pages` pages.")
    vault.run("snapshot", {})
    client.call("note", name="Dune", body="Sand.", properties={"pages": 412}, valid_from="2001-01-01")
    page = visit("Shelf")
    cells = text(page).locator("td")
    expect(cells).to_have_text(["Dune", "412"] * 2)
    client.call("revise", name="Dune", properties={"pages": 500})
    expect(cells).to_have_text(["Dune", "500"] * 2)
    step(page, "Known at", -2)
    expect(cells).to_have_text(["Dune", "412"] * 2)
    expect(text(page)).to_contain_text("Dune has 412 pages.")
    text(page).get_by_role("button", name="Names").click()
    expect(cells).to_have_text(["Dune", "Dune", "412"])
    page.get_by_label("True at").press("Home")
    expect(text(page).locator(".query small")).to_have_text(["0 results · 1 not true at this time"] * 2)


def test_an_update_moves_nothing_and_pictures_are_live(vault, client, visit):
    save(vault, "chart.png", png(20, 20))
    client.call("note", name="Log", body=f"![[chart.png]]\n\nFirst.\n\n> [!note]- Fold\n> Opened.\n\n{LONG}")
    page = visit("Log")
    chart, reading = text(page).locator("img"), text(page).get_by_text("Paragraph 12.")
    expect(chart).to_have_js_property("naturalHeight", 20)
    text(page).get_by_text("Fold").click()
    reading.evaluate("it => { it.scrollIntoView(); getSelection().selectAllChildren(it) }")
    place = top(reading)

    client.call("note", name="Elsewhere", body="See [[Log]].")
    expect(page.locator("#note").get_by_role("link", name="Elsewhere")).to_be_attached()
    client.call("edit", name="Log", old="First.", new="First.\n\nSecond.\n\nThird.")
    expect(text(page)).to_contain_text("Third.")
    save(vault, "chart.png", png(20, 150))
    expect(chart).to_have_js_property("naturalHeight", 150)
    assert top(reading) == pytest.approx(place, abs=1.5)
    assert page.evaluate("getSelection().toString()").strip() == "Paragraph 12."
    expect(text(page).get_by_text("Opened.")).to_be_visible()
    vault.run("snapshot", {})


def test_an_update_does_not_move_a_diff(vault, client, visit):
    vault.accept()
    client.call("note", name="Essay", body=LONG * 3)
    page = visit(panel="review")
    page.locator("#review .fold").click()
    words = page.locator("#review .words", has_text="Paragraph")
    page.locator("#review").evaluate("it => it.scrollTop = 3000")
    place, counts = top(words), page.locator("#counts").inner_text()
    client.call("note", name="Aside", body="So.")
    expect(page.locator("#counts")).not_to_have_text(counts)
    expect(page.locator("#waiting")).to_have_text("2")
    assert top(words) == pytest.approx(place, abs=1.5) and place < -2000


def test_back_a_reload_and_a_second_tab_keep_everything(vault, client, visit):
    client.call("note", name="Tide", body="Low.", valid_from="2002-01-01")
    client.call("note", name="Almanac", body=f"{LONG}\n\nOn to [[Tide]].\n\n{LONG}")
    client.call("edit", name="Tide", old="Low", new="High")
    page = visit("Almanac")
    step(page, "Known at", -2)
    page.get_by_role("button", name="Any").click()
    page.locator("#search").fill("almanac")
    expect(page.get_by_role("option").first).to_contain_text("Almanac")
    page.keyboard.press("Escape")
    link = text(page).get_by_role("link", name="Tide")
    link.scroll_into_view_if_needed()
    place = top(link)

    def is_as_it_was(page):
        expect(page.locator("#known-text")).to_contain_text("note: Almanac")
        expect(page.locator("#true-text")).to_contain_text("Any time")
        expect(page.locator("#search")).to_have_value("almanac")
        expect(title(page)).to_have_text("Almanac")

    link.click()
    expect(text(page)).to_have_text("Low.")
    page.get_by_role("button", name="Now").click()
    expect(text(page)).to_have_text("High.")
    page.go_back()
    expect(text(page)).to_have_text("Low.")
    for again in (page.go_back, page.reload):
        again()
        is_as_it_was(page)
        assert top(link) == pytest.approx(place, abs=1.5)

    assert "token" not in page.url
    second = page.context.new_page()
    second.goto(page.url)
    is_as_it_was(second)
    second.locator("#search").fill("tide")
    second.get_by_role("option").filter(has_text="Low.").click()
    expect(title(second)).to_have_text("Tide")
    second.go_back()
    expect(second.get_by_role("option").first).to_be_visible()


def test_graph_address_and_panel_agree_as_truth_moves(client, visit):
    client.call("note", name="Office", body="Lisbon", valid_from="1990-01-01")
    client.call("supersede", old="Office", body="Porto", name="New office", valid_from="1995-01-01")
    page = visit("Office")
    expect(page.locator("#note")).to_contain_text("What holds instead is New office")

    def shows(name, moment):
        expect(page.locator("#true-text")).to_contain_text(moment)
        expect(title(page)).to_have_text(name)
        expect(page).to_have_url(re.compile(f"note=[^&]*{quote(name)}.md"))
        assert page.evaluate(IS_RINGED, name)

    page.get_by_label("True at").fill("2")
    shows("New office", "1995")
    step(page, "True at", -1)
    shows("Office", "1990")
    page.get_by_role("button", name="Now").click()
    shows("New office", "Now")


def test_back_in_a_replay_goes_back_a_step(client, visit):
    for name, body in {
        "Fix": "Done. [[Start]]",
        "Cause": "See [[Fix]].",
        "Symptom": "See [[Cause]].",
    }.items():
        client.call("note", name=name, body=body)
    client.call("chain", **{"from": "Symptom"}, to="Fix", name="The story")
    page = visit("The story")

    def shows(name, number):
        expect(title(page)).to_have_text(name)
        expect(page.locator("#replay")).to_contain_text(f"step {number} of 3")
        assert page.evaluate(IS_RINGED, name)

    page.get_by_role("button", name="Replay this chain").click()
    shows("Symptom", 1)
    page.get_by_role("button", name="Next").click()
    shows("Cause", 2)
    text(page).get_by_role("link", name="Fix").click()
    shows("Fix", 3)
    text(page).get_by_role("link", name="Start").click()
    expect(page.locator("#replay")).to_be_hidden()
    for name, number in (("Fix", 3), ("Cause", 2)):
        page.go_back()
        shows(name, number)


def test_a_phone_shows_readable_results_and_more_of_them(vault, client, visit):
    for number in range(34):
        save(vault, f"Ferns/{number}.md", f"Fern {number}.")
    vault.run("snapshot", {})
    client.call("note", name="Frond", body=f"A fern.\n\n|{'column|' * 20}\n|{'-|' * 20}")
    page = visit(width=375)
    page.locator("#search").fill("fern")
    expect(page.get_by_role("option")).to_have_count(30)
    assert page.get_by_role("option").first.bounding_box()["width"] > 330
    page.get_by_role("button", name="More").click()
    expect(page.get_by_role("option")).to_have_count(35)
    page.get_by_role("option").filter(has_text="Frond").click()
    expect(text(page)).to_be_in_viewport(ratio=1)
    expect(page.get_by_label("True at")).to_be_in_viewport()
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    page.locator("#review-tab").click()
    expect(page.locator("#review")).to_have_css("overflow-y", "auto")


@pytest.fixture
def other_site():
    """Its address, and the paths that it was asked for."""
    asked = []

    class Recording(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(204)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Recording) as site:
        threading.Thread(target=site.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}", asked
        site.shutdown()


def test_html_svg_queries_and_conversations_run_and_fetch_nothing(vault, client, visit, other_site, tmp_path):
    site, asked = other_site
    run = f"window.ran=1;fetch('{site}/ran')"
    drawing = f"""<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7" onload="{run}">
        <script>{run}</script><image href="{site}/a"/><use href="{site}/b#x"/><rect fill="url({site}/c#x)"/>
        <style>@import "{site}/d";</style></svg>""".replace("\n", "")
    trap = (
        f'<img src="{site}/e" onerror="{run}"><iframe src="{site}/f"></iframe>'
        f'<video poster="{site}/g"></video>'
        f'<link rel="stylesheet" href="{site}/h"><meta http-equiv="refresh" content="0;{site}/i">{drawing}'
        f'<b style="background: url({site}/j)" id="toast" onclick="{run}">bold</b> ![far]({site}/k)'
        f' <a href="javascript:{run}">click</a> $\\href{{{site}/l}}{{\\text{{<img src={site}/m>}}}}$'
    )
    save(vault, "trap.svg", drawing)
    vault.run("snapshot", {})
    client.call("note", name="Bait", body="So.", properties={"bait": trap})
    queries = (
        "```dataview\nTABLE bait WHERE bait\n```\n\n`= [[Bait]].bait`\n\n```dataviewjs\n" + f"{run}\n```"
    )
    client.call("note", name="Trap", body=f"![[trap.svg]]\n\n{trap}\n\n<div>{trap}</div>\n\n{queries}")
    said = ("Why does [[it]] fail?", f"Two culprits:\n\n## First\n\n```py\nx = 1\n```\n\n{trap}")
    vault.import_(str(write_rows(tmp_path / "talk.jsonl", claude_rows("talk", *said))))

    page = visit("Trap")
    expect(text(page).get_by_alt_text("trap.svg")).to_have_js_property("naturalWidth", 7)
    expect(text(page).get_by_text("bold", exact=True)).to_have_count(4)
    for words in ("bold", "click"):
        text(page).get_by_text(words, exact=True).first.click()
    expect(text(page)).to_contain_text("JavaScript, which is never run")

    page.locator("#search").fill("culprits")
    page.keyboard.press("Enter")
    person, agent = (text(page).locator(".turn").nth(turn) for turn in (0, 1))
    expect(person).to_contain_text(re.compile(r"Person.*Why does \[\[it\]\] fail\?"))
    expect(agent.get_by_role("heading")).to_have_text("First")
    expect(agent.locator("pre")).to_have_text("x = 1")
    assert person.bounding_box()["x"] > agent.bounding_box()["x"]
    assert page.evaluate("window.ran") is None

    # The site would have noticed.
    page.request.get(f"{site}/control")
    assert asked == ["/control"]
