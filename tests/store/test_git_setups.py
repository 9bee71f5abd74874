"""Vaults in repositories with filters, partial clones, sparse checkouts and several users."""

import os
import shutil
import subprocess
import sys

import pytest

from vaultkit import Vault, VaultError

ROT13 = "tr a-zA-Z n-za-mN-ZA-M"


def git(root, *args):
    command = ["git", "-C", root, "-c", "user.name=Test", "-c", "user.email=test@localhost", *args]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.strip()


def commit(root, files):
    for path, text in files.items():
        (root / path).parent.mkdir(exist_ok=True)
        (root / path).write_bytes(text.encode())
    git(root, "add", "-A")
    git(root, "commit", "-m", "by hand")
    return git(root, "rev-parse", "HEAD")


def set_up(root, kind="rot13"):
    if kind == "rot13":
        git(root, "config", "filter.rot13.clean", ROT13)
        git(root, "config", "filter.rot13.smudge", ROT13)
    elif not shutil.which(program := "git-lfs" if kind == "lfs" else kind):
        pytest.skip(f"needs {program}")
    else:
        git(root, *(("lfs", "install", "--local") if kind == "lfs" else ("crypt", "init")))
    commit(root, {".gitattributes": f"*.md filter={kind}\n"})


@pytest.fixture
def root(vault, tmp_path):
    return tmp_path / "vault"


@pytest.mark.parametrize("kind", ["rot13", "git-crypt", "lfs"])
def test_past_reads_as_the_files_did(vault, root, kind):
    plain = commit(root, {"Boat.md": "walrus\n"})
    set_up(root, kind)
    stored = commit(root, {"Boat.md": "narwhal\n", "Mast.md": "spruce\n"})
    commit(root, {"Boat.md": "dolphin\n", "Mast.md": "larch\n"})
    assert git(root, "rev-parse", "HEAD:Boat.md") != git(root, "hash-object", "--no-filters", "Boat.md")
    assert "walrus" in str(vault.at("Boat", when=plain))
    assert "narwhal" in str(vault.at("Boat", when=stored))
    assert "Boat" in str(vault.search("narwhal", when=stored))
    assert not vault.status().uncommitted
    doctor = [sys.executable, "-m", "vaultkit", "--vault", root, "doctor"]
    assert "sidecar: agrees" in subprocess.run(doctor, check=True, capture_output=True, text=True).stdout
    vault.forget("Boat")
    vault.undo()
    assert (root / "Boat.md").read_text() == "dolphin\n"
    (root / ".gitattributes").write_text("")
    git(root, "add", "--renormalize", ".")
    commit(root, {})
    assert "narwhal" in str(vault.at("Boat", when=stored))


def test_encoding_and_ident_are_undone(vault, root):
    commit(root, {".gitattributes": "Boat.md working-tree-encoding=ISO-8859-1\nMast.md ident\n"})
    past = commit(root, {"Boat.md": "Bj\u00f8rn\n", "Mast.md": "$Id: old $ spruce\n"})
    assert not vault.status().uncommitted
    assert "Bj\u00f8rn" in str(vault.at("Boat", when=past))
    assert f"$Id: {git(root, 'rev-parse', 'HEAD:Mast.md')} $" in str(vault.at("Mast", when=past))


@pytest.mark.parametrize("kind", ["rot13", "lfs"])
def test_sync_merges_what_the_files_say(vault, root, tmp_path, kind):
    set_up(root, kind)
    commit(root, {"Boat.md": "one\n\ntwo\n\nthree\n"})
    git(tmp_path, "init", "--bare", "--initial-branch=main", "remote")
    git(root, "remote", "add", "origin", (tmp_path / "remote").as_uri())
    git(root, "push", "-u", "origin", "main")
    shutil.copytree(root, other := tmp_path / "other")
    commit(other, {"Boat.md": "first\n\ntwo\n\nthree\n"})
    git(other, "push")
    commit(root, {"Boat.md": "one\n\ntwo\n\nlast\n"})
    subprocess.run([sys.executable, "-m", "vaultkit", "--vault", root, "sync"], check=True)
    assert (root / "Boat.md").read_text() == "first\n\ntwo\n\nlast\n"
    assert not git(root, "status", "--porcelain")


