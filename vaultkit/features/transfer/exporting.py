"""Copies what a view holds into a folder that Obsidian can open alone."""

from pathlib import Path
from typing import NamedTuple

from vaultkit.config import CONFIG_FILE
from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.features.transfer.empty_folder import filling
from vaultkit.index.kinds import is_dotted
from vaultkit.index.read.links import Links
from vaultkit.index.read.node import Node
from vaultkit.index.read.where import one_of


def destination(view: View, path: str, *, agent: bool) -> Path:
    root, allowed = view.workspace.root, view.config.folders.export
    if not path.strip():
        raise VaultError("usage", "The path is empty. Name a new or empty folder.")
    if not agent:
        folder = Path(path).expanduser().resolve()
    elif not allowed:
        raise VaultError(
            "forbidden",
            f"An agent exports only under `export` in [folders] of {CONFIG_FILE}, which is not set.",
        )
    else:
        base = (root / Path(allowed).expanduser()).resolve()
        folder = (base / path).resolve()
        if base not in folder.parents or is_dotted(folder.relative_to(base).as_posix()):
            raise VaultError("forbidden", f"An agent exports only to a folder under {base}. Give its name.")
    if folder.is_relative_to(root) or folder.is_relative_to(view.index.store.git_dir):
        raise VaultError("forbidden", f"{folder} is inside the vault. Export to a folder outside it.")
    return folder


class Contents(NamedTuple):
    files: list[Node]  # the initiative's, with the attachments and canvases that they lead to
    outside: list[str]  # linked notes that are not in the initiative
    missing: list[str]  # linked attachments that the vault has now, but had not committed then


def contents(view: View) -> Contents:
    # A template that names the initiative is no member of it.
    kinds = ("note", "canvas", "attachment") if view.members else ("note", "canvas", "attachment", "template")
    chosen = view.files(one_of("kind", *kinds) & view.in_initiative)
    files = {node.path: node for node in chosen if node.path != CONFIG_FILE and not is_dotted(node.path)}
    waiting, outside, links = list(files.values()), set(), Links(view)
    missing, links_now = set(), Links(view.at_present())
    while waiting:
        for link in links.leaving(waiting.pop()):
            if not (link.target or view.is_present):
                now = links_now.follow(link.text, link.source)
                if now and now.kind == "attachment":
                    missing.add(now.path)
            if not (linked := link.target) or linked.path in files:
                continue
            if linked.kind in ("attachment", "canvas") and linked.path != CONFIG_FILE:
                files[linked.path] = linked
                waiting.append(linked)
            else:
                outside.add(linked.path)
    return Contents([files[path] for path in sorted(files)], sorted(outside), sorted(missing))


def write(view: View, files: list[Node], folder: Path) -> None:
    """Paths stay as they are, so no link needs to change and each file keeps its bytes."""
    with filling(folder):
        for node in files:
            file = folder / node.path
            file.parent.mkdir(parents=True, exist_ok=True)
            # Exclusive, since on some disks two of the vault's names are one.
            with file.open("xb") as stream:
                stream.write(view.data(node))
        (folder / ".obsidian").mkdir()
        (folder / ".obsidian" / "app.json").write_bytes(b"{}\n")
