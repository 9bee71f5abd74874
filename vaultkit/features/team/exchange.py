"""Share, unshare and pull.

The vault's lock is never held over the network. A write is planned and checked under it, pushed without
it, and committed only once the push has succeeded, so a failure leaves the vault as it was.
"""

import re
from collections.abc import Callable, Iterator
from itertools import chain, count

from msgspec import Struct
from msgspec.structs import asdict, replace

from vaultkit.core.call import Call
from vaultkit.core.lookup import lookup, resolve
from vaultkit.core.transaction import Transaction
from vaultkit.core.view import View
from vaultkit.core.write_policy import check_write
from vaultkit.editing.linking import link_to
from vaultkit.editing.new_notes import ensure_hub, new_id
from vaultkit.errors import VaultError
from vaultkit.features.team import copies
from vaultkit.features.team.cloud import Cloud
from vaultkit.features.team.gates import require_shareable
from vaultkit.features.team.remote import attempts
from vaultkit.index.read.initiatives import initiatives_of
from vaultkit.index.read.node import Node, name_of
from vaultkit.index.scope import initiative_key
from vaultkit.notes.edges import remove_edges
from vaultkit.notes.identity import id_property
from vaultkit.notes.merge import merge_texts
from vaultkit.notes.names import legal_name
from vaultkit.notes.note import Link
from vaultkit.notes.properties import set_properties
from vaultkit.notes.resolution import name_key
from vaultkit.notes.text import decode, encode
from vaultkit.results import Written
from vaultkit.store import blob_id


class Exchanged(Written, frozen=True, kw_only=True):
    cloud: str
    cloud_id: str | None = None
    cloud_commit: str | None = None  # None if nothing was pushed
    private_links: list[str] = []  # the files that its links name and the cloud lacks

    def _lines(self) -> Iterator[str]:
        if self.path or not self.cloud_commit:
            yield from super()._lines()
        if self.cloud_commit:
            yield f"Pushed to the cloud {self.cloud} · commit {self.cloud_commit[:10]} · id {self.cloud_id}"
        if self.private_links:
            yield f"These stay private, though its links show their names: {', '.join(self.private_links)}"


class _Plan(Struct, frozen=True):
    path: str
    cloud_id: str
    files: dict[str, bytes | None]  # to change in the cloud
    subject: str  # of the cloud's commit, which may name only what the cloud is given
    trailers: tuple[tuple[str, str], ...] = ()
    private_links: list[str] = []

    def result(self, written: Written, cloud: Cloud, commit: str | None) -> Exchanged:
        done = Exchanged(**asdict(written), cloud=cloud.name, cloud_commit=commit)
        return replace(done, cloud_id=self.cloud_id, private_links=self.private_links)


_Planner = Callable[[Transaction, Node, Cloud, View], _Plan]


def share(call: Call, cloud: Cloud, name: str, if_hash: str | None = None) -> Exchanged:
    return _carry_out(call, cloud, name, if_hash, _plan_share)


def unshare(call: Call, cloud: Cloud, others: list[Cloud], name: str, if_hash: str | None) -> Exchanged:
    def plan(tx: Transaction, node: Node, cloud: Cloud, team: View) -> _Plan:
        theirs = copies.copy_in_cloud(tx.view, node, cloud, team)
        if theirs:
            _require_may_withdraw(tx, node, cloud, team, theirs)
        is_shared_elsewhere = any(is_in(tx.view, node, other) for other in others)
        if not is_shared_elsewhere and tx.note(node.path).visibility == "shared":
            tx.set_properties(node.path, {"visibility": None})
        if not theirs:
            return _Plan(node.path, copies.cloud_id(node), {}, "")
        return _Plan(node.path, copies.cloud_id(theirs), {theirs.path: None}, f"unshare: {theirs.name}")

    try:
        return _carry_out(call, cloud, name, if_hash, plan)
    except VaultError as error:
        if error.code != "not_found" or call.caller.agent:
            raise
        with call.view() as view:
            if lookup(view, name):
                raise
    # A note that was forgotten here can still be withdrawn.
    for _ in attempts(cloud.label):
        tip = cloud.fetch()
        with cloud.mirror.view(hide=False) as team:
            theirs = resolve(team, name)
        if commit := cloud.publish(tip, {theirs.path: None}, f"unshare: {theirs.name}", call.caller):
            break
    id = copies.cloud_id(theirs)
    return Exchanged(path=None, paths=[], commit=None, cloud=cloud.name, cloud_id=id, cloud_commit=commit)


