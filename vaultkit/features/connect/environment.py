"""The variables that the server needs. Most clients pass on only a few, unless the entry names more."""

import os
import re
import sys
from typing import Any, Literal

# all: the client passes its whole environment. names: the entry lists `env_vars`.
# references: the client expands ${env:NAME}. values: the entry can only hold values.
Passing = Literal["all", "names", "references", "values"]

# What Codex and the MCP SDKs pass without being asked.
_ALWAYS_PASSED = (
    "APPDATA HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PATHEXT SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE"
    if sys.platform == "win32"
    else "HOME LOGNAME PATH SHELL TERM USER"
).split()
# Neither secret nor changing, so an entry may hold their values.
_SETTINGS = [
    "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "GNUPGHOME", "SSL_CERT_FILE", "SSL_CERT_DIR",
    "GIT_CONFIG_GLOBAL", "GIT_CONFIG_SYSTEM", "GIT_CONFIG_NOSYSTEM", "GIT_EXEC_PATH", "GIT_SSH",
    "GIT_SSL_CAINFO", "GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL",
    "HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "VAULTKIT_SEMANTIC", "VAULTKIT_SEMANTIC_MODEL",
]  # fmt: skip
# How ssh, GPG and git's credential helpers reach their agents. These can change with each login.
_SESSION = [
    "SSH_AUTH_SOCK", "XDG_RUNTIME_DIR", "DBUS_SESSION_BUS_ADDRESS", "DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY"
]  # fmt: skip
_PROXIES = [
    name for kind in ("http", "https", "all", "no") for name in (f"{kind}_proxy", f"{kind.upper()}_PROXY")
]
# The starts of names whose values can hold a password.
_PRIVATE = ("GIT_SSH_COMMAND", "GIT_CONFIG_COUNT", "GIT_CONFIG_KEY_", "GIT_CONFIG_VALUE_")
# In any client's spelling: ${env:NAME}, ${NAME}, ${NAME:-default} or {env:NAME}.
_REFERENCE = re.compile(r"\$?\{(?:env:)?(\w+)(?::-([^}]*))?\}")


def needed_names(tokens: list[str]) -> list[str]:
    """`tokens` are the variables that live sources name in `token_env`."""
    private = sorted(name for name in os.environ if name.startswith(_PRIVATE))
    is_set = [name for name in (*_SETTINGS, *_SESSION, *_PROXIES, *private) if os.environ.get(name)]
    return list(dict.fromkeys([*is_set, *tokens]))


def entry_variables(passing: Passing, tokens: list[str]) -> dict[str, str]:
    """What to put in the entry's `env`. No secret's value is among it."""
    variables = {}
    for name in needed_names(tokens):
        if passing in ("all", "names") or not (value := os.environ.get(name)):
            continue
        is_plain = name in _SESSION or (name in _PROXIES and "@" not in value)
        if name not in tokens and (name in _SETTINGS or (is_plain and passing == "values")):
            variables[name] = value
        elif passing == "references":
            variables[name] = f"${{env:{name}}}"
    return variables


def server_environment(passed: list[Any], variables: dict[str, Any]) -> dict[str, str]:
    """What the server gets from a client that passes the fewest variables, given an entry's names and env."""
    names = [*_ALWAYS_PASSED, *(name for name in passed if isinstance(name, str))]
    environment = {name: os.environ[name] for name in names if name in os.environ}
    for name, value in variables.items():
        environment[name] = _REFERENCE.sub(lambda it: os.environ.get(it[1], it[2] or ""), str(value))
    return environment
