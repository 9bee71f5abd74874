"""From what a caller calls a note to that note. It never guesses."""

from collections.abc import Iterator

from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.index.read.names import is_known_name, name_keys, require_as_indexed
from vaultkit.index.read.node import Node, name_of
from vaultkit.index.read.where import has_term, with_id, with_name
from vaultkit.notes.names import fold
from vaultkit.notes.resolution import name_key

NOTES = ("note",)
ANY_FILE = ("note", "template", "canvas", "attachment")


def resolve(view: View, name: str, kinds: tuple[str, ...] = NOTES) -> Node:
    """The one file of those kinds with this id, path, name or alias, valid or not."""
    if node := lookup(view, name, kinds):
        return node
    if not view.is_present and (today := lookup(view.at_present(), name, kinds)):
        if then := view.counterpart(today):
            return then
        raise VaultError("not_found", f'"{name}" was not in the vault at {view.time(view.moment)}.')
    raise _not_found(view, name)


def resolve_ever(view: View, name: str) -> Node:
    """As `resolve`, but falls back on the last version of a forgotten note."""
    if node := lookup(view, name, ANY_FILE) or lookup(view.at_present(), name, ANY_FILE):
        return view.with_history(node)
    wanted = _spelled_out(view, name)
    named = with_name(_as_path(wanted)) | with_id(wanted) | has_term("alias", wanted)
    nodes = view.versions(named) or view.versions(has_term("own_id", wanted))
    if "/" in wanted or "\\" in wanted:
        path = fold(_as_path(wanted))
        nodes = [node for node in nodes if fold(node.path) in (path, f"{path}.md")]
    if not nodes:
        raise _not_found(view, name)
    if len({node.path for node in {node.lineage: node for node in nodes}.values()}) > 1:
        raise _tie(name, list({node.path: node for node in nodes}.values()))
    return nodes[-1]


def lookup(view: View, name: str, kinds: tuple[str, ...] = NOTES) -> Node | None:
    """As `resolve`, among the names of the view's own time, and None if nothing has the name."""
    for step in _steps(view, _spelled_out(view, name)):
        # A note comes before a template or an attachment of the same name.
        notes = [node for node in step if node.kind == "note"]
        found = notes or [node for node in step if node.kind in kinds]
        if len(found) > 1:
            raise _tie(name, found)
        if found:
            # No barrier reveals a save that sends no event, as one from another machine does.
            if view.workspace.watching:
                require_as_indexed(view, found[0])
            return found[0]
    return None


def _spelled_out(view: View, name: str) -> str:
    name = name.strip()
    if name.startswith("[[") and name.endswith("]]"):
        name = name[2:-2].partition("|")[0].partition("#")[0].strip()
    if not name.startswith("@"):
        return name
    from vaultkit.index.read.periodic_notes import periodic_note

    return f"/{periodic.path}" if (periodic := periodic_note(view, name)) else name


def _as_path(name: str) -> str:
    return name.replace("\\", "/").removeprefix("./").removeprefix("/")


def _steps(view: View, name: str) -> Iterator[list[Node]]:
    bearers = view.files(with_id(name))
    # Among twins, the older file keeps the id.
    yield view.oldest_first(bearers)[:1] if len(bearers) > 1 else bearers
    named = list(view.named(name_key(name.replace("\\", "/"))).values())
    path = _as_path(name)
    is_path = path != name or "/" in path
    paths = (path, f"{path}.md") if is_path else (path,)
    yield [node for node in named if node.path in paths]
    yield [node for node in named if fold(node.path) in map(fold, paths)]
    by_name = [has_term("alias", name)] if is_path else [with_name(name), has_term("alias", name)]
    if view.members:
        yield from (view.files(where & view.in_initiative) for where in by_name)
    yield [] if is_path else named
    yield view.files(by_name[-1])
    yield _with_own_id(view, name)


def _with_own_id(view: View, name: str) -> list[Node]:
    """A person's own id gives way to every name, even that of a note which is gone."""
    found = view.files(has_term("own_id", name))
    if not found:
        return []
    lineages = {node.lineage for node in view.versions(with_name(name))}
    return found if lineages <= {view.with_history(node).lineage for node in found} else []


def _tie(name: str, nodes: list[Node]) -> VaultError:
    paths = ", ".join(node.path for node in nodes[:40]) + (", …" if len(nodes) > 40 else "")
    return VaultError("ambiguous", f'"{name}" names {len(nodes)} notes: {paths}. Use one of these paths.')


def _not_found(view: View, name: str) -> VaultError:
    from rapidfuzz import fuzz, process

    if other := lookup(view, name, ANY_FILE):
        return VaultError("usage", f"{other.path} is a {other.kind}, not a note.")
    wanted = _spelled_out(view, name)
    keys = name_keys(view)
    near = process.extract(name_key(wanted)[:200], keys, scorer=fuzz.WRatio, limit=4, score_cutoff=70)
    handles = [path if len(view.named(key)) > 1 else name_of(path) for key, _, path in near]
    hint = f"Did you mean: {', '.join(handles)}?" if handles else "Try search."
    if is_known_name(view, wanted):
        hint += " A note had this name at another time; history shows it."
    return VaultError("not_found", f'No note is called "{wanted[:200].removeprefix("/")}". {hint}')
