"""The one check that every write passes. It goes by the effect, whatever the verb."""

import re
from collections.abc import Iterator, Mapping

from msgspec import Struct
from msgspec.structs import replace

from vaultkit.config import CONFIG_FILE
from vaultkit.core.stage import Stage
from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.index.kinds import DOCUMENT_ENDINGS, ending_of
from vaultkit.index.read.initiatives import is_shareable
from vaultkit.index.read.links import is_named_by_supersedes
from vaultkit.index.read.node import Node
from vaultkit.index.read.succession import Span, is_covered
from vaultkit.index.read.where import marked, member_of
from vaultkit.notes.note import Note
from vaultkit.notes.parse import parse_note
from vaultkit.notes.resolution import name_key
from vaultkit.notes.secrets import find_secrets, new_secrets
from vaultkit.notes.text import clean
from vaultkit.store import Change

_PROTECTED = r"(?im)^protected: *[\"']?(?:true|yes|on)\b"


class _Effect(Struct, frozen=True):
    """What the write does to one note. A side that does not exist is an empty Note."""

    path: str
    before: Note
    after: Note


def check_write(tx: Stage, subject: str, *, merging: bool) -> str | None:
    """Refuses what may not be written. Gives the reason if a person must approve it first."""
    changes = tx.changes
    own = {path: change for path, change in changes.items() if path not in tx.repairs}
    if tx.caller.agent:
        _require_access(tx, own)
        _require_no_secret(tx, subject, changes)
    if merging:
        return None
    effects = [
        _Effect(path, _parsed(tx, change.before), _parsed(tx, change.after))
        for path, change in own.items()
        if path.lower().endswith(".md")
    ]
    superseding = [effect.path for effect in effects if _affects_supersession(tx.view, effect)]
    masked = _newly_masked(tx, superseding) if superseding else []
    return next(_reasons(tx, effects, masked), None) if tx.caller.agent else None


def _require_access(tx: Stage, changes: Mapping[str, Change]) -> None:
    rules, access = tx.view.index.rules, tx.view.index.access
    access.require_known(writing=True)
    moved = set(_moved_documents(tx))
    for path in changes:
        is_other = rules.kind(path) in ("attachment", "canvas") and (
            path in moved or ending_of(path) == ".base"
        )
        if path == CONFIG_FILE or not (is_other or rules.kind(path) in ("note", "template")):
            message = f"An agent writes notes and bases, and moves media and documents. Not {path}."
            raise VaultError("forbidden", message)
        if (level := access.level(path)) == "hidden":
            raise VaultError("forbidden", "That would write to a place that is closed to agents.")
        if level == "read":
            raise VaultError("forbidden", f"Agents may only read {path}, by [access] in {CONFIG_FILE}.")


def _moved_documents(tx: Stage) -> Iterator[str]:
    """Both paths of each. A script or a setting could come to be run or obeyed in its new place."""
    changes = tx.changes
    for old, new in tx.renamed.items():
        if ending_of(old) == ending_of(new) in DOCUMENT_ENDINGS and old in changes and new in changes:
            # A canvas's own links may have been repaired.
            same = changes[old].before == changes[new].after or ending_of(new) == ".canvas"
            # In a list of writes, one file can take the place that another has left.
            is_vacated = changes[old].after is None or old in tx.renamed.values()
            if same and is_vacated and (changes[new].before is None or new in tx.renamed):
                yield from (old, new)


def _require_no_secret(tx: Stage, subject: str, changes: Mapping[str, Change]) -> None:
    origins = {new: old for old, new in tx.renamed.items()}
    named = "\n".join((subject, tx.why, tx.view.initiative or "", tx.caller.actor or "", *changes))
    found = {"the name, the initiative or why": find_secrets(named)}
    for path, change in changes.items():
        before = changes[origins[path]].before if origins.get(path) in changes else change.before
        # The path is not named: a note's name is made from its first words.
        found.setdefault("the text", []).extend(new_secrets(_lenient(before), _lenient(change.after)))
    for place, secrets in reversed(found.items()):
        if secrets:
            raise VaultError(
                "secret",
                f"Nothing was written: {place} holds what looks like a secret ({secrets[0].kind}), and git "
                "never forgets. Say where it is kept instead.",
            )


