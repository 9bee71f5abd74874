"""The review queue in a real browser, while an agent writes through a real MCP client.

The tests share one vault, page server and client. Each has notes of its own, and starts with an empty queue.
"""

import json
import re
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect

from tests.by_hand import commit_all, git, names, read, save
from tests.canon.stack import RUNNING, declare
from tests.surfaces import served
from tests.web.launching import NO_WEBGL, launched
from vaultkit import Vault

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    return tmp_path_factory.mktemp("live") / "live.json"


@pytest.fixture(scope="module")
def shared(tmp_path_factory, live):
    with Vault.open(tmp_path_factory.mktemp("queue") / "vault") as vault:
        observe(live)
        vault.note("api", "Serves bookings.", type="service", properties=RUNNING)
        sources = {"harbour": {"json": str(live)}, "planned": {"notes": "service"}}
        declare(vault, sources=sources, reconcile={"services": {"declared": "planned"}})
        yield vault


@pytest.fixture(scope="module")
def client(shared):
    with served(shared, "--tools", "all") as client:
        yield client


@pytest.fixture(scope="module")
def server(shared):
    with launched(shared) as server:
        yield server


@pytest.fixture
def vault(shared, live):
    observe(live)
    shared.accept()
    return shared


@pytest.fixture
def visit(browser, server, vault):
    """Opens the queue. The test fails if the page throws."""
    faults = []

    def open_queue(address=server.address):
        page = stack.enter_context(browser.new_context(viewport={"width": 1000, "height": 620})).new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.add_init_script(NO_WEBGL)
        page.goto(address)
        page.locator("#review-tab").click()
        expect(page.locator("#review .summary")).to_contain_text(re.compile(r"\d|All clear"))
        expect(page.locator("#review .summary")).not_to_contain_text("Reading")
        return page

    with ExitStack() as stack:
        yield open_queue
    assert faults == []


def observe(live, state="running", strays=0):
    services = [
        {"name": "api", "state": state, "restarts": 5},
        *({"name": f"stray-{n}"} for n in range(strays)),
    ]
    aside = live.with_suffix(".new")
    aside.write_text(json.dumps({"services": services}))
    aside.replace(live)


def row(page, name):
    return page.locator("#review .change").filter(
        has=page.get_by_text(name, exact=True).and_(page.locator("b"))
    )


def click(place, label):
    place.get_by_role("button", name=label, exact=True).click()


def decided(page, said):
    expect(page.locator("#toast")).to_contain_text(said)
    expect(page.locator("#review")).not_to_have_attribute("aria-busy", "true")


def body(vault, name):
    return vault.at(name).body.strip()


def test_undo_of_one_note_of_a_write_lists_the_rest_and_asks(vault, client, visit):
    path = vault.cite("Office", "Lisbon", valid_from="2024-01-01").path
    original = read(vault, path)
    client.call("supersede", old="Office", body="Porto", name="New office")
    page = visit()
    click(row(page, "New office"), "Accept")
    decided(page, "Accepted the changes to New office")
    question = page.get_by_role("dialog")

    click(page, "Undo session")
    expect(question.get_by_role("listitem")).to_contain_text("New office.mdcreated, accepted")
    expect(question).to_contain_text("Office is still not valid")
    page.keyboard.press("Enter")
    expect(page.locator("#review")).not_to_have_attribute("aria-busy", "true")
    assert names(vault.review()) == ["Office"]

    click(page, "Undo session")
    click(question, "Undo only Office")
    decided(page, "Undid changes to Office")
    assert (read(vault, path), body(vault, "New office")) == (original, "Porto")

    click(page, "Take that back")
    click(page, "Undo session")
    click(question, "Undo all of it")
    decided(page, "Undid supersede")
    assert "New office" not in names(vault.find(valid_at="any"))


def test_undo_session_reverses_nothing_that_is_accepted_or_out_of_sight(vault, client, visit):
    vault.note("Hull", "Oak.", initiative="Boat")
    for name, initiative in (("Mast", "Boat"), ("Keel", "Boat"), ("Beans", "Garden")):
        client.call("note", name=name, body="So.", initiative=initiative)
    with launched(vault, "--initiative", "Boat") as scoped:
        page = visit(scoped.address)
        click(row(page, "Mast"), "Accept")
        decided(page, "Accepted")
        click(page, "Undo session")
        decided(page, "Undid note: Keel")
        expect(page.locator("#review")).to_contain_text("Nothing waits")
    assert {"Mast", "Keel", "Beans"}.intersection(names(vault.find())) == {"Mast", "Beans"}
    assert names(vault.review()) == ["Beans", "Garden"]


