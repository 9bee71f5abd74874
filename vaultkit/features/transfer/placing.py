"""Stages a Bundle: beside what the vault has and never over it, with every link leading where it led."""

from functools import cache
from itertools import count

from msgspec import Struct

from vaultkit.core.transaction import Transaction
from vaultkit.editing.linking import link_to
from vaultkit.editing.new_notes import ensure_hub
from vaultkit.features.transfer.bundle import Bundle, as_list, file_name, is_note
from vaultkit.features.transfer.duplicates import Duplicates, legal_path
from vaultkit.notes.names import fold
from vaultkit.notes.note import Link
from vaultkit.notes.relink import retarget, retarget_canvas
from vaultkit.notes.resolution import link_text, name_key, resolution


class Placement(Struct, frozen=True):
    """The keys are paths in the source; the values of all but `skipped` are paths in the vault."""

    home: str
    added: dict[str, str] = {}
    renamed: dict[str, str] = {}
    present: dict[str, str] = {}
    skipped: dict[str, str] = {}


def place(tx: Transaction, bundle: Bundle, label: str) -> Placement:
    imports = f"{tx.view.config.folders.memory}/imported"
    placement = Placement(f"{imports}/{file_name(label)}", skipped=dict(bundle.skipped))
    _choose_paths(tx, bundle, placement, Duplicates(tx.view, bundle, imports))
    for source, path in placement.added.items():
        tx.write(path, bundle.texts[source] if source in bundle.texts else bundle.attachments[source])
    _relink(tx, bundle, placement)
    _join_initiatives(tx, bundle, placement)
    return placement


def _choose_paths(tx: Transaction, bundle: Bundle, placement: Placement, duplicates: Duplicates) -> None:
    taken: set[str] = set()
    for source in (*bundle.texts, *bundle.attachments):
        same, twin = duplicates.by_content(source), duplicates.by_id(source)
        if known := twin or same:
            placement.present[source] = known
            if not same:
                tx.notices.append(f"{source} differs from {known}, which has its id and is left as it is.")
            continue
        for clash in count():
            path = f"{placement.home}/{legal_path(source, clash)}"
            # A name that the vault uses stays that note's alone, or its links could change their meaning.
            if fold(path) not in taken and not tx.view.named(name_key(path)) and tx.read(path) is None:
                break
        taken.add(fold(path))
        placement.added[source] = path
        if name_key(path) != name_key(source):
            placement.renamed[source] = path
    ignored = tx.store.ignored(placement.added.values())
    for source, path in list(placement.added.items()):
        if path in ignored or tx.view.index.rules.kind(path) == "ignored":
            del placement.added[source]
            placement.renamed.pop(source, None)
            placement.skipped[source] = f"the vault ignores {path}"


def _relink(tx: Transaction, bundle: Bundle, placement: Placement) -> None:
    paths, paths_named = placement.added | placement.present, cache(tx.paths_named)

    def relinked(source: str, path: str) -> str:
        def new_target(link: Link) -> str | None:
            if not (wanted := paths.get(bundle.follow(link.target, source) or "")):
                return None
            if not is_note(source) and link.origin == "property":
                return wanted.removesuffix(".md")
            candidates = paths_named(name_key(wanted))
            reached, is_ambiguous = resolution(link.target, path, candidates)
            if reached == wanted and not is_ambiguous:
                return None
            return link_text(wanted, path, candidates)

        return (retarget if is_note(source) else retarget_canvas)(bundle.texts[source], new_target)

    for source, path in placement.added.items():
        if source in bundle.texts:
            tx.write(path, relinked(source, path))


def _join_initiatives(tx: Transaction, bundle: Bundle, placement: Placement) -> None:
    @cache
    def hub_of(name: str) -> str | None:
        return ensure_hub(tx, name)

    for source, path in placement.added.items():
        written = bundle.properties.get(source)
        if written is None:
            continue
        if includes := as_list(written.get("includes")):
            tx.set_properties(path, {"includes": [_moved(each, bundle, placement.home) for each in includes]})
        names = [*bundle.initiatives.get(source, ()), *filter(None, [tx.view.initiative])]
        if not names:
            continue
        note = tx.note(path)
        held = next((as_list(v) for k, v in note.properties.items() if fold(k) == "initiatives"), [])
        joined = {name_key(name) for name in note.initiatives}
        links = {
            link_to(tx, hub, path) if hub else f"[[{name}]]": None
            for name in names
            if (hub := hub_of(name)) != path and name_key(hub or name) not in joined
        }
        if links:
            tx.set_properties(path, {"initiatives": [*held, *links]})


def _moved(included: object, bundle: Bundle, home: str) -> object:
    """A hub's folder of members has moved with the rest."""
    folder = str(included).removeprefix("./").strip("/")
    if not any(fold(path).startswith(f"{fold(folder)}/") for path in bundle.notes):
        return included
    return "/".join((home, *map(file_name, folder.split("/")), ""))
