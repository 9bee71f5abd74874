"""A hook's command as one line: for sh, or on Windows for PowerShell."""

import re
import shlex
import sys

# PowerShell takes typographic single quotes for plain ones.
_POWERSHELL_QUOTE = re.compile("['‘’‚‛]")


def command_fields(words: list[str]) -> dict[str, str]:
    if sys.platform != "win32":
        return {"command": shlex.join(words)}
    quoted = ("'" + _POWERSHELL_QUOTE.sub(r"\g<0>\g<0>", word) + "'" for word in words)
    return {"command": f"& {' '.join(quoted)}", "shell": "powershell"}
