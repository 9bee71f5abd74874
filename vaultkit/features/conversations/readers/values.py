"""Values of JSON that another program wrote, in which any field may be missing or of another type."""

from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from typing import Any

Record = dict[str, Any]

_YEAR_3000 = 32_503_680_000


def table(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def string(value: object) -> str:
    return value if isinstance(value, str) else ""


def moment(value: object) -> float | None:
    """From RFC 3339, or from Unix seconds or milliseconds."""
    seconds = 0.0
    with suppress(ValueError, OverflowError):
        if isinstance(value, str):
            written = datetime.fromisoformat(value)
            seconds = written.replace(tzinfo=written.tzinfo or UTC).timestamp()
        elif isinstance(value, int | float | Decimal):
            seconds = float(value) / 1000 if value > _YEAR_3000 else float(value)
    return seconds if 0 < seconds < _YEAR_3000 else None


def texts(content: object) -> list[str]:
    """Of a message's content, which is a string or blocks. Thinking and tools have other block types."""
    if isinstance(content, str):
        return [content]
    blocks = map(table, items(content))
    return [
        string(each.get("text")) for each in blocks if each.get("type") in ("text", "Text", "output_text")
    ]
