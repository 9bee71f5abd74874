"""doctor: checks what a vault depends on, and says what to do about each finding."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from vaultkit.config import CONFIG_FILE, load_config
from vaultkit.core.call import Call
from vaultkit.core.protections import rule_warnings, uncommitted_settings
from vaultkit.core.workspace import Workspace
from vaultkit.declare.declaration import command
from vaultkit.errors import VaultError
from vaultkit.features.hooks import failures
from vaultkit.features.purge import unfinished_mark
from vaultkit.index import health
from vaultkit.index.failures import IndexFailure, Outdated, is_damage
from vaultkit.index.sidecar import sidecar_home
from vaultkit.obsidian import has_obsidian_sync
from vaultkit.results import Item, Report, counted
from vaultkit.store import Store, run_git
from vaultkit.store.repository import require_whole_checkout

Level = Literal["ok", "warning", "fault"]
Finding = tuple[Level, str, str | None]  # with what was found, and what to do

_LOW_SPACE = 100 << 20
_MANY_LOOSE_OBJECTS = 10_000
_WATCH_LIMIT = Path("/proc/sys/fs/inotify/max_user_watches")
_SYNCED_NAMES = {
    "dropbox": "Dropbox", "onedrive": "OneDrive", "nextcloud": "Nextcloud",
    "google drive": "Google Drive", "googledrive": "Google Drive", "my drive": "Google Drive",
    "mobile documents": "iCloud", "iclouddrive": "iCloud",
}  # fmt: skip
_SYNC_MARKERS = {".stfolder": "Syncthing", ".dropbox.cache": "Dropbox", ".sync/ID": "Resilio Sync"}


class Check(Item, frozen=True, kw_only=True):
    check: str
    level: Level  # a warning stops nothing
    detail: str
    remedy: str | None

    def _text(self) -> str:
        remedy = f"\n{'':8}{self.remedy}" if self.remedy else ""
        return f"{self.level.replace('fault', 'FAULT'):8}{self.check}: {self.detail}{remedy}"


class Diagnosis(Report, frozen=True, kw_only=True):
    vault: str
    healthy: bool
    items: list[Check]

    def _lines(self) -> Iterator[str]:
        levels = [item.level for item in self.items]
        counts = (counted(levels.count(level), level) for level in ("fault", "warning"))
        yield f"{self.vault}: {', '.join(counts)}"
        yield from (item._text() for item in self.items)

    def failed(self) -> bool:
        return not self.healthy


@command(for_people=True, cost="costly")
def doctor(call: Call) -> Diagnosis:
    """Check git, the sidecar, watch limits, synced folders, [access] and hooks, and say what to do."""
    workspace, items = call.workspace, list[Check]()

    def passes(name: str, check: Callable[[Workspace], Iterator[Finding]]) -> bool:
        found: list[Finding] = []
        try:
            found.extend(check(workspace))
        except (VaultError, OSError, IndexFailure) as error:
            found.append(("fault", str(error), None))
        items.extend(Check(check=name, level=level, detail=text, remedy=todo) for level, text, todo in found)
        return all(level != "fault" for level, _, _ in found)

    has_settings = passes("settings", _settings)
    if workspace.exists:
        if passes("repository", _repository) and has_settings:
            passes("sidecar", _sidecar)
            passes("access", _access)
        for name, check in (("writing", _writing), ("watcher", _watcher), ("sync", _sync)):
            passes(name, check)
    passes("hooks", _hooks)
    # One cause, such as a missing repository, can stop several checks.
    items = list({item.detail: item for item in reversed(items)}.values())[::-1]
    healthy = all(item.level != "fault" for item in items)
    return Diagnosis(vault=str(workspace.root), healthy=healthy, items=items)


def _settings(workspace: Workspace) -> Iterator[Finding]:
    if not workspace.exists:
        remedy = "Run `vaultkit init`, or name a vault with --vault."
        yield "fault", f"There is no {CONFIG_FILE} here.", remedy
        return
    config = load_config(workspace.root)
    yield "ok", f"format {config.format}, time zone {config.timezone}", None


def _hooks(workspace: Workspace) -> Iterator[Finding]:
    for failure in failures(workspace):
        when = time.strftime("%Y-%m-%d %H:%M", time.localtime(failure.time))
        detail = f"`hook {failure.hook}` failed at {when}. {failure.cause}"
        if failure.has_worked_since:
            yield "ok", f"{detail} It has worked since.", None
        elif failure.hook == "record":
            yield "warning", detail, "Put that right, and the project's next session records what was missed."
        else:
            yield "warning", detail, "The agent went on without those notes."


def _repository(workspace: Workspace) -> Iterator[Finding]:
    version = run_git(workspace.root, "--version").stdout.decode().strip()
    store = Store(workspace.root)
    store.head()
    store.open_afresh()
    require_whole_checkout(store)
    checked = run_git(store.work_tree, "fsck", "--no-dangling", "--no-progress", check=False)
    if checked.returncode:
        said = " ".join((checked.stderr + checked.stdout).decode(errors="replace").splitlines()[:2])
        yield "fault", f"git fsck: {said}", "Copy the notes somewhere safe, then restore .git from a clone."
        return
    yield "ok", f"{version}; git fsck passes", None
    if store.shallow:
        yield "warning", "This shallow clone lacks the early past.", "Run `git fetch --unshallow`."
    if int(run_git(store.work_tree, "count-objects").stdout.split()[0]) > _MANY_LOOSE_OBJECTS:
        yield "warning", "Git has many loose objects, and is slower for it.", "Run `git gc`."
    if not run_git(store.work_tree, "remote").stdout:
        yield "warning", "The history is on this disk alone.", "Add a private remote, then `vaultkit sync`."
    yield from (("warning", each.detail, each.remedy) for each in uncommitted_settings(store))
    if not store.settings.values.get("user.name") and not os.environ.get("GIT_COMMITTER_NAME"):
        yield "warning", "Git has no name for you, so commits say vaultkit.", "Set user.name and user.email."


def _writing(workspace: Workspace) -> Iterator[Finding]:
    store = Store(workspace.root)
    try:
        if not store.writable or not os.access(store.root, os.W_OK):
            yield "warning", "The vault is read-only: reads work, writes do not.", "Check its permissions."
            return
        # The lock also settles a write that a crash cut short.
        with store.lock():
            branch = store.branch_to_write()[0]
            locked = [f"{store.git_dir}/index", f"{store.git_dir}/ORIG_HEAD", store.ref_file(branch)]
            locks = [f"{file}.lock" for file in locked]
            for lock in filter(os.path.exists, locks):
                yield "fault", f"{lock} blocks every write.", "If no git is running, delete that file."
            store.check_writable(())
            if unfinished_mark(store).exists():
                yield "fault", "A purge was cut short.", "Run the same `vaultkit purge` again."
        yield from _filters(store)
    finally:
        store.close()
    if (free := shutil.disk_usage(store.root).free) < _LOW_SPACE:
        yield "warning", f"Only {free >> 20} MB are free on this disk.", "Make room."
    yield "ok", f"on the branch {branch.removeprefix('refs/heads/')}", None


def _filters(store: Store) -> Iterator[Finding]:
    paths = os.fsencode("\0".join(store.scan()))
    answer = run_git(store.root, "check-attr", "--stdin", "-z", "filter", input=paths).stdout
    for name in sorted(set(os.fsdecode(answer).split("\0")[2::3]) - {"unspecified", "unset", "set"}):
        if not any(store.settings.values.get(f"filter.{name}.{kind}") for kind in ("clean", "process")):
            remedy = "Install or unlock it, or take it out of .gitattributes."
            yield "fault", f'The git filter "{name}" is not set up, so its files cannot be used.', remedy
    hooks = Path(store.work_tree, store.settings.values.get("core.hookspath") or store.common_dir / "hooks")
    if active := [name for name in ("pre-commit", "commit-msg", "post-commit") if (hooks / name).exists()]:
        remedy = "If it matters, run it before a push instead."
        yield "warning", f"vaultkit's commits do not run the git hook {active[0]}.", remedy


def _sidecar(workspace: Workspace) -> Iterator[Finding]:
    try:
        notes = _compared_with_files(workspace)
    except (IndexFailure, Outdated) as error:
        if isinstance(error, IndexFailure) and not is_damage(error):
            raise
        cause = f"out of date for {error.path}" if isinstance(error, Outdated) else "damaged"
        workspace.discard_sidecar()
        notes = _compared_with_files(workspace)
        remedy = "If this recurs, set VAULTKIT_INDEX_DIR."
        yield "warning", f"It was {cause}, and has been built anew.", remedy
    yield "ok", f"agrees with the files: {counted(notes, 'note')}", None
    with workspace.reading() as index:
        if paths := health.unread_files(index, 5):
            yield "warning", f"Known by name only: {', '.join(paths)}.", "`vaultkit status` says why."
        if health.has_locked_versions(index):
            remedy = "Install or unlock the filter; for LFS, run `git lfs fetch --all`."
            yield "warning", "A git filter keeps some versions from being read or searched.", remedy


def _compared_with_files(workspace: Workspace) -> int:
    with workspace.reading() as index:
        return health.verify(index)


def _access(workspace: Workspace) -> Iterator[Finding]:
    with workspace.reading() as index:
        idle = list(rule_warnings(index))
    yield from (("warning", each.detail, each.remedy) for each in idle)
    if not idle:
        yield "ok", counted(len(index.config.access), "pattern"), None


def _watcher(workspace: Workspace) -> Iterator[Finding]:
    folders = 0
    for _, inner, _ in os.walk(workspace.root):
        inner[:] = [name for name in inner if not name.startswith(".")]
        folders += 1
    limit = None
    if sys.platform == "linux":
        with suppress(OSError):
            limit = int(_WATCH_LIMIT.read_text())
    # Obsidian and editors draw on the same allowance.
    if limit is not None and folders > limit // 2:
        detail = (
            f"{folders} folders need much of the {limit} watches allowed; without them, reads are slower."
        )
        yield "warning", detail, f"Run `sudo sysctl fs.inotify.max_user_watches={max(4 * folders, 65536)}`."
    else:
        allowed = f", {limit} allowed" if limit else ""
        yield "ok", f"{counted(folders, 'folder')} to watch{allowed}", None


def _sync(workspace: Workspace) -> Iterator[Finding]:
    root = workspace.root
    places = (root, *root.parents)
    names = [place.name.lower() for place in places]
    services = [each for start, each in _SYNCED_NAMES.items() if any(it.startswith(start) for it in names)]
    services += [each for it, each in _SYNC_MARKERS.items() if any(os.path.exists(p / it) for p in places)]
    if services:
        detail = f"{services[0]} seems to sync this folder. Syncing .git between computers can damage it."
        yield "warning", detail, "Exclude .git there, or move the vault out and use `vaultkit sync`."
        if sidecar_home(root).is_relative_to(root):
            remedy = "Set VAULTKIT_INDEX_DIR to a folder that is not synced."
            yield "warning", "The sidecar lies in the synced folder.", remedy
    if has_obsidian_sync(root):
        yield (
            "warning",
            f"If you use Obsidian Sync: it carries neither the history nor {CONFIG_FILE} to another "
            "computer, so [access] does not hold there.",
            "Run vaultkit on one computer only, or clone the vault with git on the others.",
        )
    elif not services:
        yield "ok", "no sync service found", None
