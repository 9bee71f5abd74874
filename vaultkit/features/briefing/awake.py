"""Recall: what an agent reads first."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import partial
from itertools import islice
from typing import Annotated

from msgspec.structs import replace

from vaultkit.core.call import Call
from vaultkit.core.view import View
from vaultkit.declare.declaration import verb
from vaultkit.errors import VaultError
from vaultkit.features.briefing.activity import Activity, latest_activity
from vaultkit.features.briefing.branch_handoffs import BranchHandoffs
from vaultkit.features.briefing.sections import BYTES_PER_TOKEN, Briefing, Packer, Section, as_pin
from vaultkit.features.briefing.shelves import HANDOFF, LOADED, RULE, Shelf, shelf
from vaultkit.features.conversations import last_conversation, last_exchange
from vaultkit.features.tasks import Task, as_task, foremost
from vaultkit.features.thinking import as_review, under_review
from vaultkit.index.read.activity import latest, latest_notes
from vaultkit.index.read.commits import recorded_at
from vaultkit.index.read.conversations import CONVERSATION, CONVERSATIONS
from vaultkit.index.read.folders import Folder, folders_in
from vaultkit.index.read.initiatives import in_no_initiative, initiative_names, is_known, unknown_notice
from vaultkit.index.read.node import Node
from vaultkit.index.read.reader import COUNTED_TO, at_least
from vaultkit.index.read.where import EVERYTHING, HAS_CHECKS, Where, marked, one_of, unchanged_since
from vaultkit.notes.resolution import name_key
from vaultkit.showing.entries import Entry, entry, opening
from vaultkit.showing.events import age

_LEAST_BUDGET = 50
_SHORTEST_ENTRY = 20  # bytes, which bounds how many notes are worth fetching
_MOST_WARM = 15  # A budget is a limit, not an amount to fill.
_WARM_ROUNDS = 3
_LONGEST_EXCHANGE = 2000  # bytes
_NOT_PROSE = r"(?m)^#+ .*|!\[\[.*?\]\]|!\[.*?\]\(.*?\)"  # headings and embeds


class Awakening(Briefing, frozen=True, kw_only=True):
    _ADVICE = "at reads a note in full. More: search, or ask with verb overview, tasks, recent or surface."
    _SECTIONS = {
        "failing": Section("No longer true: their live check fails"),
        "handoffs": Section("Handoff"),
        "code_changed": Section("Their code has changed since: check again"),
        "last_exchange": Section("The last conversation ended with this: said, not checked"),
        "core": Section("Core"),
        "rules": Section("Rules"),
        "about": Section("About"),
        "pinned": Section("Pinned"),
        "hot": Section("Hot"),
        "tasks": Section("Open tasks"),
        "reviews": Section("Under review"),
        "archival": Section("Settled"),
        "warm": Section("Warm"),
        "changes": Section("Changed lately"),
        "initiatives": Section("Initiatives", inline=True),
        "folders": Section("Folders", inline=True),
        "templates": Section("Templates", inline=True),
    }

    failing: list[Entry]
    handoffs: list[Entry]
    code_changed: list[Entry]  # or is gone
    last_exchange: list[Entry]  # of the latest conversation, if no handoff came after it
    core: list[Entry]
    rules: list[Entry]
    about: list[Entry]  # the initiative's hub, if it says anything
    pinned: list[Entry]
    hot: list[Entry]
    tasks: list[Task]
    reviews: list[Entry]
    archival: list[Entry]
    warm: list[Entry]
    changes: list[Activity]
    initiatives: list[str]
    folders: list[Folder]
    templates: list[str]
    elsewhere: int  # valid notes outside the initiative, up to COUNTED_TO

    def _fitted(self, size: int) -> str:
        """The caller's budget has set the size."""
        return "\n".join(self._lines())


