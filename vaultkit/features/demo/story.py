"""The sample vault's story: a made-up history that ends in its notes, and a tour of them."""

import os
import re
import tomllib
from datetime import date, datetime
from typing import Any

import msgspec
from msgspec import Struct

from vaultkit.config import CONFIG_FILE
from vaultkit.core.call import Call
from vaultkit.core.caller import Caller
from vaultkit.core.creation import make_vault
from vaultkit.core.workspace import Workspace
from vaultkit.index.read.node import name_of
from vaultkit.notes.text import decode
from vaultkit.shipped import shipped
from vaultkit.store import Message
from vaultkit.store.command import run_git

_STORY_FILE = ".demo.toml"
_NOT_COPIED = {_STORY_FILE, ".git", ".vaultkit", "__pycache__"}
_DATE = re.compile(r"\b\d{4}-\d\d-\d\d(?!\d)")


class Edit(Struct, frozen=True, forbid_unknown_fields=True):
    note: str
    old: str
    new: str


class Step(Struct, frozen=True, forbid_unknown_fields=True):
    at: datetime
    by: str
    subject: str
    initiative: str | None = None
    why: str = ""
    adds: tuple[str, ...] = ()
    edits: tuple[Edit, ...] = ()


class Visit(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    verb: str
    args: dict[str, Any] = {}


class Code(Struct, frozen=True, forbid_unknown_fields=True):
    """A project of one file. `facts` are cited, and then a commit replaces `old` by `new`."""

    folder: str
    initiative: str
    by: str
    file: str
    text: str
    facts: tuple[dict[str, Any], ...]
    old: str
    new: str
    subject: str


class Conversation(Struct, frozen=True, forbid_unknown_fields=True):
    by: str
    initiative: str
    transcript: str


class Story(Struct, frozen=True, forbid_unknown_fields=True):
    today: date
    agents: tuple[str, ...]
    steps: tuple[Step, ...]
    conversation: Conversation
    code: Code
    tour: tuple[Visit, ...]


def story_ending(today: date) -> Story:
    return msgspec.convert(tomllib.loads(_moved(_story_text(), _written_on(), today)), Story)


def play(story: Story, workspace: Workspace) -> None:
    """Makes a vault of the workspace's blank folder, one step a commit."""
    files = _shipped_files()
    texts, paths, written_on = {}, {}, _written_on()
    added = {name for step in story.steps for name in step.adds}
    for path in list(files):
        moved = _moved(path, written_on, story.today)
        if (name := name_of(moved)) in added:
            paths[name], texts[name] = moved, _moved(decode(files.pop(path)), written_on, story.today)
    _start(workspace, files, story.steps[0].at.replace(hour=8))
    callers: dict[tuple[str, date], Caller] = {}  # one session for each actor and day
    for step, written in zip(story.steps, _versions(story, texts), strict=True):
        caller = Caller(agent=step.by in story.agents, actor=step.by)
        caller = callers.setdefault((step.by, step.at.date()), caller)
        verb = step.subject.partition(":")[0] if ":" in step.subject else ""
        _set_clock(workspace, step.at)
        with Call(workspace, caller, verb, step.initiative, step.why).transaction() as tx:
            for name, text in written.items():
                tx.write(paths[name], text)
            tx.commit(step.subject)


def _start(workspace: Workspace, files: dict[str, bytes], moment: datetime) -> None:
    for path, data in files.items():
        file = workspace.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(data)
    make_vault(workspace.root, own_repo=True)
    # Invented commits must not be signed with a real key, nor a personal ignore list drop a sample file.
    for setting in (("commit.gpgSign", "false"), ("core.excludesFile", os.devnull)):
        run_git(workspace.root, "config", *setting)
    _set_clock(workspace, moment)
    message = Message("init: start the vault", trailers=(("Role", "person"),), recorded_at=workspace.clock())
    workspace.store.snapshot(sorted({CONFIG_FILE, *files}), message)


def _versions(story: Story, final: dict[str, str]) -> list[dict[str, str]]:
    """What each step writes, found by undoing the edits from the last one back."""
    texts, versions = dict(final), []
    for step in reversed(story.steps):
        versions.append({name: texts[name] for name in (*step.adds, *(edit.note for edit in step.edits))})
        for edit in step.edits:
            before, after = texts[edit.note].split(edit.new)
            texts[edit.note] = before + edit.old + after
    return versions[::-1]


def _shipped_files() -> dict[str, bytes]:
    folders = {
        "": shipped("sample-vault"),
        "templates/": shipped("templates") / "notes",
        "dashboards/": shipped("templates") / "dashboards",
    }
    return {
        prefix + path.as_posix(): file.read_bytes()
        for prefix, folder in folders.items()
        for file in sorted(folder.rglob("*"))
        if file.is_file() and _NOT_COPIED.isdisjoint((path := file.relative_to(folder)).parts)
    }


def _set_clock(workspace: Workspace, moment: datetime) -> None:
    seconds = moment.replace(tzinfo=workspace.config.zone).timestamp()
    workspace.clock = lambda: seconds


def _story_text() -> str:
    return decode((shipped("sample-vault") / _STORY_FILE).read_bytes())


def _written_on() -> date:
    return msgspec.convert(tomllib.loads(_story_text())["today"], date)


def _moved(text: str, written_on: date, today: date) -> str:
    return _DATE.sub(lambda found: str(date.fromisoformat(found[0]) + (today - written_on)), text)
