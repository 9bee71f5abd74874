import pytest

from tests.by_hand import git, save
from tests.features.sync.devices import PLAN, sync
from tests.features.team.hosting import bare_repository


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
