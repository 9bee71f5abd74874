"""Work that is spread over processes."""

import os

import pytest

from vaultkit import VaultError
from vaultkit.index.workers import map_on_cores


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(os, "cpu_count", lambda: 2)


def test_results_keep_the_order_of_their_jobs():
    texts = [f"é\ud800 {number}" for number in range(2345)]
    assert list(map_on_cores(str.upper, texts)) == [text.upper() for text in texts]


def test_a_worker_that_dies_is_an_error_and_no_shorter_result():
    with pytest.raises(VaultError, match="stopped"):
        list(map_on_cores(os._exit, [0] * 2000))
