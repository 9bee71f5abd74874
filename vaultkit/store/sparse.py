"""A sparse checkout works while it has the whole vault. Without a note, links to it would pass for broken."""

import os

from vaultkit.errors import VaultError
from vaultkit.store.command import run_git
from vaultkit.store.repository import Repository


def require_whole_checkout(repository: Repository) -> None:
    if not os.path.exists(f"{repository.git_dir}/info/sparse-checkout"):
        return
    if not repository.settings.is_on("core.sparsecheckout"):
        return
    for entry in os.fsdecode(run_git(repository.root, "ls-files", "-t", "-z").stdout).split("\0"):
        tag, _, path = entry.partition(" ")
        if tag == "S" and "/." not in f"/{path}" and not os.path.lexists(repository.root / path):
            # No file is named, since it may be a hidden one.
            raise VaultError(
                "git_state",
                "This sparse checkout leaves out files of the vault. Run `git sparse-checkout disable`, "
                "or bring in all of the vault with `git sparse-checkout add`.",
            )
