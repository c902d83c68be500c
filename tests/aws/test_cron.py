import pytest

from chalicelib.aws.cron import eventbridge_cron


@pytest.mark.parametrize(
    ("schedule", "fields"),
    [
        ("* * * * *", "* * * * ?"),
        ("*/15 2-4 * * *", "0,15,30,45 2,3,4 * * ?"),
        ("0 3 * * 0", "0 3 ? * 1"),
        ("0 3 * * 7", "0 3 ? * 1"),
        ("0 3 * * 5-7", "0 3 ? * 1,6,7"),
        ("0 3 * * MON", "0 3 ? * 2"),
        ("0 3 * * 0-6", "0 3 * * ?"),
        ("30 0 1,15 JUL *", "30 0 1,15 7 ?"),
    ],
)
def test_a_schedule_means_the_same_to_eventbridge(schedule, fields):
    assert eventbridge_cron(schedule) == f"cron({fields} *)"


@pytest.mark.parametrize("schedule", ["0 0 1 * 1", "0 0 L * *", "0 0 * * 1#2"])
def test_days_that_cannot_be_translated_are_refused(schedule):
    with pytest.raises(ValueError, match="plain days"):
        eventbridge_cron(schedule)
