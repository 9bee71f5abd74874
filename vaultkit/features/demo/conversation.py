"""The demo's conversation: an invented transcript, which `import` reads like any other."""

from pathlib import Path
from tempfile import TemporaryDirectory

from vaultkit.core.call import Call
from vaultkit.core.caller import Caller
from vaultkit.core.workspace import Workspace
from vaultkit.declare.dispatch import dispatch
from vaultkit.features.demo.story import Conversation


def add_conversation(conversation: Conversation, workspace: Workspace) -> None:
    person = Call(workspace, Caller(agent=False, actor=conversation.by), "demo", conversation.initiative)
    with TemporaryDirectory() as folder:
        transcript = Path(folder, "transcript.jsonl")
        transcript.write_bytes(conversation.transcript.encode())
        dispatch(person, "import", {"path": str(transcript)})
