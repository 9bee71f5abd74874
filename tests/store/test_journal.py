"""Real kills, failing disks and races. Faults are injected at the system calls that change the disk."""

import errno
import itertools
import os
import random
import shutil
import signal
import tempfile
import threading
import time
from pathlib import Path

import msgspec
import pygit2
import pytest
from pygit2.enums import ConfigLevel

from vaultkit.errors import VaultError
from vaultkit.store import Change, Message, Store, commits, create_repository, durable, git_index, objects

CALLS = ("fsync", "link", "rename", "replace", "unlink", "mkdir", "rmdir", "chmod", "utime", "libgit2")
# libgit2 makes its system calls out of our reach, so each of its writes counts as one.
LIBGIT2_WRITES = ((objects, "write_object"), (commits, "write_object"), (git_index.Rows, "write"))
FILES = {"edited.md": b"old", "gone/removed.md": b"removed"}
WRITE = {"edited.md": b"new", "gone/removed.md": None, "made/added.md": b"added"}
BEFORE = {**FILES, "gone": None}
AFTER = {"edited.md": b"new", "made": None, "made/added.md": b"added"}


def inject(patch, fault, when, calls=CALLS):
    """Runs `fault` just before the first call for which `when(number, name, arguments)` holds."""
    numbers, fired = itertools.count(), []

    def wrap(name, real):
        def call(*args, **options):
            if not fired and when(next(numbers), name, args):
                fired.append(name)
                fault()
            return real(*args, **options)

        return call

    for name in calls:
        for owner, attribute in LIBGIT2_WRITES if name == "libgit2" else [(os, name)]:
            patch.setattr(owner, attribute, wrap(name, getattr(owner, attribute)))
    return fired


def at_step(step):
    return lambda number, name, args: number == step


def renaming_onto(ending):
    return lambda number, name, args: name == "replace" and str(args[1]).endswith(ending)


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def fill_disk():
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


def recover(box):
    with box.store.lock():
        pass


@pytest.fixture
def copies(box, tmp_path, open_box):
    box.write(FILES)
    shutil.rmtree(box.root / ".git/hooks", ignore_errors=True)
    return (open_box(shutil.copytree(box.root, tmp_path / str(number))) for number in itertools.count())


@pytest.fixture
def killed(spawn, monkeypatch):
    """Whether the action, run in a child, was killed before it finished."""

    def run(action, when):
        status = spawn(lambda: (inject(monkeypatch, die, when), action()))()
        assert status in (0, -signal.SIGKILL)
        return status != 0

    return run


def test_kill_at_every_step_leaves_all_or_nothing(copies, killed):
    outcomes = []
    for step, box in enumerate(copies):
        old = box.store.head()
        if not killed(lambda box=box: box.write(WRITE), at_step(step)):
            break
        outcomes.append(box.store.head() != old)
        assert box.store.interrupted or box.contents() in (BEFORE, AFTER)
        recover(box)
        assert box.contents() == (AFTER if outcomes[-1] else BEFORE), step
        box.assert_sound()
        assert box.write({"next.md": b"next"})
    assert outcomes.count(False) > 20
    assert outcomes.count(True) > 3


def test_kill_at_every_step_of_recovery(copies, killed):
    for step, box in enumerate(copies):
        assert killed(lambda box=box: box.write(WRITE), renaming_onto("main"))
        again = killed(lambda box=box: recover(box), at_step(step))
        recover(box)
        assert box.contents() == BEFORE, step
        box.assert_sound()
        if not again:
            break
    assert step > 10


def test_kill_during_a_write_that_needs_no_commit(copies, killed):
    outcomes = set()
    for step, box in enumerate(copies):
        box.save("edited.md", b"by hand")
        box.save("untracked.md", b"u")
        before = box.contents()
        if not killed(lambda box=box: box.write({"edited.md": b"old", "untracked.md": None}), at_step(step)):
            break
        recover(box)
        outcomes.add([before, BEFORE].index(box.contents()))
    assert outcomes == {0, 1}


