"""The verb `query`, and what its `source` may be."""

import re
from typing import Annotated

from msgspec.structs import replace

from vaultkit.core.lookup import ANY_FILE, lookup, resolve
from vaultkit.core.view import View
from vaultkit.declare.declaration import Trait, verb
from vaultkit.errors import VaultError
from vaultkit.features.query.dispatch import queries_in, run_embedded
from vaultkit.features.query.embeds import FENCE_LANGUAGES, Embedded, inline_language
from vaultkit.index.read.node import Node
from vaultkit.index.read.page import Page
from vaultkit.index.read.where import path_ends_with
from vaultkit.notes.text import clean
from vaultkit.results import clip
from vaultkit.showing.tables import Table

_FENCED = re.compile(r"(?s)(```|~~~)(\w*)[ \t]*\n(.*)\1")
_DATAVIEW = re.compile(r"(?i)(?://[^\n]*+\s*+)*+(?:table|list|task|calendar)(?![\w.#/-])")
_YAML = re.compile(r"""(?m)^[ {]*["']?(?:filters|formulas|properties|summaries|views)["']?:""")
_JAVASCRIPT = re.compile(r"\bdv\.\w+\(")


@verb(everyday=True, cost="moderate")
def query(
    vault: View,
    page: Page,
    source: Annotated[str, "Dataview query, base name or base YAML", Trait.FROM_STDIN],
    view: Annotated[str | None, "A view of the base"] = None,
    this: Annotated[str | None, "The note it stands in", Trait.NAMES_NOTE] = None,
) -> Table:
    """Run a Dataview query or an Obsidian base: tables, sums, groups.

    `source` may also be `= expression`, or a note: then `view` is the number of one of its embedded queries.
    """
    host = resolve(vault, this, ANY_FILE) if this else None
    text = clean(source).strip()
    name, _, named_view = re.sub(r"^!?\[\[([^|]*)(?:\|.*)?\]\]$", r"\1", text).partition("#")
    is_name = "\n" not in text and len(text) < 1000 and name.strip()
    # A base may be called "Task list".
    if is_name and (base := _base_named(vault, name)):
        return run_embedded(
            vault, Embedded("base file", f"/{base.path}", view=view or named_view), host, page
        )
    written = _written_out(text)
    if is_name and " " in text and written and lookup(vault, text):
        written = None
    if written:
        return run_embedded(vault, replace(written, view=view), host, page)
    if is_name and (note := lookup(vault, name, ANY_FILE)):
        return _of_note(vault, page, note, view, host)
    bases = ", ".join(each.name for each in vault.files(path_ends_with(".base"), Page(30))) or "none"
    raise VaultError(
        "not_found" if is_name else "usage",
        f'"{clip(text, 60)}" is no base and no query. A query starts with TABLE, '
        f"LIST, TASK, CALENDAR or =, and a base's YAML has filters or views. Bases here: {bases}.",
    )


def _base_named(view: View, name: str) -> Node | None:
    return lookup(view, re.sub(r"(?i)(?:\.base)?$", ".base", name.strip(), count=1), ("attachment",))


def _written_out(text: str) -> Embedded | None:
    if fenced := _FENCED.fullmatch(text):
        if language := FENCE_LANGUAGES.get(fenced[2].lower()):
            return Embedded(language, fenced[3])
        text = fenced[3].strip()
    if language := inline_language(text.strip("`")):
        return Embedded(language, text.strip("`"))
    if _DATAVIEW.match(text):
        return Embedded("dataview", text)
    if _YAML.search(text):
        return Embedded("base", text)
    return Embedded("javascript", text) if _JAVASCRIPT.search(text) else None


def _of_note(view: View, page: Page, note: Node, number: str | None, host: Node | None) -> Table:
    queries = dict(enumerate(queries_in(view, note), 1))
    chosen = next((each for n, each in queries.items() if (number or "1") in (str(n), each.view)), None)
    if chosen is None:
        has = f"Its queries are numbered 1 to {len(queries)}" if queries else "It embeds no base and no query"
        raise VaultError("not_found", f"{note.path} has no query {number or 1}. {has}.")
    table = run_embedded(view, chosen, host or note, page)
    if number is None and len(queries) > 1:
        more = f"This is the first of {len(queries)} queries in {note.path}; view=2 gives the next."
        return replace(table, notices=(*table.notices, more))
    return table
