"""Scores the notes of a view for a query: by its words, by meaning if that is on, and by links."""

from collections import Counter
from collections.abc import Callable

from msgspec import Struct

from vaultkit.core.view import View
from vaultkit.features.search.credit import passed_credit
from vaultkit.features.search.pdfs import pdf_notices
from vaultkit.index.read.node import Node
from vaultkit.index.read.pdfs import is_extracted
from vaultkit.index.read.property_names import unknown_property_notices
from vaultkit.index.read.search import exclusion, keyword_search, searched_text
from vaultkit.index.read.where import with_versions
from vaultkit.index.text.keywords import NAMED, Filters, Hits, KeywordSearch
from vaultkit.index.text.mentions import Mentions
from vaultkit.index.text.syntax import Parsed, property_names
from vaultkit.index.vectors.embedder import Nearest, meaning_of

GIVERS = 20  # the best hits, which pass credit along their links
MEANING_WEIGHT = 0.8  # of the nearest note in meaning, against the best match of words
CONVERSATION_WEIGHT = 0.4  # what was said is not what is true
NAME_ONLY_WEIGHT = 0.4  # BM25 would put so short a text above the notes that say something
EXCLUDED_WEIGHT = 1e-9
# A note that has none of the question's words must earn this share of the best score by a link,
LEAST_RELATED = 0.3
MOST_RELATED = 2  # and one hit brings at most so many,
ANSWERED = 0.9  # or none if it has this share of the question's weight and is no question itself.


class Scored(Struct, frozen=True):
    best: list[tuple[Node, float]]  # in order
    via: dict[int, str]  # for a version that does not match: the note that leads to it, or "meaning"
    keywords: KeywordSearch
    hits: Hits
    nearest: Nearest
    notices: tuple[str, ...]


def score_notes(view: View, query: Parsed, filters: Filters, wanted: int) -> Scored:
    keywords = keyword_search(view, query, filters)
    hits = keywords.best(max(wanted, GIVERS if keywords.is_question else 1))
    notices = ["Nothing matches exactly; these are near matches."] if hits.fuzzy else []
    notices += unknown_property_notices(view, property_names(query.tree))
    notices += pdf_notices(view, found_any=hits.total > 0)
    scores, via, nearest = dict(hits.scores), dict[int, str](), Nearest()
    weight = standing(view)

    def best(limit: int) -> list[tuple[Node, float]]:
        least = 0 if keywords.has_ranks else min(sorted(scores.values())[-limit:], default=0)
        versions = [version for version, score in scores.items() if score >= least]
        nodes = view.files(with_versions(versions), order="any") if versions and limit else []
        weighted = [(node, scores[node.version] * weight(node)) for node in nodes]
        return sorted(weighted, key=lambda each: (-each[1], each[0].path))[:limit]

    if keywords.has_several_words and (meaning := meaning_of(view.workspace, view.config)):
        nearest = meaning.nearest(view, query.text, keywords.gist(), keywords.scores_of)
        notices += nearest.notices
        worth = MEANING_WEIGHT * max((score % NAMED for score in scores.values()), default=1)
        by_words = best(max(wanted, GIVERS)) if nearest.closeness else []
        known = [node.version for node, _ in by_words if nearest.has_vectors(node.blob)]
        rate = usual_rate([(scores[each] % NAMED, nearest.closeness.get(each, 0)) for each in known])
        for version in {node.version for node, _ in by_words}.difference(known):
            scores[version] += worth * min(rate * (scores[version] % NAMED), 1)
        for version, own in keywords.scores_of(nearest.closeness).items():
            if not own and version not in scores:
                via[version] = "meaning"
            scores[version] = scores.get(version, own) + worth * nearest.closeness[version]
    if keywords.is_question and (nearest.closeness or not hits.fuzzy):
        givers = [(node, scores[node.version] % NAMED * weight(node)) for node, _ in best(GIVERS)]
        credits, sources = passed_credit(view, givers)
        helps = _related_test(view, keywords, max((score for _, score in givers), default=0))
        allowed = keywords.scores_of(credits)
        for version in sorted(allowed, key=lambda each: (-credits[each], each)):
            if not allowed[version] and version not in scores:
                if not helps(sources[version], credits[version]):
                    continue
                via[version] = view.handle(sources[version])
            scores[version] = scores.get(version, allowed[version]) + credits[version]
    return Scored(best(wanted), via, keywords, hits, nearest, tuple(notices))


def usual_rate(pairs: list[tuple[float, float]]) -> float:
    """From scores by words and by meaning: how much of the second goes with the first (least squares).

    What has no vector, such as a PDF or a note just saved, gains at this rate, or it would fall behind.
    """
    return sum(words * meaning for words, meaning in pairs) / (sum(words**2 for words, _ in pairs) or 1)


def has_question(text: str) -> bool:
    return "?" in text or "？" in text or "؟" in text


def standing(view: View) -> Callable[[Node], float]:
    """What a note's score is multiplied by."""
    is_excluded = exclusion(view)

    def weight(node: Node) -> float:
        if is_excluded and is_excluded(node.path):
            return EXCLUDED_WEIGHT
        if node.kind == "attachment" and not is_extracted(node):
            return NAME_ONLY_WEIGHT
        return CONVERSATION_WEIGHT if node.type == "conversation" else 1

    return weight


def _related_test(view: View, keywords: KeywordSearch, best_score: float) -> Callable[[Node, float], bool]:
    """Whether a note that only a hit's link leads to is likely to help. Ask for the best ones first."""
    brought = Counter[Node]()

    def leaves_open(hit: Node) -> bool:
        note, text = searched_text(view, hit)
        mentions = Mentions(keywords.sought)
        body = text[note.body_start :][:2000]
        return has_question(body) or mentions.coverage(mentions.in_text(f"{hit.name}\n{body}")) < ANSWERED

    def helps(hit: Node, credit: float) -> bool:
        if credit < LEAST_RELATED * best_score or brought[hit] >= MOST_RELATED:
            return False
        brought[hit] += 1
        return leaves_open(hit)

    return helps