@pytest.mark.parametrize("ref", [None, "refs/vaultkit/proposals/x"])
def test_kill_before_a_snapshot_or_proposal_lands(box, killed, ref):
    box.save("a.md", b"a")
    if ref:
        assert killed(lambda: box.write({"a.md": b"b"}, ref=ref), renaming_onto("/x"))
    else:
        assert killed(lambda: box.store.snapshot(["a.md"], Message("m")), renaming_onto("main"))
    assert box.store.hand_edits() == ["a.md"]
    assert (box.locks(), box.store.refs("refs/"), box.contents()) == ([], {}, {"a.md": b"a"})


def test_kills_at_random_moments_lose_no_acknowledged_write(box, spawn, tmp_path):
    box.write({"a.md": b"0", "b.md": b"0"})
    receipts = tmp_path / "receipts"
    receipts.touch()

    def count_up(delay):
        box.store = Store(box.root)
        box.store.check_writable([])
        threading.Timer(delay, die).start()
        while True:
            number = b"%d" % (int(box.store.read("a.md")) + 1)
            commit = box.write({"a.md": number, "b.md": number})
            with receipts.open("a") as stream:
                stream.write(commit + "\n")

    choose = random.Random(4)
    for _ in range(200):
        delay = choose.uniform(0, 0.025)
        assert spawn(lambda delay=delay: count_up(delay))() == -signal.SIGKILL
        recover(box)
        number = box.store.file_at(box.store.head(), "a.md")
        assert box.contents() == {"a.md": number, "b.md": number}
    assert set(receipts.read_text().split()) <= set(box.git("rev-list", "HEAD").split())
    box.assert_sound()


def test_kill_inside_libgit2s_write_of_the_index_leaves_no_lock(copies, killed):
    box = next(copies)
    assert killed(lambda: box.write(WRITE), renaming_onto("edited.md"))
    box.save(".git/vaultkit/index.lock", b"DIRC")
    recover(box)
    box.assert_sound()
    assert box.write(WRITE)


def test_journal_of_the_first_release_is_settled(copies, killed):
    box = next(copies)
    assert killed(lambda: box.write(WRITE), renaming_onto("main"))
    file = box.store.own_dir / "journal"
    mark, _, packed = file.read_bytes().partition(b"\n")
    intent = msgspec.msgpack.decode(packed)

    def row(entry):
        return bytes(24) + entry[0].to_bytes(4) + bytes(12) + bytes.fromhex(entry[1]) if entry else b""

    intent["rows"] = {path: list(map(row, pair)) for path, pair in intent.pop("entries").items()}
    file.write_bytes(mark + b"\n" + msgspec.msgpack.encode(intent))
    recover(box)
    assert box.contents() == BEFORE
    box.assert_sound()


def test_recovery_keeps_later_hand_edits(copies, killed):
    box = next(copies)
    assert killed(lambda: box.write(WRITE), renaming_onto("main"))
    edits = dict.fromkeys(WRITE, b"typed after the crash")
    for path, data in edits.items():
        box.save(path, data)
    recover(box)
    assert box.contents() == {**edits, "gone": None, "made": None}
    assert box.store.hand_edits() == sorted(edits)


def test_recovery_keeps_what_the_person_has_committed_since(copies, killed):
    box = next(copies)
    assert killed(lambda: box.write(WRITE), renaming_onto("main"))
    for lock in ("index.lock", "refs/heads/main.lock"):
        (box.root / ".git" / lock).unlink()
    box.git("commit", "-m", "what I found")
    recover(box)
    assert box.store.read("edited.md") == b"new"
    box.assert_sound()


def test_recovery_leaves_locks_that_are_not_ours(copies, killed):
    box = next(copies)
    assert killed(lambda: box.write(WRITE), renaming_onto("edited.md"))
    for lock in ("index.lock", "refs/heads/main.lock"):
        (box.root / ".git" / lock).unlink()
        box.save(f".git/{lock}", b"")
    recover(box)
    assert (box.contents(), box.locks()) == (BEFORE, ["index.lock", "main.lock"])


