"""Under a watcher, a read sees every save that came before it."""

import errno
import os
import random
import shutil
import sys
import time

import pytest
from watchdog.events import FileCreatedEvent, FileSystemEventHandler
from watchdog.observers import Observer

from tests.by_hand import git, names, save
from tests.features.watching.test_background import eventually
from vaultkit import Vault
from vaultkit.index.watcher import Watcher
from vaultkit.store import Store


@pytest.fixture(autouse=True)
def no_periodic_sweep(monkeypatch):
    monkeypatch.setattr("vaultkit.features.watching.background._SWEEP_SECONDS", 3600)


@pytest.fixture
def watched(tmp_path):
    with Vault.open(tmp_path / "vault", watch=True) as vault:
        vault.status()
        yield vault


@pytest.fixture
def scanned(monkeypatch):
    """The folders that were listed; "" is a sweep. The barrier's time is generous, for a busy machine."""
    monkeypatch.setattr("vaultkit.index.watcher._BARRIER_SECONDS", 0.3)
    scan, folders = Store.scan, []
    monkeypatch.setattr(Store, "scan", lambda store, folder="": folders.append(folder) or scan(store, folder))
    return folders


def found(vault):
    return sorted(hit.path for hit in vault.search("gorse", limit=200).items)


def on_disk(vault):
    return sorted(file.relative_to(vault.root).as_posix() for file in vault.root.rglob("*.md"))


@pytest.mark.parametrize("sidecar_elsewhere", [False, True])
def test_each_search_sees_the_save_just_before_it_mostly_without_a_sweep(
    tmp_path, monkeypatch, scanned, sidecar_elsewhere
):
    if sidecar_elsewhere:
        monkeypatch.setenv("VAULTKIT_INDEX_DIR", str(tmp_path / "sidecars"))
    with Vault.open(tmp_path / "vault", watch=True) as one, Vault.open(one.root, watch=True) as other:
        for number in range(60):
            save(one, "Gauge.md", f"reading{number}\n")
            assert names((one, other)[number % 2].search(f'"reading{number}"')) == ["Gauge"]
        assert 0 < scanned.count("") < 60
        assert git(one, "status", "--porcelain").strip() == "?? Gauge.md"
        assert (one.root / ".vaultkit").exists() != sidecar_elsewhere
    assert not list(tmp_path.rglob("barrier-*"))


def test_a_file_moved_out_of_the_vault_does_not_hold_up_later_events(watched, scanned, tmp_path):
    for number in range(10):
        save(watched, "Heath.md", "gorse\n").rename(tmp_path / f"{number}.md")
        assert found(watched) == []
    assert scanned.count("") < 5


@pytest.mark.filterwarnings("ignore:Callback with id")  # watchdog, when a folder comes back at once
def test_searches_follow_random_saves_moves_and_removals(watched, tmp_path):
    chance, root = random.Random(7), watched.root
    for step in range(60):
        files = [root / path for path in on_disk(watched)]
        folders = sorted({file.parent for file in files} - {root})
        outside = sorted(tmp_path.glob("out-*"))
        action = chance.choice(["save", "save", "nest", "rename", "out", "back", "remove"])
        chosen = chance.choice(chance.choice([files, folders]) or files or [None])
        if action == "rename" and chosen:
            chosen.rename(root / f"moved {step}{chosen.suffix}")
        elif action == "out" and chosen:
            chosen.rename(tmp_path / f"out-{step}{chosen.suffix}")
        elif action == "back" and outside:
            outside[0].rename(root / outside[0].name)
        elif action == "remove" and chosen:
            (shutil.rmtree if chosen.is_dir() else os.remove)(chosen)
        else:
            folder = root / f"new {step}/inner" if action == "nest" else chance.choice([root, *folders])
            save(watched, f"{folder.relative_to(root).as_posix()}/Note {step}.md", "gorse\n")
        assert found(watched) == on_disk(watched), (step, action)


def test_an_idle_vault_creates_no_files(watched):
    save(watched, "Heath.md", "gorse\n")
    assert found(watched) == ["Heath.md"]
    created, handler = [], FileSystemEventHandler()
    handler.on_created = lambda event: created.append(os.path.basename(event.src_path))
    with Observer() as observer:
        observer.schedule(handler, watched.root, recursive=True, event_filter=[FileCreatedEvent])
        time.sleep(0.8)
        save(watched, "End.md", "")
        eventually(lambda: "End.md" in created)
    assert created[0] == "End.md"


