from datetime import date

import pytest

from chalicelib.analytics.days import requested_days
from chalicelib.core.errors import UsageError


def march(day):
    return date(2027, 3, day)


@pytest.mark.parametrize(
    ("options", "days"),
    [
        ({}, [9]),
        ({"day": march(10)}, [10]),
        ({"from_": march(7)}, [7, 8, 9]),
        ({"from_": march(2), "to": march(3)}, [2, 3]),
    ],
)
def test_days_come_oldest_first_and_end_yesterday_unless_named(options, days):
    assert requested_days(march(10), **options) == [march(day) for day in days]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"day": march(11)}, "future"),
        ({"from_": march(1), "to": march(11)}, "future"),
        ({"day": date(1, 1, 1)}, "before 2005"),
        ({"from_": march(3), "to": march(2)}, "reversed"),
        ({"from_": march(10)}, "ends yesterday"),
        ({"to": march(2)}, "--to needs --from"),
        ({"day": march(1), "from_": march(1)}, "--date and --from"),
        ({"day": march(1), "to": march(1)}, "--date and --to"),
    ],
)
def test_a_bad_choice_of_days_is_refused_with_its_cause(options, message):
    with pytest.raises(UsageError, match=message):
        requested_days(march(10), **options)
