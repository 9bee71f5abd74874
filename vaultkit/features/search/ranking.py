"""Ranks the notes of a view for a query: by its words, by meaning if that is on, and by links."""

from msgspec import Struct

from vaultkit.core.view import View
from vaultkit.index.read.node import Node
from vaultkit.index.read.search import keyword_search
from vaultkit.index.read.where import with_versions
from vaultkit.index.text.keywords import NAMED, Filters
from vaultkit.index.text.reader import Scores
from vaultkit.index.text.snippets import Snippet, Snippets
from vaultkit.index.vectors.embedder import Nearest, meaning_of

GIVERS = 20  # the best hits, which pass credit along their links
MEANING_WEIGHT = 0.8  # of the nearest note in meaning, against the best match of words


class Found(Struct, frozen=True):
    node: Node
    score: float
    snippet: Snippet
    via: str | None  # for a note that does not match: the note that leads to it, or "meaning"


class Ranking(Struct, frozen=True):
    found: list[Found]
    total: int
    not_valid: int
    elsewhere: int
    notices: tuple[str, ...]


def rank(view: View, query: str, filters: Filters, offset: int, limit: int) -> Ranking:
    keywords = keyword_search(view, query, filters)
    hits = keywords.best(max(offset + limit, GIVERS if keywords.is_question else 1))
    notices = ["Nothing matches exactly; these are near matches."] if hits.fuzzy else []
    scores, via, nearest = dict(hits.scores), dict[int, str](), Nearest()

    def add(credits: Scores, sources: dict[int, str]) -> None:
        for version, own in keywords.scores_of(credits).items():
            if not own and version not in scores:
                via[version] = sources[version]
            scores[version] = scores.get(version, own) + credits[version]

    if keywords.has_several_words and (meaning := meaning_of(view.workspace, view.config)):
        nearest = meaning.nearest(view, keywords.gist(), keywords.scores_of)
        notices += nearest.notices
        worth = MEANING_WEIGHT * max((score % NAMED for score in scores.values()), default=1)
        credits = {version: worth * closeness for version, closeness in nearest.closeness.items()}
        add(credits, dict.fromkeys(credits, "meaning"))
    if keywords.is_question and (nearest.closeness or not hits.fuzzy):
        from vaultkit.features.search.credit import passed_credit

        add(
            *passed_credit(
                view, [(node, scores[node.version] % NAMED) for node in _ranked(view, scores, GIVERS)]
            )
        )

    snippets = Snippets(keywords.sought)
    found = [
        Found(
            node,
            scores[node.version],
            snippets.of(view.note(node), view.text(node), nearest.offsets.get(node.version)),
            via.get(node.version),
        )
        for node in _ranked(view, scores, offset + limit)[offset:]
    ]
    return Ranking(found, hits.total + len(via), hits.not_valid, hits.elsewhere, tuple(notices))


def _ranked(view: View, scores: Scores, limit: int) -> list[Node]:
    if not scores or not limit:
        return []
    least = sorted(scores.values())[-limit:][0]
    nodes = view.files(with_versions(each for each, score in scores.items() if score >= least), order="any")
    return sorted(nodes, key=lambda node: (-scores[node.version], node.path))[:limit]