@verb(everyday=True, any_initiative=True)
def awake(call: Call, view: View, budget: Annotated[int, "In tokens"] = 2000) -> Awakening:
    """Call this first: the last handoff, core notes, open tasks and reviews, and what changed lately."""
    if budget < _LEAST_BUDGET:
        raise VaultError("usage", f"budget must be at least {_LEAST_BUDGET} tokens, not {budget}.")
    notices = []
    if view.initiative and not is_known(view):
        notices.append(unknown_notice(view))
        view = view.but(initiative=None)
    elsewhere = (
        view.but(initiative=None).capped_count(~view.in_initiative & ~CONVERSATIONS) if view.members else 0
    )
    if elsewhere:
        notices.append(f"Notes outside this initiative: {at_least(elsewhere)}. initiative=* reads them.")
    size = budget * BYTES_PER_TOKEN
    shelves = _shelves(view, size // _SHORTEST_ENTRY)
    (failing, changed), reviews = _in_doubt(view), under_review(view)
    for name in ("hot", "archival", "warm"):
        shelves[name] = _without(failing + changed, shelves[name])
    nodes = {name: each.nodes for name, each in shelves.items()}
    handoffs = BranchHandoffs(call, view)
    nodes["handoffs"] = handoffs.nearest_first(nodes["handoffs"])
    pressing, changes = foremost(view, LOADED), latest_activity(view, 5)
    places = {} if view.initiative else _places(view)
    totals = (
        {"failing": len(failing), "code_changed": len(changed)}
        | {name: each.total for name, each in shelves.items()}
        | {"tasks": view.open_todos(LOADED), "reviews": len(reviews)}
        | {"cold_or_frozen": view.capped_count(_SHELVED)}
        | {name: len(items) for name, items in places.items()}
    )
    pack = Packer(view, Awakening, size, totals, notices)

    def gist(node: Node) -> Entry:
        return entry(view, node, Entry)

    # What must be known comes first, and each kind gets a share before any gets a second.
    pack.add("failing", failing, gist, 0.15)
    pack.add("core", nodes["core"], gist, 0.6)
    pack.add("handoffs", nodes["handoffs"], handoffs.entry, 0.15)
    pack.add("last_exchange", _last_exchange(view, nodes["handoffs"], size), lambda item: item)
    pack.add("rules", nodes["rules"], gist, 0.15)
    for name, items in places.items():
        pack.add(name, items, lambda item: item, 0.05)
    pack.add("core", nodes["core"], gist)
    if pack.shown("core") < totals["core"]:
        return Awakening(**pack.fields(), elsewhere=elsewhere)
    pack.add("code_changed", changed, gist, 0.2)
    pack.lengthen("core", nodes["core"], 0.4)
    pack.lengthen("handoffs", nodes["handoffs"], 0.2)
    pack.lengthen("rules", nodes["rules"], 0.1)
    for parts, hot_parts in ((8, 2), (5, 5)):
        share = pack.room / size / parts
        pack.add("pinned", nodes["pinned"], partial(as_pin, view), share)
        pack.add("hot", nodes["hot"], gist, share * hot_parts)
        pack.add("tasks", pressing, partial(as_task, view), share)
        pack.add("reviews", reviews, partial(as_review, view), share)
        pack.add("archival", nodes["archival"], gist, share)
        pack.add("about", nodes["about"], gist)
        pack.add("changes", changes, lambda change: change, share)
        # No warm note is worth the end of a core one.
        for name in ("core", "handoffs", "rules"):
            pack.lengthen(name, nodes[name])
        pack.add("failing", failing, gist)
        pack.add("handoffs", nodes["handoffs"], handoffs.entry)
        pack.add("rules", nodes["rules"], gist)
    if pack.shown("hot") == totals["hot"]:
        pack.lengthen("hot", nodes["hot"], 0.2)
        pack.add("warm", nodes["warm"], gist, 0.4)
    pack.add("hot", nodes["hot"], gist)
    pack.add("code_changed", changed, gist, 0.2)
    pack.add("pinned", nodes["pinned"], partial(as_pin, view))
    pack.add("archival", nodes["archival"], gist)
    pack.add("tasks", pressing, partial(as_task, view))
    return Awakening(**pack.fields(), elsewhere=elsewhere)


_CORE = one_of("layer", "core")
_PINNED = marked("pinned")
_SHELVED = one_of("layer", "cold", "frozen") & ~_PINNED


def _shelves(view: View, most: int) -> dict[str, Shelf]:
    """Each note stands on one shelf at most."""
    everywhere, shared, unclaimed = view.but(initiative=None), _here_or_nowhere(view), in_no_initiative(view)
    core, own = _CORE & ~HANDOFF, view.in_initiative if view.members else unclaimed
    other = ~HANDOFF & ~RULE
    ordinary = other & ~_PINNED & ~one_of("type", "task", "initiative", CONVERSATION)
    warm, archival, outcome = one_of("layer", "warm"), one_of("tier", "archival"), one_of("type", "outcome")
    hub = view.hub(view.initiative) if view.initiative else None
    is_described = hub and hub.type == "initiative" and hub.layer != "core" and view.body(hub).strip()
    about = [hub] if hub and is_described else []
    return {
        "core": shelf(everywhere, most, core & own, core & ~own & shared),
        "handoffs": shelf(view, most, HANDOFF & LOADED),
        "rules": shelf(everywhere, most, RULE & LOADED & ~_CORE & shared),
        "about": Shelf(about, len(about)),
        "pinned": shelf(view, most, _PINNED & ~_CORE & ~((HANDOFF | RULE) & LOADED)),
        "hot": shelf(view, most, one_of("layer", "hot") & ordinary),
        "archival": shelf(
            view, most // 4, outcome & archival & warm & ordinary, warm & archival & ~outcome & ordinary
        ),
        "warm": _lately_written(view, warm & ~archival & ordinary),
    }


def _last_exchange(view: View, handoffs: list[Node], size: int) -> list[Entry]:
    if not (last := last_conversation(view)):
        return []
    node, ended = last
    # A handoff's own time is in whole seconds.
    if any((each.valid_from or recorded_at(view, each.first)) >= int(ended) for each in handoffs):
        return []
    text = last_exchange(view, node, min(size // 6, _LONGEST_EXCHANGE))
    return [replace(view.ref(node, Entry, text=text, remark=age(view, ended)), valid_from=None)]


def _lately_written(view: View, where: Where) -> Shelf:
    """The latest notes with prose. A commit with more notes than fit gives none: they have no order."""

    def found() -> Shelf:
        nodes: list[Node] = []
        earlier = EVERYTHING
        for _ in range(_WARM_ROUNDS):
            some = latest(view, where & earlier, 2 * _MOST_WARM)
            sizes = Counter(node.first for node in some)
            last = some[-1].first if len(some) == 2 * _MOST_WARM else 0  # a commit that may have more
            whole = (node for node in some if node.first != last and sizes[node.first] <= _MOST_WARM)
            nodes += islice((node for node in whole if _has_prose(view, node)), _MOST_WARM - len(nodes))
            if not last or len(nodes) == _MOST_WARM:
                break
            earlier = unchanged_since(last - 1 if sizes[last] > _MOST_WARM else last)
        return Shelf(nodes, view.capped_count(where))

    return view.remember_here(("lately written", where), found)


def _has_prose(view: View, node: Node) -> bool:
    return any(map(str.isalnum, re.sub(_NOT_PROSE, "", opening(view, node, 1000))))


def _without(shown: list[Node], held: Shelf) -> Shelf:
    versions = {node.version for node in shown}
    rest = [node for node in held.nodes if node.version not in versions]
    return Shelf(rest, held.total - len(held.nodes) + len(rest) if held.total < COUNTED_TO else held.total)


def _here_or_nowhere(view: View) -> Where:
    return view.in_initiative | in_no_initiative(view) if view.members else EVERYTHING


def _in_doubt(view: View) -> tuple[list[Node], list[Node]]:
    """The notes whose live check fails, and those whose code has changed or is gone."""
    failing, changed = list[Node](), list[Node]()
    checked = HAS_CHECKS & _here_or_nowhere(view)
    for node in view.remember_here(
        "checked", lambda: view.but(initiative=None).notes(checked, order="recent")
    ):
        if check := view.checked(node, explained=False):
            if check.verdict == "fails":
                failing.append(node)
            elif check.verdict in ("changed", "gone") and node.type != "handoff":
                changed.append(node)
    return failing, changed


def _places(view: View) -> dict[str, Sequence[str | Folder]]:
    """What a caller who names no initiative needs to find its way. Active initiatives come first."""

    def found() -> dict[str, Sequence[str | Folder]]:
        active = [name_key(name) for node in latest_notes(view) for name in view.note(node).initiatives]
        rank = {key: place for place, key in enumerate(dict.fromkeys(active))}
        initiatives = sorted(initiative_names(view), key=lambda name: rank.get(name_key(name), len(rank)))
        templates = [node.name for node in view.files(one_of("kind", "template"))]
        return {"initiatives": initiatives, "folders": folders_in(view), "templates": templates}

    return view.remember("places", found)
