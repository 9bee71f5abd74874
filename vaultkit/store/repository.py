"""Where a vault's repository lies, and its refs. Reading these needs no git library."""

from __future__ import annotations

import os
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

from vaultkit.errors import VaultError
from vaultkit.store.command import run_git
from vaultkit.store.files import Stamp, read_file, stamp_of, status_of
from vaultkit.store.settings import Settings, read_settings

if TYPE_CHECKING:
    import pygit2

_OPERATIONS = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}


def create_repository(root: Path, *, own_repo: bool = False, use_parent: bool = False) -> bool:
    """Makes sure that `root` lies in a repository. True if one was created."""
    import tempfile

    if own_repo and use_parent:
        raise VaultError("usage", "Choose one of --own-repo and --use-parent.")
    root = root.resolve()
    if found := _discover(root):
        if found[0] == root or use_parent:
            return False
        if not own_repo:
            raise VaultError(
                "usage",
                f"{root} lies inside the git repository {found[0]}. Pass --own-repo to give the vault "
                "a repository of its own, or --use-parent to commit to that one.",
            )
    try:
        root.mkdir(parents=True, exist_ok=True)
        # Made aside and renamed in, so that a process starting at the same time never sees half of one.
        with tempfile.TemporaryDirectory(prefix=".vaultkit-", dir=root) as aside:
            options = ("--quiet", "--initial-branch=main", "--object-format=sha1")
            run_git(aside, "init", *options, env={"GIT_DEFAULT_REF_FORMAT": "files"})
            os.rename(Path(aside, ".git"), root / ".git")
    except OSError as error:
        if (root / ".git" / "HEAD").exists():
            return False
        raise VaultError("io", f"Cannot create a git repository in {root}: {error.strerror}.") from error
    return True


