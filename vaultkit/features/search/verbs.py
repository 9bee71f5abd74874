"""Recall: notes by what they say."""

from typing import Annotated

from vaultkit.core.view import View
from vaultkit.declare.declaration import verb
from vaultkit.features.search.gathered import Gathered
from vaultkit.features.search.gathering import DEFAULT_BUDGET, gather_passages
from vaultkit.features.search.ranking import Hits, rank
from vaultkit.index.read.page import Page
from vaultkit.index.read.pdfs import read_some_pdfs
from vaultkit.index.text.keywords import Filters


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
    read_some_pdfs(view, served=view.workspace.watching)
    return rank(view, query, Filters(type, tag, folder), page)


@verb(everyday=True, counts_outside=True)
def gather(
    view: View,
    question: Annotated[str, "A question, or search's query"],
    budget: Annotated[int, "Most tokens to return"] = DEFAULT_BUDGET,
    type: str | None = None,
    tag: str | None = None,
    folder: str | None = None,
) -> Gathered:
    """Get the passages that best answer a question, verbatim, from all notes."""
    read_some_pdfs(view, served=view.workspace.watching)
    return gather_passages(view, question, budget, Filters(type, tag, folder))
