"""An initiative as a cloud holds it: the notes that name it, and those in its folder."""

from msgspec.structs import replace

from vaultkit.core.transaction import Transaction
from vaultkit.core.view import View
from vaultkit.editing.membership import replace_initiative
from vaultkit.editing.renaming import move_notes
from vaultkit.errors import VaultError
from vaultkit.features.team.cloud import Cloud
from vaultkit.features.team.remote import attempts
from vaultkit.index.read.where import member_of, one_of
from vaultkit.index.scope import Membership, initiative_key
from vaultkit.notes.names import fold, legal_name
from vaultkit.notes.resolution import name_key
from vaultkit.results import counted


class _TeamView(View):
    def membership(self, initiative: str) -> Membership:
        """A note that a hub includes does not name its initiative, so in a cloud only its folder tells."""
        members = super().membership(initiative)
        return replace(members, folders=(*members.folders, fold(_folder(self, initiative))))


def within(team: View, initiative: str | None) -> View:
    """The cloud's present notes, narrowed to the initiative."""
    return _TeamView.at(team.workspace, team.index, None, None, initiative, team.hide)


def change_team_wide(tx: Transaction, cloud: Cloud, old: str, new: str | None) -> None:
    """Renames the initiative in the cloud, or without `new` deletes it there, just before `tx` commits."""
    if tx.caller.agent:
        raise VaultError("forbidden", "Changing an initiative team-wide is for people. Ask a person.")
    tx.store.check_writable(tx.changes)
    new = new and legal_name(new)
    for _ in attempts(cloud.label):
        tip = cloud.fetch()
        with cloud.mirror.view(hide=False) as team:
            staged = Transaction(team, tx.caller, tx.verb)
            if new:
                _rename(staged, cloud, old, new)
            else:
                _delete(staged, old)
        if not (files := {path: change.after for path, change in staged.changes.items()}):
            tx.notices.append(f'No note of "{old}" is in {cloud.label}, so nothing changed there.')
            return
        if cloud.publish(tip, files, f"{tx.verb}: {old}" + (f" -> {new}" if new else ""), tx.caller):
            break
    changed = counted(len(files) - len(staged.renamed), "note")
    tx.notices.append(f"Changed {changed} in {cloud.label}. Its history keeps what was published.")


def _rename(staged: Transaction, cloud: Cloud, old: str, new: str) -> None:
    team, members = staged.view, _members(staged.view, old)
    if members and initiative_key(old) != initiative_key(new) and _members(team, new):
        raise VaultError("exists", f'"{new}" is taken in {cloud.label}. Choose another name.')
    start, hub = _folder(team, old), team.hub(old)
    moves = {
        path: _folder(team, new) + path[len(start) :]
        for path in members
        if fold(path).startswith(fold(start))
    }
    if hub:
        moves[hub.path] = f"{moves.get(hub.path, hub.path).rpartition('/')[0]}/{new}.md".lstrip("/")
    move_notes(staged, moves)
    for path in members:
        replace_initiative(staged, moves.get(path, path), old, f"[[{new}]]")


def _delete(staged: Transaction, name: str) -> None:
    for path in _members(staged.view, name):
        if set(map(name_key, staged.note(path).initiatives)) <= {initiative_key(name)}:
            staged.write(path, None)
        else:
            replace_initiative(staged, path, name, None)


def _members(team: View, name: str) -> list[str]:
    members = within(team, name).members
    assert members
    return [node.path for node in team.files(member_of(members) & one_of("kind", "note"))]


def _folder(team: View, initiative: str) -> str:
    return f"{team.config.folders.memory}/{legal_name(initiative.rpartition('/')[2])}/"
