"""Someone else's text as part of a note, where it must make no link, task, tag, field, heading or query."""

import re

_JOINER = "\u2060"  # which shows as nothing
# Prose, emphasis, lists, tables and plain code spans have none of these.
_MEANINGFUL = re.compile(r"[\[#<$^\\]|::|%%|```|~~~|` *=|^[ \t>=-]*+(?<=[^\n])$", re.MULTILINE)
# Dataview and Templater act even inside a code block: on `key:: value`, and on a command.
_ACTS_IN_CODE = re.compile(r":(?<=\S:)(?=:\s)|<(?=%[-_]?(?:[*+]|\s*tp\.))")
_FENCED = re.compile(r"(`{3,})text\n(.*)\n\1", re.DOTALL)


def as_literal(text: str) -> str:
    """The text as it is if nothing in it means anything to Obsidian, and else in a code block."""
    if not _MEANINGFUL.search(text):
        return text
    fence = "`" + max(re.findall("``+", text), key=len, default="``")
    # Dataview runs a code block that starts like an inline query.
    start = _JOINER if text.lstrip().startswith(("=", "$=")) else ""
    return f"{fence}text\n{start}{disarmed(text)}\n{fence}"


def disarmed(text: str) -> str:
    return _ACTS_IN_CODE.sub(rf"\g<0>{_JOINER}", text)


def from_literal(written: str) -> str:
    fenced = _FENCED.fullmatch(written.strip())
    return (fenced[2] if fenced else written.strip()).replace(_JOINER, "")
