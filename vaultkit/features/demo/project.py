"""The demo's code: a small repository that moves on after the agent has written about it."""

from pathlib import Path

from vaultkit.canon import register_project
from vaultkit.core.call import Call
from vaultkit.core.caller import Caller
from vaultkit.core.workspace import Workspace
from vaultkit.declare.dispatch import dispatch
from vaultkit.features.demo.story import Code
from vaultkit.store import run_git


def add_project(code: Code, workspace: Workspace) -> None:
    folder, exclude = workspace.root / code.folder, workspace.root / ".git/info/exclude"
    exclude.parent.mkdir(exist_ok=True)
    with exclude.open("a", encoding="utf-8") as ignored:
        ignored.write(f"/{code.folder}/\n")
    folder.mkdir()
    run_git(folder, "init", "--quiet", "--initial-branch=main")
    _commit(folder, code.file, code.text, "Start")
    register_project(workspace, folder, code.initiative)
    agent = Call(workspace, Caller(agent=True, actor=code.by), "demo", code.initiative)
    for fact in code.facts:
        dispatch(agent, "cite", fact)
    _commit(folder, code.file, code.text.replace(code.old, code.new), code.subject)


def _commit(folder: Path, file: str, text: str, subject: str) -> None:
    (folder / file).write_bytes(text.encode())
    run_git(folder, "add", "--force", file)
    # An invented commit is not signed with a real key, and runs nobody's hooks.
    settings = (
        "user.name=Demo",
        "user.email=demo@example.org",
        "commit.gpgSign=false",
        "core.hooksPath=none",
    )
    run_git(folder, *(word for each in settings for word in ("-c", each)), "commit", "--quiet", "-m", subject)
