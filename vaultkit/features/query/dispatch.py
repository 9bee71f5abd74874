"""Hands a query to its language, and runs those that a note embeds."""

from msgspec.structs import replace

from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.features.query.embeds import Embedded, embedded_queries, may_embed
from vaultkit.features.query.limits import Budget, over_limit
from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.notes.text import decode
from vaultkit.showing.reading import Reading
from vaultkit.showing.tables import Embed, Table

FIRST_ROWS, MOST_EMBEDS = 5, 30


def run_embedded(
    view: View, query: Embedded, this: Node | None, page: Page, budget: Budget | None = None
) -> Table:
    """`this` is the note that the query stands in. Queries that are given one budget share its limits."""
    if query.language == "javascript":
        raise VaultError(
            "usage", "This is JavaScript, which is never run. Ask with a Dataview query or a base."
        )
    # Imported here, since reading a note that embeds nothing should not wait for the evaluator.
    from vaultkit.features.query.bases import run_base
    from vaultkit.features.query.dataview import run_dataview, run_inline
    from vaultkit.features.query.files import Library
    from vaultkit.features.query.run import Run

    source = query.source.encode(errors="replace").decode()
    if query.language == "base file":
        if (base := view.follow(source, this.path if this else "")) is None or base.kind == "ignored":
            raise VaultError("not_found", f'There is no base "{source}".')
        source, this = _text_of_base(view, base), this or base
    run = Run(view, Library.of(view).by_path.get(this.path) if this else None, budget)
    run.budget.seconds_left()
    try:
        if query.language == "dataview":
            return run_dataview(run, source, page)
        if query.language == "inline":
            return run_inline(run, source, page)
        return run_base(run, source, query.view, page)
    except RecursionError as error:
        raise over_limit("The query nests or calls itself too deeply") from error
    except OverflowError as error:
        raise over_limit("The query makes a number or a duration that is too large") from error


def with_embeds(view: View, note: Node, reading: Reading) -> Reading:
    """Adds what a person sees in place of the queries in the part that was read."""
    if note.kind != "note" or not may_embed(reading.body):
        return reading
    text = view.text(note)
    first = text.count("\n", 0, max(text.rfind(reading.body), 0)) + 1
    lines = range(first, first + reading.body.count("\n") + 1)
    numbered = [(n, each) for n, each in enumerate(embedded_queries(text), 1) if each.line in lines]
    if not numbered:
        return reading
    # Obsidian knows no initiatives.
    view = view.but(initiative=None)
    budget, embeds = shared_budget(view), []
    for number, query in numbered[:MOST_EMBEDS]:
        table = problem = None
        try:
            table = run_embedded(view, query, note, Page(FIRST_ROWS), budget)
        except VaultError as error:
            problem = error.message
        embeds.append(Embed(number=number, line=query.line, title=query.title, table=table, problem=problem))
    more = [f"Only {MOST_EMBEDS} of its {len(numbered)} queries were run."] if numbered[MOST_EMBEDS:] else []
    return replace(reading, embeds=embeds, notices=(*reading.notices, *more))


def shared_budget(view: View) -> Budget:
    """For all the queries of one note."""
    from vaultkit.features.query.files import Library

    return Budget(len(Library.of(view).pages))


def queries_in(view: View, node: Node) -> list[Embedded]:
    return embedded_queries(view.text(node)) if node.kind in ("note", "template") else []


def check_base(text: str) -> None:
    """Refuses a base's YAML, with the place and the cause, unless each view and formula can be run."""
    from vaultkit.features.query.bases import compile_all

    try:
        compile_all(text)
    except RecursionError as error:
        raise over_limit("The base nests too deeply") from error


def _text_of_base(view: View, base: Node) -> str:
    try:
        return decode(view.data(base))
    except UnicodeDecodeError as error:
        raise VaultError("format", f"{base.path} is not UTF-8. Save it as UTF-8.") from error
