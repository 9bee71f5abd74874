"""Upkeep: moving notes into and out of the vault."""

import posixpath
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from msgspec.structs import asdict

from vaultkit.core.call import Call
from vaultkit.core.removals import added_secret
from vaultkit.core.transaction import Transaction
from vaultkit.core.view import View
from vaultkit.declare.declaration import Consent, verb
from vaultkit.errors import NeedsConsent, VaultError
from vaultkit.features.transfer import exporting
from vaultkit.results import Report, Written, counted

if TYPE_CHECKING:
    from vaultkit.features.conversations import Source

_MOST_NAMED = 10
_GUIDE = """\
To capture a lot at once:
1. Pass one `initiative` to every call. Run `search` first, so that nothing is stored twice.
2. Keep one fact in each note. `cite` what is settled, `episode` what happened, `claim` what is only
   suspected, `task` what is to be done. Give `valid_from` where you know since when it is true.
3. `link` notes that explain each other, and `supersede` a fact that has changed.
4. Give `layer=core` to the few notes that every session needs, and end with `lint` and `handoff`.
A person can import files in one commit with `vaultkit import PATH`: a folder of notes, a kaeru export,
a basic-memory project, Claude Code's memory folder, or the reference memory server's file."""


class Imported(Written, frozen=True, kw_only=True):
    format: str | None = None  # folder, kaeru, basic-memory, claude-code or memory-server
    folder: str | None = None
    notes: int = 0
    attachments: int = 0
    already_there: int = 0
    renamed: dict[str, str] = {}  # from the path in the source to the path in the vault
    skipped: dict[str, str] = {}  # from the path in the source to the reason
    guide: str | None = None

    def _lines(self) -> Iterator[str]:
        if self.guide:
            yield self.guide
            return
        yield from self._opening(f"{_amount(self.notes, self.attachments)} into {self.folder}/")
        if self.already_there:
            yield f"already in the vault: {counted(self.already_there, 'file')}"
        yield from _listed("renamed", (f"{old} -> {new}" for old, new in self.renamed.items()))
        yield from _listed("skipped", (f"{path}: {why}" for path, why in self.skipped.items()))

    def _opening(self, what: str) -> Iterator[str]:
        if self.commit:
            yield f"Imported {what} · commit {self.commit[:10]}"
        else:
            yield f"Dry run, nothing changed. Would import {what}" if self.paths else "Nothing new to import."
        yield f"format: {self.format}"


class ImportedConversations(Imported, frozen=True, kw_only=True):
    conversations: int  # that gained turns
    turns: int
    forgotten: int  # conversations that stay away
    secrets: int  # that were masked
    left_out: dict[str, int]  # lines and records, by reason

    def _lines(self) -> Iterator[str]:
        what = f"{counted(self.turns, 'turn')} of {counted(self.conversations, 'conversation')}"
        yield from self._opening(f"{what} into {self.folder}/" if self.folder else what)
        if self.already_there:
            yield f"already in the vault: {counted(self.already_there, 'conversation')}"
        if self.forgotten:
            yield f"forgotten or purged, and left out: {counted(self.forgotten, 'conversation')}"
        if self.secrets:
            yield f"masked: {counted(self.secrets, 'secret')}"
        yield from _listed("skipped", (f"{count} × {why}" for why, count in self.left_out.items()))


class Exported(Report, frozen=True, kw_only=True):
    path: str
    notes: int
    attachments: int
    left_behind: list[str]
    missing: list[str]

    def _lines(self) -> Iterator[str]:
        yield f"Exported {_amount(self.notes, self.attachments)} to {self.path}"
        yield from _listed("linked, but outside the initiative", self.left_behind)
        yield from _listed("linked, but not in git at that time", self.missing)