def _reasons(tx: Stage, effects: list[_Effect], masked: list[tuple[Node, bool]]) -> Iterator[str]:
    rules, access = tx.view.index.rules, tx.view.index.access
    for effect in effects:
        path, before, after = effect.path, effect.before, effect.after
        if before.protected:
            yield f"changes the protected note {path}"
        if rules.kind(path) == "template":
            yield f"writes the template {path}"
        if "rule" in (before.type, after.type):
            is_new = before.type != "rule" and path not in tx.renamed.values()
            yield f"{'creates' if is_new else 'changes'} the rule {path}"
        if after.protected:
            yield f"protects {path}"
        if after.share_policy == "team" != before.share_policy:
            yield f"makes {path} a team initiative"
    for path in tx.changes:
        if path not in tx.repairs and access.level(path) == "propose":
            yield f"writes {path}, where agents only propose"
    for node, protected in masked:
        if protected or node.type == "rule" or access.level(node.path) != "write":
            reason = "supersedes a note that agents may not change"
            yield reason if node.hidden else f"{reason}: {node.path}"
    if _makes_shareable(tx, effects):
        yield "makes an existing note shareable"


def _affects_supersession(view: View, effect: _Effect) -> bool:
    """A note that comes or goes can also turn another's `supersedes` link to its namesake."""
    links = effect.before.links + effect.after.links
    return any(link.edge_type == "supersedes" for link in links) or is_named_by_supersedes(
        view, name_key(effect.path)
    )


def _newly_masked(tx: Stage, paths: list[str]) -> list[tuple[Node, bool]]:
    """The notes that lose some validity, and whether each is protected. Refuses a new cycle."""

    def supersession(view: View, paths: list[str]) -> tuple[dict[Node, list[Span]], set[str]]:
        masks: dict[Node, list[Span]] = {}
        cyclic: set[str] = set()
        successions = (view.supersession.around(name_key(path), view.position) for path in paths)
        for succession in {id(each): each for each in successions}.values():
            masks.update(
                (node, spans) for id, spans in succession.masks.items() if (node := view.version(id))
            )
            cyclic.update(node.path for id, _ in succession.in_cycles if (node := view.version(id)))
        return masks, cyclic

    with tx.pending() as pending:
        pending = pending.but(hide=False)
        masks, cyclic = supersession(pending, paths)
        guarded = {node.path for node in pending.files(marked("protected"))}
    old_masks, old_cyclic = supersession(tx.view.but(hide=False), [*paths, *(node.path for node in masks)])
    if cyclic.intersection(paths) - old_cyclic - set(tx.renamed.values()):
        raise VaultError(
            "conflict", "That would close a cycle of notes that supersede each other. Unlink one first."
        )
    covered = {tx.renamed.get(node.path, node.path): spans for node, spans in old_masks.items()}
    return [
        (node, node.path in guarded)
        for node, spans in masks.items()
        if not all(is_covered(span, covered.get(node.path, ())) for span in spans)
    ]


def _makes_shareable(tx: Stage, effects: list[_Effect]) -> bool:
    view = tx.view.but(hide=False)
    existing = [node for effect in effects if (node := view.file(effect.path))]
    hubs = [effect for effect in effects if effect.before.includes != effect.after.includes]
    if not (existing or hubs) or not view.files(marked("team")):
        return False

    def around(view: View, paths: list[str]) -> set[str]:
        """These notes, and the members of those that take others in."""
        found = set(paths)
        for hub in hubs:
            found.update(node.path for node in view.files(member_of(view.membership(hub.path))))
        return found

    affected = around(view, [node.path for node in existing])
    with tx.pending() as pending:
        pending = pending.but(hide=False)
        affected = around(pending, [tx.renamed.get(path, path) for path in affected])
        shareable = [
            path for path in affected if (node := pending.file(path)) and is_shareable(pending, node)
        ]
    origins = {new: old for old, new in tx.renamed.items()}
    return any(
        (node := view.file(origins.get(path, path))) and not is_shareable(view, node) for path in shareable
    )


def _parsed(tx: Stage, data: bytes | None) -> Note:
    if data is None:
        return Note()
    note = parse_note(text := _lenient(data), tx.view.zone)
    # A slip elsewhere in the frontmatter must not lift the protection.
    if any(problem.kind == "bad_yaml" for problem in note.problems) and re.search(_PROTECTED, text):
        return replace(note, protected=True)
    return note


def _lenient(data: bytes | None) -> str:
    return clean((data or b"").decode("utf-8-sig", errors="replace"))