def pull(tx: Transaction, cloud: Cloud, team: View, name: str) -> Exchanged:
    theirs = resolve_in_cloud(tx.view, cloud, team, name)
    _require_readable(cloud, team, theirs)
    id, is_news = copies.cloud_id(theirs), True
    if node := copies.copy_in_vault(tx.view, cloud, team, theirs):
        path, is_news = node.path, not copies.has_agreed(tx.view, node, cloud, theirs)
        if not _take_in(tx, node, cloud, team, theirs):
            tx.notices.append(
                "Conflict: you and the team changed the same lines. The note holds both versions between "
                "<<<<<<< and >>>>>>>. Keep what is right, then share it."
            )
    else:
        path = _new_copy(tx, cloud, team, theirs)
    trailers = copies.agreement(cloud, id, theirs.blob)
    written = tx.commit(f"pull: {name_of(path)}", path, trailers=trailers, allow_empty=is_news)
    return Exchanged(**asdict(written), cloud=cloud.name, cloud_id=id)


def resolve_in_cloud(view: View, cloud: Cloud, team: View, name: str) -> Node:
    """By its name in the cloud, else by that of its local copy."""
    name = name.strip().removeprefix(copies.address(cloud, ""))
    try:
        if found := lookup(team, name):
            return found
        node = lookup(view, name)
        return (node and copies.copy_in_cloud(view, node, cloud, team)) or resolve(team, name)
    except VaultError as error:
        message = f"In {cloud.label}: {error}".replace("Try search.", "Try cloud_recall.")
        raise VaultError(error.code, message) from error


def is_in(view: View, node: Node, cloud: Cloud) -> bool:
    """As of the last fetch."""
    with cloud.mirror.view(hide=False) as team:
        return copies.copy_in_cloud(view, node, cloud, team) is not None


def _carry_out(call: Call, cloud: Cloud, name: str, if_hash: str | None, make_plan: _Planner) -> Exchanged:
    for _ in attempts(cloud.label):
        tip = cloud.fetch()
        with call.transaction() as tx, cloud.mirror.view(hide=False) as team:
            if if_hash:
                tx.expect(name, if_hash)
            plan = make_plan(tx, resolve(tx.view, name), cloud, team)
            subject = f"{call.verb}: {name_of(plan.path)}"
            _require_cloud_access(call, cloud, team, plan)
            tx.store.check_writable([plan.path])
            if check_write(tx, subject, merging=False):
                tx.notices.append(f"Nothing went to {cloud.label}. A person can run {call.verb} instead.")
                return Exchanged(**asdict(tx.commit(subject, plan.path)), cloud=cloud.name)
            if not plan.files:
                written = tx.commit(
                    subject, plan.path, trailers=plan.trailers, allow_empty=bool(plan.trailers)
                )
                return plan.result(written, cloud, None)
        if commit := cloud.publish(tip, plan.files, plan.subject, call.caller):
            break
    try:
        written = _record(call, tx, plan, subject)
    except VaultError as error:
        message = f"The push to {cloud.label} succeeded, but this vault could not record it. {error}"
        raise VaultError(error.code, f"{message} Then run {call.verb} again.") from error
    return plan.result(written, cloud, commit)


def _record(call: Call, planned: Transaction, plan: _Plan, subject: str) -> Written:
    workspace = call.workspace
    with workspace.thread_lock, workspace.store.lock():
        # This call has looked at every file already, and a second look would cost as much again.
        (index := workspace.index).refresh([plan.path, *planned.changes])
        view = View.at(workspace, index, None, None, call.initiative, call.caller.agent)
        tx = Transaction(view, call.caller, call.verb, call.why)
        tx.notices += planned.notices
        for path, change in planned.changes.items():
            # The note may have been edited while the push was under way.
            before, after = decode(change.before or b""), decode(change.after or b"")
            tx.write(path, merge_texts(before, tx.text(path), after).text)
        return tx.commit(subject, plan.path, trailers=plan.trailers, allow_empty=True)


def _plan_share(tx: Transaction, node: Node, cloud: Cloud, team: View) -> _Plan:
    view, path = tx.view, node.path
    require_shareable(view, node)
    if any(problem.kind == "conflict_markers" for problem in tx.note(path).problems):
        raise VaultError(
            "conflict", f"{path} still holds conflict markers. Keep what is right, then share it."
        )
    theirs = copies.copy_in_cloud(view, node, cloud, team)
    if theirs and not _take_in(tx, node, cloud, team, theirs):
        raise VaultError(
            "conflict",
            f'You and the team changed the same lines of "{node.name}", so nothing was shared. '
            "`pull` it to see both versions, keep what is right, then share it again.",
        )
    # A teammate's note goes back as they keep it.
    if not (theirs and node.is_pulled) and (not tx.note(path).id or copies.is_twin(view, node)):
        tx.set_properties(path, {id_property(tx.note(path).properties): new_id(view.moment)})
    tx.set_properties(path, {"visibility": "shared"} if tx.note(path).visibility != "shared" else {})
    data, present = tx.read(path) or b"", team.data(theirs) if theirs else None
    if node.is_pulled:
        data = encode(copies.leaving(tx.text(path), team.text(theirs) if theirs else None), present or data)
    place = _place_in_cloud(view, node, team, theirs)
    files: dict[str, bytes | None] = {theirs.path: None} if theirs else {}
    files[place] = data
    id = copies.cloud_id(theirs) if theirs and (theirs.id or node.is_pulled) else str(tx.note(path).id)
    trailers: tuple[tuple[str, str], ...] = copies.agreement(cloud, id, blob_id(data))
    if theirs and files == {theirs.path: present}:
        files = {}
        trailers = () if copies.has_agreed(view, node, cloud, theirs) else trailers
    private = _private_links(tx, node, cloud, team)
    return _Plan(path, id, files, f"share: {name_of(place)}", trailers, private)


