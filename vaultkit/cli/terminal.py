"""Tables and colour. Only a terminal gets them, so only a terminal pays for importing rich."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from vaultkit.cli.printable import printable
from vaultkit.results import Listing, Result

_WARNINGS = r"NOT VALID|UNDER REVIEW|check FAILS|DOES NOT HOLD"


def show(result: Result) -> None:
    console = Console(highlight=False)
    lines = result.text_lines()
    if isinstance(result, Listing) and (rows := result.rows()):
        console.print(_table(rows))
        for line in (*lines[len(result.items) + 1 :], lines[0]):
            console.print(_text(line, "dim"), soft_wrap=True)
    elif lines:
        first, newline, rest = "\n".join(lines).partition("\n")
        console.print(_text(first, "bold" if rest else ""), _text(newline + rest), sep="", soft_wrap=True)
    for notice in result.notices:
        console.print(_text(notice, "yellow"), soft_wrap=True)


def show_error(label: str, message: str) -> None:
    Console(stderr=True).print(_text(label, "bold red"), _text(message), soft_wrap=True)


def _text(text: str, style: str = "") -> Text:
    """rich reads a str as markup, and a Text as it stands."""
    styled = Text(printable(text), style)
    styled.highlight_regex(_WARNINGS, "red")
    styled.highlight_regex(r"(?m)^ +\$ vaultkit .*", "cyan")
    return styled


def _table(rows: list[dict[str, str]]) -> Table:
    titles = dict.fromkeys(title for row in rows for title in row)
    filled = [title for title in titles if any(row.get(title) for row in rows)]
    table = Table(box=None, pad_edge=False, header_style="bold dim")
    for place, title in enumerate(filled):
        table.add_column(_text(title.replace("_", " ")), style="" if place else "cyan", overflow="fold")
    for row in rows:
        table.add_row(*(_text(row.get(title, "")) for title in filled))
    return table
