import subprocess
import sys
import time

import pytest

from vaultkit.core.creation import make_vault
from vaultkit.errors import VaultError
from vaultkit.vault import Vault

QUESTION = "which pet do we own?"
NOTES = {
    "Dog": "Our golden retriever puppy is called Biscuit.",
    "Tax": "The quarterly invoice is due in March.",
    "Diary/Cat": "I secretly adopted a kitten.",
    "Hamster": "---\nvalid_to: 2020-01-01\n---\nA hamster lives in the kitchen.",
    "Empty": "",
}


@pytest.fixture(scope="module")
def model():
    module = pytest.importorskip("vaultkit.index.vectors.model", reason="the semantic extra is not installed")
    try:
        module.Model()
    except VaultError as error:
        pytest.skip(error.message)
    return module.Model


@pytest.fixture
def folder(tmp_path):
    make_vault(tmp_path, own_repo=True)
    with (tmp_path / "vaultkit.toml").open("a") as settings:
        settings.write('semantic = true\n[access]\n"Diary/**" = "hidden"\n')
    (tmp_path / "Diary").mkdir()
    for name, text in NOTES.items():
        (tmp_path / f"{name}.md").write_text(text)
    return tmp_path


def found(vault, query=QUESTION, **options):
    return {hit.name: hit.via for hit in vault.search(query, **options).items}


def test_meaning_finds_other_words_within_the_scope(model, folder):
    with Vault.open(folder) as vault:
        assert found(vault) == {"Dog": "meaning", "Cat": "meaning"}
        assert found(vault, folder="Diary") == {"Cat": "meaning"}
        assert set(found(vault.as_agent(), valid_at="2019-01-01")) == {"Dog", "Hamster"}
        assert found(vault, "pet") == found(vault, "pet OR animal") == {}


def test_meaning_follows_when(model, folder):
    git = ["git", "-C", folder, "-c", "user.name=T", "-c", "user.email=t@example.org"]
    subprocess.run([*git, "add", "-A"], check=True)
    subprocess.run([*git, "commit", "-qm", "Add", "--date=2021-01-01T00:00:00Z"], check=True)
    (folder / "Dog.md").write_text("The boiler pressure valve was replaced.")
    with Vault.open(folder, agent=True) as vault:
        assert found(vault) == {}
        assert found(vault, when="2022-01-01") == {"Dog": "meaning"}


def test_a_text_is_embedded_once_whatever_its_path(model, folder, monkeypatch):
    with Vault.open(folder) as vault:
        vault.search(QUESTION)
    (folder / "Dog.md").rename(folder / "Puppy.md")
    embedded, embed = [], model.embed
    monkeypatch.setattr(model, "embed", lambda self, text: embedded.append(text) or embed(self, text))
    with Vault.open(folder) as vault:
        assert "Puppy" in found(vault)
    assert embedded == [QUESTION]


def test_a_hit_by_meaning_names_its_section(model, folder):
    filler = "Invoices are filed by quarter and paid by transfer. " * 10
    (folder / "Dog.md").write_text(f"# Money\n{filler}\n# Home\n{NOTES['Dog']}\n")
    with Vault.open(folder, agent=True) as vault:
        [hit] = vault.search(QUESTION).items
    assert (hit.heading, hit.snippet) == ("Home", NOTES["Dog"])


def test_gather_picks_by_meaning_among_many_passages(model, folder):
    lines = [f"We paid invoice {number} by transfer." for number in range(30)]
    (folder / "Dog.md").write_text("\n\n".join([*lines[:20], NOTES["Dog"], *lines[20:]]))
    with Vault.open(folder, agent=True) as vault:
        assert [item.text for item in vault.gather(QUESTION, budget=25).items] == [NOTES["Dog"]]


