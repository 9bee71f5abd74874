"""A local note and its copy in a cloud: how they find each other, and what they last had in common."""

from collections.abc import Iterator, Mapping
from datetime import UTC
from itertools import chain, pairwise

from vaultkit.core.lookup import lookup
from vaultkit.core.view import View
from vaultkit.features.team.cloud import Cloud
from vaultkit.index.read.commits import commit_id, find_commits
from vaultkit.index.read.history import steps_of
from vaultkit.index.read.node import Node
from vaultkit.index.read.where import NOTES, has_term, with_id
from vaultkit.notes.frontmatter import read_frontmatter
from vaultkit.notes.identity import ID_PROPERTIES
from vaultkit.notes.merge import Merged, merge_texts
from vaultkit.notes.names import edge_key, fold
from vaultkit.notes.parse import parse_note
from vaultkit.notes.properties import set_properties
from vaultkit.notes.text import decode

# What a note is to one vault. A teammate must not decide what an agent loads, trusts, runs or shares here.
_PERSONAL = ("layer", "pinned", "protected", "share_policy", "includes", "origin")
_AGREED = "Cloud-Version"


def cloud_id(node: Node) -> str:
    """A note written straight into the cloud may have no id."""
    return node.id or node.path


def address(cloud: Cloud, id: str) -> str:
    return f"cloud:{cloud.name}/{id}"


def with_cloud_id(team: View, id: str) -> Node | None:
    """Format 1 vaults may hold addresses that end in a person's own id."""
    found = next(iter(team.files(with_id(id) & NOTES)), team.file(id))
    if found:
        return found
    bearers = team.files(has_term("own_id", id))
    bearers = [each for each in bearers if not each.id] or bearers
    return bearers[0] if len(bearers) == 1 else None


def copy_in_cloud(view: View, node: Node, cloud: Cloud, team: View) -> Node | None:
    if node.id:
        return None if is_twin(view, node) else with_cloud_id(team, node.id)
    origin, start = _origin(view, node), address(cloud, "")
    if origin.startswith(start):
        return with_cloud_id(team, origin.removeprefix(start))
    note = view.note(node)
    if note.own_id and note.visibility == "shared" and _was_shared_as(view, node, cloud, note.own_id):
        return with_cloud_id(team, note.own_id)
    return None


def copy_in_vault(view: View, cloud: Cloud, team: View, theirs: Node) -> Node | None:
    if theirs.id and view.files(with_id(theirs.id) & NOTES):
        return lookup(view, theirs.id)
    exchanged = view.files(has_term("property", "origin") | has_term("mark", "shared"))
    return next(
        (node for node in exchanged if not node.id and copy_in_cloud(view, node, cloud, team) == theirs), None
    )


def is_twin(view: View, node: Node) -> bool:
    """A duplicated file has the id of the older one, and must not take its place in a cloud."""
    return bool(node.id) and lookup(view.but(hide=False), node.id or "") != node


def arriving(text: str) -> str:
    """A cloud's note without what only this vault may say."""
    return set_properties(
        text, dict.fromkeys(_personal(text)) | ({"type": "reference"} if _is_rule(text) else {})
    )


def leaving(text: str, theirs: str | None) -> str:
    """A pulled note as it goes back: what `arriving` took out is as the cloud has it."""
    if theirs is None:
        return set_properties(text, {"origin": None})
    if arriving(text) == arriving(theirs):
        return theirs
    restored = _personal(theirs) | ({"type": "rule"} if _is_rule(theirs) else {})
    return set_properties(set_properties(text, dict.fromkeys(_personal(text))), restored)


def with_their_changes(view: View, node: Node, text: str, cloud: Cloud, team: View, theirs: Node) -> Merged:
    """The local `text`, with what the team has changed since the two last agreed."""
    agreed = _last_agreed(view, node, cloud, theirs)
    if agreed == theirs.blob:
        return Merged(text, True)
    incoming, store = arriving(team.text(theirs)), team.index.store
    base = arriving(decode(store.blob(agreed))) if agreed and agreed in store.repo else ""
    return merge_texts(base, text, incoming, ("this vault", cloud.label))


def agreement(cloud: Cloud, id: str, blob: str) -> tuple[tuple[str, str]]:
    """The trailer that records the base of the next merge. Being in git, it reaches every device."""
    return ((_AGREED, f"{blob} {address(cloud, fold(id))}"),)


def has_agreed(view: View, node: Node, cloud: Cloud, theirs: Node) -> bool:
    return _last_agreed(view, node, cloud, theirs) == theirs.blob


def _last_agreed(view: View, node: Node, cloud: Cloud, theirs: Node) -> str | None:
    ids = (cloud_id(theirs), view.note(node).own_id)
    wanted = {address(cloud, fold(id)) for id in ids if id}
    for position, blob, about in _agreements(view):
        if about in wanted and not _was_taken_back(view, node, position):
            return blob
    return None


def _was_shared_as(view: View, node: Node, cloud: Cloud, own_id: str) -> bool:
    """Of several notes with one id, format 1 shared the oldest."""
    if all(about != address(cloud, fold(own_id)) for _, _, about in _agreements(view)):
        return False
    marked = view.but(hide=False).files(has_term("own_id", own_id) & has_term("mark", "shared"))
    return min(marked, key=lambda each: each.lineage or float("inf")) == node


def _agreements(view: View) -> Iterator[tuple[int, str, str]]:
    """Position, blob and address, the latest first."""
    for position in find_commits(
        view.at_present().but(hide=False), verbs=["share", "pull"], or_squashed=True
    ):
        commit = view.index.store.read_commit(commit_id(view, position))
        for value in reversed(commit.every_trailer(_AGREED) if commit else []):
            blob, _, about = value.partition(" ")
            if about:
                yield position, blob, about


def _was_taken_back(view: View, node: Node, position: int) -> bool:
    """After an undo the note may lack what that commit merged in, and sharing must not remove it."""
    view = view.at_present().but(hide=False)
    versions = [step.after for step in reversed(steps_of(view, node)) if step.after]
    if not find_commits(
        view, after=position, positions=[each.first for each in versions], verbs=["undo", "restore"]
    ):
        return False
    around = [(old, new) for old, new in pairwise(versions) if new.first == position]
    bookkeeping = dict.fromkeys(("visibility", *ID_PROPERTIES))
    files = (view.but(position=each.first).data(each) for each in chain(*around))
    texts = {set_properties(decode(data), bookkeeping) for data in files}
    return len(texts) > 1


def _origin(view: View, node: Node) -> str:
    return str(_by_key(view.note(node).properties).get("origin"))


def _by_key(properties: Mapping[str, object]) -> dict[str, object]:
    return {edge_key(name): value for name, value in properties.items()}


def _personal(text: str) -> dict[str, object]:
    return {
        name: value
        for name, value in read_frontmatter(text).root.value.items()
        if edge_key(name) in _PERSONAL or edge_key(name).startswith("check_")
    }


def _is_rule(text: str) -> bool:
    return parse_note(text, UTC).type == "rule"
