"""demo: a vault to try things in, and a tour of it."""

import json
import shlex
from collections.abc import Iterator
from contextlib import closing
from datetime import date, datetime
from pathlib import Path
from textwrap import fill, shorten
from typing import Annotated

from msgspec import Struct

from vaultkit.config import load_config
from vaultkit.core.call import Call
from vaultkit.core.caller import Caller
from vaultkit.core.workspace import Workspace
from vaultkit.declare.declaration import command
from vaultkit.declare.dispatch import dispatch
from vaultkit.declare.registry import find_verb
from vaultkit.errors import VaultError
from vaultkit.features.demo.conversation import add_conversation
from vaultkit.features.demo.project import add_project
from vaultkit.features.demo.story import Visit, play, story_ending
from vaultkit.features.transfer import filling
from vaultkit.results import Report, Result
from vaultkit.shipped import shipped
from vaultkit.showing.reading import Reading

# Holds the day that the demo was made. It is written last, and a clone does not get it.
_MARK = ".git/vaultkit/demo"
_WIDTH = 105
_NEXT = {
    'vaultkit awake --initiative "Ferry booking"': "what an agent reads first",
    'vaultkit jot "The gate needs oil."': "remember something",
    'vaultkit history "Last sailing"': "who changed it, when and why",
    'vaultkit trace "One booking per payment"': "where a conclusion came from",
    "vaultkit state_reconcile": "where else the live system differs from the plan",
    "git log --oneline": "every change is a commit",
    "vaultkit ui": "browse it; or open the folder in Obsidian",
    "vaultkit connect claude-code": "give it to an agent",
}


class Stop(Struct, frozen=True):
    title: str
    command: str
    output: str


class Tour(Report, frozen=True, kw_only=True):
    vault: str
    created: bool
    stops: list[Stop]

    def _lines(self) -> Iterator[str]:
        yield f"{'Made a' if self.created else 'This is the'} demo vault in {self.vault}"
        yield "It is fiction: four weeks of notes by a ferry company's manager and her agent."
        for number, stop in enumerate(self.stops, 1):
            yield from ("", f"{number}. {stop.title}", f"   $ {stop.command}")
            for line in stop.output.splitlines():
                if line.startswith(" "):  # an excerpt
                    yield f"     {shorten(line, _WIDTH - 5, placeholder='…')}"
                else:
                    yield fill(line, _WIDTH, initial_indent="   ", subsequent_indent="     ")
        yield from (
            "",
            "Try next (`uv tool install .` in the clone gives you the command)",
            f"   cd {_quoted(self.vault)}",
        )
        width = max(map(len, _NEXT))
        yield from (f"   {command:{width}}  # {purpose}" for command, purpose in _NEXT.items())


@command(for_people=True, writes=True, first_step=1, quiet=True)
def demo(dir: Annotated[str, "A new or empty folder"] = "demo-vault") -> Tour:
    """Make a vault of invented notes with a few weeks of history, and give a short tour of it."""
    root = Path(dir).expanduser().resolve()
    created = not (root / _MARK).is_file()
    if created:
        _make(root)
    story = story_ending(date.fromisoformat((root / _MARK).read_text(encoding="utf-8")))
    # The tour is the same whoever calls, and whatever VAULTKIT_INITIATIVE says.
    with closing(Workspace(root)) as workspace:
        reader = Call(workspace, Caller(agent=False, read_only=True), "demo")
        return Tour(vault=str(root), created=created, stops=[_stop(reader, visit) for visit in story.tour])


def _make(root: Path) -> None:
    today = datetime.now(load_config(shipped("sample-vault")).zone).date()
    with filling(root), closing(Workspace(root)) as workspace:
        story = story_ending(today)
        play(story, workspace)
        add_conversation(story.conversation, workspace)
        add_project(story.code, workspace)
        dispatch(Call(workspace, Caller(agent=False), "demo"), "trust", {"yes": True})
        (root / _MARK).write_text(str(today), encoding="utf-8")


def _stop(reader: Call, visit: Visit) -> Stop:
    try:
        output = _shown(dispatch(reader, visit.verb, visit.args))
    except VaultError as error:
        # The notes may have been changed since the first tour.
        output = error.message
    return Stop(visit.title, _command(visit), output)


def _shown(result: Result) -> str:
    """A note's properties would crowd out the point."""
    if isinstance(result, Reading):
        return "\n".join((result._text(), f"  {result.body.strip()}", *result.notices))
    return str(result)


def _command(visit: Visit) -> str:
    words = ["vaultkit", visit.verb]
    for name, parameter in find_verb(visit.verb).parameters.items():
        if name in visit.args:
            if not parameter.required:
                words.append(f"--{name.replace('_', '-')}")
            value = visit.args[name]
            words.append(_quoted(value if isinstance(value, str) else json.dumps(value)))
    return " ".join(words)


def _quoted(text: str) -> str:
    """In double quotes where that is safe, since every shell reads those."""
    quoted = shlex.quote(text)
    return f'"{text}"' if quoted != text and set(text).isdisjoint('"$`!') else quoted