def test_gather_reads_the_part_of_a_long_note_that_is_near_in_meaning(model, folder):
    lines = [f"Invoice {number} was paid by transfer, and filed. " * 9 for number in range(50)]
    (folder / "Dog.md").write_text("\n\n".join([*lines, NOTES["Dog"]]))
    with Vault.open(folder, agent=True) as vault:
        assert NOTES["Dog"] in str(vault.gather(QUESTION))


@pytest.mark.parametrize("unread", [1, 8])
def test_a_note_without_vectors_does_not_fall_behind(model, folder, monkeypatch, unread):
    for number in range(8):
        (folder / f"Bill {number}.md").write_text(f"The plumber sent invoice {number}.")
    with Vault.open(folder) as vault:
        vault.search(QUESTION)
        monkeypatch.setattr("vaultkit.index.vectors.embedder.Embedder.catch_up", lambda *_: None)
        for number in range(1, unread):
            (folder / f"Walk {number}.md").write_text(f"We walked {number} miles.")
        (folder / "New.md").write_text("The plumber's invoice: the plumber wants it paid.")
        hits, gathered = vault.search("plumber invoice"), vault.gather("plumber invoice")
        monkeypatch.setenv("VAULTKIT_SEMANTIC", "0")
        by_words = vault.search("plumber invoice")
    assert "New" in str(gathered)
    assert (hits.items == by_words.items) == (unread > 1) == ("words alone" in hits.notices[0])
    new, plain = (next(hit.score for hit in each.items if hit.name == "New") for each in (hits, by_words))
    assert new > 1.3 * plain or unread > 1


def test_a_server_answers_at_once_and_builds_vectors_in_the_background(model, folder):
    with Vault.open(folder, watch=True, agent=True) as vault:
        assert "Tax" in found(vault, "the quarterly invoice")
        deadline = time.monotonic() + 60
        while vault.search(QUESTION).notices and time.monotonic() < deadline:
            time.sleep(0.05)
        assert found(vault) == {"Dog": "meaning"}


def test_search_goes_on_without_the_model_and_says_so(folder, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("VAULTKIT_SEMANTIC_MODEL", str(tmp_path_factory.mktemp("no-model")))
    with Vault.open(folder) as vault:
        result = vault.search("the quarterly invoice")
    assert [hit.name for hit in result.items] == ["Tax"]
    assert result.notices[0].startswith("Searched by words alone")


def test_nothing_of_the_extra_is_imported_while_it_is_off(folder, monkeypatch):
    monkeypatch.setenv("VAULTKIT_SEMANTIC", "0")
    program = (
        "import sys; from vaultkit.vault import Vault;"
        f"Vault.open(sys.argv[1]).search({QUESTION!r}); sys.exit('numpy' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, folder], check=True)


def test_a_note_that_gains_a_paragraph_has_only_that_embedded(model, folder, monkeypatch):
    with Vault.open(folder) as vault:
        vault.search(QUESTION)
        (folder / "Tax.md").write_text(f"{NOTES['Tax']}\n\nWe keep a parrot.")
        embedded, embed = [], model.embed
        monkeypatch.setattr(model, "embed", lambda self, text: embedded.append(text) or embed(self, text))
        assert any("We keep a parrot." in item.text for item in vault.gather(QUESTION).items)
    assert embedded == ["We keep a parrot.", QUESTION]


def test_only_the_words_of_a_drawing_are_embedded(model, folder, monkeypatch):
    with Vault.open(folder) as vault:
        vault.search(QUESTION)
        (folder / "Pen.excalidraw.md").write_text(
            "---\nexcalidraw-plugin: parsed\n---\n# Excalidraw Data\n## Text Elements\nA kennel ^a1b2c3d4\n\n"
            '%%\n## Drawing\n```json\n{"backgroundColor": "transparent"}\n```\n%%\n'
        )
        embedded, embed = [], model.embed
        monkeypatch.setattr(model, "embed", lambda self, text: embedded.append(text) or embed(self, text))
        vault.search(QUESTION)
    assert embedded == ["A kennel", QUESTION]
