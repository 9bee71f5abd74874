"""Crashes, races and damage, through the whole stack. Children are forked, so that they start at once."""

import os
import random
import shutil
import signal
import sqlite3
import sys
import tempfile
import time
import traceback
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

import pytest
from pygit2 import settings
from pygit2.enums import ConfigLevel

from tests.by_hand import commit_all, git, names, on_disk, read, refused, save
from vaultkit import Vault, VaultError
from vaultkit.index import indexer

pytestmark = pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
forks = pytest.mark.skipif(sys.platform != "linux", reason="forks a process that has used threads")


def fork(work, *arguments):
    if child := os.fork():
        return child
    try:
        work(*arguments)
    except BaseException:
        os.write(2, traceback.format_exc().encode())
        os._exit(1)
    os._exit(0)


def succeeds(child, seconds=120):
    deadline = time.monotonic() + seconds
    while not (ended := os.waitpid(child, os.WNOHANG))[0]:
        if time.monotonic() > deadline:
            os.kill(child, signal.SIGKILL)
        time.sleep(0.01)
    return ended[1] == 0


@pytest.fixture
def root(tmp_path):
    """A closed vault. Filling it has imported all that a child will need."""
    with Vault.open(tmp_path / "vault") as vault:
        vault.note("Tally", "Counts.", folder="/")
        vault.note("Index", "See [[Tally]] and [[Wanderer]].", folder="/")
        vault.note("Wanderer", "Often renamed.", folder="/")
        vault.revise("Wanderer", rename="Wanderer 0")
        vault.supersede(vault.cite("Fact", "First.").path, "Second.", name="Fact 0")
        vault.undo(vault.as_agent().jot("Taken back.").commit)
        vault.search("counts")
    return vault.root


