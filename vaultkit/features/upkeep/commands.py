"""init, snapshot and reindex."""

from collections.abc import Iterator
from pathlib import Path, PurePath
from typing import Annotated

from msgspec.structs import replace

from vaultkit.config import CONFIG_FILE
from vaultkit.core import hand_edits
from vaultkit.core.call import Call
from vaultkit.core.creation import is_blank, make_vault
from vaultkit.core.protections import rule_warnings
from vaultkit.core.removals import HandEdits
from vaultkit.core.settings_copy import copy_obsidian_settings
from vaultkit.declare.declaration import Consent, command
from vaultkit.errors import NeedsConsent, VaultError
from vaultkit.index.read.activity import ADOPTION
from vaultkit.index.read.pdfs import read_all_pdfs, waiting_pdfs
from vaultkit.results import Report, Written, counted
from vaultkit.store import Message, run_git


class Indexed(Report, frozen=True, kw_only=True):
    vault: str
    notes: int
    commit: str | None = None

    def _lines(self) -> Iterator[str]:
        commit = f", commit {self.commit[:10]}" if self.commit else ""
        yield f"{self.vault}: {counted(self.notes, 'note')} indexed{commit}"


@command(for_people=True, writes=True, first_step=2, defaults_to_here=True)
def init(
    call: Call,
    own_repo: Annotated[bool, "Inside another repository: give the vault its own"] = False,
    use_parent: Annotated[bool, "Inside another repository: commit to that one"] = False,
) -> Indexed:
    """Make this folder a vault. It changes no note and no Obsidian setting, and can be repeated."""
    if own_repo and use_parent:
        raise VaultError("usage", "Choose one of --own-repo and --use-parent.")
    workspace = call.workspace
    # A vault that has chosen its repository is not asked again.
    if workspace.exists and not (own_repo or use_parent):
        use_parent = bool(run_git(workspace.root, "ls-files", "--", CONFIG_FILE, check=False).stdout)
    is_home_or_top = workspace.root in (Path.home().resolve(), Path(workspace.root.anchor))
    if is_home_or_top and not workspace.exists and workspace.root == Path.cwd():
        raise VaultError(
            "usage", f"init would commit everything under {workspace.root}. Run it in the folder of notes."
        )
    is_new, done = adopt(call, own_repo=own_repo, use_parent=use_parent)
    notices = done.notices()
    if is_new:
        notices.append(
            "Next: `vaultkit awake`, `vaultkit search WORDS`, or `vaultkit connect CLIENT` for an agent."
        )
    return replace(_indexed(call), commit=done.commit, notices=tuple(notices))


def adopt(
    call: Call, *, own_repo: bool = False, use_parent: bool = False
) -> tuple[bool, hand_edits.Snapshot]:
    """Whether the vault is new, and the commit of its files. It leaves the index for later."""
    workspace = call.workspace
    is_new = make_vault(workspace.root, own_repo=own_repo, use_parent=use_parent)
    with workspace.store.lock():
        copy_obsidian_settings(workspace.store)
        index = workspace.index
        message = Message(ADOPTION) if is_new else hand_edits.HAND_EDIT
        done = hand_edits.commit_hand_edits(index, HandEdits(index), replace(message, why=call.why))
    return is_new, done


@command(for_people=True, writes=True)
def snapshot(
    call: Call,
    yes: Consent = False,
    remove: Annotated[
        list[str] | None, "Vanished files or folders to remove from git, wherever they went"
    ] = None,
) -> Written:
    """Commit hand edits now, a mass removal too. It asks before committing what looks like a secret."""
    if is_blank(call.workspace.root):
        raise VaultError("not_found", f"There is no vault at {call.workspace.root}.")
    given_up = [PurePath(path).as_posix() for path in remove or ()]
    copy_obsidian_settings(call.workspace.store)
    with call.workspace.writing() as index:
        message = replace(hand_edits.HAND_EDIT, why=call.why, recorded_at=call.workspace.clock())
        edits = HandEdits(index, guard=not yes, confirmed=True, remove=given_up)
        _require_removable(edits, given_up)
        done = hand_edits.commit_hand_edits(index, edits, message, guard=not yes, confirmed=True)
        lapses = tuple(map(str, rule_warnings(index)))
    if secrets := [f"{path} {hold.detail}" for path, hold in done.held.items() if hold.kind == "secret"]:
        others = f"Committed {counted(len(done.paths), 'other file')}. " if done.paths else ""
        raise NeedsConsent(
            f"{others}Not committed: {'; '.join(secrets)}. Git never forgets what it is given.", "secret"
        )
    return Written(path=None, paths=done.paths, commit=done.commit, notices=(*done.notices(), *lapses))


@command()
def reindex(call: Call) -> Indexed:
    """Build the sidecar anew from the files and the history."""
    call.workspace.discard_sidecar()
    with call.view() as view:
        read_all_pdfs(view, waiting_pdfs(view))
    return _indexed(call)


def _require_removable(edits: HandEdits, given_up: list[str]) -> None:
    for each in given_up:
        if not any(f"{path}/".startswith(f"{each}/") for path in edits.gone):
            message = (
                f'No tracked file has vanished from "{each}". Give a path as `vaultkit status` shows it.'
            )
            raise VaultError("not_found", message)


def _indexed(call: Call) -> Indexed:
    with call.view() as view:
        view.index.complete_past()
        view.index.flush()
        return Indexed(vault=str(call.workspace.root), notes=sum(view.but(initiative=None).count()))
