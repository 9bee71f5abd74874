"""PDFs, canvases and attachments in search."""

import json
import shutil
import sqlite3
import time
from contextlib import closing

import psutil
import pytest

from tests.by_hand import commit_all, git, refused, save
from tests.pdfs import locked_pdf, pdf
from tests.surfaces import cli, served
from vaultkit import Vault
from vaultkit.config import MAX_FILE_BYTES

LEASE = pdf("Terms of the boathouse", "", "The deposit is 900 euros.\nPets need permis-\nsion from the Café.")


def found(vault, query, **options):
    return [(hit.path, hit.heading) for hit in vault.search(query, **options).items]


def extracts(vault):
    [catalog] = vault.root.glob(".vaultkit/*/catalog.db")
    with closing(sqlite3.connect(catalog)) as db:
        return db.execute("SELECT count(pages) FROM pdfs").fetchone()[0]


def workers():
    return [
        each for each in psutil.Process().children() if "vaultkit.index.build.pdf.worker" in each.cmdline()
    ]


def test_a_pdf_is_searched_gathered_and_read_by_page(vault):
    save(vault, "papers/lease.PDF", LEASE)
    assert "#page 3" in cli(vault, "search", "deposit").stdout
    assert found(vault, "permission cafe") == [("papers/lease.PDF", "page 3")]
    assert found(vault, "lease") == [("papers/lease.PDF", None)]
    assert found(vault, "page") == []
    [item] = [each for each in vault.gather("how much is the deposit?").items if "900" in each.text]
    assert (item.path, item.heading) == ("papers/lease.PDF", "page 3")
    assert vault.at("lease.PDF", heading="page 1").body.strip() == "## page 1\nTerms of the boathouse"
    assert not workers()


def test_a_long_pdf_is_extracted_once(vault, monkeypatch):
    pages = [f"Clause {number} of the rules\n" + "The usual words.\n" * 9 for number in range(1, 301)]
    pages[276] += "A walrus may stay."
    for number in range(120):
        pages[number] += "The tenant signs. " * 2
        pages[number + 130] += "Some repairs. " * 2
    pages[289] += "The tenant pays for repairs."
    save(vault, "rules.pdf", pdf(*pages))
    assert found(vault, "walrus rules") == [("rules.pdf", "page 277")]
    assert [each.heading for each in vault.gather("walrus").items if "walrus" in each.text] == ["page 277"]
    assert found(vault, "tenant repairs") == [("rules.pdf", "page 290")]
    monkeypatch.setattr("sys.executable", "no second extraction")
    (vault.root / "rules.pdf").rename(vault.root / "moved.pdf")
    commit_all(vault)
    with Vault.open(vault.root) as again:
        assert "A walrus may stay." in again.at("moved.pdf", offset=8000).body


def test_a_changed_pdf_is_noticed_and_the_past_keeps_the_old_text(vault):
    save(vault, "lease.pdf", pdf("The deposit"))
    first = commit_all(vault)
    assert found(vault, "deposit") == [("lease.pdf", "page 1")]
    save(vault, "lease.pdf", pdf("Cover", "The guarantee"))
    assert (found(vault, "deposit"), found(vault, "guarantee")) == ([], [("lease.pdf", "page 2")])
    assert (found(vault, "guarantee", when=first), vault.at("lease.pdf", when=first).body) == (
        [],
        "The deposit",
    )
    assert extracts(vault) == 2
    git(vault, "rm", "-qf", "lease.pdf")
    commit_all(vault)
    assert found(vault, "deposit guarantee lease") == []
    assert extracts(vault) == 1
    with Vault.open(vault.root) as again:
        again.workspace.discard_sidecar()
        assert found(again, "deposit", when=first) == [("lease.pdf", "page 1")]


