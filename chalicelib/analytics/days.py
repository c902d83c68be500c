"""Turns `--date`, `--from` and `--to` into the days that a command works on."""

from datetime import date, timedelta

from chalicelib.core.errors import UsageError
from chalicelib.profiles.columns import EARLIEST_DAY


def requested_days(
    today: date, day: date | None = None, from_: date | None = None, to: date | None = None
) -> list[date]:
    """Oldest first. Without any option it is yesterday, and so is the end of an open range."""
    refuse_together({"--date": day, "--from": from_})
    refuse_together({"--date": day, "--to": to})
    if to and not from_:
        raise UsageError("--to needs --from.")
    for given in filter(None, (day, from_, to)):
        if given > today:
            raise UsageError(f"{given} is in the future: today is {today} (UTC).")
        if given < EARLIEST_DAY:
            raise UsageError(f"{given} is before {EARLIEST_DAY}, the earliest day allowed.")
    yesterday = today - timedelta(days=1)
    first = day or from_ or yesterday
    last = day or to or yesterday
    if first > last:
        end = f"on {last}" if to else f"yesterday, {last}"
        raise UsageError(f"The range is reversed: it starts on {first} and ends {end}.")
    return [first + timedelta(days=n) for n in range((last - first).days + 1)]


def refuse_together(options: dict[str, object]) -> None:
    """At most one of these options may be given."""
    given = [name for name, value in options.items() if value]
    if len(given) > 1:
        raise UsageError(f"{' and '.join(given)} cannot be used together.")
