"""A cloud's notes as files on this machine, so that they can be indexed like any vault's.

Others write the cloud, so it is never checked out. Only its notes are copied, and only those settings
that say how to read them: no symlink, dot file, filter or canon of theirs has any effect here.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from vaultkit.config import CONFIG_FILE, parse_config
from vaultkit.core.view import View
from vaultkit.core.workspace import Workspace
from vaultkit.index.failures import IndexFailure, is_damage
from vaultkit.index.indexer import Index
from vaultkit.index.kinds import is_dotted
from vaultkit.index.sidecar import delete_sidecars
from vaultkit.store import run_git
from vaultkit.store.files import is_inner
from vaultkit.store.trees import Trees

_READING_SETTINGS = ("format", "timezone", "ignore", "folders", "access")


class Mirror(Workspace):
    """Its repository holds the cloud's objects, and its own branch has no commit."""

    @contextmanager
    def view(self, *, hide: bool) -> Iterator[View]:
        try:
            with self.reading() as index:
                yield View.at(self, index, None, None, None, hide)
        except IndexFailure as error:
            if is_damage(error):
                self.discard_sidecar()
            raise

    def follow(self, old: str | None, new: str) -> None:
        """Makes the files those of the commit `new`. Without `old`, nothing is assumed about them."""
        with self.thread_lock, self.store.lock():
            store, trees = self.store, Trees(self.store.repo)
            settings = store.file_at(new, CONFIG_FILE) or b""
            if not old or settings != store.file_at(old, CONFIG_FILE):
                self._write_settings(settings)
            blobs: dict[str, str | None] = {} if old else dict.fromkeys(store.scan())
            for name, _, entry in trees.differences(trees.of_commit(old), trees.of_commit(new)):
                blobs[name.decode(errors="surrogateescape")] = entry.id if entry and entry.is_file else None
            notes = [path for path in blobs if _is_note(path)]
            # Removals first: a new file may take the place of a folder.
            for path in sorted(notes, key=lambda path: blobs[path] is not None):
                file = self.root / path
                if blob := blobs[path]:
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(store.blob(blob))
                elif file.is_file():
                    file.unlink()
                    with suppress(OSError):
                        os.removedirs(file.parent)
            self.index.refresh(notes if old else None)

    def empty(self) -> list[Path]:
        """Drops its notes, objects and sidecar. Gives the sidecars that could not be deleted."""
        with self.thread_lock, self.store.lock():
            store = self.store
            for path in filter(_is_note, store.scan()):
                (self.root / path).unlink()
                with suppress(OSError):
                    os.removedirs((self.root / path).parent)
            deletions = "".join(f"delete {name}\n" for name in store.refs("refs/"))
            run_git(self.root, "update-ref", "--no-deref", "--stdin", input=os.fsencode(deletions))
            self.discard_sidecar()
            store.close()
            run_git(self.root, "reflog", "expire", "--expire=now", "--all")
            run_git(self.root, "gc", "--quiet", "--prune=now")
            return delete_sidecars(store)

    def _write_settings(self, theirs: bytes) -> None:
        import tomlkit

        config = msgspec.to_builtins(parse_config(theirs))
        aside = self.root / f".{CONFIG_FILE}.new"
        aside.write_bytes(tomlkit.dumps({name: config[name] for name in _READING_SETTINGS}).encode())
        aside.replace(self.root / CONFIG_FILE)

    def _refresh(self, index: Index, *, in_background: bool = False) -> None:
        # Only `follow` changes these files, and it tells the index, so a read need not look at them.
        index.refresh(())


def _is_note(path: str) -> bool:
    return path.lower().endswith(".md") and is_inner(path) and not is_dotted(path)
