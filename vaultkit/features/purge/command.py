"""purge: the one command that rewrites the past."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from msgspec.structs import replace

from vaultkit.core.call import Call
from vaultkit.core.lookup import resolve_ever
from vaultkit.core.view import View
from vaultkit.declare.declaration import Consent, NoteName, Text, command
from vaultkit.errors import NeedsConsent, VaultError
from vaultkit.features.purge import rewriting
from vaultkit.features.purge.copies import stands_for
from vaultkit.features.purge.survey import LARGEST_FILE, Survey, find_stray, objects_holding
from vaultkit.features.purge.targets import NoteTarget, Target, TextTarget
from vaultkit.features.purge.traces import clear_traces, files_left, survivors, unfinished_mark
from vaultkit.features.team import Clouds, copy_in_cloud
from vaultkit.index.read.edges import links_to
from vaultkit.index.read.history import versions_with_pending_move
from vaultkit.index.read.node import Node, name_of
from vaultkit.index.read.pdfs import pdfs_holding
from vaultkit.index.read.where import EVERYTHING, one_of
from vaultkit.notes.names import fold
from vaultkit.results import Report, counted
from vaultkit.store import File, Message, Store, blob_id, run_git

_MOST_NAMED = 20
_CHANGE_IT = "If it held a password or a key, change that now: backups and agents may have copies."


class Purged(Report, frozen=True, kw_only=True):
    paths: list[str] = []  # with the text taken out of them
    rewritten: int = 0  # commits that have a new id
    commit: str | None = None
    remotes: list[str] = []  # that hold it still, or may
    clouds: list[str] = []
    survivors: list[str] = []  # git objects that should be gone and are not
    left: list[str] = []  # files and folders, likewise
    pdfs: list[str] = []  # that show the text on a page, or did

    def _lines(self) -> Iterator[str]:
        if self.paths or self.rewritten:
            done, commits = "Partly purged" if self.failed() else "Purged", counted(self.rewritten, "commit")
            yield f"{done} from {counted(len(self.paths), 'file')}; {commits} rewritten."
        elif not self.failed():
            yield "Cleared the reflogs, unreachable git objects and the sidecar."
        if self.survivors:
            yield (
                f"NOT GONE: git still has {counted(len(self.survivors), 'object')} with it, such as "
                f"{self.survivors[0]}. Look for a .keep file in objects/pack, an alternate object store "
                "or a running repack; then run `git gc --prune=now`."
            )
        if self.left:
            yield (
                f"NOT GONE: it is still in {_listed(self.left)}. Stop the programs that use this vault, such "
                "as `vaultkit serve` or an editor, and run the same purge again, or remove it there by hand."
            )
        if self.pdfs:
            yield f"NOT GONE: {_shown_in(self.pdfs)}"

    def failed(self) -> bool:
        return bool(self.survivors or self.left or self.pdfs)


@command(for_people=True, writes=True, destructive=True, cost="costly")
def purge(
    call: Call,
    name: Annotated[NoteName | None, "The note to purge, in every version"] = None,
    text: Annotated[
        Text | None, "Give -, so that it is read from stdin and stays out of your shell's history"
    ] = None,
    yes: Consent = False,
) -> Purged:
    """Remove a note, or a text such as a password, from the files and from all history.

    It shows what will go and asks first. It cannot be undone, and later commits get new ids.
    """
    if (name is None) == (text is None):
        raise VaultError("usage", "purge takes the name of a note, or `--text -` and the text on stdin.")
    workspace = call.workspace
    if not workspace.exists:
        raise VaultError("not_found", f"There is no vault at {workspace.root}.")
    with workspace.writing() as index:
        _require_own_whole_history(index.store)
        resumed = unfinished_mark(index.store).exists()
        stuck = clear_traces(workspace, _finish_mirrors(call)) if resumed else []
    try:
        return _purge_named(call, name, text, yes)
    except VaultError as error:
        if not resumed or error.code != "not_found":
            raise
    notice = f"That finished a purge that was cut short, and nothing more was found. {_CHANGE_IT}"
    return Purged(left=[str(each) for each in stuck], notices=() if stuck else (notice,))


def _finish_mirrors(call: Call) -> list[Path]:
    begun = (cloud for cloud in Clouds.for_call(call).all() if cloud.state.tip is None)
    return [path for cloud in begun for path in cloud.drop_mirror()]


def _purge_named(call: Call, name: str | None, text: str | None, yes: bool) -> Purged:
    with call.workspace.writing() as index:
        view = View.at(call.workspace, index, None, None, call.initiative, False)
        target, remarks = _note(call, view, name) if name is not None else (_text(view, text or ""), [])
        try:
            survey = Survey(index.store, target)
            if isinstance(target, TextTarget) and target.learn_names(survey.holders()):
                survey = Survey(index.store, target)
            pdfs = _pdfs_showing(view, target)
            if pdfs and survey.is_empty:
                raise VaultError("format", f"Nothing was purged: {_shown_in(pdfs)}")
            if pdfs and not yes:
                remarks.append(f"It may stay in PDFs: {_shown_in(pdfs)}")
            purged = _purge(call, survey, remarks, yes)
            if not pdfs:
                return purged
            with call.workspace.writing() as index:
                view = View.at(call.workspace, index, None, None, None, False)
                return replace(purged, pdfs=_pdfs_showing(view, target))
        except OSError as error:
            message = f"purge stopped: {error}. Put that right and run it again."
            raise VaultError("io", target.printable(message)) from None
        except NeedsConsent:
            raise
        except VaultError as error:
            raise VaultError(error.code, target.printable(error.message)) from None


def _pdfs_showing(view: View, target: Target) -> list[str]:
    """A PDF mostly packs its text, so that its bytes do not show it. A page may break it over lines."""
    if not isinstance(target, TextTarget):
        return []

    def shows(page: str) -> bool:
        return any(target.is_in(page.replace("\n", mark).encode()) for mark in ("\n", " ", ""))

    return [target.printable(path) for path in pdfs_holding(view, shows)]


def _shown_in(pdfs: list[str]) -> str:
    return f"the text is, or was, on a page of {_listed(pdfs)}. Purge a PDF whole, by its name."


def _purge(call: Call, survey: Survey, remarks: list[str], yes: bool) -> Purged:
    store, target = survey.store, survey.target
    if any(target.printable(ref) != ref for ref in survey.refs):
        raise VaultError("git_state", "The name of a branch or a tag holds the text. Rename that first.")
    survey.require_free_names()
    unreachable = list(objects_holding(store, target)) if survey.is_empty else []
    mirrored = [
        cloud for cloud in Clouds.for_call(call).all() if any(objects_holding(cloud.mirror.store, target))
    ]
    if survey.is_empty and not (unreachable or mirrored or any(files_left(store, target))):
        raise VaultError("not_found", "That text is in no file and no commit. Check its spelling and case.")
    holders = {*survey.files, *(path for path, _ in survey.versions)}
    paths = sorted(set(map(target.printable, holders)))
    listing = run_git(store.root, "remote").stdout if survey.rewritten else b""
    remotes = listing.decode(errors="replace").split()
    clouds = [cloud.name for cloud in mirrored]
    remarks = [target.printable(each) for each in (*remarks, *_what_remains(survey, remotes, clouds))]
    if not yes:
        raise NeedsConsent("\n".join((*_what_will_go(survey, paths), *remarks)))

    new_ids, commit = rewriting.new_history(survey), None
    if survey.rewritten and survey.head:
        parent = new_ids.get(survey.head, survey.head)
        commit = rewriting.closing_commit(store, parent, _message(call, survey))
    rewriting.replace_staged(survey)
    rewriting.replace_files(survey)
    unfinished_mark(store).touch()
    rewriting.move_refs(survey, new_ids, commit)
    stuck = clear_traces(call.workspace, [path for cloud in mirrored for path in cloud.drop_mirror()])
    mirrors = (cloud.mirror.store for cloud in mirrored)
    stuck += [mirror.common_dir for mirror in mirrors if any(objects_holding(mirror, target))]
    # A blob that only moved, or that an identical note shares, is meant to stay.
    blobs = {blob for (_, blob), left in survey.versions.items() if left and blob_id(left.data) != blob}
    return Purged(
        paths=paths,
        rewritten=len(survey.rewritten),
        commit=commit,
        remotes=remotes,
        clouds=clouds,
        survivors=survivors(store, {*survey.rewritten, *survey.messages, *blobs, *unreachable}),
        left=[target.printable(str(each)) for each in (*stuck, *files_left(store, target))],
        notices=tuple(remarks),
    )


def _note(call: Call, view: View, name: str) -> tuple[Target, list[str]]:
    try:
        node, stray = resolve_ever(view, name), None
    except VaultError as error:
        if error.code != "not_found" or not (stray := find_stray(view.index.store.root, name)):
            raise
        if not (gone := _gone_namesake(view, stray)):
            return NoteTarget(view, None, stray), []
        node = gone
    remarks = []
    links = links_to(view.but(position=node.last), node)
    if sources := sorted({edge.source.path for edge in links} - {node.path}):
        remarks.append(f"Links keep its name in {_listed(sources)}. `purge --text -` removes a name too.")
    if copies := [path for path in _with_same_bytes(view, node) if stands_for(path) != fold(node.path)]:
        remarks.append(f"The same bytes are, or were, in {_listed(copies)}, and stay there.")
    return NoteTarget(view, node, stray, _blobs_in_clouds(call, view, node)), remarks


def _with_same_bytes(view: View, node: Node) -> list[str]:
    """The paths of other files that have held one of the note's versions."""
    own = set(versions_with_pending_move(view, node))
    blobs = {each.blob for each in own if len(each.blob) == 40} - {blob_id(b"")}
    return sorted({each.path for each in view.versions(EVERYTHING) if each.blob in blobs and each not in own})


