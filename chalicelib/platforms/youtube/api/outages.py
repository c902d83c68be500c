"""Holds all workers back from an API method that is down, so that it costs no tries or quota."""

import logging
from datetime import datetime, timedelta

from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api.quota import QuotaWait
from chalicelib.work.alerts import clear_alert, raise_alert

log = logging.getLogger(__name__)

WHY = "YouTube's API is not answering."

_ALERT_AFTER = timedelta(minutes=30)
# The shortest and the longest wait between looks. A day has only a hundred searches.
_WAITS = (timedelta(minutes=1), timedelta(minutes=10))
_SEARCH_WAITS = (timedelta(minutes=10), timedelta(hours=2))

# The wait grows with the outage. One that nobody has looked at for an hour may have ended.
_NOTE = """
    insert into youtube_outages as o values (%(method)s, %(now)s, %(now)s + %(shortest)s)
    on conflict (method) do update set
        since = case when o.retry_at > %(now)s - interval '1 hour' then o.since else %(now)s end,
        retry_at = %(now)s + least(greatest((%(now)s - o.since) / 4, %(shortest)s), %(longest)s)
    returning since, retry_at
"""


class Outage(QuotaWait):
    """The method is down. As with empty quota, its work waits without using up a try."""


def is_due_for_a_try(rt: Runtime, method: str) -> bool:
    """Whether the method was down at the last look. Raises Outage until the next look is due."""
    retry_at = scalar(rt.db, "select retry_at from youtube_outages where method = %s", [method])
    if retry_at is not None and retry_at > rt.now():
        raise Outage(retry_at, WHY)
    return retry_at is not None


def current(rt: Runtime) -> list[tuple[str, datetime, datetime]]:
    """Each method that is down, with the start of that and the time of the next look."""
    query = """select method, since, retry_at from youtube_outages
        where retry_at > %s - interval '1 hour' order by method"""
    return rt.db.execute(query, [rt.now()]).fetchall()


def note_down(rt: Runtime, method: str, reason: str) -> Outage:
    shortest, longest = _SEARCH_WAITS if method == "search" else _WAITS
    values = {"method": method, "now": rt.now(), "shortest": shortest, "longest": longest}
    since, until = rt.database.fetch(_NOTE, values)
    message = f"YouTube's {method} has been failing since {since:%F %H:%M} UTC, with {reason}."
    log.warning("%s", message)
    if rt.now() - since >= _ALERT_AFTER:
        raise_alert(rt, f"youtube-outage:{method}", "critical", message)
    return Outage(until, WHY)


def note_up(rt: Runtime, method: str) -> None:
    with rt.db.transaction():
        if rt.db.execute("delete from youtube_outages where method = %s", [method]).rowcount:
            clear_alert(rt, f"youtube-outage:{method}")
