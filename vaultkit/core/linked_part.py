"""A name that points into a note, as `[[Guide#Setup]]` and `Rules#^feed` do."""

from vaultkit.core.lookup import ANY_FILE, lookup
from vaultkit.core.view import View
from vaultkit.notes.links import whole_link


def name_and_part(view: View, name: str, heading: str | None) -> tuple[str, str | None]:
    """The note's name, and the heading or block that is meant. A `heading` that is given comes first."""
    mention = whole_link(name)
    # A file's own name can hold a "#".
    if not mention and "#" in name and not lookup(view, name, ANY_FILE):
        mention = whole_link(f"[[{name}]]")
    if not mention or not mention.link.subpath:
        return name, heading
    link = mention.link
    if not link.target or (
        (node := lookup(view, link.target, ANY_FILE)) and not node.path.lower().endswith(".md")
    ):
        return name, heading
    return link.target, heading or (link.subpath if link.subpath.strip("#") else None)
