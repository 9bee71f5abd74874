"""What connect does for a project's repository: it names its initiative, and registers it."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from vaultkit.canon.code.checkout import Checkout, Identity
from vaultkit.canon.code.pins import hash_of
from vaultkit.canon.code.projects import project_root
from vaultkit.canon.code.registry import Registry
from vaultkit.core.workspace import Workspace
from vaultkit.errors import VaultError


def project_name(workspace: Workspace, folder: Path) -> str:
    """The initiative that a clone or worktree of this folder has, else its name in the main worktree."""
    if not (checkout := _checkout_of(folder)):
        return folder.name
    within = folder.relative_to(checkout.root).as_posix()
    for each in Registry(workspace).all():
        if (
            each.initiative
            and each.within == within
            and Identity.read(each.repo).describes(checkout.identity)
        ):
            return each.initiative
    return checkout.main_folder.name if folder == checkout.root else folder.name


def register_project(
    workspace: Workspace, folder: Path, initiative: str | None, installed: Iterable[Path] = ()
) -> None:
    """`installed` are the files that connect wrote, which are not to be reported as drift."""
    if not (checkout := _checkout_of(folder)):
        return
    root = checkout.root
    hashes = {
        file.relative_to(root).as_posix(): hash_of(file.read_bytes())
        for file in map(Path.resolve, installed)
        if file.is_relative_to(root) and file.is_file()
    }
    Registry(workspace).add(
        folder, folder.relative_to(root).as_posix(), str(checkout.identity), initiative, hashes
    )


def unregister_project(workspace: Workspace, folder: Path) -> None:
    Registry(workspace).remove(folder)


def installed_files(workspace: Workspace, root: Path) -> set[str]:
    """The files of this repository that are still as connect wrote them."""
    registry = Registry(workspace)
    return {
        path
        for each in registry.all()
        if registry.root_of(each) == root
        for path, hash in each.installed.items()
        if (root / path).is_file() and hash_of((root / path).read_bytes()) == hash
    }


def _checkout_of(folder: Path) -> Checkout | None:
    with suppress(VaultError):  # To git, it is no repository.
        if root := project_root(folder):
            return Checkout(root)
    return None
