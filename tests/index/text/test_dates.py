from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from vaultkit.index.text.dates import spans_in

ZONE = ZoneInfo("Asia/Tokyo")


@pytest.mark.parametrize(
    ("question", "start", "end"),
    [
        ("on 8 May, 2023?", "2023-05-08", "2023-05-09"),
        ("the 31st of December 2023", "2023-12-31", "2024-01-01"),
        ("as of Sept. 3rd, 2023", "2023-09-03", "2023-09-04"),
        ("2024-02-29", "2024-02-29", "2024-03-01"),
        ("in february 2023", "2023-02-01", "2023-03-01"),
        ("in 2023", "2023-01-01", "2024-01-01"),
        ("in 2024", "2024-01-01", "2025-01-01"),
    ],
)
def test_a_date_is_a_span_in_the_vaults_zone(question, start, end):
    times = (datetime.fromisoformat(day).replace(tzinfo=ZONE).timestamp() for day in (start, end))
    assert spans_in(question, ZONE) == [tuple(times)]


@pytest.mark.parametrize(
    "question", ["31 February 2023", "BIN-2023", "port 20234", "may we go", "2023-13-01"]
)
def test_other_numbers_are_no_dates(question):
    assert spans_in(question, ZONE) == []