@verb(writes=True, cost="costly")
def import_(
    call: Call,
    path: Annotated[str | None, "A folder or a file; for people only"] = None,
    dry_run: Annotated[bool, "Only say what would be imported"] = False,
    yes: Consent = False,
) -> Imported:
    """Bring in notes, conversations or another tool's memory. Without a path: a guide to bulk capture.

    It recognises kaeru, basic-memory, Claude Code's memory folder and MCP's reference memory server.
    Conversations are Claude Code's or Codex's transcripts, or an export of ChatGPT or Claude.ai.
    It overwrites nothing, and a second import adds only what is new.
    """
    if path is None:
        return Imported(path=None, paths=[], commit=None, guide=_GUIDE)
    from vaultkit.features.conversations import find_sources
    from vaultkit.features.transfer.formats import read_source
    from vaultkit.features.transfer.placing import place

    source = _source(call, path)
    if conversations := find_sources(source):
        return _conversations(call, source, conversations, dry_run)
    bundle = read_source(source, call.present_initiative())
    with call.transaction() as tx:
        tx.notices += bundle.notices
        placement = place(tx, bundle, source.name if source.is_dir() else source.stem)
        if not yes and (secrets := _secrets(tx, placement.added)):
            if not dry_run:
                raise NeedsConsent(f"Nothing was imported yet. {secrets}", "secret")
            tx.notices.append(secrets)
        notes = len(placement.added.keys() & bundle.notes.keys())
        subject = (
            f"import: {counted(notes, 'note')} from {placement.home.rpartition('/')[2]} ({bundle.format})"
        )
        return Imported(
            **asdict(tx.commit(subject, dry_run=dry_run)),
            format=bundle.format,
            folder=placement.home,
            notes=notes,
            attachments=len(placement.added) - notes,
            already_there=len(placement.present),
            renamed=placement.renamed,
            skipped=placement.skipped,
        )


@verb(writes=True, cost="costly")
def export(call: Call, view: View, path: Annotated[str, "A new or empty folder"]) -> Exported:
    """Copy an initiative, or the whole vault, to a folder that opens alone in Obsidian, attachments included.

    With `when`, as it was then. An agent's path lies under the export folder of vaultkit.toml.
    """
    folder = exporting.destination(view, path, agent=call.caller.agent)
    files, left_behind, missing = exporting.contents(view)
    if not (notes := sum(node.kind == "note" for node in files)):
        raise VaultError("not_found", f"There were no notes to export at {view.time(view.moment)}.")
    exporting.write(view, files, folder)
    others = len(files) - notes
    return Exported(
        path=str(folder), notes=notes, attachments=others, left_behind=left_behind, missing=missing
    )


def _conversations(call: Call, path: Path, sources: list["Source"], dry_run: bool) -> ImportedConversations:
    from vaultkit.features.conversations import import_conversations

    batches, tally = import_conversations(call, sources, dry_run=dry_run)
    commits = [batch.commit for batch in batches if batch.commit]
    notices = list(dict.fromkeys(notice for batch in batches for notice in batch.notices))
    if len(commits) > 1:
        session = call.caller.session()
        notices.append(
            f"That took {len(commits)} commits. `vaultkit undo --session {session}` reverses them."
        )
    if path.is_dir() and (note := next(path.rglob("*.md"), None)):
        notices.append(f"Notes such as {note} were left out. To import those, name their own folder.")
    paths = sorted({each for batch in batches for each in batch.paths})
    homes = sorted(
        {
            each.rpartition("/conversations/")[0] + "/conversations"
            for each in paths
            if "/conversations/" in each
        }
    )
    return ImportedConversations(
        path=None,
        paths=paths,
        commit=commits[-1] if commits else None,
        notices=tuple(notices),
        format=", ".join(dict.fromkeys(source.client for source in sources)),
        folder=posixpath.commonpath(homes) if homes else None,
        notes=tally.notes,
        conversations=tally.conversations,
        turns=tally.turns,
        already_there=tally.unchanged,
        forgotten=tally.forgotten,
        secrets=tally.secrets,
        left_out=dict(tally.skipped),
    )


def _source(call: Call, path: str) -> Path:
    if call.caller.agent:
        raise VaultError(
            "forbidden", "Importing files is for people. Call import without a path for a guide."
        )
    if not path.strip():
        raise VaultError("usage", "The path is empty. Name a folder or a file.")
    source, root = Path(path).expanduser().resolve(), call.workspace.root
    if source.is_relative_to(root) or root.is_relative_to(source):
        raise VaultError("usage", f"{source} overlaps the vault, whose own notes need no import.")
    return source


def _secrets(tx: Transaction, added: dict[str, str]) -> str:
    found = [
        f"{source} ({secret})"
        for source, path in added.items()
        if (secret := added_secret(tx.view.index, path, tx.read(path) or b""))
    ]
    return "\n".join(_listed("These hold what looks like a secret, and git never forgets", found))


def _amount(notes: int, attachments: int) -> str:
    return counted(notes, "note") + (f" and {counted(attachments, 'other file')}" if attachments else "")


def _listed(title: str, items: Iterable[str]) -> Iterator[str]:
    if lines := list(items):
        yield f"{title}:"
        yield from (f"  {line}" for line in lines[:_MOST_NAMED])
        if rest := len(lines[_MOST_NAMED:]):
            yield f"  and {rest} more"