def test_after_a_conflict_on_one_note_another_is_undone_alone(vault, client, visit):
    for name in ("Poem", "List"):
        vault.note(name, "one")
    client.call("edit", name="Poem", old="one", new="ONE")
    for line in ("two", "three"):
        client.call("edit", name="List", append=line)
    vault.edit("Poem", old="ONE", new="un")
    page = visit()
    click(page, "Undo session")
    decided(page, "Poem.md has been changed in the same place")
    click(row(page, "List"), "Undo")
    decided(page, "Undid 2 commits")
    assert (body(vault, "List"), body(vault, "Poem")) == ("one", "un")
    expect(page.locator("#review .change")).to_have_count(1)


def test_a_list_of_writes_is_one_card_and_one_undo_unless_a_note_is_in_conflict(vault, client, visit):
    def together(*wanted):
        client.call(
            "together", writes=[{"verb": "note", "args": {"name": it, "body": "So."}} for it in wanted]
        )

    together("Rope", "Tar")
    together("Oar", "Sail")
    vault.edit("Oar", append="Mine.")
    page = visit()
    click(page.locator(".together", has_text="Rope"), "Undo")
    decided(page, "Undid together: 2 note")
    click(page, "Undo session")
    decided(page, "Oar.md has been changed")
    click(row(page, "Sail"), "Undo")
    decided(page, "Undid changes to Sail")
    assert {"Rope", "Tar", "Oar", "Sail"}.intersection(names(vault.find())) == {"Oar"}
    expect(page.locator("#review .change b")).to_have_text("Oar")


def test_the_row_of_a_removed_or_renamed_note_is_accepted(vault, client, visit):
    for name in ("Gone", "Plan"):
        save(vault, f"{name}.md", f"{name}.\n")
    client.call("forget", name="Gone")
    client.call("edit", name="Plan", append="More.")
    client.call("note", name="Other", body="So.")
    vault.revise("Plan", rename="Old plan")
    save(vault, "Plan.md", "Quite another.\n")
    page = visit()
    for name in ("Gone", "Plan"):
        click(row(page, name), "Accept")
        decided(page, f"Accepted the changes to {name}")
    assert names(vault.review()) == ["Other"]

    def accept_elsewhere_first(route):
        if route.request.post_data_json["verb"] == "accept":
            vault.accept()
        route.continue_()

    page.route("**/api/call", accept_elsewhere_first)
    click(page, "Accept session")
    decided(page, "That was settled already")


def test_what_arrives_or_leaves_moves_nothing_and_is_not_accepted_unseen(vault, client, visit):
    vault.note("Rules", "Be kind.", properties={"protected": True})
    client.call("note", name="Long", body="\n\n".join(f"Line {number}." for number in range(180)))
    client.call("note", name="Seen", body="So.")
    page = visit()
    row(page, "Long").locator(".fold").click()
    button = row(page, "Seen").get_by_role("button", name="Accept")
    button.hover()
    place = button.bounding_box()

    client.call("note", name="Arrival", body="Unseen.")
    client.call("edit", name="Seen", append="Unseen too.")
    client.call("edit", name="Rules", append="Be brief.")
    vault.accept("Long")
    expect(page.get_by_role("button", name="Show 3 new")).to_be_visible()
    expect(row(page, "Long")).to_contain_text("no longer waits")
    expect(row(page, "Long")).to_contain_text("Line 179.")
    expect(row(page, "Long")).not_to_contain_text(vault.at("Long").id)
    assert button.bounding_box() == place
    page.mouse.down()
    page.mouse.up()
    decided(page, "Accepted the changes to Seen")
    assert [(it.name, it.change) for it in vault.review().items] == [
        ("Arrival", "created"),
        ("Seen", "edited"),
    ]
    expect(page.locator("#review")).not_to_contain_text("Unseen")

    click(page, "Show 3 new")
    expect(page.locator("#review .change b")).to_have_text(["Rules", "Arrival", "Seen"])
    click(page, "Reject")
    click(page.get_by_role("dialog"), "Reject")
    decided(page, "Rejected")
    assert vault.proposals().total == 0