def test_full_disk_at_every_step_changes_nothing(copies, monkeypatch):
    for step, box in enumerate(copies):
        recover(box)
        old = box.store.head()
        with monkeypatch.context() as patch:
            fired = inject(patch, fill_disk, at_step(step), calls=("fsync", "rename", "replace", "libgit2"))
            try:
                box.write(WRITE)
                code = None
            except VaultError as error:
                code = error.code
        if not fired:
            break
        assert code == "io"
        assert (box.contents(), box.store.head()) == (BEFORE, old), step
        box.assert_sound()
    assert step > 20


def test_a_commit_that_can_be_neither_flushed_nor_taken_back_is_no_error(copies, monkeypatch):
    box = next(copies)
    old, lock = box.store.head(), box.root / ".git/refs/heads/main.lock"
    inject(monkeypatch, lambda: (lock.touch(), fill_disk()), lambda *_: box.store.head() != old, ["fsync"])
    assert box.write(WRITE) == box.store.head() != old
    lock.unlink()
    assert box.contents() == AFTER
    box.assert_sound()


def test_a_flush_empties_the_drives_cache_on_macos(tmp_path, monkeypatch):
    fcntl = pytest.importorskip("fcntl")
    requests = []
    with monkeypatch.context() as patch:
        patch.setattr("sys.platform", "darwin")
        patch.setattr(fcntl, "F_FULLFSYNC", 51, raising=False)
        patch.setattr(fcntl, "fcntl", lambda descriptor, request: requests.append(request))
        with durable.Batch() as batch:
            batch.create(str(tmp_path / "a"), [b"a"])
            batch.create(str(tmp_path / "b"), [b"b"])
        durable.sync_folders([str(tmp_path)])
    assert requests == [51, 51]


def sharing_violation():
    raise PermissionError(errno.EACCES, "Access is denied")


def test_a_file_that_is_open_for_a_moment_stops_no_step(copies, monkeypatch):
    for step, box in enumerate(copies):
        with monkeypatch.context() as patch:
            fired = inject(patch, sharing_violation, at_step(step), calls=("rename", "replace", "unlink"))
            box.write(WRITE)
        assert box.contents() == AFTER, step
        box.assert_sound()
        if not fired:
            break
    assert step > 10


@pytest.mark.parametrize("path", ["edited.md", "gone/removed.md", ".git/index", ".git/refs/heads/main"])
def test_a_file_that_stays_open_is_named_as_the_cause(copies, monkeypatch, path):
    box = next(copies)
    held = str(box.store.root / path)

    def unless_held(real):
        return lambda *files: sharing_violation() if held in files else real(*files)

    monkeypatch.setattr(durable, "_IN_USE_SECONDS", 0.05)
    for name in ("rename", "replace"):
        monkeypatch.setattr(os, name, unless_held(getattr(os, name)))
    error = box.refusal(lambda: box.write(WRITE))
    assert error.code == "busy"
    assert f"another program has {held} open" in error.message


def test_a_save_while_we_wait_for_the_file_is_kept(copies, monkeypatch):
    box = next(copies)

    def save_and_refuse():
        box.save("aside", b"saved")
        os.rename(box.root / "aside", box.root / "edited.md")
        sharing_violation()

    inject(monkeypatch, save_and_refuse, renaming_onto("edited.md"))
    with pytest.raises(VaultError, match="has changed"):
        box.write(WRITE)
    assert box.contents() == BEFORE | {"edited.md": b"saved"}


def test_file_too_large_for_the_disk_is_refused(copies, spawn):
    resource = pytest.importorskip("resource")
    box = next(copies)

    def write():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
        assert box.refusal(lambda: box.write(WRITE | {"made/big.md": b"x" * 50_000})).code == "io"

    assert spawn(write)() == 0
    box.assert_sound()


@pytest.mark.parametrize("count", [1, 100])
def test_objects_too_large_for_the_disk_are_refused(copies, spawn, count):
    resource = pytest.importorskip("resource")
    box, noise = next(copies), random.Random(1)
    files = {f"{number}.png": noise.randbytes(50_000) for number in range(count)}

    def write():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))
        assert box.refusal(lambda: box.write(files)).code == "io"

    assert spawn(write)() == 0
    assert [*box.root.glob(".git/objects/**/tmp*"), *box.root.glob(".git/fast_import*")] == []
    box.assert_sound()