class Repository:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        found = _discover(self.root)
        if not found:
            raise VaultError("git_state", f"{self.root} has no git repository. Run `vaultkit init` there.")
        self.work_tree, self.git_dir = found
        if sys.platform != "win32" and {os.stat(each).st_uid for each in found} != {os.geteuid()}:
            self._require_trusted()
        shared = read_file(f"{self.git_dir}/commondir")
        # A linked worktree has its own HEAD and index, and shares objects and refs.
        self.common_dir = (self.git_dir / os.fsdecode(shared.strip())).resolve() if shared else self.git_dir
        self.own_dir = self.git_dir / "vaultkit"
        self.prefix = "".join(part + "/" for part in self.root.relative_to(self.work_tree).parts)
        self.folds_case = os.path.lexists(self.work_tree / ".GIT")
        self._opened: tuple[object, pygit2.Repository] | None = None
        self._settings: Settings | None = None
        self._packed: tuple[Stamp | None, dict[str, str]] = (None, {})

    @property
    def repo(self) -> pygit2.Repository:
        # libgit2 reads the shallow boundary only when it opens, and remembers objects that gc has pruned.
        boundary = self._stamp_in_git("shallow"), self._stamp_in_git("objects/pack")
        if self._opened is None or self._opened[0] != boundary:
            self._opened = boundary, self.open_afresh()
        return self._opened[1]

    def other_work_trees(self) -> list[Path]:
        """The main one first. There are none for a folder that the repository does not list itself."""
        found = [self.common_dir.parent] if self.common_dir.name == ".git" else []
        for file in sorted(self.common_dir.glob("worktrees/*/gitdir")):
            found.append((file.parent / os.fsdecode(file.read_bytes().strip())).resolve().parent)
        return [each for each in found if each != self.work_tree] if self.work_tree in found else []

    def open_afresh(self) -> pygit2.Repository:
        import pygit2

        # By default libgit2 keeps 256 MB of objects, and maps whole packs, for as long as a server runs.
        pygit2.settings.cache_max_size(8 << 20)
        pygit2.settings.mwindow_size, pygit2.settings.mwindow_mapped_limit = 4 << 20, 48 << 20
        pygit2.settings.enable_fsync_gitdir(True)
        arguments = str(self.work_tree), pygit2.enums.RepositoryOpenFlag.NO_SEARCH
        try:
            try:
                return pygit2.Repository(*arguments)
            except pygit2.GitError as error:
                if "not owned by" not in str(error):
                    raise
            # libgit2 reads safe.directory in its own way, so git decides.
            self._require_trusted()
            pygit2.option(pygit2.enums.Option.SET_OWNER_VALIDATION, False)
            try:
                return pygit2.Repository(*arguments)
            finally:
                pygit2.option(pygit2.enums.Option.SET_OWNER_VALIDATION, True)
        except (pygit2.GitError, OSError, ValueError) as error:
            if "sha256" in str(error):
                raise unsupported("SHA-256 object ids", "Use a SHA-1 repository.") from error
            message = f"Cannot open the git repository of {self.root}: {error}. See what `git status` says."
            raise VaultError("git_state", message) from error

    @property
    def settings(self) -> Settings:
        if self._settings is None or self._settings.outdated:
            self._settings = read_settings(self.work_tree, self.git_dir, self.common_dir)
        return self._settings

    @property
    def shallow(self) -> bool:
        return self._stamp_in_git("shallow") is not None

    def head(self) -> str | None:
        """None before the first commit."""
        return self.resolve("HEAD")[1]

    def resolve(self, ref: str) -> tuple[str, str | None]:
        """The ref that `ref` finally stands for, and its commit."""
        try:
            for _ in range(5):
                # Loose before packed: git packs a ref before it removes the loose file.
                content = read_file(self.ref_file(ref))
                value = self._packed_refs().get(ref) if content is None else os.fsdecode(content.strip())
                if value is None or not value.startswith("ref:"):
                    break
                ref = value[4:].strip()
        except OSError as error:
            raise VaultError("io", f"Cannot read git's {ref}: {error.strerror}.") from error
        if ref == "refs/heads/.invalid":
            raise unsupported("the reftable format", "Run `git refs migrate --ref-format=files`.")
        if value is not None and len(value) == 64:
            raise unsupported("SHA-256 object ids", "Use a SHA-1 repository.")
        if value is not None and len(value) != 40:
            raise VaultError("git_state", f"git's {ref} is damaged. `git fsck` says more.")
        return ref, value

    def ref_file(self, ref: str) -> str:
        return f"{self.git_dir if ref == 'HEAD' else self.common_dir}/{ref}"

    def refs(self, prefix: str) -> dict[str, str]:
        """Commits by full ref name, for the refs that start with `prefix`."""
        names = {
            Path(folder, name).relative_to(self.common_dir).as_posix()
            for folder, _, files in os.walk(self.common_dir / (prefix.rpartition("/")[0] or "refs"))
            for name in files
            if not name.endswith(".lock")
        }
        wanted = sorted(name for name in names | self._packed_refs().keys() if name.startswith(prefix))
        return {name: commit for name in wanted if (commit := self.resolve(name)[1])}

    def own_file(self, name: str) -> Path:
        """One that this vault keeps on this machine. Vaults in one repository share the folder."""
        return self.own_dir / (f"{name}-{quote(self.prefix, safe='')}" if self.prefix else name)

    def last_checkout(self) -> int:
        """Changes whenever another branch is checked out."""
        status = status_of(f"{self.git_dir}/HEAD")
        return status.st_mtime_ns if status else 0

    def operation_under_way(self) -> str | None:
        return next(
            (name for marker, name in _OPERATIONS.items() if status_of(f"{self.git_dir}/{marker}")), None
        )

    def branch_to_write(self) -> tuple[str, str | None]:
        """The current branch and its commit, unless git is in a state where a commit would do harm."""
        if operation := self.operation_under_way():
            raise VaultError(
                "git_state",
                f"A git {operation} is under way in this vault. "
                f"Finish it, or run `git {operation} --abort`, then try again.",
            )
        branch, commit = self.resolve("HEAD")
        if branch == "HEAD":
            message = "git's HEAD is detached, so a commit could be lost. Run `git switch BRANCH` first."
            raise VaultError("git_state", message)
        return branch, commit

    def _require_trusted(self) -> None:
        """git passes over the settings of a repository that it distrusts, its filters included."""
        if b"safe.directory" in run_git(self.work_tree, "rev-parse", "--git-dir", check=False).stderr:
            raise VaultError(
                "git_state",
                f"{self.work_tree} belongs to another user, so git refuses it. If you trust them, run "
                f"`git config --global --add safe.directory {shlex.quote(self.work_tree.as_posix())}`. "
                "A pattern that ends in /* needs git 2.46.",
            )

    def _packed_refs(self) -> dict[str, str]:
        stamp = self._stamp_in_git("packed-refs")
        if stamp != self._packed[0]:
            lines = os.fsdecode(read_file(f"{self.common_dir}/packed-refs") or b"").split("\n")
            pairs = (line.partition(" ") for line in lines if line[:1] not in "#^")
            self._packed = stamp, {name: commit for commit, _, name in pairs}
        return self._packed[1]

    def _stamp_in_git(self, name: str) -> Stamp | None:
        status = status_of(f"{self.common_dir}/{name}")
        return stamp_of(status) if status else None


def unsupported(feature: str, remedy: str) -> VaultError:
    return VaultError("git_state", f"This repository uses {feature}, which vaultkit cannot handle. {remedy}")


def _discover(root: Path) -> tuple[Path, Path] | None:
    """The nearest work tree at or above `root`, and its git folder."""
    for folder in (root, *root.parents):
        marker = folder / ".git"
        if os.path.isfile(marker / "HEAD"):
            return folder, marker
        if os.path.isfile(marker):
            target = (folder / os.fsdecode(marker.read_bytes().removeprefix(b"gitdir:").strip())).resolve()
            if not os.path.isfile(target / "HEAD"):
                message = f"{marker} points to {target}, which is no git repository. Repair or remove it."
                raise VaultError("git_state", message)
            return folder, target
    return None


def require_whole_checkout(repository: Repository) -> None:
    """A sparse checkout must have the whole vault: links to a missing note would pass for broken."""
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
