"""What is wrong with single notes, with copies of them, and with supersession."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import combinations
from uuid import NAMESPACE_URL, uuid5

from vaultkit.core.view import View
from vaultkit.features.lint.findings import Choice, Flaw, Run, Suggestion, look_at
from vaultkit.features.recall import values_of
from vaultkit.features.thinking import under_review
from vaultkit.index.read.names import twins
from vaultkit.index.read.node import Node
from vaultkit.index.read.succession import Succession, reachable, span_of
from vaultkit.index.read.where import NOTES, has_term, marked, one_of, path_contains, path_ends_with
from vaultkit.notes.identity import SPARE_ID
from vaultkit.notes.links import whole_link
from vaultkit.notes.names import CONFLICT_COPY
from vaultkit.notes.tags import tag_fault

_NUMBERED_COPY = r" \d(?=\.md$)"  # as iCloud does, and as people number chapters


def note_flaws(view: View) -> Iterator[Flaw]:
    """`view` has validity lifted and no initiative."""
    for node in view.files(marked("problem") & one_of("kind", "note", "canvas")):
        for problem in view.note(node).problems:
            fix = partial(_listing_tags, node) if problem.kind == "bad_tag" else look_at(node)
            yield Flaw(problem.kind, node, problem.detail, fix)
    yield from _twins(view)
    yield from _conflict_copies(view)
    for succession in view.supersession.everywhere(view.position):
        yield from _cycles(view, succession)
        yield from _forks(view, succession)
    for node in view.files(has_term("property", "superseded_by") & NOTES):
        yield from _stale_signposts(view, node)


def open_reviews(view: View) -> Iterator[Flaw]:
    for node in under_review(view):
        doubts = view.doubts(node)
        detail = f"doubted by {', '.join(map(view.handle, doubts[:5]))}"
        choice = Choice("the note stands", Run("close_review", {"target": node.path}))
        yield Flaw("open_review", node, detail, look_at(doubts[0] if doubts else node), choice=choice)


def _listing_tags(node: Node, view: View) -> Suggestion:
    """Splits `boat, sail`. Any other fault needs a new spelling, which is the person's to choose."""
    held = [(name, value) for name, value in view.note(node).properties.items() if name.lower() == "tags"]
    if len(held) != 1:
        return look_at(node)
    [(name, value)] = held
    written = value if isinstance(value, list) else [value]
    tags = [part.strip() for each in written for part in re.split(r"[,;]|\s(?=#)", str(each)) if part.strip()]
    if not (tags and all(isinstance(each, str) for each in written)) or any(map(tag_fault, tags)):
        return look_at(node)
    return Run("revise", {"name": node.path, "properties": {name: [tag.removeprefix("#") for tag in tags]}})


def _twins(view: View) -> Iterator[Flaw]:
    for oldest, *others in twins(view):
        for node in others:
            # Beside the `id`, which a person or a plugin may have a use for.
            fresh = uuid5(NAMESPACE_URL, f"{node.id}/{node.path}")
            fix = Run("revise", {"name": node.path, "properties": {SPARE_ID: str(fresh)}})
            yield Flaw("twin_id", node, f"has the id of {oldest.path}, which is older and keeps it", fix)


def _conflict_copies(view: View) -> Iterator[Flaw]:
    from rapidfuzz import fuzz

    numbered = NOTES & path_ends_with(*(f" {number}.md" for number in range(2, 10)))
    for node in view.files((path_contains("conflict") | numbered) & ~one_of("kind", "ignored")):
        named_so = re.search(CONFLICT_COPY, node.name)
        original = view.file(re.sub(CONFLICT_COPY if named_so else _NUMBERED_COPY, "", node.path))
        if original == node:
            continue
        if named_so or (original and fuzz.ratio(*(view.text(each)[:5000] for each in (node, original))) > 90):
            same = original and node.kind == "note" and original.blob == node.blob
            advice = ", with the same text" if same else "; merge them"
            of = f" of {original.path}{advice}" if original else ""
            choice = Choice("nobody made it on purpose", Run("forget", {"name": node.path})) if same else None
            yield Flaw(
                "sync_conflict", node, f"looks like a sync service's copy{of}", look_at(node), choice=choice
            )


def _cycles(view: View, succession: Succession) -> Iterator[Flaw]:
    for source, target in (map(view.version, link) for link in succession.in_cycles):
        if source and target:
            detail = f"supersedes {target.path} in a cycle, so it masks nothing"
            unlink = Run("unlink", {"from": source.path, "to": target.path, "edge_type": "supersedes"})
            yield Flaw(
                "cycle", source, detail, look_at(source), choice=Choice("this is the older one", unlink)
            )


def _forks(view: View, succession: Succession) -> Iterator[Flaw]:
    """Two notes that nothing supersedes have taken over from the same one, for the same time."""
    tips = filter(None, map(view.version, succession.predecessors.keys() - succession.successors.keys()))
    beside = {tip: succession.branches_beside(tip.version) for tip in tips}
    if len(beside) < 2:
        return
    in_order = sorted(beside, key=lambda tip: (span_of(tip.valid_from, None), view.changed_at(tip), tip.path))
    reported = set[Node]()
    for older, newer in combinations(in_order, 2):
        starts, ends = zip(*(span_of(tip.valid_from, tip.valid_to) for tip in (older, newer)), strict=True)
        if older not in reported and max(starts) < min(ends) and newer.version in beside[older]:
            reported.add(older)
            detail = f"and {newer.path} supersede the same note, and both hold"
            choice = Choice("that one is right", Run("resolve", {"question": older.path, "by": newer.path}))
            yield Flaw("fork", older, detail, look_at(older), choice=choice)


def _stale_signposts(view: View, node: Node) -> Iterator[Flaw]:
    def is_stale(value: object) -> bool:
        mention = whole_link(str(value))
        target = mention and view.follow(mention.link.target, node.path)
        return bool(mention) and not (target and target.version in later)

    succession, held = view.succession(node), values_of(view, node).get("superseded_by")
    later = reachable(node.version, succession.successors)
    later.update(source for source, target in succession.in_cycles if target == node.version)
    values = held if isinstance(held, list) else [held]
    if stale := [str(value) for value in values if is_stale(value)]:
        detail = (
            f"superseded_by names {', '.join(stale)}, which does not supersede it (resolve would make it)"
        )
        kept = [value for value in values if not is_stale(value)]
        revise = Run("revise", {"name": node.path, "properties": {"superseded_by": kept or None}})
        yield Flaw(
            "stale_signpost", node, detail, look_at(node), choice=Choice("this note still holds", revise)
        )