def test_without_events_every_read_sweeps(tmp_path, monkeypatch):
    monkeypatch.setattr("vaultkit.index.watcher.Watcher.dispatch", lambda *_: None)
    with Vault.open(tmp_path / "vault", watch=True) as vault:
        for number in range(3):
            save(vault, f"Note {number}.md", "gorse\n")
            assert found(vault) == on_disk(vault)


def test_with_the_repository_and_the_sidecar_outside_every_read_sweeps(vault, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("VAULTKIT_INDEX_DIR", str(tmp_path_factory.mktemp("sidecars")))
    vault.cite("Gate", "Painted blue.")
    root = save(vault, "inner/vaultkit.toml", "format = 1\n").parent
    with Vault.open(root, watch=True) as inner:
        for number in range(3):
            save(inner, f"Note {number}.md", "gorse\n")
            assert found(inner) == on_disk(inner)
    assert len(list(root.iterdir())) == 4


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the number of watched folders")
def test_a_folder_beyond_the_limit_on_watches_is_still_read(watched, monkeypatch):
    from watchdog.observers.inotify_c import InotifyFD

    add = InotifyFD.add_callback

    def limited(self, path, *rest):
        if b"beyond" in os.path.basename(path):
            raise OSError(errno.ENOSPC, "inotify watch limit reached")
        return add(self, path, *rest)

    monkeypatch.setattr(InotifyFD, "add_callback", limited)
    for number in range(3):
        save(watched, f"beyond/Note {number}.md", "gorse\n")
        assert found(watched) == on_disk(watched)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux watches each folder by itself")
def test_a_write_is_not_slowed_by_events_from_gits_objects_or_the_text_index(watched, monkeypatch):
    dispatch, heard = Watcher.dispatch, set()
    monkeypatch.setattr(
        Watcher, "dispatch", lambda it, event: heard.add(event.src_path) or dispatch(it, event)
    )
    written = watched.cite("Heath", "gorse").path
    assert found(watched) == [written]
    eventually(lambda: str(watched.root / written) in heard)
    assert not [path for path in heard if "/.git/objects/" in path or "/text/" in path]


def test_a_dot_folder_that_loses_its_dot_is_watched(watched):
    save(watched, ".drafts/inner/Heath.md", "bracken\n")
    assert found(watched) == []
    (watched.root / ".drafts").rename(watched.root / "drafts")
    assert found(watched) == []
    save(watched, "drafts/inner/Heath.md", "gorse\n")
    assert found(watched) == ["drafts/inner/Heath.md"]


def test_a_vault_replaced_by_a_copy_is_watched_anew(watched, tmp_path):
    save(watched, "First.md", "gorse\n")
    assert found(watched) == ["First.md"]
    shutil.copytree(watched.root, tmp_path / "copy", ignore=shutil.ignore_patterns(".vaultkit"))
    watched.root.rename(tmp_path / "old")
    (tmp_path / "copy").rename(watched.root)
    for name in ("Second", "Third"):
        save(watched, f"{name}.md", "gorse\n")
        assert found(watched) == on_disk(watched)


def test_a_named_note_is_fresh_after_a_save_without_an_event(watched, tmp_path):
    (tmp_path / "link").hardlink_to(save(watched, "Gauge.md", "empty\n"))
    assert watched.at("Gauge").properties == {}
    (tmp_path / "link").write_text("---\nreading: 7\n---\nfull\n")
    assert watched.at("Gauge").properties == {"reading": 7}


def test_a_save_without_an_event_survives_a_write_and_is_found_by_the_periodic_sweep(tmp_path, monkeypatch):
    monkeypatch.setattr("vaultkit.features.watching.background._SWEEP_SECONDS", 0.3)
    monkeypatch.setattr("vaultkit.features.watching.background._SWEEP_SHARE", 1)
    with Vault.open(tmp_path / "vault", watch=True) as vault:
        # A save through a hard link is reported to the link's folder, not to the vault's.
        for name in ("Heath", "Moor"):
            (tmp_path / name).hardlink_to(save(vault, f"{name}.md", "bracken\n"))
        assert found(vault) == []
        for name in ("Heath", "Moor"):
            (tmp_path / name).write_text("gorse\n")
        vault.revise("Heath", properties={"walked": True})
        assert "gorse" in (vault.root / "Heath.md").read_text()
        eventually(lambda: found(vault) == ["Heath.md", "Moor.md"])
