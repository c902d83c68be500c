from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chalicelib.imports.values import AmbiguousDate, BadValue, Dates, parse_count


@given(st.integers(0, 2**63 - 1), st.sampled_from(["", ",", ".", " ", "\xa0", "'"]))
def test_a_count_is_read_with_any_grouping(count, mark):
    assert parse_count(f"{count:,}".replace(",", mark)) == count


@pytest.mark.parametrize(
    "text", ["115420.0", "115420,00", "115,420.00", "115420.000", "1,15,420", "1.15420E+05"]
)
def test_other_exact_spellings_of_a_count_are_read(text):
    assert parse_count(text) == 115420


@pytest.mark.parametrize(
    "text", ["-1", "1.5", "1.2M", "1.23E+07", "0.123", "12,34", "²", str(2**63), "9" * 5000]
)
def test_a_count_that_is_not_exact_is_refused(text):
    with pytest.raises(BadValue):
        parse_count(text)


@pytest.mark.parametrize(
    "text",
    [
        *("2024-02-13", "2024/2/13", "20240213", "13.02.2024", "13.2.24", "13/02/2024", "2/13/24"),
        *("13-Feb-24", "February 13, 2024", "2024-02-13 01:00:00+01", "2/13/2024 12:00 AM"),
        *("2024-02-13T00:00:00.000000Z", "2024-02-13 00:00:00 UTC", "2024-02-12 19:00:00 -0500"),
    ],
)
def test_dates_in_common_spellings(text):
    assert Dates().parse(text) == datetime(2024, 2, 13, tzinfo=UTC)


@pytest.mark.parametrize(
    "text", ["", "March 2024", "13 Feb", "45293", "2024-02-30", "24-02-13", "2024-02-13 10:00 IST"]
)
def test_an_incomplete_date_is_not_guessed(text):
    with pytest.raises(BadValue):
        Dates().parse(text)


def test_day_and_month_are_told_apart_only_on_evidence():
    dates = Dates()
    dates.conclude()
    with pytest.raises(AmbiguousDate):
        dates.parse("01/02/2024")
    dates.parse("01/31/2024")
    assert dates.parse("01/02/2024").month == 1
    dates.parse("31/01/2024")
    with pytest.raises(AmbiguousDate):
        dates.parse("01/02/2024")
    assert Dates("dmy").parse("01/02/2024").month == 2
    with pytest.raises(BadValue):
        Dates("dmy").parse("01/31/2024")


@given(st.text("0123456789-/.:+ TZeJanFeb,\0", max_size=30) | st.text())
def test_any_text_gives_a_value_or_a_reason(text):
    for parse, kinds in ((Dates().parse, datetime), (parse_count, int | None)):
        try:
            assert isinstance(parse(text), kinds)
        except BadValue as reason:
            assert str(reason)


def test_dots_put_the_day_first_unless_another_order_is_given():
    assert [Dates(order).parse("01.02.2026").month for order in (None, "dmy", "mdy")] == [2, 2, 1]
