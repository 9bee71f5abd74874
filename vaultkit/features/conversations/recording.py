"""Records a project's transcripts when a client's hook asks: all their new turns in one commit."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from vaultkit.core.call import Call
from vaultkit.core.caller import Caller
from vaultkit.errors import VaultError
from vaultkit.features.conversations.recorded_project import RecordedProject
from vaultkit.features.conversations.sources import transcript
from vaultkit.features.conversations.staging import Staging, Tally
from vaultkit.features.conversations.taken import Taken
from vaultkit.index.read.conversations import RECORD
from vaultkit.results import counted


def record(
    call: Call, project: RecordedProject, own: Path | None, *, catch_up: bool, begun: Callable[[], None]
) -> None:
    """`own` is the hook's transcript. `begun` is called once there is nothing more to wait for."""
    files = [file for file in project.grown() if catch_up or file == own]
    unwatched = project.unwatched_beside(own) if catch_up and own else []
    if not (files or unwatched):
        return
    # It is the person who asked for this, so the rules for agents do not apply, as with an import.
    recorder = replace(call, verb=RECORD, caller=Caller(agent=False, actor="recorder", hook=True))
    sizes, tally = {file: file.stat().st_size for file in (*files, *unwatched)}, Tally()
    with recorder.transaction() as tx:
        staging = Staging(tx, Taken(), tally)
        begun()
        sources = {file: transcript(file) for file in sizes}
        for file, source in sources.items():
            if source and project.has_stopped(source.client):
                project.unwatch(file)
                del sizes[file]
                continue
            for conversation in source.read(tally.skipped, lambda _: None) if source else ():
                if file in files or (
                    conversation.folder and Path(conversation.folder).resolve() == project.folder
                ):
                    staging.add(conversation, tx.view.initiative)
                else:
                    sizes.pop(file, None)
        subject = f"record: {counted(tally.turns, 'turn')} of {counted(tally.conversations, 'conversation')}"
        tx.commit(subject, trailers=tuple(staging.trailers))
    for file, size in sizes.items():
        if file in files or sources[file]:
            project.mark_recorded(file, size)
    if unread := [file for file in files if sizes.get(file) and not sources[file]]:
        raise VaultError("format", f"{unread[0]} is no transcript of Claude Code or Codex that can be read.")
