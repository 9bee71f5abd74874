"""Ranks the notes of a view for a query: by its words, by meaning if that is on, and by links."""

from vaultkit.core.view import View
from vaultkit.features.search.credit import passed_credit
from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.index.read.search import keyword_search
from vaultkit.index.read.where import with_versions
from vaultkit.index.text.keywords import NAMED, Filters
from vaultkit.index.text.reader import Scores
from vaultkit.index.text.snippets import Snippets
from vaultkit.index.vectors.embedder import Nearest, meaning_of
from vaultkit.results import Listing, NoteRef, clip

DEFAULT_LIMIT = 10
HEADING_BYTES = 80
GIVERS = 20  # the best hits, which pass credit along their links
MEANING_WEIGHT = 0.8  # of the nearest note in meaning, against the best match of words


class Hit(NoteRef, frozen=True, kw_only=True):
    snippet: str
    heading: str | None  # of the section that matches best
    score: float
    via: str | None = None  # on a note that does not match: the hit that links to it, or "meaning"

    def _marks(self) -> list[str]:
        marks = [f"#{clip(self.heading, HEADING_BYTES)}"] if self.heading else []
        return marks + super()._marks() + ([f"via {self.via}"] if self.via else [])

    def _cells(self) -> dict[str, str]:
        return super()._cells() | {"snippet": self.snippet}

    def _text(self) -> str:
        return super()._text() + (f"\n  {self.snippet}" if self.snippet else "")


class Hits(Listing[Hit], frozen=True, kw_only=True):
    elsewhere: int = 0  # matches outside the initiative

    def _asides(self) -> list[str]:
        return super()._asides() + (
            [f"{self.elsewhere} elsewhere, see initiative=*"] if self.elsewhere else []
        )


def rank(view: View, query: str, filters: Filters, page: Page) -> Hits:
    offset, limit = page.offset, DEFAULT_LIMIT if page.limit is None else page.limit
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
        givers = [(node, scores[node.version] % NAMED) for node in _ranked(view, scores, GIVERS)]
        add(*passed_credit(view, givers))

    snippets = Snippets(keywords.sought)

    def hit(node: Node) -> Hit:
        best = snippets.of(view.note(node), view.text(node), nearest.offsets.get(node.version))
        score, source = round(scores[node.version], 3), via.get(node.version)
        return view.ref(node, Hit, snippet=best.text, heading=best.heading, score=score, via=source)

    return Hits(
        items=[hit(node) for node in _ranked(view, scores, offset + limit)[offset:]],
        total=hits.total + len(via),
        not_valid=hits.not_valid,
        elsewhere=hits.elsewhere,
        offset=offset,
        notices=tuple(notices),
    )


def _ranked(view: View, scores: Scores, limit: int) -> list[Node]:
    if not scores or not limit:
        return []
    least = sorted(scores.values())[-limit:][0]
    nodes = view.files(with_versions(each for each, score in scores.items() if score >= least), order="any")
    return sorted(nodes, key=lambda node: (-scores[node.version], node.path))[:limit]