def test_disk_without_hard_links(copies, monkeypatch):
    def link(*args):
        raise OSError(errno.EPERM, "no links")

    box = next(copies)
    monkeypatch.setattr(os, "link", link)
    inject(monkeypatch, fill_disk, renaming_onto("main"))
    assert box.refusal(lambda: box.write(WRITE)).code == "io"
    box.write(WRITE)
    assert box.contents() == AFTER
    box.assert_sound()


def test_read_only_folder_and_read_only_vault(box, spawn, open_box):
    box.write({"loads.md": b"every module while the interpreter's files can still be read"})

    def as_ordinary_user():
        if os.getuid() == 0:
            os.setgid(65534)
            os.setuid(65534)
        with tempfile.TemporaryDirectory() as folder:
            os.environ["HOME"] = folder
            for level in (ConfigLevel.GLOBAL, ConfigLevel.XDG):
                pygit2.settings.search_path[level] = folder
            create_repository(Path(folder, "vault"))
            own = open_box(Path(folder, "vault"))
            head = own.write(FILES)
            (own.root / "gone").chmod(0o555)
            for files in (WRITE, {"edited.md": b"new", "gone/sub/new.md": b"x"}):
                error = own.refusal(lambda files=files: own.write(files))
                assert error.code == "io"
                assert "Permission denied" in error.message
            own.store.own_dir.chmod(0o555)
            assert not own.store.writable
            with own.store.lock():
                assert own.store.head() == head
            assert "read-only" in own.refusal(lambda: own.write({"a.md": b"a"})).message

    assert spawn(as_ordinary_user)() == 0


@pytest.mark.parametrize("moment", ["edited.md", "index"])
def test_editor_that_had_the_file_open_loses_nothing(copies, monkeypatch, moment):
    box = next(copies)
    with open(box.root / "edited.md", "ab", buffering=0) as editor:
        inject(monkeypatch, lambda: editor.write(b" and typed"), renaming_onto(moment))
        with pytest.raises(VaultError, match="has changed"):
            box.write(WRITE)
    assert box.contents() == BEFORE | {"edited.md": b"old and typed"}
    assert box.git("status", "--porcelain") == " M edited.md"


def test_commit_by_plain_git_during_planning_becomes_the_parent(copies, monkeypatch):
    box = next(copies)
    inject(monkeypatch, lambda: box.commit_by_hand({"theirs.md": b"t"}), at_step(0), ["libgit2"])
    box.write(WRITE)
    assert box.git("log", "--format=%s").split("\n") == ["write", "by hand", "write"]
    assert box.contents() == AFTER | {"theirs.md": b"t"}
    box.assert_sound()


def test_processes_threads_an_editor_and_git_all_at_once(box, spawn):
    box.write({"Tally.md": b""})

    def append(store, name):
        for number in range(5):
            with store.lock():
                tally = store.read("Tally.md")
                store.commit({"Tally.md": Change(tally, tally + b"%s-%d\n" % (name, number))}, Message("add"))

    def writer(number):
        store = Store(box.root)
        thread = threading.Thread(target=append, args=(store, b"thread%d" % number))
        thread.start()
        append(store, b"process%d" % number)
        thread.join()

    def editor():
        store = Store(box.root)
        for number in range(10):
            box.save("Draft.md", b"%d" % number)
            store.snapshot(store.hand_edits(["Draft.md"]), Message("snapshot"))

    waits = [spawn(lambda number=number: writer(number)) for number in range(8)] + [spawn(editor)]
    for number in range(8):
        name = f"person-{number}.md"
        box.save(name, b"p")
        deadline = time.monotonic() + 60
        # git gives up at once on a held lock, and a person tries again.
        while not box.git("ls-tree", "HEAD", name):
            assert time.monotonic() < deadline
            box.git("add", name, check=False)
            box.git("commit", "-m", "person", check=False)
        box.git("status")
    assert [wait() for wait in waits] == [0] * 9
    lines = box.store.read("Tally.md").split()
    assert len(lines) == len(set(lines)) == 80
    assert box.git("log", "--format=%s", "--", "Tally.md").split() == ["add"] * 80 + ["write"]
    box.assert_sound()
