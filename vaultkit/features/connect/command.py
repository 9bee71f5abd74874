"""connect: gives a vault to an MCP client."""

import shlex
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

from msgspec.structs import replace

from vaultkit.canon import project_name, project_root, register_project, unregister_project
from vaultkit.core.call import Call
from vaultkit.declare.declaration import Consent, command
from vaultkit.editing.new_notes import ensure_hub
from vaultkit.errors import NeedsConsent, VaultError
from vaultkit.features.connect.clients import CLIENTS, Client, find_client
from vaultkit.features.connect.environment import needed_names
from vaultkit.features.connect.launch import Launch, launch_of, prove, prove_signing
from vaultkit.features.connect.parts import Entry, OwnFile, Part, habit_of, skills_of
from vaultkit.features.connect.plan import Plan, contents
from vaultkit.features.connect.recording import follow_hooks, is_recording, what_is_recorded
from vaultkit.index.read.initiatives import is_known
from vaultkit.notes.names import legal_name
from vaultkit.notes.text import decode
from vaultkit.results import Report, counted
from vaultkit.store.locating import remember_vault


class Connected(Report, frozen=True, kw_only=True):
    file: str  # where the entry belongs
    initiative: str | None = None
    paths: list[str] = []  # the files that were created, changed or removed
    status: str | None = None  # the server's answer
    by_hand: bool = False  # a file cannot be changed safely, so nothing was
    text: str

    def _lines(self) -> Iterator[str]:
        yield self.text

    def failed(self) -> bool:
        return self.by_hand


@command(for_people=True, writes=True, first_step=3)
def connect(
    call: Call,
    client: Annotated[str, ", ".join(CLIENTS)],
    initiative: Annotated[str | None, "Default: this folder's name; * for none"] = None,
    print_: Annotated[bool, "Print the entry and change nothing"] = False,
    remove: Annotated[bool, "Take away what connect added"] = False,
    record: Annotated[bool | None, "Keep this project's conversations as notes; --no-record stops"] = None,
    yes: Consent = False,
) -> Connected:
    """Give this vault to an MCP client, for the project in this folder. It shows the change and asks.

    It adds the server, hooks or a rule, and skills, after it has started the server and called status.
    """
    known, project = find_client(client), Path.cwd()
    place, file = known.chosen(project)
    entry = Entry(file, place, launch_of(call, None))
    if remove:
        gone = _disconnect(call, known, entry, project, yes=yes, show_only=print_)
        follow_hooks(call, entry.launch)
        return gone
    if record and not known.hooks:
        able = " and ".join(name for name, each in CLIENTS.items() if each.hooks)
        raise VaultError("usage", f"Only {able} can be recorded. `vaultkit import` takes a chat's export.")
    named = _stated_initiative(entry) if initiative is None else call.initiative
    # The home folder is no project. Nor is the vault, whose notes an initiative would keep from the agent.
    in_project = project not in (call.workspace.root, Path.home().resolve(), project.parent)
    is_unnamed = initiative is None and not named
    here = (
        legal_name(project_name(call.workspace, project))
        if is_unnamed and in_project and (known.hooks or known.rule)
        else named
    )
    if initiative is None:
        here, named = (replace(call, initiative=each).present_initiative() for each in (here, named))
    entry = replace(entry, launch=launch_of(call, here if place.base == "project" else named))
    if print_:
        return Connected(file=str(file), initiative=here, text=entry.added("").rstrip())
    call = replace(call, initiative=here)
    recording = is_recording(known, project, entry.launch) if record is None else record
    habit = habit_of(known, project, entry.launch, here, record=recording)
    parts = [entry, *habit, *skills_of(known, project)]
    try:
        done = _connect(call, known, entry, Plan(parts, remove=False), yes=yes, record=recording)
    except NeedsConsent as question:
        if known.hooks and record is None and not recording:
            question.choice = "record", f"This project's conversations can be kept. {what_is_recorded(call)}"
        raise
    if in_project and not done.by_hand and (known.hooks or known.rule):
        remember_vault(project, call.workspace.root)
    if in_project and not done.by_hand and project_root(project):
        call.workspace.create_if_blank()
        register_project(call.workspace, project, here, (part.file for part in parts))
    return done


