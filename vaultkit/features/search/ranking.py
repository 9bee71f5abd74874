"""A page of the best notes for a query, each with a snippet."""

from vaultkit.core.view import View
from vaultkit.features.search.scoring import score_notes
from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.index.read.search import searched_text
from vaultkit.index.text.keywords import Filters
from vaultkit.index.text.snippets import Snippets
from vaultkit.index.text.syntax import parse
from vaultkit.results import Listing, NoteRef, clip

DEFAULT_LIMIT = 10
HEADING_BYTES = 80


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
    scored = score_notes(view, parse(query), filters, offset + limit)
    snippets = Snippets(scored.keywords.sought)

    def hit(node: Node, score: float) -> Hit:
        pieces = scored.keywords.pieces_of(node.path)
        best = snippets.of(*searched_text(view, node), scored.nearest.offsets.get(node.version), pieces)
        via = scored.via.get(node.version)
        return view.ref(node, Hit, snippet=best.text, heading=best.heading, score=round(score, 3), via=via)

    return Hits(
        items=[hit(node, score) for node, score in scored.best[offset:]],
        total=scored.hits.total + len(scored.via),
        not_valid=scored.hits.not_valid,
        elsewhere=scored.hits.elsewhere,
        offset=offset,
        notices=scored.notices,
    )