def test_clone_without_the_filter_shows_no_ciphertext_until_it_is_set_up(root, tmp_path):
    set_up(root)
    past = commit(root, {"Boat.md": "narwhal\n"})
    git(tmp_path, "clone", root, "clone")
    with Vault.open(clone := tmp_path / "clone") as other:
        for when in (None, past):
            with pytest.raises(VaultError, match="filter"):
                other.at("Boat", when=when)
        assert not other.status().uncommitted
        git(clone, "config", "filter.rot13.clean", ROT13)
        git(clone, "config", "filter.rot13.smudge", ROT13)
        assert "narwhal" in str(other.at("Boat", when=past))


@pytest.mark.parametrize("omitted", ["blob:none", "tree:0"])
def test_partial_clone_is_refused_with_a_remedy_that_works(root, tmp_path, omitted):
    past = commit(root, {"Boat.md": "narwhal\n"})
    commit(root, {"Boat.md": "dolphin\n"})
    git(root, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", f"--filter={omitted}", root.as_uri(), "clone")
    with Vault.open(tmp_path / "clone") as other:
        with pytest.raises(VaultError, match=r"partial clone.*git fetch --refetch --no-filter"):
            other.at("Boat", when=past)
        git(tmp_path / "clone", "fetch", "--refetch", "--no-filter")
        assert "narwhal" in str(other.at("Boat", when=past))


@pytest.mark.parametrize("patterns", [("--cone", "Boat"), ("--no-cone", "/*", "!/Garden/")])
def test_sparse_checkout_needs_the_whole_vault(vault, root, patterns):
    commit(root, {"Boat/Mast.md": "spruce\n", "Garden/Fern.md": "damp\n"})
    git(root, "sparse-checkout", "set", *patterns)
    with pytest.raises(VaultError, match="git sparse-checkout disable"):
        vault.status()
    git(root, "sparse-checkout", "add", "Garden")
    vault.jot("Varnish the mast")
    assert not vault.status().uncommitted


@pytest.mark.skipif(sys.platform == "win32", reason="needs file modes")
def test_shared_repository_stays_writable_for_the_group(vault, root):
    git(root, "config", "core.sharedRepository", "group")
    before = {each: each.stat().st_ino for each in (root / ".git").rglob("*")}
    vault.jot("Varnish the mast")
    made = [each for each in (root / ".git").rglob("*") if before.get(each) != each.stat().st_ino]
    assert root / ".git/index" in made
    for each in (*made, root / ".git/vaultkit", root / ".git/vaultkit/lock"):
        # As with git, nobody may write to an object.
        wanted = 0o040 if each.is_file() and "objects" in each.parts else 0o060
        assert each.stat().st_mode & wanted == wanted, each
    assert not (root / ".vaultkit").stat().st_mode & 0o022


@pytest.mark.skipif(sys.platform == "win32" or os.geteuid() != 0, reason="needs to give a folder away")
def test_git_decides_whether_another_users_repository_is_safe(root, tmp_path, monkeypatch):
    os.chown(root, 12345, -1)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    with pytest.raises(VaultError, match=r"--add safe\.directory"), Vault.open(root) as other:
        other.status()
    (tmp_path / "config").write_text("[safe]\ndirectory = *\n")
    with Vault.open(root) as other:
        other.jot("Varnish the mast")
        assert other.status().notes == 1


@pytest.mark.parametrize("kind", ["rot13", "git-crypt"])
def test_review_and_purge_see_through_a_filter(vault, root, tmp_path, kind):
    set_up(root, kind)
    past = commit(root, {"Boat.md": "narwhal\n"})
    commit(root, {"Boat.md": "narwhal\ndolphin\n"})

    def run(*words):
        command = [sys.executable, "-m", "vaultkit", "--vault", root, *words]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    assert "dolphin" in str(vault.blame("Boat"))
    assert "dolphin" in run("diff", past)
    vault.restore("Boat", past)
    assert (root / "Boat.md").read_text() == "narwhal\n"
    run("purge", "Boat", "--yes")
    assert not (root / "Boat.md").exists()
    assert not git(root, "log", "--all", "--", "Boat.md")
