"""Someone else's text as part of a note, where it must make no link, task, tag, field, heading or query."""

import re

_JOINER = "\u2060"  # which shows as nothing
# Prose, emphasis, lists, tables and plain code spans have none of these.
_MEANINGFUL = re.compile(r"[\[#<$^\\]|::|%%|```|~~~|` *=|^[ \t>=-]*+(?<=[^\n])$", re.MULTILINE)
# Dataview and Templater act even inside a code block: on any `::`, and on any `<%`.
_ACTS_IN_CODE = re.compile(":(?=:)|<(?=%)")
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
    """With an invisible character inside each mark that a plugin would act on."""
    return _ACTS_IN_CODE.sub(rf"\g<0>{_JOINER}", text)


def without_joiners(written: str) -> str:
    """For whoever may copy it as code, where the invisible character would be an error."""
    return written.replace(_JOINER, "")


def from_literal(written: str) -> str:
    fenced = _FENCED.fullmatch(written.strip())
    return without_joiners(fenced[2] if fenced else written.strip())
