import pytest

from tests.web.launching import BROWSER, chromium


@pytest.fixture(scope="module")
def browser():
    if not BROWSER:
        pytest.skip("needs Chromium or Chrome")
    with chromium() as browser:
        yield browser
