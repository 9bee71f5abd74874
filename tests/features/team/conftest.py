import pytest

from tests.features.team.hosting import bare_repository


@pytest.fixture
def cloud(tmp_path):
    """An empty repository, reached by its path."""
    return bare_repository(tmp_path / "cloud.git")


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
