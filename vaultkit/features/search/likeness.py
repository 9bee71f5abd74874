"""Notes that a text looks like an update or a near copy of."""

from vaultkit.core.view import View
from vaultkit.index.read.node import Node
from vaultkit.index.read.search import notes_sharing_words
from vaultkit.index.text.english import STOP_WORDS
from vaultkit.index.text.words import tokens

COMPARED_CHARACTERS = 1500
# Shares of words in common: for two bodies alone, and for those of notes whose names are nearly the same.
ALIKE, ALIKE_IF_NAMESAKES = 0.6, 0.3
SHORT_FACT = 12  # words; two such facts of one name need share none ("Lisbon", "Porto")


def similar(view: View, title: str, body: str, limit: int) -> list[Node]:
    """Valid notes of the view, the most alike first."""
    name, words = set(tokens(title)) - STOP_WORDS, set(tokens(body[:COMPARED_CHARACTERS]))
    telling = name | (words - STOP_WORDS)
    alike = []
    for node in notes_sharing_words(view, telling, limit + 2):
        if node.type in ("initiative", "conversation"):
            continue
        its_name = set(tokens(node.name)) - STOP_WORDS
        its_words = set(tokens(view.body(node)[:COMPARED_CHARACTERS]))
        share = _in_common(words, its_words)
        namesakes = (name <= its_name or its_name <= name) and _in_common(name, its_name) > ALIKE
        short = max(len(words), len(its_words)) <= SHORT_FACT
        if (share >= ALIKE and telling & its_words) or (namesakes and (short or share >= ALIKE_IF_NAMESAKES)):
            alike.append((-share - namesakes, node.path, node))
    return [node for *_, node in sorted(alike)[:limit]]


def _in_common(some: set[str], others: set[str]) -> float:
    return 2 * len(some & others) / (len(some) + len(others) or 1)
