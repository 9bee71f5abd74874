import os

import pytest

from tests.by_hand import commit_all, refused, save
from vaultkit import Vault

MEMBER = '---\ninitiatives: ["[[Boat]]"]\n{}---\n{}'
FILES = {
    "Boat.md": "---\ntype: initiative\nincludes: [logs/]\n---\n",
    "boat/Hull.md": "\ufeff"
    + MEMBER.format("", "![[hull.png]] [[Plan.canvas]] [[Bread]]").replace("\n", "\r\n"),
    "boat/Old mast.md": MEMBER.format("valid_to: 2020-01-01\n", "Gone."),
    "logs/May.md": "Sailed.",
    "Plan.canvas": '{"nodes":[{"type":"file","file":"files/deck.pdf"}]}',
    "files/hull.png": b"\x89PNG\0first",
    "files/deck.pdf": b"%PDF\0",
}
ELSEWHERE = {"Bread.md": "![[loaf.png]]", "files/loaf.png": b"\0"}


@pytest.fixture(autouse=True)
def boat(vault):
    for path, content in (FILES | ELSEWHERE).items():
        save(vault, path, content)
    return commit_all(vault)


@pytest.fixture
def exports(vault, tmp_path):
    settings = '[folders]\nexport = "../exports"\n[access]\n"logs/**" = "hidden"\n"*.pdf" = "hidden"\n'
    save(vault, "vaultkit.toml", settings + '"Bread.md" = "hidden"\n')
    return tmp_path / "exports"


def held(folder):
    files = (file for file in folder.rglob("*") if file.is_file() and file.parent.name != ".obsidian")
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def as_bytes(files):
    return {path: data.encode() if isinstance(data, str) else data for path, data in files.items()}


def test_an_initiative_leaves_with_its_attachments_valid_or_not(vault, tmp_path):
    done = vault.export(tmp_path / "out", initiative="Boat")
    assert held(tmp_path / "out") == as_bytes(FILES)
    assert (done.notes, done.attachments, done.left_behind) == (4, 3, ["Bread.md"])
    assert (tmp_path / "out" / ".obsidian").is_dir()


def test_without_an_initiative_everything_but_the_settings_leaves(vault, tmp_path):
    vault.export(tmp_path / "out")
    assert held(tmp_path / "out") == as_bytes(FILES | ELSEWHERE)


def test_an_export_of_the_past_has_that_days_notes_and_attachments(vault, boat, tmp_path):
    save(vault, "files/hull.png", b"\x89PNG\0second")
    (vault.root / "files/deck.pdf").unlink()
    commit_all(vault)
    vault.revise("Hull", rename="Keel")
    vault.jot("Later.", initiative="Boat")
    vault.export(tmp_path / "out", initiative="Boat", when=boat)
    assert held(tmp_path / "out") == as_bytes(FILES)


def test_an_export_of_the_past_names_the_attachments_that_git_lacked(vault, agent, exports):
    save(vault, "Sail.md", "![[sail.png]] ![[rig.pdf]] [[Later]] ![[nowhere.png]]")
    then = commit_all(vault)
    for path in ("files/sail.png", "files/rig.pdf", "Later.md"):
        save(vault, path, "So.")
    assert vault.export(exports / "mine", when=then).missing == ["files/rig.pdf", "files/sail.png"]
    assert "rig.pdf" not in (said := str(agent.export("theirs", when=then))) and "files/sail.png" in said


def test_an_export_imports_into_another_vault_and_not_again_into_its_own(vault, tmp_path):
    vault.export(tmp_path / "out", initiative="Boat")
    assert vault.import_(tmp_path / "out").commit is None
    with Vault.open(tmp_path / "other") as other:
        other.import_(tmp_path / "out")
        assert other.find(initiative="Boat", valid_at="any").total == 4


def test_it_writes_neither_into_the_vault_nor_among_files(vault, tmp_path):
    for inside in (vault.root, vault.root / "out", vault.root / ".git" / "out"):
        with refused(vault, "forbidden", "inside the vault"):
            vault.export(inside)
    (tmp_path / "full").mkdir()
    (tmp_path / "full" / "Boat.md").write_bytes(b"mine")
    for used in (tmp_path / "full", tmp_path / "full" / "Boat.md"):
        with refused(vault, "exists"):
            vault.export(used)
    assert held(tmp_path / "full") == {"Boat.md": b"mine"}


def test_nothing_to_export_makes_no_folder(vault, tmp_path):
    for arguments in ({"initiative": "Canoe"}, {"when": "2001-01-01"}):
        with refused(vault, "not_found"):
            vault.export(tmp_path / "out", **arguments)
    assert not (tmp_path / "out").exists()


def test_an_agent_needs_a_configured_folder(vault, agent, tmp_path):
    with refused(vault, "forbidden", "not set"):
        agent.export(tmp_path / "out")


def test_an_agent_exports_only_what_it_may_see(agent, exports):
    done = agent.export("boat", initiative="Boat")
    assert held(exports / "boat").keys() == FILES.keys() - {"logs/May.md", "files/deck.pdf"}
    assert (done.notes, done.left_behind) == (3, [])


def test_an_agent_stays_under_the_export_folder(vault, agent, exports, tmp_path):
    exports.mkdir()
    paths = ["../out", tmp_path / "out", tmp_path / "exports-old", ".", ".config/out"]
    if os.name != "nt":
        (exports / "door").symlink_to(tmp_path)
        paths.append("door/out")
    for path in paths:
        with refused(vault, "forbidden"):
            agent.export(path)
    assert sorted(os.listdir(tmp_path)) == ["exports", "vault"]
    with refused(vault, "forbidden", "read-only"):
        vault.as_agent(read_only=True).export("boat")
