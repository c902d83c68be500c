"""Translates the table's five-field cron into EventBridge's six fields."""

from datetime import UTC, datetime

from cronsim import CronSim


def eventbridge_cron(schedule: str) -> str:
    """Values are spelt out, because the dialects differ on steps, ranges and the week's start."""
    cron = CronSim(schedule, datetime.now(UTC))
    _, _, day, _, weekday = schedule.upper().split()
    if "*" not in (day, weekday) or {"L", "#"} & set(day + weekday):
        raise ValueError(f"{schedule!r}: give plain days of either the month or the week.")
    day = _field(cron.days, 31)
    weekday = _field({number % 7 + 1 for number in cron.weekdays if isinstance(number, int)}, 7)
    day, weekday = (day, "?") if weekday == "*" else ("?", weekday)
    minute, hour, month = _field(cron.minutes, 60), _field(cron.hours, 24), _field(cron.months, 12)
    return f"cron({minute} {hour} {day} {month} {weekday} *)"


def _field(values: set[int], possible: int) -> str:
    return "*" if len(values) == possible else ",".join(map(str, sorted(values)))
