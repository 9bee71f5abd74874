"""The notes that a note repeats or updates. The text index finds candidates; `notes/repeats.py` decides.

Every search imports this module, so what compares notes is imported when two are compared.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from vaultkit.core.view import View
from vaultkit.index.read.node import Node
from vaultkit.index.read.search import notes_sharing_words
from vaultkit.index.read.where import one_of
from vaultkit.index.text.english import STOP_WORDS
from vaultkit.index.text.words import tokens
from vaultkit.notes.resolution import name_key

if TYPE_CHECKING:
    from vaultkit.notes.repeats import Content
    from vaultkit.notes.statements import Relation

MEANT_TO_REPEAT = ("handoff", "chain", "initiative", "drift", "conversation")
_CANDIDATES = 8
_SEARCHED_CHARACTERS = 1500


def content_of(view: View, node: Node) -> "Content":
    from vaultkit.notes.repeats import content
    from vaultkit.showing.entries import prose

    return content(node.name, view.note(node).properties, prose(view, node))


def repeated_by(view: View, new: "Content", path: str, initiatives: Iterable[str]) -> list[Node]:
    """The valid notes that the one at this path repeats or updates, those that it repeats first."""
    from vaultkit.notes.repeats import common_lines, relation

    text = " ".join((new.name, *new.lines, *new.facts.values()))
    words = set(tokens(text[:_SEARCHED_CHARACTERS])) - STOP_WORDS
    candidates = {
        node: content_of(view, node)
        for node in notes_sharing_words(view, words, _CANDIDATES)
        if node.path != path and node.type not in MEANT_TO_REPEAT
    }
    template_lines = _template_lines(view) | common_lines([new, *candidates.values()])
    own = set(map(name_key, initiatives))

    def is_apart(node: Node, how: "Relation") -> bool:
        """Each project has its own port, and each folder its own Budget."""
        its = set(map(name_key, view.note(node).initiatives))
        is_namesake = node.key == name_key(path) and node.id is None and how == "update"
        return is_namesake or bool(own and its and own.isdisjoint(its))

    found = [(how, node) for node, old in candidates.items() if (how := relation(old, new, template_lines))]
    found.sort(key=lambda each: (each[0], -each[1].version))
    return [node for how, node in found if not is_apart(node, how)]


def _template_lines(view: View) -> set[str]:
    def read() -> set[str]:
        templates = view.files(one_of("kind", "template"))
        return {line for node in templates for line in content_of(view, node).lines}

    return view.remember("template lines", read)
