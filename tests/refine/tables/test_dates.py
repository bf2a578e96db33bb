from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refine.tables.dates import AmbiguousDateError, DateError, read_date, read_period


@pytest.mark.parametrize(
    "text",
    [
        "2020-12-25 18:30:00",
        "2020-12-25T18:30",
        " 2020:12:25 18:30:00.000 ",
        "2020/12/25 18.30.00",
        "20201225_183000",
        "20201225T183000",
        "25.12.2020, 18:30",
        "12/25/20 6:30 PM",
        "25-Dec-20 18:30",
        "December 25th, 2020 at 6:30\u202fp.m.",
        "Fri Dec 25 18:30:00 2020",
    ],
)
def test_spellings_of_one_moment(text):
    when = read_date(text)
    assert (when.local, when.precision, when.utc_offset) == (datetime(2020, 12, 25, 18, 30), "second", None)


@pytest.mark.parametrize(("zone", "minutes"), [("Z", 0), ("+05:30", 330), (" -0800", -480), (" UTC+1", 60)])
def test_an_offset_is_kept_beside_the_local_time(zone, minutes):
    when = read_date(f"2020-12-25T12:05:00{zone}")
    assert (when.local, when.utc_offset) == (datetime(2020, 12, 25, 12, 5), minutes)


@pytest.mark.parametrize(
    ("text", "start", "end"),
    [
        ("2020", (2020, 1, 1), (2021, 1, 1)),
        ("2020-12", (2020, 12, 1), (2021, 1, 1)),
        ("Feb 2020", (2020, 2, 1), (2020, 3, 1)),
        ("29.2.2020", (2020, 2, 29), (2020, 3, 1)),
        ("3/3/1999", (1999, 3, 3), (1999, 3, 4)),
    ],
)
def test_a_period_covers_all_that_the_text_names(text, start, end):
    assert read_period(text) == (datetime(*start), datetime(*end))


@pytest.mark.parametrize(
    "text", ["", "soon", "5", "2020-13-01", "30/02/2020", "19-04-15", "2020-12-25 25:00"]
)
def test_other_text_is_refused(text):
    with pytest.raises(DateError, match="is not a date"):
        read_date(text)


def test_an_ambiguous_date_shows_both_readings():
    with pytest.raises(AmbiguousDateError, match="2024-02-01 or 2024-01-02"):
        read_date("01/02/2024")


@settings(derandomize=True, max_examples=100)
@given(st.dates(datetime(1900, 1, 1).date()), st.sampled_from([("dmy", "%d/%m/%Y"), ("mdy", "%m-%d-%Y")]))
def test_day_and_month_are_never_swapped(day, spelling):
    order, pattern = spelling
    assert read_date(day.strftime(pattern), order).local.date() == day
    if day.day > 12 or day.day == day.month:
        assert read_date(day.strftime(pattern)).local.date() == day
    else:
        with pytest.raises(AmbiguousDateError):
            read_date(day.strftime(pattern))


@pytest.mark.parametrize("text", ["07.04.2026", "7.4.26 18.35", "7. 4. 2026", "07.04.2026 18:35"])
def test_dots_put_the_day_first(text):
    assert read_date(text).local.date() == datetime(2026, 4, 7).date()
    assert read_date(text, "mdy").local.date() == datetime(2026, 7, 4).date()