def test_a_check_shows_its_evidence_and_follows_its_source(vault, client, visit, live):
    client.call("cite", name="Api is up", body="It runs.")
    client.call("ground", name="Api is up", domain="services", expect=RUNNING, filter={"name": "api"})
    observe(live, "stopped")
    vault.accept()
    page = visit()
    check, drift = row(page, "Api is up"), row(page, "api")
    expect(check.locator(".finding")).to_have_text("api has state=stopped, not running")
    expect(check.locator(".record")).to_contain_text("restarts 5")
    expect(check.locator(".origin")).to_contain_text(
        re.compile("From harbour, written .* · read (just|.* ago)")
    )
    drift.hover()
    place = drift.bounding_box()["y"]

    live.write_text("{")
    expect(check).to_contain_text("could not be checked")
    expect(check).to_contain_text('The source "harbour" cannot be used')
    expect(row(page, "services")).to_contain_text("could not be compared")
    expect(drift).to_contain_text("no longer compared")
    expect(page.locator("#review .summary")).to_have_text("2 unchecked")
    assert drift.bounding_box()["y"] == pytest.approx(place, abs=1)

    check.get_by_role("link").click()
    verdict = page.locator("#note .verdict")
    expect(verdict).to_contain_text('The source "harbour" cannot be used')
    observe(live)
    expect(verdict).to_contain_text("check holds")
    page.locator("#review-tab").click()
    expect(page.locator("#review")).to_contain_text("Nothing waits")
    vault.forget("Api is up")


def test_code_that_a_note_is_tied_to_is_followed(vault, client, visit, tmp_path, monkeypatch):
    git(tmp_path, "init", "-q")
    code = tmp_path / "fares.py"
    code.write_text("CHILD = 0.5\n")
    commit_all(tmp_path)
    monkeypatch.chdir(tmp_path)
    vault.cite("Half fare", "Children pay half.", files=["fares.py"])
    page = visit()
    code.write_text("CHILD = 0.25\n")
    expect(row(page, "Half fare")).to_contain_text("code changed")
    expect(row(page, "Half fare")).to_contain_text("fares.py +1 -1 lines")
    code.write_text("CHILD = 0.5\n")
    expect(row(page, "Half fare")).to_contain_text("holds again")
    expect(page.locator("#waiting")).to_be_hidden()
    vault.forget("Half fare")


def test_a_recorded_drift_is_one_row_and_is_fixed_when_its_source_is(vault, client, visit, live):
    observe(live, "stopped")
    client.call("state_reconcile", record=True)
    vault.accept()
    page = visit()
    expect(row(page, "api")).to_contain_text("state is stopped, declared running")
    expect(row(page, "api").get_by_role("link")).to_be_visible()
    observe(live)
    expect(row(page, "api").locator(".badge")).to_have_text("fixed")
    expect(page.locator("#waiting")).to_be_hidden()
    vault.state_reconcile(record=True)


def test_totals_folders_and_changed_line_breaks_show(vault, client, visit, live):
    save(vault, "Ends.md", "one\r\ntwo\r\n")
    for folder in ("Work", "Home"):
        save(vault, f"{folder}/Todo.md", "one two\n")
    then = commit_all(vault)
    save(vault, "Ends.md", "one\ntwo\n")
    client.call("restore", name="Ends", when=then)
    client.call("edit", name="Work/Todo", old="one two", new="one\ntwo")
    client.call("edit", name="Home/Todo", append="three")
    observe(live, strays=71)
    page = visit()
    expect(row(page, "Todo").locator(".folder")).to_have_text(["Home/", "Work/"])
    expect(row(page, "Todo").last.locator("ins [data-sign='↵']")).to_be_visible()
    expect(page.locator("#review")).to_contain_text("Line endings changed from LF to CRLF")
    expect(page.locator("#review .summary")).to_contain_text("71 drifts")
    expect(page.locator(".trouble")).to_have_count(50)
    click(page, "Show more (21 others)")
    expect(page.locator(".trouble")).to_have_count(71)
    vault.reject(vault.proposals().items[0].id)
