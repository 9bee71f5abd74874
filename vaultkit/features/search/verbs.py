"""Recall: notes by what they say."""

from typing import Annotated

from vaultkit.core.view import View
from vaultkit.declare.declaration import verb
from vaultkit.features.search.ranking import rank
from vaultkit.index.read.page import Page
from vaultkit.index.text.keywords import Filters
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


@verb(everyday=True, counts_outside=True)
def search(
    view: View,
    page: Page,
    query: Annotated[str, "Words or a question"],
    type: str | None = None,
    tag: str | None = None,
    folder: str | None = None,
) -> Hits:
    """Find notes by what they say, best first, with snippets.

    Also takes "a phrase", -word, word*, AND, OR, NOT, tag:x, path:x and [property:value].
    """
    limit = DEFAULT_LIMIT if page.limit is None else page.limit
    ranking = rank(view, query, Filters(type, tag, folder), page.offset, limit)
    items = [
        view.ref(
            each.node,
            Hit,
            snippet=each.snippet.text,
            heading=each.snippet.heading,
            score=round(each.score, 3),
            via=each.via,
        )
        for each in ranking.found
    ]
    return Hits(
        items=items,
        total=ranking.total,
        not_valid=ranking.not_valid,
        elsewhere=ranking.elsewhere,
        offset=page.offset,
        notices=ranking.notices,
    )
