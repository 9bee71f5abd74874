import hashlib
import re

import msgspec
import pytest

from tests.by_hand import names, refused, save
from vaultkit import Vault


@pytest.fixture
def shelf(vault):
    save(
        vault,
        "Books/Emma.md",
        '---\nrating: 6\nauthor: ["[[Jane Austen]]"]\nread: 2024-05-01T09:30\nedition: "1.10"\n---\n',
    )
    save(
        vault,
        "Books/Dune.md",
        "---\nRating: 10\nauthor: Frank Herbert\nread: 2 March 2025\n---\n#space/desert\n",
    )
    save(vault, "Books/Old/Beowulf.md", "---\nrating:\n---\n")
    save(vault, "Books/cover.png", b"\x89PNG")
    return vault


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ({"author": "jane austen"}, ["Emma"]),
        ({"author": {"contains": "herb"}}, ["Dune"]),
        ({"rating": {"greater": 6}}, ["Dune"]),
        ({"rating": {"greater": "5", "less": 7}}, ["Emma"]),
        ({"read": {"less": "2025-01-01"}}, ["Emma"]),
        ({"read": {"less": "today", "greater": "-36500d"}}, ["Dune", "Emma"]),
        ({"read": "2024-05-01"}, ["Emma"]),
        ({"edition": "1.1"}, []),
        ({"rating": {"exists": False}}, ["Beowulf"]),
        ({"tags": "space", "layer": "warm"}, ["Dune"]),
    ],
)
def test_find_by_property(shelf, where, expected):
    assert names(shelf.find(where=where)) == expected


def test_find_shows_numbers_as_they_are_spelt(vault):
    save(vault, "Quay.md", "---\nZip: 01234\nberths: 5\nplace: {room: 007}\n---\nversion:: 1.10\n")
    found = vault.find(fields=["zip", "berths", "place.room", "version"])
    assert "zip: 01234 · berths: 5 · place.room: 007 · version: 1.10" in str(found)
    assert found.items[0].properties["zip"] == 1234 and "berths" not in found.items[0].spellings


def test_find_sorts_pages_and_adds_fields(shelf):
    found = shelf.find(sort="-rating", fields=["rating"], limit=2)
    assert [(item.name, item.properties) for item in found.items] == [
        ("Dune", {"rating": 10}),
        ("Emma", {"rating": 6}),
    ]
    assert "2 of 3 (offset=2 for more)" in str(found)
    assert names(shelf.find(sort="rating", offset=2)) == ["Beowulf"]


def test_find_lists_a_folder(shelf):
    found = shelf.find(folder="books/")
    assert (found.total, found.folders, found.attachments) == (3, ["Books/Old"], ["Books/cover.png"])


def test_dates_and_numbers_in_properties_survive_json(vault):
    save(vault, "Cellar.md", "---\nopened: 2025-11-03\ntags: [2025-11-03, 42, cellar]\n---\nQuince jam.\n")
    assert msgspec.to_builtins(vault.at("Cellar"))["properties"]["opened"] == "2025-11-03"
    assert names(vault.search("quince", tag="cellar")) == ["Cellar"]


def test_at_reads_by_id_path_name_or_alias(vault):
    file = save(
        vault, "a/Cafe\u0301.md", "---\nid: c-1\naliases: [Bistro]\n---\nOpen.\n\n## Hours\nTo six.\n"
    )
    for name in ("C-1", "a/café.md", "CAFÉ", "bistro", "[[Café]]"):
        assert vault.at(name).hash == hashlib.sha256(file.read_bytes()).hexdigest()
    assert vault.at("Bistro", heading="hours").body == "## Hours\nTo six.\n"


def test_following_the_offsets_of_a_cut_reply_gives_the_whole_body(vault):
    body = "# Top\n" + "灯 lantern " * 3000
    save(vault, "Long.md", body)
    parts, offset = [], 0
    while offset is not None:
        reply = vault.at("Long", offset=offset).reply(8192)
        assert len(reply.encode()) <= 8192
        part, cut, rest = reply.partition("\n\n")[2].partition("\n… cut at")
        parts.append(part)
        offset = int(re.search(r"offset=(\d+)", rest)[1]) if cut else None
    assert len(parts) > 3 and "".join(parts) == body


def test_ignored_files_and_templates_are_no_notes(vault):
    save(vault, "vaultkit.toml", 'format = 1\nignore = ["Archive/"]\n')
    for path in ("Archive/Old.md", "templates/Day.md", ".trash/Gone.md", "Kept.md"):
        save(vault, path, "sphagnum\n")
    assert names(vault.search("sphagnum")) == ["Kept"]
    assert vault.at("Day").type == "template"


def test_a_read_of_a_missing_folder_is_empty_and_makes_nothing(tmp_path):
    with Vault.open(tmp_path / "none") as vault:
        found = vault.search("anything")
        assert (found.total, vault.status().uncommitted) == (0, [])
        assert "There is no vault" in str(found)
        assert not vault.root.exists()
        vault.jot("Now there is anything.")
        assert vault.search("anything").total == 1


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("format = 2", "Upgrade"),
        ("format = ", "cannot be read"),
        ('timezone = "Mars/Base"', "no time zone"),
        ('[acess]\n"Diary/**" = "hidden"', "acess"),
        ('[access]\n"Diary/**" = "secret"', "secret"),
        ("ignore = ['Archive\\']", "between folders"),
        ('[folders]\nmemory = "../out"', "inside the vault"),
    ],
)
def test_a_config_that_cannot_be_followed_is_refused(vault, config, cause):
    save(vault, "vaultkit.toml", config)
    with refused(vault, "format", cause):
        vault.find()


def test_an_empty_list_says_that_an_initiative_narrowed_it(shelf):
    shelf.jot("Started.", initiative="app")
    assert "initiative=* reads all" in str(shelf.find(folder="Books", initiative="app"))
    assert shelf.status(initiative="app").notes == 5


def test_a_sharp_s_is_found_in_folders_types_and_initiatives(vault):
    vault.note("Plan", "x", type="Maßnahme", folder="Fußball", initiative="Straße")
    for narrowing in (
        {"folder": "Fußball"},
        {"type": "Maßnahme"},
        {"type": "maßnahme", "initiative": "Straße"},
    ):
        assert names(vault.find(**narrowing)) == ["Plan"]


@pytest.mark.parametrize("folder", ["!Private", "#Diary"])
def test_a_rule_may_name_a_folder_that_starts_with_a_sign(vault, agent, folder):
    save(vault, "vaultkit.toml", f'[access]\n"{folder}/**" = "hidden"\n')
    save(vault, f"{folder}/Day.md", "x\n")
    assert (vault.find().total, agent.find().total) == (1, 0)