def _gone_namesake(view: View, stray: File) -> Node | None:
    """The note that a file in the trash was, if the history knows it."""
    with suppress(VaultError):
        if not (node := resolve_ever(view, name_of(stray.path))).is_present:
            return node
    return None


def _blobs_in_clouds(call: Call, view: View, node: Node) -> Iterator[str]:
    """A pulled note differs from the cloud's, and may have no id to be known by."""
    for cloud in Clouds.for_call(call).all():
        with cloud.mirror.view(hide=False) as team:
            if theirs := copy_in_cloud(view, node, cloud, team):
                yield theirs.blob


def _text(view: View, text: str) -> Target:
    store = view.index.store
    notes = "\0".join({node.path for node in view.versions(one_of("kind", "note"))})
    answer = run_git(store.root, "check-attr", "--stdin", "-z", "filter", input=os.fsencode(notes)).stdout
    if filters := set(answer.split(b"\0")[2::3]) - {b"unspecified", b"unset"}:
        raise VaultError(
            "git_state",
            f'Git stores notes through the filter "{os.fsdecode(min(filters))}", so their past cannot be '
            "searched for a text. Purge the whole note by its name.",
        )
    return TextTarget(text, store.head())


def _require_own_whole_history(store: Store) -> None:
    store.branch_to_write()
    if store.prefix:
        raise VaultError(
            "git_state",
            f"This vault commits to the repository {store.work_tree}, and purge rewrites no history but a "
            "vault's own. Use `git filter-repo` there, then `vaultkit reindex`, and change the password.",
        )
    if store.shallow:
        raise VaultError(
            "git_state", "A shallow clone has only part of the past. Run `git fetch --unshallow`."
        )
    if any(store.common_dir.glob("worktrees/*")):
        message = "Other worktrees share this history. Remove them first; `git worktree list` names them."
        raise VaultError("git_state", message)


