"""Pieces of Markdown that several readers and editors must agree on."""

import re

LIST_MARKER = r"(?:[-*+]|[0-9]{1,9}[.)])"
BLOCK_ID = r"[A-Za-z0-9-]++"  # after its "^"

_CODE = re.compile(r"`[^`\n]*+`")
_FINAL_BLOCK_ID = re.compile(rf"\s\^({BLOCK_ID})\s*+\Z")


def mask_code(line: str) -> str:
    """Backticks stand in for each span of code, so that offsets still hold."""
    return _CODE.sub(lambda code: "`" * len(code[0]), line) if "`" in line else line


def final_block_id(text: str) -> str | None:
    return found[1] if (found := _FINAL_BLOCK_ID.search(text)) else None


def without_block_id(text: str) -> str:
    return _FINAL_BLOCK_ID.sub("", text)