def _take_in(tx: Transaction, node: Node, cloud: Cloud, team: View, theirs: Node) -> bool:
    """Stages the team's changes to a local note, and says whether they merged cleanly."""
    _require_readable(cloud, team, theirs)
    text, known = tx.text(node.path), {link.target for link in tx.note(node.path).links if _masks(link)}
    merged = copies.with_their_changes(tx.view, node, text, cloud, team, theirs)
    if merged.text != text:
        kept = merged.text
        if not node.is_pulled:
            kept = remove_edges(kept, lambda link: _masks(link) and link.target not in known)
        if kept != merged.text:
            tx.notices.append("The team's supersedes link was left out, since it could mask a local note.")
        tx.write(node.path, kept)
        tx.notices.append(f"The note now holds text from {cloud.label}.")
    return merged.clean


def _masks(link: Link) -> bool:
    return link.edge_type == "supersedes"


def _new_copy(tx: Transaction, cloud: Cloud, team: View, theirs: Node) -> str:
    view, text = tx.view, copies.arriving(team.text(theirs))
    initiatives = team.note(theirs).initiatives
    hub = ensure_hub(tx, view.initiative) if view.initiative else None
    home = legal_name((view.initiative or next(iter(initiatives), "inbox")).rpartition("/")[2])
    stem = legal_name(theirs.name)
    names = chain((stem, f"{stem} ({cloud.name})"), (f"{stem} ({cloud.name} {n})" for n in count(2)))
    name = next(name for name in names if not tx.paths_named(name_key(f"{name}.md")))
    path = f"{view.config.folders.memory}/{home}/{name}.md"
    changes: dict[str, object] = {"origin": copies.address(cloud, copies.cloud_id(theirs))}
    if view.initiative and initiative_key(view.initiative) not in map(name_key, initiatives):
        joined = link_to(tx, hub, path) if hub else f"[[{view.initiative}]]"
        changes["initiatives"] = [*(f"[[{each}]]" for each in initiatives), joined]
    tx.write(path, encode(set_properties(text, changes), team.data(theirs)))
    tx.notices.append(f"Its text comes from {cloud.label}.")
    return path


def _place_in_cloud(view: View, node: Node, team: View, theirs: Node | None) -> str:
    """Under its initiative, since the names of this vault's folders are private. Its author names it."""
    stem = legal_name(node.name)
    if theirs and (node.is_pulled or re.fullmatch(rf"{re.escape(stem)}( \(\d+\))?", theirs.name)):
        return theirs.path
    folder = f"{team.config.folders.memory}/{legal_name(initiatives_of(view.but(hide=False), node)[0])}"
    paths = chain([f"{folder}/{stem}.md"], (f"{folder}/{stem} ({number}).md" for number in count(2)))
    return next(path for path in paths if set(team.named(name_key(path)).values()) <= {theirs})


def _private_links(tx: Transaction, node: Node, cloud: Cloud, team: View) -> list[str]:
    links = (link for link in tx.note(node.path).links if link.edge_type != "initiatives")
    targets = {target for link in links if (target := tx.view.follow(link.target, node.path))} - {node}
    return sorted(each.path for each in targets if not copies.copy_in_cloud(tx.view, each, cloud, team))


def _require_may_withdraw(tx: Transaction, node: Node, cloud: Cloud, team: View, theirs: Node) -> None:
    if tx.caller.agent and node.is_pulled:
        raise VaultError("forbidden", f'"{node.name}" is a teammate\'s note. Ask a person to withdraw it.')
    text = tx.text(node.path)
    if copies.with_their_changes(tx.view, node, text, cloud, team, theirs).text != text:
        message = f'The team has changed "{node.name}". `pull` it first, so that their work is not lost.'
        raise VaultError("conflict", message)


def _require_cloud_access(call: Call, cloud: Cloud, team: View, plan: _Plan) -> None:
    if call.caller.agent and any(team.index.access.level(path) != "write" for path in plan.files):
        raise VaultError("forbidden", f"The [access] of {cloud.label} keeps agents from that. Ask a person.")


def _require_readable(cloud: Cloud, team: View, theirs: Node) -> None:
    for problem in team.note(theirs).problems:
        if problem.kind == "bad_yaml" or not team.text(theirs):
            raise VaultError("format", f"{theirs.path} must be repaired in {cloud.label}: {problem.detail}")