@pytest.mark.parametrize("name", ["lfs", "git-crypt"])
def test_a_pdf_under_a_git_filter_is_read_as_the_file_is(vault, name):
    if not shutil.which(program := "git-lfs" if name == "lfs" else name):
        pytest.skip(f"needs {program}")
    git(vault, *(("lfs", "install", "--local") if name == "lfs" else ("crypt", "init")))
    save(vault, ".gitattributes", f"*.pdf filter={name} -text\n")
    save(vault, "lease.pdf", pdf("The deposit"))
    first = commit_all(vault)
    save(vault, "lease.pdf", pdf("The guarantee"))
    commit_all(vault)
    assert found(vault, "guarantee") == found(vault, "deposit", when=first) == [("lease.pdf", "page 1")]
    assert (vault.at("lease.pdf", when=first).body, vault.status().uncommitted) == ("The deposit", [])


def test_an_encrypted_pdf_of_any_size_is_called_locked_and_not_broken(vault):
    for name, size in (("large", MAX_FILE_BYTES), ("small", 100)):
        save(vault, f"{name}.pdf", b"\0GITCRYPT\0" + bytes(size))
    assert [each.kind for each in vault.status().problems] == ["locked", "locked"]


def test_a_pdf_that_cannot_be_read_is_named_and_stops_nothing(vault):
    files = {"a scan": pdf(""), "b locked": locked_pdf(), "c torn": b"%PDF-1.4 no more", "d empty": b""}
    for name, data in (files | {"lease": LEASE}).items():
        save(vault, f"{name}.pdf", data)
    with open(vault.root / "e huge.pdf", "wb") as huge:
        huge.truncate(101 * 2**20)
    problems = [(each.path[0], each.kind) for each in vault.status().problems]
    assert problems == [
        ("a", "scanned"),
        ("b", "password"),
        ("c", "broken"),
        ("d", "broken"),
        ("e", "too_large"),
    ]
    assert found(vault, "deposit") == [("lease.pdf", "page 3")]
    assert found(vault, "torn") == [("c torn.pdf", None)]
    assert "Not read, in whole or in part: 5 PDFs" in vault.search("walrus").notices[0]
    assert "OCR" in vault.at("a scan.pdf").notices[0]
    (vault.root / "e huge.pdf").unlink()
    with refused(vault, "format", "cannot be read as a PDF"):
        vault.at("c torn.pdf")


def test_a_scanned_page_among_pages_of_text_is_not_passed_off_as_empty(vault):
    picture = b"q %d 0 0 %d 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q "
    scan, stamp = picture % (600, 800), b"BT /F 10 Tf 20 20 Td (Sheet 4) Tj ET"
    save(vault, "lease.pdf", pdf("The deposit", scan, "", scan + stamp, picture % (60, 80) + stamp))
    assert "pages 2, 4" in vault.at("lease.pdf").notices[0]
    pages = [vault.at("lease.pdf", heading=f"page {number}").body for number in range(1, 6)]
    assert ["could not be read" in each for each in pages] == [False, True, False, True, False]
    assert [each.kind for each in vault.status().problems] == ["scanned"]
    assert "lease.pdf" in vault.search("walrus").notices[0]
    assert (found(vault, "deposit"), found(vault, "read")) == ([("lease.pdf", "page 1")], [])


def test_a_pdf_that_takes_too_much_memory_stops_nothing(vault):
    save(vault, "a.pdf", pdf(b"BT /F 10 Tf " + b"(a) Tj " * 4_000_000 + b"ET"))
    save(vault, "lease.pdf", LEASE)
    assert cli(vault, "reindex").returncode == 0
    assert [(each.path, each.kind) for each in vault.status().problems] == [("a.pdf", "too_large")]
    assert found(vault, "deposit") == [("lease.pdf", "page 3")]


def test_a_search_says_which_pdfs_are_not_read_yet(vault, monkeypatch):
    monkeypatch.setattr("vaultkit.index.read.pdfs._SECONDS_ALONE", 0)
    save(vault, "a.pdf", pdf("Nothing much"))
    save(vault, "lease.pdf", LEASE)
    assert "Not read yet, so searched by name only: 1 PDF (lease.pdf)" in vault.search("deposit").notices[0]
    assert found(vault, "deposit") == [("lease.pdf", "page 3")]
    assert not workers()


