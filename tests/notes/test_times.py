from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from vaultkit.errors import VaultError
from vaultkit.notes.times import format_time, parse_time, read_time, short_time, write_time

BERLIN = ZoneInfo("Europe/Berlin")
NOW = datetime(2026, 3, 10, 0, 30, tzinfo=BERLIN).timestamp() + 0.5


@pytest.mark.parametrize(
    ("spelling", "meant"),
    [
        *((each, "2026-03-01") for each in (
            "2026-03-01", "2026/03/01", "1 March 2026", "MARCH 1, 2026", "Mar 1st 2026", "[[2026-03-01]]",
            "[[Daily/2026-03-01|then]]", "2026年3月1日", "2026-02-28T23:00:00Z",
        )),
        ("25/03/2026", "2026-03-25"),
        ("2026-03-01 09:30", "2026-03-01T09:30:00+01:00"),
        ("March 1, 2026 at 12:05 AM", "2026-03-01T00:05:00+01:00"),
        ("2026-07-01T09:30:15.25-00:30", "2026-07-01T12:00:15+02:00"),
    ],
)  # fmt: skip
def test_spellings_in_notes(spelling, meant):
    assert short_time(read_time(spelling, BERLIN), BERLIN) == meant


@pytest.mark.parametrize(
    ("value", "why"),
    [
        ("03/04/2026", "ambiguous"),
        ("2026-02-30", "day"),
        ("3d", "not a date"),
        (2026, "not a date"),
        (None, "not a date"),
    ],
)
def test_an_unreadable_time_says_why(value, why):
    with pytest.raises(ValueError, match=why):
        read_time(value, UTC)


@pytest.mark.parametrize(
    ("literal", "ahead", "written"),
    [
        ("now", False, "2026-03-10T00:30:00+01:00"),
        ("5m", False, "2026-03-10T00:25:00+01:00"),
        ("3d", True, "2026-03-13T00:30:00+01:00"),
        ("-2h", True, "2026-03-09T22:30:00+01:00"),
        ("+1w", False, "2026-03-17T00:30:00+01:00"),
        ("Today", False, "2026-03-10"),
        ("yesterday", False, "2026-03-09"),
        ("Friday", True, "2026-03-13"),
        ("this  fri", True, "2026-03-13"),
        ("tuesday", True, "2026-03-10"),
        ("next tuesday", True, "2026-03-17"),
        ("next monday", False, "2026-03-16"),
        ("last tues", False, "2026-03-03"),
        ("last sunday", True, "2026-03-08"),
        ("1 March 2026", False, "2026-03-01"),
        ("1772323200", False, "2026-03-01T01:00:00+01:00"),
    ],
)
def test_literals(literal, ahead, written):
    assert write_time(literal, BERLIN, NOW, ahead=ahead) == written
    assert 0 <= parse_time(literal, BERLIN, NOW, ahead=ahead) - read_time(written, BERLIN) < 1


def test_a_day_ends_just_before_the_next_even_when_the_clocks_change():
    end = parse_time("2026-03-29", BERLIN, NOW, day_end=True)
    assert 0 < read_time("2026-03-30", BERLIN) - end < 0.001
    assert format_time(end, BERLIN) == "2026-03-29T23:59:59+02:00"


@pytest.mark.parametrize(
    "literal", ["", "soon", "99999999w", "2026-13-01", "2026-03-01T25:00", "0000-01-01", "12"]
)
def test_a_bad_literal_is_a_usage_error(literal):
    with pytest.raises(VaultError, match="Use a form like") as refusal:
        parse_time(literal, UTC, NOW)
    assert refusal.value.code == "usage"


@pytest.mark.parametrize("zone", [UTC, ZoneInfo("Pacific/Kiritimati"), ZoneInfo("America/Los_Angeles")])
@pytest.mark.parametrize("day", ["0001-01-01", "1900-06-01", "9999-12-31"])
def test_every_year_works(day, zone):
    assert short_time(parse_time(day, zone, NOW), zone) == day
    end = parse_time(day, zone, NOW, day_end=True)
    assert 0 < end - datetime.fromisoformat(format_time(end, zone)).timestamp() < 1


def test_a_weekday_alone_is_refused_where_it_could_lie_either_way():
    with pytest.raises(VaultError, match='"last friday" or "next friday"'):
        write_time("friday", BERLIN, NOW)
