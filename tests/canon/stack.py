"""Declares sources as a person would, in vaultkit.toml."""

import sys

import tomlkit

from tests.by_hand import read, save

RUNNING = {"state": "running"}


def declare(vault, trusted=True, **canon):
    """Adds to the [canon] table."""
    config = tomlkit.parse(read(vault, "vaultkit.toml")).unwrap()
    table = config.setdefault("canon", {})
    for key, value in canon.items():
        table[key] = table.get(key, {}) | value if isinstance(value, dict) else value
    save(vault, "vaultkit.toml", tomlkit.dumps(config))
    if trusted:
        vault.run("trust", {"yes": True})


def python(code, *words):
    return [sys.executable, "-S", "-c", code, *map(str, words)]


def drift(result):
    return sorted((item.kind, item.subject) for item in result.items)
