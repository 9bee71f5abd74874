"""A file as HTML, the way Obsidian shows it. Nothing in it makes the browser fetch or run anything."""

from vaultkit.web.rendering.files import file_html, property_html
from vaultkit.web.rendering.links import PICTURES
from vaultkit.web.rendering.source import Rendering, TableChoice, revision

__all__ = ["PICTURES", "Rendering", "TableChoice", "file_html", "property_html", "revision"]