def write_until_killed(root, life, pipe):
    with Vault.open(root, agent=True) as vault:
        (wanderer,) = (note.path for note in vault.drill("Index").outgoing if note.name != "Tally")
        os.write(pipe, b"\n")
        for number in count(life // 2):
            tag = f"{life}x{number}"
            match number % 6:
                case 0:
                    written = vault.jot(f"Spotted {tag}", initiative=f"trip {tag}")
                case 1:
                    written = vault.edit("Tally", append=f"- {tag}")
                case 2:
                    wanderer = (written := vault.revise(wanderer, rename=f"Wanderer {tag}")).path
                case 3:
                    (fact,) = vault.find(type="reference").items
                    written = vault.supersede(fact.path, f"Now {tag}.", name=f"Fact {tag}")
                case 4:
                    written = vault.undo(vault.note(f"Mistake {tag}", "Oops.").commit)
                case _:
                    vault.search("spotted")
                    continue
            os.write(pipe, f"{written.commit}\n".encode())


@forks
def test_sigkill_at_200_random_moments_loses_no_reply_and_shows_no_half_verb(root):
    dice, acknowledged, cut_short = random.Random(4), set(), 0
    for life in range(1, 201):
        reading, writing = os.pipe()
        child = fork(write_until_killed, root, life, writing)
        os.close(writing)
        with open(reading) as replies:
            # Half of them die in their first write, and half after it, whatever the machine's speed.
            began = replies.readline() and time.monotonic()
            if life % 2:
                acknowledged.add(replies.readline().strip())
                duration = min(time.monotonic() - began, 0.5)
            time.sleep(dice.uniform(0, duration))
            os.kill(child, signal.SIGKILL)
            assert os.waitpid(child, 0)[1] == signal.SIGKILL
            acknowledged.update(replies.read().split())
        cut_short += (root / ".git" / "vaultkit" / "journal").exists()
        # Every other wreck is left for the next writer to find.
        if life % 4 < 2:
            with Vault.open(root) as vault:
                assert len(vault.drill("Index").outgoing) == 2
                assert vault.find(type="reference").total == 1
                assert git(vault, "status", "--porcelain") == ""

    assert cut_short >= 10
    assert acknowledged <= set(git(root, "rev-list", "HEAD").split())
    git(root, "fsck", "--strict")
    with Vault.open(root) as vault:
        assert vault.jot("Still writable.").commit
        assert not [item for item in vault.audit().items[:-1] if item.verb is None]
        assert vault.initiatives().total == vault.search("spotted").total
        survivor = everything(vault)
        shutil.rmtree(root / ".vaultkit")
        assert everything(vault) == survivor


def everything(vault):
    middle = vault.audit().items[3].commit
    found = (vault.search(word, valid_at="any", limit=999) for word in ("counts", "spotted", "now"))
    return (
        [sorted(names(each)) for each in found],
        vault.find(valid_at="any").items,
        vault.find(when=middle).items,
        vault.history("Tally").items,
    )


@forks
def test_eight_processes_an_editor_and_a_persons_git_lose_nothing(root):
    rounds = range(5)

    def patiently(verb, *values, **named):
        """`busy` and `stale` write nothing, and say to try again."""
        while True:
            try:
                return verb(*values, **named)
            except VaultError as error:
                if error.code not in ("busy", "stale"):
                    raise

    def agent(me):
        with Vault.open(root, agent=True, actor=f"agent {me}", watch=me < 2) as vault:
            for number in rounds:
                patiently(vault.edit, "Tally", append=f"- w{me}x{number}")
                patiently(vault.note, f"Note {me}-{number}", "Made in a crowd.")
                assert names(patiently(vault.search, f'"w{me}x{number}"')) == ["Tally"]

    def editor():
        for number in range(40):
            (aside := root / ".Essay.tmp").write_text(f"Draft {number}\n")
            aside.replace(root / "Essay.md")
            time.sleep(0.02)

    def person():
        for number in rounds:
            path = f"Mine {number}.md"
            (root / path).write_text("By hand.\n")
            # Git does not wait for a lock, so the person tries again.
            while not git(root, "log", "--format=%H", "--", path):
                git(root, "add", path, check=False)
                git(root, "commit", "-qm", f"Mine {number}", check=False)

    children = [*(fork(agent, me) for me in range(8)), fork(editor), fork(person)]

    assert all(list(map(succeeds, children)))
    with Vault.open(root) as vault:
        lines = [line for line in read(vault, "Tally.md").splitlines() if line.startswith("- ")]
        assert sorted(lines) == [f"- w{me}x{number}" for me in range(8) for number in rounds]
        assert vault.search("crowd").total == vault.audit(verb="edit").total == 40
        assert vault.search('"by hand"').total == 5
        assert vault.at("Essay").body == "Draft 39\n"
        assert git(vault, "status", "--porcelain") in ("", "?? Essay.md", " M Essay.md")
        assert not git(vault, "log", "--diff-filter=D", "--", "Mine*", "*Note *")
    git(root, "fsck", "--strict")


def garble(file):
    file.write_bytes(random.Random(1).randbytes(max(file.stat().st_size, 64)))


def garble_the_end(file):
    data = file.read_bytes()
    file.write_bytes(data[: len(data) // 3] + random.Random(1).randbytes(len(data) - len(data) // 3))


def truncate(file):
    os.truncate(file, file.stat().st_size // 2)


def empty(file):
    file.write_bytes(b"")


@pytest.mark.parametrize("harm", [garble, garble_the_end, truncate, empty, Path.unlink])
@pytest.mark.parametrize("files", ["current", "*/catalog.db", "*/text/meta.json", "*/text/[!.m]*"])
def test_a_damaged_sidecar_builds_itself_anew(root, files, harm):
    with Vault.open(root) as vault:
        before = everything(vault)
    for file in (harmed := list(root.glob(f".vaultkit/{files}"))):
        harm(file)

    assert harmed
    with Vault.open(root) as vault:
        assert everything(vault) == before


@pytest.mark.parametrize("harm", [garble, garble_the_end])
def test_a_write_on_a_damaged_sidecar_happens_once(root, harm):
    harm(next(root.glob(".vaultkit/*/catalog.db")))
    with Vault.open(root) as vault:
        vault.edit("Tally", append="Once.")
        assert vault.at("Tally").body.count("Once.") == vault.audit(verb="edit").total == 1


def test_damage_that_only_the_test_of_validity_meets_is_mended_too(vault):
    vault.cite("Office", "Lisbon")
    vault.supersede("Office", "Porto", name="New office")
    vault.close()
    (catalog,) = vault.root.glob(".vaultkit/*/catalog.db")
    with closing(sqlite3.connect(catalog)) as db:
        [(page,)] = db.execute("SELECT rootpage FROM sqlite_schema WHERE name = 'versions_content'")
        [(size,)] = db.execute("PRAGMA page_size")
    with catalog.open("r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * size)
    with Vault.open(vault.root) as reopened:
        assert names(reopened.find()) == ["New office"]
    assert not catalog.exists()


def test_a_sidecar_of_an_older_vaultkit_is_replaced(root, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr(indexer, "CATALOG_SCHEMA", 0)
        with Vault.open(root) as vault:
            before = everything(vault)
    (catalog,) = root.glob(".vaultkit/*/catalog.db")
    db = sqlite3.connect(catalog)
    db.executescript("ALTER TABLE versions RENAME COLUMN layer TO level")
    db.close()

    with Vault.open(root) as vault:
        assert everything(vault) == before
    assert not catalog.exists()


def test_a_sidecar_from_a_backup_catches_up(root, tmp_path):
    shutil.copytree(root / ".vaultkit", tmp_path / "backup")
    with Vault.open(root) as vault:
        vault.jot("Spotted later.")
        vault.forget("Index")
        before = everything(vault)
    shutil.rmtree(root / ".vaultkit")
    shutil.copytree(tmp_path / "backup", root / ".vaultkit")
    with Vault.open(root) as vault:
        assert everything(vault) == before


@contextmanager
def no_file_beyond(size):
    """As a full disk does, the system refuses to let a file grow."""
    import resource

    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    unlimited = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, unlimited[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, unlimited)


@pytest.mark.parametrize("room", [0, 300, 5000, 40_000, 70_000, 400_000])
@forks
def test_without_room_a_write_happens_whole_or_not_at_all_and_the_next_one_works(root, room):
    def work():
        with Vault.open(root) as vault:
            vault.status()
            before, written = on_disk(vault), None
            with no_file_beyond(room):
                try:
                    written = vault.revise("Tally", body="counts " * 9000, rename="Sum")
                    vault.search("counts")
                except VaultError as error:
                    assert error.code == "io", error
            assert bool(written) == (on_disk(vault) != before)
            assert git(vault, "status", "--porcelain") == ""
            assert vault.jot("Room again.").commit
            assert names(vault.search("counts")) == ["Sum" if written else "Tally"]
            assert len(vault.drill("Index").outgoing) == 2

    assert succeeds(fork(work))


@pytest.fixture
def as_its_owner(root):
    """Runs a function on a copy of the vault, as a user whom permissions bind, which root is not."""
    home = Path(tempfile.mkdtemp())
    shutil.copytree(root, home / "vault")
    nobody = 65534 if os.geteuid() == 0 else None
    for entry in (home, *home.rglob("*")) if nobody else ():
        os.chown(entry, nobody, nobody)

    def child(work):
        os.environ["HOME"] = str(home)
        # libgit2 has remembered the parent's home.
        for level in (ConfigLevel.GLOBAL, ConfigLevel.XDG):
            settings.search_path[level] = str(home)
        if nobody:
            os.setgid(nobody)
            os.setuid(nobody)
        work(home / "vault")

    yield lambda work: succeeds(fork(child, work))
    for folder in home.rglob("*/"):
        with suppress(OSError):
            folder.chmod(0o755)
    shutil.rmtree(home)


@forks
def test_a_read_only_vault_is_read_and_refuses_writes(as_its_owner):
    def work(root):
        for entry in (root, *root.rglob("*")):
            entry.chmod(0o555 if entry.is_dir() else 0o444)
        with Vault.open(root) as vault:
            assert names(vault.search("counts")) == ["Tally"]
            assert vault.history("Wanderer 0").total == 2
            assert vault.status().uncommitted == []
            with refused(vault, "io", "read-only"):
                vault.edit("Tally", append="No.")

    assert as_its_owner(work)


@forks
def test_a_read_only_folder_stops_the_whole_verb(as_its_owner):
    def work(root):
        with Vault.open(root) as vault:
            save(vault, "locked/List.md", "See [[Tally]].\n")
            commit_all(vault)
            (root / "locked").chmod(0o555)
            with refused(vault, "io", "locked"):
                vault.revise("Tally", rename="Sum")
            assert git(vault, "status", "--porcelain") == ""
            assert vault.edit("Tally", append="Fine.").commit

    assert as_its_owner(work)