def test_an_agent_learns_nothing_of_hidden_files(vault, agent):
    save(vault, "vaultkit.toml", '[access]\n"private/**" = "hidden"\n')
    save(vault, "private/lease.pdf", LEASE)
    save(vault, "private/torn.pdf", b"%PDF")
    save(vault, "private/deposit.png", b"\0")
    save(vault, "private/Plan.canvas", '{"nodes": [{"type": "text", "text": "deposit"}]}')
    for _before_and_after_they_are_read in range(2):
        hits = agent.search("deposit")
        assert (hits.total, hits.notices, agent.gather("deposit").items) == (0, (), [])
        assert (agent.status().problems, agent.status().index) == ([], "up to date")
        assert vault.search("deposit").total == 3
    (vault.root / "private/lease.pdf").rename(vault.root / "renamed.pdf")
    assert agent.search("deposit").total == 0
    assert agent.search("deposit", when=commit_all(vault)).total == 0


def test_a_canvas_is_searched_by_what_it_shows(vault):
    nodes = [{"id": "a1", "type": "text", "text": "Paint the Häuser"}, {"type": "group", "label": "Spring"}]
    save(vault, "Plan.canvas", json.dumps({"nodes": nodes, "edges": [{"label": "afterwards"}]}))
    save(vault, "Torn.canvas", "{")
    assert [vault.search(word).total for word in ("häuser", "spring", "afterwards", "nodes")] == [1, 1, 1, 0]
    assert vault.gather("paint").items[0].text.startswith("Paint the Häuser")
    assert found(vault, "torn") == [("Torn.canvas", None)]


def test_an_attachment_is_found_by_name_below_notes(vault):
    save(vault, "img/harbour map.png", b"\x89PNG\0")
    save(vault, "Harbour trip.md", "We met at the harbour.")
    assert [path for path, _ in found(vault, "harbour")] == ["Harbour trip.md", "img/harbour map.png"]
    assert found(vault, "harbour map.png")[0] == ("img/harbour map.png", None)
    assert found(vault, "vaultkit.toml") == []


def test_a_server_reads_pdfs_in_the_background(vault):
    save(vault, "lease.pdf", LEASE)
    vault.find()
    with served(vault) as client:
        deadline = time.monotonic() + 60
        while not extracts(vault) and time.monotonic() < deadline:
            time.sleep(0.05)
        assert extracts(vault) == 1
        assert "#page 3" in client.call_tool("search", {"query": "deposit"}).content[0].text


def test_a_purge_leaves_no_extracted_text(vault):
    save(vault, "lease.pdf", pdf("zanzibarquux"))
    commit_all(vault)
    assert found(vault, "zanzibarquux")
    done = cli(vault, "purge", "lease.pdf", "--yes")
    assert done.returncode == 0, done.stderr
    assert (found(vault, "zanzibarquux"), extracts(vault)) == ([], 0)
    files = [each for each in vault.root.rglob("*") if each.is_file()]
    assert not [each for each in files if b"zanzibarquux" in each.read_bytes()]


def test_a_purge_of_a_text_names_the_pdfs_that_show_it(vault):
    save(vault, "lease.pdf", pdf("The code is zanzibar\nquux."))
    commit_all(vault)
    git(vault, "rm", "-q", "lease.pdf")
    with refused(vault, "format", "on a page of lease.pdf"):
        vault.run("purge", {"text": "zanzibar quux", "yes": True})
    save(vault, "Codes.md", "It is zanzibar quux.")
    commit_all(vault)
    purged = vault.run("purge", {"text": "zanzibar quux", "yes": True})
    assert (purged.paths, purged.pdfs, purged.failed()) == (["Codes.md"], ["lease.pdf"], True)


def test_the_prompt_hook_reads_no_pdf_but_recalls_one_that_was_read(vault):
    save(vault, "lease.pdf", LEASE)
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": "Do pets need permission?"})
    assert (cli(vault, "hook", "prompt", input=event).stdout, extracts(vault)) == ("", 0)
    vault.status()
    assert "Pets need permission" in cli(vault, "hook", "prompt", input=event).stdout
