from contextlib import ExitStack

import pytest

from tests.by_hand import git, save
from tests.features.sync.devices import PLAN, sync
from tests.features.team.hosting import GitHost, bare_repository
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
def cloud(tmp_path):
    """An empty repository, reached by its path."""
    return bare_repository(tmp_path / "cloud.git")


@pytest.fixture
def opened(tmp_path):
    """Opens the vault of that name until the test ends."""
    with ExitStack() as stack:
        yield lambda name: stack.enter_context(Vault.open(tmp_path / name, actor=name))


@pytest.fixture
def member(opened):
    """Makes a vault that has joined a cloud, and whose initiative "boat" is team."""

    def join(name, url):
        vault = opened(name)
        vault.run("cloud_add", {"name": "team", "url": url})
        vault.policy("team", initiative="boat")
        return vault

    return join


@pytest.fixture
def ann(member, cloud):
    return member("ann", cloud)


@pytest.fixture
def bob(member, cloud):
    return member("bob", cloud)


@pytest.fixture
def origin(tmp_path):
    return bare_repository(tmp_path / "origin.git")


@pytest.fixture
def desk(vault, origin):
    save(vault, "Plan.md", PLAN)
    save(vault, "Map.png", b"\x89\0first")
    git(vault, "remote", "add", "origin", str(origin))
    assert sync(vault).pushed
    return vault


@pytest.fixture
def laptop(desk, origin, tmp_path, opened):
    git(tmp_path, "clone", "-q", str(origin), "laptop")
    return opened("laptop")
