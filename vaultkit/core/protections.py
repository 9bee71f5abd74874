"""Tells a person of protections that are not as they seem, and writes lost ones back."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from msgspec import Struct

from vaultkit.config import CONFIG_FILE, FORMAT, Access, is_blank_config
from vaultkit.errors import VaultError
from vaultkit.index.access import follow_intent, pattern_matcher
from vaultkit.index.indexer import Index
from vaultkit.index.read.names import all_paths_ever
from vaultkit.notes.names import fold
from vaultkit.notes.text import decode, encode
from vaultkit.store import Store, durable, run_git
from vaultkit.store.files import read_file


class Lapse(Struct, frozen=True):
    """For people only: it names hidden folders."""

    detail: str
    remedy: str

    def __str__(self) -> str:
        return f"{self.detail} {self.remedy}"


def rule_warnings(index: Index) -> Iterator[Lapse]:
    """Rules that hold although their file has lost them, and patterns that have never matched a file."""
    for file, lost in index.access.lost().items():
        if patterns := [*(key for key, level in lost.access.items() if level != "write"), *lost.ignore]:
            yield Lapse(
                f"{file} lacks rules that no person removed, so they still hold: {', '.join(patterns)}.",
                "`vaultkit init` writes them back; to lift one, delete it afterwards.",
            )
    if restricting := [pattern for pattern, level in index.config.access.items() if level != "write"]:
        paths = [fold(path) for path in all_paths_ever(index)]
        for pattern in restricting:
            if not any(map(pattern_matcher(pattern), paths)):
                yield Lapse(
                    f'The [access] pattern "{pattern}" matches no file, now or in the past.',
                    'Check its spelling; a folder and all below it is "Folder/**".',
                )


def put_back(store: Store) -> None:
    """Brings back a vaultkit.toml that is missing or blank, and the rules that a file has lost."""
    with store.lock():
        for path, rules in follow_intent(store, ()).items():
            lost, present = rules.lost, read_file(str(store.root / path))
            if path == CONFIG_FILE:
                if lost.access or lost.ignore or _last_settings(store) != present:
                    durable.write_whole(store.root / path, encode(settings_with(store, {}), present))
            elif lost.ignore and (store.root / path).parent.is_dir():
                lines = (*decode(present or b"").splitlines(), *lost.ignore, "")
                durable.write_whole(store.root / path, encode("\n".join(lines), present))


def settings_with(store: Store, access: Mapping[str, Access]) -> str:
    """The text of vaultkit.toml with these rules added, and with any that it has lost."""
    import tomlkit

    lost = follow_intent(store, ())[CONFIG_FILE].lost
    document = tomlkit.parse(decode(_last_settings(store) or f"format = {FORMAT}\n".encode()))
    spelt = {key.lower(): key for key in document}
    for pattern, level in (lost.access | dict(access)).items():
        document.setdefault(spelt.get("access", "access"), tomlkit.table())[pattern] = level
    for pattern in lost.ignore:
        if pattern not in (ignored := document.setdefault(spelt.get("ignore", "ignore"), tomlkit.array())):
            ignored.append(pattern)
    return tomlkit.dumps(document)


def _last_settings(store: Store) -> bytes | None:
    """The file, or if that is missing or blank, its last committed version that is not."""
    present = read_file(str(store.root / CONFIG_FILE))
    if is_blank_config(present or b"") and (head := store.head()):
        for tips in ((head,), ("--branches", "--remotes")):
            for commit in run_git(store.root, "rev-list", *tips, "--", CONFIG_FILE).stdout.decode().split():
                if not is_blank_config(committed := store.file_at(commit, CONFIG_FILE) or b""):
                    return committed
    return present


def uncommitted_settings(store: Store) -> Iterator[Lapse]:
    """.gitignore decides which notes are ignored, and so hidden."""
    head, path = store.head(), ".gitignore"
    # git cannot carry a file behind a symlink.
    with suppress(VaultError):
        here, committed = store.read(path), store.file_at(head, path) if head else None
        differs = here and here.splitlines() != (committed or b"").splitlines()
        # One that git is told to skip is this device's own, and `git add` would refuse it.
        if differs and run_git(store.root, "ls-files", "-t", path).stdout[:1] != b"S":
            yield Lapse(
                f"Not committed, so another device would answer differently: {path}.",
                f'In the vault, run `git add -f {path}`, then `git commit -m "Keep the settings" {path}`.',
            )
