import sqlite3

import pytest

from vaultkit import Vault, VaultError


def test_an_old_sqlite_is_named_before_anything_is_written(vault, monkeypatch):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with Vault.open(vault.root) as other, pytest.raises(VaultError, match=r"needs SQLite 3\.35"):
        other.jot("Not kept.")
    assert not list(vault.root.rglob("*.md"))
