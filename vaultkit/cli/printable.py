"""Text that is safe to print."""

import re


def printable(text: str) -> str:
    """Without the control characters by which a note could drive the terminal."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", text.replace("\r\n", "\n"))
