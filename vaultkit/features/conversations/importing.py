"""Imports conversations, a few megabytes to a commit, so that the source need not fit in memory."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import chain
from pathlib import Path

from vaultkit.canon import project_name
from vaultkit.core.call import Call
from vaultkit.core.workspace import Workspace
from vaultkit.errors import VaultError
from vaultkit.features.conversations.sources import Source
from vaultkit.features.conversations.staging import Staging, Tally
from vaultkit.features.conversations.taken import Taken
from vaultkit.features.conversations.turns import Conversation
from vaultkit.index.read.initiatives import present_name
from vaultkit.notes.names import legal_name
from vaultkit.notes.secrets import find_secrets
from vaultkit.results import Written, counted

_BATCH_CHARACTERS = 8_000_000


def import_conversations(call: Call, sources: list[Source], *, dry_run: bool) -> tuple[list[Written], Tally]:
    """Gives the outcome of each commit. An import that was cut short goes on when it is run again."""
    taken, tally, batches = Taken(), Tally(), list[Written]()
    initiative_of = cache(partial(_initiative_at, call.workspace))
    waiting = _conversations(call, sources, tally)
    for first in waiting:
        with call.transaction() as tx:
            staging = Staging(tx, taken, tally)
            for conversation in chain([first], waiting):
                name = initiative_of(conversation.folder) if not call.initiative else None
                staging.add(conversation, present_name(tx.view, name) if name else tx.view.initiative)
                if staging.size > _BATCH_CHARACTERS:
                    break
            subject = f"import: {counted(len(staging.trailers), 'conversation')} ({first.client})"
            batches.append(tx.commit(subject, trailers=tuple(staging.trailers), dry_run=dry_run))
    return batches, tally


def _conversations(call: Call, sources: list[Source], tally: Tally) -> Iterator[Conversation]:
    done, total = 0, sum(source.size for source in sources)

    def advance(position: int) -> None:
        call.workspace.progress("Importing conversations", done + position, total)

    for source in sources:
        advance(0)
        yield from source.read(tally.skipped, advance)
        done += source.size


def _initiative_at(workspace: Workspace, folder: str) -> str | None:
    """The one that `connect` would give this folder, which may be gone or on another machine."""
    if not folder.strip("/\\") or not folder.isprintable() or find_secrets(folder):
        return None
    path = Path(folder)
    with suppress(VaultError):
        if path not in (Path.home(), workspace.root):
            if path.is_absolute() and path.is_dir():
                return legal_name(project_name(workspace, path))
            return legal_name(folder.replace("\\", "/").rstrip("/").rpartition("/")[2])
    return None
