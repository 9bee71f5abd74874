import base64
import json
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.by_hand import read, save
from tests.canon.stack import declare
from tests.web.launching import NO_WEBGL, launched

expect.set_options(timeout=30_000)

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
PLACES = """import("./state.js").then(({ state }) =>
    Object.fromEntries(state.graph.items.map(({ name, x, y }) => [name, [x, y]])))"""


@pytest.fixture
def visit(browser, vault):
    """Opens the page. The test fails if it logs an error or asks another site for anything."""
    faults = []

    def open_page(script=""):
        server = stack.enter_context(launched(vault))
        size = {"width": 1000, "height": 620}
        page = stack.enter_context(browser.new_context(viewport=size, reduced_motion="reduce")).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda said: said.type == "error" and faults.append(said.text))
        page.on("request", lambda asked: asked.url.startswith(server.origin) or faults.append(asked.url))
        page.add_init_script(script)
        page.goto(server.address)
        expect(page.locator("#counts")).to_contain_text("note")
        return page

    with ExitStack() as stack:
        yield open_page
    assert faults == []


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def search(page, words):
    page.keyboard.press("/")
    page.keyboard.type(words)
    page.keyboard.press("Enter")


def picture(page):
    """What WebGL drew, without the text and discs that lie around it."""
    hidden = [page.locator("#counts")]
    page.evaluate('for (const id of ["labels", "clusters"]) document.getElementById(id).hidden = true')
    return page.locator("#stage").screenshot(mask=hidden)


def test_sliders_change_the_graph_and_move_no_note(vault, visit):
    vault.cite("Team", "Five of us, at the [[Office]].")
    vault.cite("Office", "Lisbon", valid_from="2024-01-01")
    vault.supersede("Office", "Porto", name="Office in Porto", valid_from="2025-05-01")
    page = visit()
    counts, known, true = page.locator("#counts"), page.get_by_label("Known at"), page.get_by_label("True at")
    expect(counts).to_have_text("2 notes · 0 edges · 1 not true at this time")
    now, drawn_now = page.evaluate(PLACES), picture(page)
    assert now.keys() == {"Team", "Office in Porto"}

    for _ in range(2):
        known.press("ArrowLeft")
    expect(counts).to_have_text("2 notes · 1 edge")
    then = page.evaluate(PLACES)
    assert then.keys() == {"Team", "Office"} and then["Team"] == now["Team"]
    assert picture(page) != drawn_now

    page.get_by_role("button", name="Now").click()
    true.press("Home")
    expect(counts).to_have_text("1 note · 0 edges · 2 not true at this time")
    true.press("ArrowRight")
    expect(counts).to_have_text("2 notes · 1 edge · 1 not true at this time")
    assert page.evaluate(PLACES) == then

    search(page, "Lisbon")
    expect(page.locator("#note article")).to_have_text("Lisbon")
    true.press("ArrowRight")
    expect(page.locator("#note article")).to_have_text("Porto")
    page.get_by_role("button", name="Any").click()
    expect(counts).to_have_text("3 notes · 2 edges")


def test_time_lapse_shows_every_step_and_ends_now(vault, visit):
    for name in ("One", "Two"):
        vault.cite(name, "So.")
    page = visit()
    page.evaluate("""import("./state.js").then(({ state, watch }) => {
        window.sizes = [];
        watch(["graph"], () => sizes.push(state.graph.total));
    })""")
    lapse = page.get_by_role("button", name="Time-lapse")
    lapse.click()
    expect(page.locator("#known-text")).to_contain_text("cite: Two")
    expect(lapse).to_have_attribute("aria-pressed", "false")
    assert page.evaluate("sizes")[:3] == [0, 1, 2]
    expect(page.locator("#known-text")).to_contain_text("Now")


def test_review_undoes_redoes_and_accepts(vault, agent, visit):
    path = vault.cite("Office", "The office is in Lisbon.").path
    original = read(vault, path)
    agent.edit("Office", old="Lisbon", new="Madrid", why="Heard it somewhere")
    page = visit()
    page.get_by_role("button", name="Review 1").click()
    review = page.locator("#review")
    expect(review.locator("del")).to_have_text("Lisbon")
    expect(review.locator("ins")).to_have_text("Madrid")
    expect(review).to_contain_text("Heard it somewhere")

    review.get_by_role("button", name="Undo session").click()
    expect(review).to_contain_text("Nothing waits")
    assert read(vault, path) == original
    page.get_by_role("button", name="Take that back").click()
    expect(page.locator("#toast")).to_contain_text("Undid undo")
    assert "Madrid" in read(vault, path)
    expect(review.locator("ins")).to_have_text("Madrid")

    vault.accept()
    other = vault.as_agent("other")
    for name in ("First", "Second", "Third"):
        other.cite(name, "So.")
    page.get_by_role("button", name="Show 3 new").click()
    expect(review.locator(".change")).to_have_count(3)
    review.get_by_role("button", name="Accept", exact=True).first.press("Enter")
    expect(review.locator(".change")).to_have_count(2)
    # A second press must not fall on the next change's button.
    expect(review).to_be_focused()
    assert [change.name for change in vault.review().items] == ["Second", "Third"]
    review.get_by_role("button", name="Accept session").click()
    expect(review).to_contain_text("Nothing waits")
    assert vault.review().total == 0


