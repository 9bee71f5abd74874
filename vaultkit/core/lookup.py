"""From what a caller calls a note to that note. It never guesses."""

from collections.abc import Iterator
from datetime import datetime

from vaultkit.config import obsidian_settings
from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.index.build.files import is_as_seen
from vaultkit.index.read.node import COLUMNS, Node, name_of
from vaultkit.index.read.where import Where, has_term, member_of
from vaultkit.index.schema import NOW
from vaultkit.index.sidecar import Outdated
from vaultkit.notes.names import fold
from vaultkit.notes.resolution import name_key
from vaultkit.notes.times import parse_time

NOTES = ("note",)
ANY_FILE = ("note", "template", "canvas", "attachment")


def resolve(view: View, name: str, kinds: tuple[str, ...] = NOTES) -> Node:
    """The one file of those kinds with this id, path, name or alias, valid or not."""
    if node := lookup(view, name, kinds):
        return node
    if view.position != NOW and (today := lookup(view.but(position=NOW), name, kinds)):
        for then in view.files(Where("v.lineage = ?", (today.lineage,))):
            return then
        raise VaultError("not_found", f'"{name}" was not in the vault at {view.time(view.moment)}.')
    raise _not_found(view, name)


def resolve_ever(view: View, name: str) -> Node:
    """As `resolve`, but falls back on the last version of a forgotten note."""
    view.need_past()
    if node := lookup(view, name, ANY_FILE) or lookup(view.but(position=NOW), name, ANY_FILE):
        return node
    wanted = _spelled_out(view, name)
    named = (
        Where("v.key = ?", (name_key(wanted),))
        | Where("v.note_id = ?", (fold(wanted),))
        | has_term("alias", wanted)
    )
    nodes = _ever(view, named) or _ever(view, has_term("own_id", wanted))
    if "/" in wanted:
        nodes = [node for node in nodes if fold(node.path) in (fold(wanted), fold(wanted) + ".md")]
    if not nodes:
        raise _not_found(view, name)
    if len({node.path for node in {node.lineage: node for node in nodes}.values()}) > 1:
        raise _tie(name, list({node.path: node for node in nodes}.values()))
    return nodes[-1]


def _ever(view: View, where: Where) -> list[Node]:
    seen = where & Where("NOT v.hidden") if view.hide else where
    rows = view.db.execute(f"SELECT {COLUMNS} FROM versions v WHERE {seen.sql} ORDER BY first", seen.values)
    return [Node(*row) for row in rows]


def lookup(view: View, name: str, kinds: tuple[str, ...] = NOTES) -> Node | None:
    """As `resolve`, among the names of the view's own time, and None if nothing has the name."""
    for step in _steps(view, _spelled_out(view, name)):
        # A note comes before a template or an attachment of the same name.
        found = [node for node in step if node.kind == "note"] or [
            node for node in step if node.kind in kinds
        ]
        if len(found) > 1:
            raise _tie(name, found)
        if found:
            # The watcher may not have told us yet.
            if (
                view.position == NOW
                and view.workspace.watching
                and not is_as_seen(view.db, view.index.store, found[0].path)
            ):
                raise Outdated(found[0].path)
            return found[0]
    return None


def daily_path(view: View, name: str) -> tuple[str, datetime] | None:
    """The path and day that `@today`, `@yesterday` or `@2026-03-01` stands for."""
    if not name.startswith("@") or view.named(name_key(name)):
        return None
    from vaultkit.notes.templates import format_moment

    try:
        day = datetime.fromtimestamp(parse_time(name[1:], view.zone, view.moment), view.zone)
    except (VaultError, ValueError, OverflowError):
        return None
    settings = obsidian_settings(view.workspace.root, "daily-notes")
    file = format_moment(day, str(settings.get("format") or "YYYY-MM-DD"))
    return f"{str(settings.get('folder') or '').strip('/')}/{file}.md".lstrip("/"), day


def _spelled_out(view: View, name: str) -> str:
    name = name.strip()
    if name.startswith("[[") and name.endswith("]]"):
        name = name[2:-2].partition("|")[0].partition("#")[0].strip()
    daily = daily_path(view, name)
    return f"/{daily[0]}" if daily else name


def _steps(view: View, name: str) -> Iterator[list[Node]]:
    with_id = view.files(Where("v.note_id = ?", (fold(name),)))
    yield _oldest(view, fold(name)) if len(with_id) > 1 else with_id
    named = list(view.named(name_key(name.replace("\\", "/"))).values())
    path = name.replace("\\", "/").removeprefix("./").removeprefix("/")
    paths = (path, f"{path}.md") if path != name or "/" in path else (path,)
    yield [node for node in named if node.path in paths]
    yield [node for node in named if fold(node.path) in map(fold, paths)]
    by_name = [Where("v.key = ?", (name_key(name),))] * ("/" not in name) + [has_term("alias", name)]
    if view.members:
        yield from (view.files(where & member_of(view.members)) for where in by_name)
    yield named if "/" not in name else []
    yield view.files(by_name[-1])
    yield _with_own_id(view, name)


def _with_own_id(view: View, name: str) -> list[Node]:
    """A person's own id gives way to every name, even that of a note which is gone."""
    found = view.files(has_term("own_id", name))
    if not found:
        return []
    view.need_past()
    bearers = "SELECT lineage FROM versions WHERE key = ? AND NOT (hidden AND ?)"
    lineages = {lineage for (lineage,) in view.db.execute(bearers, (name_key(name), view.hide))}
    return found if lineages <= {node.lineage for node in found} else []


def _oldest(view: View, note_id: str) -> list[Node]:
    """Among twins, the older file keeps the id."""
    view.need_past()
    twins = view.files(Where("v.note_id = ?", (note_id,)))
    return [min(twins, key=lambda node: node.lineage or float("inf"))]


def _tie(name: str, nodes: list[Node]) -> VaultError:
    paths = ", ".join(node.path for node in nodes[:40]) + ", …" * (len(nodes) > 40)
    return VaultError("ambiguous", f'"{name}" names {len(nodes)} notes: {paths}. Use one of these paths.')


def _not_found(view: View, name: str) -> VaultError:
    from rapidfuzz import fuzz, process

    if other := lookup(view, name, ANY_FILE):
        return VaultError("usage", f"{other.path} is a {other.kind}, not a note.")
    wanted = _spelled_out(view, name)
    listed = (
        f"SELECT v.path, v.key FROM versions v WHERE v.kind = 'note' AND {view.visible.sql} ORDER BY +v.path"
    )
    keys = view.remember("keys", lambda: dict(view.db.execute(listed, view.visible.values)))
    near = process.extract(name_key(wanted)[:200], keys, scorer=fuzz.WRatio, limit=4, score_cutoff=70)
    handles = [path if len(view.named(key)) > 1 else name_of(path) for key, _, path in near]
    hint = f"Did you mean: {', '.join(handles)}?" if handles else "Try search."
    if view.db.one(
        f"SELECT 1 FROM versions v WHERE key = ? {'AND NOT hidden' * view.hide}", name_key(wanted)
    ):
        hint += " A note had this name at another time; history shows it."
    return VaultError("not_found", f'No note is called "{wanted[:200].removeprefix("/")}". {hint}')
