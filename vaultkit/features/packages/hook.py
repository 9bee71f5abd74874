"""hook plugin: runs the hook that `connect` would have written, with the plugin's settings."""

import json
import os
from contextlib import suppress
from hashlib import sha1
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec.structs import replace

from vaultkit.core.call import Call
from vaultkit.declare.declaration import command
from vaultkit.declare.dispatch import dispatch
from vaultkit.errors import VaultError
from vaultkit.features.connect import has_hooks
from vaultkit.features.hooks import hooks_for, only_reply
from vaultkit.features.packages.first_start import next_step, require_usable
from vaultkit.features.packages.manifests import CLIENT
from vaultkit.features.packages.project import initiative_for
from vaultkit.results import Report

_BEING_MADE = "The vault was still being made when this session started. Call `awake()`."


class _Settings(msgspec.Struct, frozen=True):
    """A project's, kept from the start of a session: naming its initiative runs git."""

    initiative: str | None
    record: bool


@command(lasting=True, quiet=True, reaches_out=True, may_write=True)
def hook_plugin(
    call: Call,
    event: Annotated[str, "The client's name for it"],
    matcher: Annotated[str | None, "Which of the event's hooks"] = None,
    project: Annotated[str, "The folder that the client was started in"] = ".",
    record: Annotated[bool, "Conversations are recorded"] = False,
) -> Report:
    """For the Claude Code plugin: runs an event's hook, unless `connect` has given the project its own."""
    folder, is_start = Path(project).resolve(), event == "SessionStart"
    declared = (it for it in hooks_for(CLIENT, record=record) if (it.event, it.matcher) == (event, matcher))
    if not (hook := next(declared, None)) or has_hooks(folder):
        return only_reply(call, "")
    if is_start:
        try:
            require_usable(call.workspace)
        except (VaultError, OSError) as error:
            return only_reply(call, json.dumps({"systemMessage": next_step(error)}))
    if not call.workspace.exists:
        return only_reply(call, _BEING_MADE if is_start else "")
    initiative = _settings(call, folder, record=record, anew=is_start).initiative
    name = "_".join(word for word in hook.words if not word.startswith("--"))
    switches = {word[2:]: True for word in hook.words if word.startswith("--")}
    dispatch(replace(call, initiative=initiative), name, switches)
    return Report()


def _settings(call: Call, folder: Path, *, record: bool, anew: bool) -> _Settings:
    file, kept = call.workspace.local_state / "plugin" / sha1(os.fsencode(folder)).hexdigest(), None
    with suppress(OSError, msgspec.DecodeError):
        kept = msgspec.json.decode(file.read_bytes(), type=_Settings)
    if kept and kept.record == record and not anew:
        return kept
    if kept and kept.record and not record:
        from vaultkit.features.conversations import RecordedProject

        # Or what is said from now on would be caught up on, once recording is on again.
        RecordedProject(call.workspace, folder).unwatch_all()
    settings = _Settings(initiative_for(call, folder), record)
    with suppress(OSError):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(msgspec.json.encode(settings))
    return settings