def test_review_decides_proposals_and_shows_drift_and_failing_checks(vault, agent, visit, tmp_path):
    live = tmp_path / "live.json"
    live.write_text(json.dumps({"services": [{"name": "api", "state": "stopped"}]}))
    sources = {"live": {"json": str(live)}, "planned": {"notes": "service"}}
    declare(vault, sources=sources, reconcile={"services": {"declared": "planned"}})
    vault.note("mailer", "Sends mail.", type="service")
    vault.cite("Api is up", "It runs.")
    vault.ground("Api is up", "services", {"state": "running"}, {"name": "api"})
    path = vault.note("Rules", "Be kind.", properties={"protected": True}).path
    for line in ("Be brief.", "Be loud."):
        agent.edit("Rules", append=line)
    page = visit()
    press(page, "3")
    expect(page.locator(".change", has_text="check fails")).to_contain_text("Api is up")
    expect(page.locator(".change", has_text="mailer")).to_have_count(1)

    page.locator(".card", has_text="Be loud.").get_by_role("button", name="Reject").click()
    page.get_by_role("dialog").get_by_role("button", name="Reject").click()
    expect(page.get_by_role("button", name="Approve")).to_have_count(1)
    page.get_by_role("button", name="Approve").click()
    expect(page.locator("#toast")).to_contain_text("Approved")
    assert "Be brief." in read(vault, path) and "loud" not in read(vault, path)
    assert vault.proposals().total == 0


def test_a_note_that_holds_a_script_runs_nothing(vault, visit):
    trap = '<img src=x onerror="window.ran=1"><script>window.ran=1</script>'
    save(vault, "dot.png", base64.b64decode(PIXEL))
    body = f"{trap}\n\n[click](javascript:window.ran=1) ![far](https://example.invalid/a.png) ![[dot.png]]"
    vault.as_agent("<b>bold</b>").note("Trap", body, properties={trap: trap, "status": trap}, why=trap)
    page = visit()
    search(page, "Trap")
    expect(page.locator("#note .badges")).to_contain_text(trap.lower())
    page.locator("#note article").get_by_text("click").click(position={"x": 5, "y": 5})
    expect(page.locator("#note img")).to_have_js_property("naturalWidth", 1)
    press(page, "3")
    expect(page.locator("#review .words")).to_contain_text(trap)
    assert page.locator("body script, img[onerror]").count() == 0
    assert page.evaluate("window.ran") is None


def test_it_follows_hand_edits_and_other_processes(vault, agent, visit):
    page = visit()
    expect(page.locator("#stage-message")).to_contain_text("No notes")
    save(vault, "Tide.md", "Low at noon.")
    expect(page.locator("#counts")).to_have_text("1 note · 0 edges")
    # The only note is in the middle.
    page.locator("#stage").click()
    expect(page.locator("#note article")).to_have_text("Low at noon.")
    save(vault, "Tide.md", "High at noon.")
    expect(page.locator("#note article")).to_have_text("High at noon.")
    agent.cite("Moon", "Pulls the [[Tide]].")
    expect(page.locator("#counts")).to_have_text("2 notes · 1 edge")
    expect(page.locator("#note").get_by_role("link", name="Moon")).to_be_visible()
    expect(page.locator("#waiting")).to_have_text("1")


def test_keyboard_replays_a_chain_and_walks_the_graph(vault, visit):
    for name, body in {"Fix": "Done.", "Cause": "See [[Fix]].", "Symptom": "See [[Cause]]."}.items():
        vault.cite(name, body)
    vault.chain("Symptom", "Fix", name="The story")
    page = visit()
    title = page.locator("#note h2")
    page.get_by_role("button", name="Replay").press("Enter")
    for key, step, name in (
        ("Shift", 1, "Symptom"),
        ("Enter", 2, "Cause"),
        ("j", 3, "Fix"),
        ("k", 2, "Cause"),
    ):
        expect(page.locator("#replay")).to_be_visible()
        press(page, key)
        expect(page.locator("#replay")).to_contain_text(f"step {step} of 3")
        expect(title).to_have_text(name)
    press(page, "Escape")
    expect(page.locator("#replay")).to_be_hidden()

    page.locator("#note article").get_by_role("link", name="Fix").press("Enter")
    expect(title).to_have_text("Fix")
    page.go_back()
    expect(title).to_have_text("Cause")
    page.reload()
    expect(title).to_have_text("Cause")
    assert "token" not in page.url

    expect(page.locator("#counts")).to_contain_text("4 notes")
    places = page.evaluate(PLACES)
    press(page, "g", *["ArrowRight"] * 4)
    expect(title).to_have_text(max(places, key=lambda name: places[name][0]))
    press(page, "t")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")


def test_a_crowded_graph_keeps_its_plain_links_for_a_closer_look(vault, visit):
    for folder in range(4):
        for number in range(30):
            save(vault, f"f{folder}/{number}.md", " ".join(f"[[f{folder}/{to}]]" for to in range(30)))
    page = visit()
    expect(page.locator("#counts")).to_have_text("120 notes · 3,480 edges (more appear as you zoom in)")
    # The whole picture, once the camera rests, and not its sketch.
    page.evaluate("""const set = Sigma.prototype.setGraph;
        Sigma.prototype.setGraph = function (graph) {
            document.title = `${graph.order} notes, ${graph.size ? "some" : "no"} edges`;
            return set.call(this, graph);
        }; null""")
    page.locator(".cluster").first.click()
    expect(page).to_have_title("120 notes, some edges")


def test_without_webgl_it_says_so_and_the_rest_works(vault, visit):
    vault.cite("Office", "Lisbon")
    page = visit(NO_WEBGL)
    expect(page.locator("#stage-message")).to_contain_text("no WebGL")
    search(page, "Lisbon")
    expect(page.locator("#note h2")).to_have_text("Office")
    press(page, "+", "0", "g", "ArrowLeft", "1")
    page.locator(".cluster").click()