def _what_will_go(survey: Survey, paths: list[str]) -> Iterator[str]:
    yield f"Purging needs your yes. It removes the {survey.target.kind} for good. It cannot be undone."
    if paths:
        yield f"It is, or was, in {_listed(paths)}."
    yield (
        f"{counted(len(survey.files), 'file')}, {counted(len(survey.versions), 'stored version')} and "
        f"{counted(len(survey.messages), 'message')} change; {counted(len(survey.rewritten), 'commit')} "
        "will have a new id and no signature."
    )
    yield "Reflogs are emptied, and commits that no branch, tag or stash leads to are dropped."


def _what_remains(survey: Survey, remotes: list[str], clouds: list[str]) -> Iterator[str]:
    branch = survey.store.resolve("HEAD")[0].removeprefix("refs/heads/")
    for remote in remotes:
        tracked = (id for ref, id in survey.refs.items() if ref.startswith(f"refs/remotes/{remote}/"))
        holds = "still holds" if any(id in survey.rewritten for id in tracked) else "may hold"
        yield (
            f"The remote {remote} {holds} it. Replace its history with `git push --force {remote} {branch}`, "
            "likewise for other branches and tags, and clone afresh on every other device."
        )
    for cloud in clouds:
        yield (
            f"The cloud {cloud} still holds it. Its clone here is emptied, until the next fetch brings it "
            "back: purge it in a clone of that repository and push with --force."
        )
    if isinstance(survey.target, NoteTarget) and (others := sorted(survey.target.copies.namesakes)):
        yield f"Named like it but with other text, and kept: {_listed(others)}. Purge one by its path."
    if survey.too_large:
        yield f"Over {LARGEST_FILE >> 20} MB, and not looked at: {_listed(survey.too_large)}."
    if (survey.store.common_dir / "lfs").is_dir():
        yield "Git LFS keeps files of its own. Run `git lfs prune` too."
    yield _CHANGE_IT


def _message(call: Call, survey: Survey) -> Message:
    """`Purged` lets sync, on any device, refuse a history that still has one of those commits."""
    who = {"Verb": call.verb, "Role": "person", "Actor": call.caller.actor, "Session": call.caller.session()}
    trailers = [(key, value) for key, value in who.items() if value]
    trailers += [("Purged", commit) for commit in survey.earliest]
    why = survey.target.printable(call.why)
    return Message(f"purge: a {survey.target.kind}", why, tuple(trailers), recorded_at=call.workspace.clock())


def _listed(paths: list[str]) -> str:
    more = len(paths) - _MOST_NAMED
    return ", ".join(paths[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")
