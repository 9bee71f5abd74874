"""The HTML that may reach the page. nh3 has the last word on all of it."""

from collections.abc import Callable
from html import escape
from html.parser import HTMLParser

import nh3

from vaultkit.web.rendering.links import INLINE_PICTURE, OUTSIDE

# The page's own frame is made of these.
_AS_DIV = {"article", "aside", "footer", "header", "main", "nav", "section"}
_HTML = (nh3.ALLOWED_TAGS | {"progress", "meter", "tfoot", "font", "big"}) - _AS_DIV - {"area", "map"}
_SVG = {"svg", "g", "path", "circle", "ellipse", "rect", "line", "polyline", "polygon", "text", "tspan"}
_MATHML = {
    "math", "menclose", "mfrac", "mi", "mn", "mo", "mover", "mpadded", "mphantom", "mroot", "mrow", "mspace",
    "msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext", "mtr", "munder", "munderover",
}  # fmt: skip
_OF_HTML = {
    "align", "color", "colspan", "dir", "height", "lang", "max", "min", "open", "reversed", "rowspan",
    "start", "title", "value", "width",
}  # fmt: skip
_OF_SVG = {
    "cx", "cy", "d", "fill", "fill-opacity", "fill-rule", "font-size", "opacity", "points", "r", "rx", "ry",
    "stroke", "stroke-dasharray", "stroke-linecap", "stroke-linejoin", "stroke-width", "text-anchor",
    "transform", "viewBox", "x", "x1", "x2", "y", "y1", "y2",
}  # fmt: skip
_OF_MATHML = {
    "accent", "columnalign", "depth", "display", "displaystyle", "fence", "form", "height", "linethickness",
    "lspace", "mathcolor", "mathsize", "mathvariant", "maxsize", "minsize", "movablelimits", "rspace",
    "scriptlevel", "stretchy", "width",
}  # fmt: skip
_WRITTEN = {name.lower() for name in _OF_HTML | _OF_SVG | _OF_MATHML}
_EMBEDDING = {"img", "iframe", "video", "audio", "source", "embed", "object"}
_UNSEEN = {"script", "style"}


def _checked(tag: str, name: str, value: str) -> str | None:
    if name == "href":
        return value if value.startswith("#") or OUTSIDE.match(value) else None
    if name == "src":
        return value if INLINE_PICTURE.match(value) else None
    if name in ("fill", "stroke") and ("url" in value.lower() or "\\" in value):
        return None
    return value


cleaned = nh3.Cleaner(
    tags=_HTML | _SVG | _MATHML | {"section", "button"},
    attributes={
        "*": _OF_HTML | {"class"},
        "a": {"href", "target", "id"},
        "li": {"id"},
        "img": {"src", "alt"},
        **dict.fromkeys(_SVG, _OF_SVG),
        **dict.fromkeys(_MATHML, _OF_MATHML),
    },
    generic_attribute_prefixes={"data-", "aria-"},
    url_schemes={"http", "https", "mailto", "data"},
    attribute_filter=_checked,
).clean
cleaned_maths = nh3.Cleaner(tags=_MATHML, attributes={"*": _OF_MATHML}).clean


class WrittenHtml(HTMLParser):
    """Rewrites the HTML that a note holds, a piece at a time, so that it cannot pass for the page's own.

    Links and pictures become what Markdown's are. A tag that is not known, as in List<String>, stays text.
    """

    def __init__(self, link: Callable[[str], str], embed: Callable[[str, str], str]) -> None:
        super().__init__()
        self._link, self._embed = link, embed
        self._pieces: list[str] = []
        self._is_unseen = False

    def rewritten(self, html: str) -> str:
        self.feed(html)
        self.close()
        return "".join(self._pieces)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in attrs}
        if tag == "a":
            self._pieces.append(self._link(given.get("href", "")))
        elif tag in _EMBEDDING:
            size = "x".join(filter(str.isdecimal, (given.get("width", ""), given.get("height", ""))))
            label = given.get("alt", "") + (f"|{size}" if given.get("width", "").isdecimal() else "")
            if address := given.get("src") or given.get("data"):
                self._pieces.append(self._embed(address, label))
        elif known := _known(tag):
            kept = {name: value for name, value in given.items() if name in _WRITTEN}
            # The policy allows no style attribute. The page sets those properties that only change looks.
            kept |= {"data-style": given["style"]} if "style" in given else {}
            written = "".join(f' {name}="{escape(value)}"' for name, value in kept.items())
            self._pieces.append(f"<{known}{written}>")
        elif tag in _UNSEEN:
            self._is_unseen = True
        else:
            self.handle_data(self.get_starttag_text() or "")

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_starttag(tag, attrs)
        if tag in _SVG | _MATHML:
            self.handle_endtag(tag)

    def handle_endtag(self, tag: str) -> None:
        if tag in _UNSEEN:
            self._is_unseen = False
        elif tag not in _EMBEDDING:
            self._pieces.append(f"</{known}>" if (known := _known(tag)) else escape(f"</{tag}>"))

    def handle_data(self, data: str) -> None:
        if not self._is_unseen:
            self._pieces.append(escape(data))


def _known(tag: str) -> str | None:
    return "div" if tag in _AS_DIV else tag if tag in _HTML or tag in _SVG or tag in _MATHML else None