def _connect(call: Call, client: Client, entry: Entry, plan: Plan, *, yes: bool, record: bool) -> Connected:
    with call.view() as view:
        new_hub = call.initiative if call.initiative and not is_known(view) else None
    if plan.obstacles:
        return _left_to_a_person(entry, plan, lambda part: f"Add this by hand:\n{part.added('')}")
    if (plan.edits or new_hub) and not yes:
        steps = ["connect will:", *_described(plan)]
        if not call.workspace.exists:
            steps.append(f"create the vault {call.workspace.root}")
        if Path.cwd() != call.workspace.root and (repository := project_root(Path.cwd())):
            steps.append(f"let notes be tied to the files of {repository}, except those that git ignores")
        if new_hub:
            steps.append(f'create the initiative "{new_hub}" in {call.workspace.root}')
        if record:
            steps.append(f"record this project's conversations. {what_is_recorded(call)}")
        raise NeedsConsent("\n".join(steps))
    notices: tuple[str, ...] = ()
    if new_hub:
        with call.transaction() as tx:
            notices = tx.commit(f"connect: start {new_hub}", ensure_hub(tx, new_hub)).notices
    environment = entry.environment_in(entry.added(decode(contents(entry.file))))
    status = prove(entry.launch, environment)
    prove_signing(call.workspace.store, environment)
    if missing := [name for name in needed_names(entry.launch.tokens) if not environment.get(name)]:
        advice = (
            "Set each and connect again" if entry.place.passing != "values" else "Add each to the entry's env"
        )
        notices += (f"The server will lack {', '.join(missing)}, and what needs one will fail. {advice}.",)
    lines = [*_made(plan), *notices, "The server starts, and status answers:"]
    lines += [*(f"  {line}" for line in status.splitlines()), client.next_step]
    follow_hooks(call, entry.launch)
    if record:
        lines.append(f"Conversations here are recorded; --no-record stops that. {what_is_recorded(call)}")
    elif client.hooks:
        lines.append("Conversations are not recorded; --record starts that.")
    review = shlex.join(("vaultkit", "--vault", str(call.workspace.root), "review"))
    lines += ["To see what the agent writes:", f"  {review}"]
    return replace(_outcome(entry, plan, lines), initiative=call.initiative, status=status)


def _disconnect(
    call: Call, client: Client, entry: Entry, project: Path, *, yes: bool, show_only: bool
) -> Connected:
    parts = _all_parts(client, project, entry.launch)
    users = {
        part.file: name
        for name, other in CLIENTS.items()
        if other is not client and _is_connected(other, project, entry.launch)
        for part in _all_parts(other, project, entry.launch)
    }
    plan = Plan((part for part in parts if part.file not in users), remove=True)
    if plan.obstacles:
        return _left_to_a_person(entry, plan, lambda _: "Take vaultkit out of it by hand.")
    if show_only:
        return Connected(file=str(entry.file), text="\n".join(_described(plan)) or "Nothing to remove.")
    if plan.edits and not yes:
        raise NeedsConsent("\n".join(("connect will:", *_described(plan))))
    if not users:
        unregister_project(call.workspace, project)
        if plan.edits:
            remember_vault(project, None)
    sharers = sorted({users[part.file] for part in parts if part.file in users})
    return _outcome(entry, plan, [*_made(plan), *(f"Kept what {name} uses too." for name in sharers)])


def _left_to_a_person(entry: Entry, plan: Plan, advice: Callable[[Part], str]) -> Connected:
    lines = [f"{_shown(it.file)} cannot be changed safely: {why}. {advice(it)}" for it, why in plan.obstacles]
    return Connected(file=str(entry.file), by_hand=True, text="\n".join((*lines, "Nothing changed.")))


def _stated_initiative(entry: Entry) -> str | None:
    """The one that an earlier run was given."""
    try:
        return entry.initiative_in(decode(contents(entry.file)))
    except (ValueError, OSError, RecursionError):  # The plan will name the fault.
        return None


def _entries(client: Client, project: Path, launch: Launch) -> list[Part]:
    return [Entry(file, place, launch) for place, file in client.existing(project)]


def _all_parts(client: Client, project: Path, launch: Launch) -> list[Part]:
    habit = habit_of(client, project, launch, None)
    return [*_entries(client, project, launch), *habit, *skills_of(client, project)]


def _is_connected(client: Client, project: Path, launch: Launch) -> bool:
    """An entry alone does not tell, since two clients read .mcp.json."""
    habit = Plan(habit_of(client, project, launch, None), remove=True)
    return bool((habit.edits or habit.skipped) and Plan(_entries(client, project, launch), remove=True).edits)


def _described(plan: Plan) -> Iterator[str]:
    for edit in plan.edits:
        yield f"{edit.kind} {_shown(edit.part.file)}"
        if not isinstance(edit.part, OwnFile):
            yield from (f"  {line}" for line in edit.difference())


def _made(plan: Plan) -> list[str]:
    # The entry comes last: a client that sees it finds the rest in place.
    for edit in reversed(plan.edits):
        edit.make(Path.cwd())
    own = [edit for edit in plan.edits if isinstance(edit.part, OwnFile)]
    lines = [f"{edit.kind.title()}d {_shown(edit.part.file)}" for edit in plan.edits if edit not in own]
    if own:
        done = "Installed" if own[0].after else "Removed"
        lines.append(f"{done} {counted(len(own), 'file')} of skills and rules")
    return lines or ["Nothing to change."]


def _outcome(entry: Entry, plan: Plan, lines: list[str]) -> Connected:
    return Connected(
        file=str(entry.file),
        paths=[str(edit.part.file) for edit in plan.edits],
        text="\n".join(lines),
        notices=tuple(f"Left {_shown(part.file)} alone: {cause}." for part, cause in plan.skipped),
    )


def _shown(file: Path) -> str:
    """Where a write really lands, if a link leads elsewhere."""
    real = file.resolve()
    return str(real.relative_to(Path.cwd()) if real.is_relative_to(Path.cwd()) else real)
