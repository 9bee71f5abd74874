"""What the tests of team and of sync both need."""

from contextlib import ExitStack

import pytest

from tests.features.team.hosting import GitHost
from vaultkit import Vault


@pytest.fixture(autouse=True)
def no_proxy(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def host(tmp_path):
    host = GitHost(tmp_path / "host")
    yield host
    host.stop()


@pytest.fixture
def opened(tmp_path):
    """Opens the vault of that name until the test ends."""
    with ExitStack() as stack:
        yield lambda name: stack.enter_context(Vault.open(tmp_path / name, actor=name))
