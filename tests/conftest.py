import locale
import os
import sys
import tarfile
import time
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import settings

from vaultkit import Vault

_BESIDE_THE_CHECKOUT = Path(__file__).resolve().parents[2] / "shared" / "corpora"
CORPORA = Path(os.environ.get("VAULTKIT_TEST_CORPORA") or _BESIDE_THE_CHECKOUT)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

_CORPUS_FIXTURES = ("help_vault", "kepano_vault", "dataview_vault")
_NO_SYMLINK_PRIVILEGE = 1314


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """So that `-m "not corpora"` leaves out the tests that take a corpus, or its name as a parameter."""
    for item in items:
        parameters = item.callspec.params.values() if hasattr(item, "callspec") else ()
        names = [*item.fixturenames, *(each for each in parameters if isinstance(each, str))]
        if any(name in _CORPUS_FIXTURES for name in names):
            item.add_marker("corpora")


def _failed_if_skipped_in_ci(report):
    """On Linux, .ci/run installs all that the tests need, so a skip means that a check was lost."""
    if report.skipped and os.environ.get("CI") == "true" and sys.platform == "linux":
        report.outcome, report.longrepr = "failed", f"CI allows no skip: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _failed_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _failed_if_skipped_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call():
    try:
        return (yield)
    except OSError as error:
        if getattr(error, "winerror", None) == _NO_SYMLINK_PRIVILEGE:
            pytest.skip("this Windows account may not make symlinks")
        raise


@pytest.fixture(scope="session", autouse=True)
def own_home(tmp_path_factory):
    """Keeps the developer's git identity, vaults and client settings out of every test."""
    home = tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HOME", os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface")))
        for name in list(os.environ):
            if name.startswith(("VAULTKIT_", "GIT_", "XDG_")):
                patch.delenv(name)
        for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
            patch.setenv(name, str(home))
        patch.setenv("GIT_CONFIG_NOSYSTEM", "1")
        patch.setenv("VAULTKIT_HOOK_SECONDS", "25")  # or a busy machine would silence the hooks
        yield home


@pytest.fixture(scope="session", autouse=True)
def same_zone_and_language():
    """A new vault takes the machine's time zone, and git speaks the machine's language."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "UTC")
        patch.setenv("LANGUAGE", "en")
        if hasattr(time, "tzset"):
            time.tzset()
        # Tests read and write text without naming an encoding.
        with suppress(locale.Error):
            locale.setlocale(locale.LC_CTYPE, "C.UTF-8")
        yield


def _unpacked(name, tmp_path_factory):
    archive = CORPORA / f"{name}.tar.xz"
    if not archive.exists():
        pytest.skip(f"the corpus {archive.name} is not in {CORPORA}; set VAULTKIT_TEST_CORPORA")
    folder = tmp_path_factory.mktemp(name)
    with tarfile.open(archive) as tar:
        tar.extractall(folder, filter="data")
    return folder / name


@pytest.fixture(scope="session")
def help_vault(tmp_path_factory):
    """Shared between tests: copy it before changing it."""
    return _unpacked("obsidian-help", tmp_path_factory)


@pytest.fixture(scope="session")
def kepano_vault(tmp_path_factory):
    """Shared between tests: copy it before changing it."""
    return _unpacked("kepano", tmp_path_factory)


@pytest.fixture(scope="session")
def dataview_vault(tmp_path_factory):
    """Shared between tests: copy it before changing it."""
    return _unpacked("dataview-half", tmp_path_factory).with_name("dataview")


@pytest.fixture
def vault(tmp_path):
    """An empty vault, as a person uses it."""
    with Vault.open(tmp_path / "vault") as vault:
        vault.workspace.create_if_blank()
        yield vault


@pytest.fixture
def agent(vault):
    """The same vault, as an agent uses it."""
    return vault.as_agent("test-agent")
