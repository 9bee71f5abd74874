"""Notes that a .base file names, and that are not there."""

from collections.abc import Iterator

from vaultkit.core.view import View
from vaultkit.errors import VaultError
from vaultkit.features.lint.findings import Flaw, look_at
from vaultkit.index.read.node import Node
from vaultkit.index.read.where import one_of, path_ends_with
from vaultkit.notes.frontmatter import read_yaml
from vaultkit.notes.names import fold
from vaultkit.notes.query_links import mentions_in_base
from vaultkit.notes.text import decode


def base_flaws(view: View) -> Iterator[Flaw]:
    for base in view.files(one_of("kind", "attachment") & path_ends_with(".base")):
        lines: dict[str, int] = {}
        for mention in mentions_in_base(_text(view, base)):
            lines.setdefault(mention.link.target, mention.link.line)
        for target, line in lines.items():
            if not view.follow(target, base.path):
                yield Flaw("broken_link", base, f"[[{target}]] leads nowhere", look_at(base), line)


def lacks_view(view: View, base: Node, name: str) -> bool:
    """False for a base that cannot be read."""
    try:
        written = read_yaml(_text(view, base), "The base")
    except VaultError:
        return False
    views = written.get("views") if isinstance(written, dict) else None
    if not isinstance(views, list):
        return False
    return fold(name) not in {fold(str(each.get("name")).strip()) for each in views if isinstance(each, dict)}


def _text(view: View, base: Node) -> str:
    try:
        return decode(view.data(base))
    except (VaultError, UnicodeDecodeError):
        return ""
