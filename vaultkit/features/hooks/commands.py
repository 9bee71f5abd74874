"""The commands that `connect` gives a client as hooks. Each reads the client's JSON on stdin."""

import os
import threading
from pathlib import Path
from typing import Annotated

from msgspec.structs import replace

from vaultkit.core.call import Call
from vaultkit.core.caller import Caller
from vaultkit.declare.declaration import command
from vaultkit.declare.dispatch import dispatch
from vaultkit.errors import VaultError
from vaultkit.features.hooks.deadline import Deadline
from vaultkit.features.hooks.event import Event, read_event
from vaultkit.results import Report
from vaultkit.store.cancellation import Cancellation

Recording = Annotated[bool, "This project's conversations are recorded"]

_NOT_READY = "The memory was not ready when this session started. Call `awake()`."
_NO_DIGEST = "The live systems did not answer in time. Call `state_onboard()`."


@command(lasting=True, quiet=True, reaches_out=True, may_write=True)
def hook_start(
    call: Call, compacted: Annotated[bool, "Also ask for a handoff"] = False, record: Recording = False
) -> Report:
    """For a client, when a session starts: records what a crash cut off, then prints `awake hook`."""
    call = _from_settings(call)
    with Deadline(call.workspace, "start", _NOT_READY) as deadline:
        if record:
            with deadline.attempt("record"):
                _record(call, read_event(), deadline, catch_up=True, patience=deadline.seconds / 2)
        with deadline.attempt("start"):
            _require_vault(call)
            if call.sources or call.workspace.config.canon:
                deadline.reply = f"{dispatch(_as_agent(call), 'awake')}\n\n{_NO_DIGEST}"
            deadline.reply = str(dispatch(call, "awake_hook", {"compacted": compacted}))
    return Report()


@command(lasting=True, quiet=True, reaches_out=True)
def hook_prompt(call: Call, record: Recording = False) -> Report:
    """For a client, at each prompt: prints up to 500 tokens of notes that fit it, or nothing."""
    with Deadline(call.workspace, "prompt") as deadline, deadline.attempt("prompt"):
        from vaultkit.features.hooks.recall import recalled

        # Loading the model for search by meaning would take all the time that there is.
        os.environ["VAULTKIT_SEMANTIC"] = "0"
        event = read_event()
        _require_vault(call)
        if record and event.transcript:
            from vaultkit.features.conversations import RecordedProject

            RecordedProject.around(call.workspace, Path(event.cwd)).watch(event.transcript)
        deadline.reply = recalled(_as_agent(_from_settings(call)), event)
    return Report()


@command(lasting=True, quiet=True, writes=True)
def hook_record(call: Call) -> Report:
    """For a client, at the end of a session and before a compaction: records the turns that are new."""
    with Deadline(call.workspace, "record") as deadline, deadline.attempt("record"):
        event = read_event()
        if not (event.transcript or event.session_id):
            raise VaultError("format", "Its input named no session and no transcript.")
        catch_up = event.hook_event_name == "SessionStart"
        _record(_from_settings(call), event, deadline, catch_up=catch_up, patience=deadline.seconds)
    return Report()


def _record(call: Call, event: Event, deadline: Deadline, *, catch_up: bool, patience: float) -> None:
    """It waits `patience` seconds for the lock, which can leave the time for a read that needs none."""
    from vaultkit.features.conversations import RecordedProject, record

    call.require_writer()
    project = RecordedProject.around(call.workspace, Path(event.cwd))
    # First, so that a later start makes up for whatever goes wrong now.
    if event.transcript:
        project.watch(event.transcript)
    _require_vault(call)
    waiting = Cancellation()
    timer = threading.Timer(patience, setattr, (waiting, "requested", True))

    def begun() -> None:
        timer.cancel()
        timer.join()
        waiting.requested = False
        deadline.begin_writing()

    timer.start()
    try:
        waiting.run(lambda: record(call, project, event.transcript, catch_up=catch_up, begun=begun))
    except VaultError as error:
        if waiting.requested and error.code == "busy":
            raise VaultError(
                "busy", "Another process held the vault's lock. The next start records."
            ) from None
        raise
    finally:
        timer.cancel()


def _from_settings(call: Call) -> Call:
    """A hook's --initiative was written by `connect`, perhaps before a rename."""
    return replace(call, is_initiative_typed=False)


def _as_agent(call: Call) -> Call:
    return replace(call, caller=Caller(agent=True, read_only=True))


def _require_vault(call: Call) -> None:
    """A hook starts no vault: the one that it was given has moved, or its disk is not mounted."""
    if not call.workspace.exists:
        raise VaultError(
            "not_found", f"There was no vault at {call.workspace.root}. If it has moved, run `connect` again."
        )
