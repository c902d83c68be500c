"""What the reader remembers between runs: why it has stopped, and what Meta refused."""

from datetime import datetime, timedelta
from typing import Literal, NamedTuple

from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.work.alerts import clear_alert, raise_alert

ALERT = "instagram-api"

Stop = Literal["throttled", "unavailable", "broken"]

_WAITS: dict[Stop, timedelta] = {
    "throttled": timedelta(minutes=30),  # A call that is made while throttled prolongs it.
    "unavailable": timedelta(minutes=5),
    "broken": timedelta(minutes=15),
}
_ALERT_AFTER: dict[Stop, timedelta] = {
    "throttled": timedelta(hours=3),
    "unavailable": timedelta(hours=1),
    "broken": timedelta(0),
}
_REFUSALS_LAST = timedelta(days=1)

_STATE = """
    select credentials, stop, reason, stopped_at, resume_at,
        case when refused_at > %s then refused_fields else '{}' end
    from instagram_api_state
"""

_STOP = """
    update instagram_api_state set
        stopped_at = case when stop = %(stop)s then stopped_at else %(now)s end,
        credentials = %(credentials)s, stop = %(stop)s, reason = %(reason)s, resume_at = %(until)s
    returning stopped_at
"""

_RESUME = """
    update instagram_api_state
    set credentials = %s, stop = null, reason = null, stopped_at = null, resume_at = null
"""


class Trouble(NamedTuple):
    stop: Stop
    reason: str  # Whole sentences, with the remedy if there is one.


class State(NamedTuple):
    credentials: str | None
    stop: Stop | None
    reason: str | None
    stopped_at: datetime | None
    resume_at: datetime | None
    refused_fields: list[str]


def load(rt: Runtime) -> State:
    (row,) = rt.db.execute(_STATE, [rt.now() - _REFUSALS_LAST])
    return State(*row)


def stop(rt: Runtime, credentials: str, trouble: Trouble) -> None:
    now = rt.now()
    values = {"credentials": credentials, "now": now, "until": now + _WAITS[trouble.stop]}
    with rt.db.transaction():
        since = scalar(rt.db, _STOP, values | trouble._asdict())
        if now - since >= _ALERT_AFTER[trouble.stop]:
            message = f"Instagram is not being read through Meta's API. {trouble.reason}"
            raise_alert(rt, ALERT, "critical", message)


def resume(rt: Runtime, credentials: str | None) -> None:
    with rt.db.transaction():
        rt.db.execute(_RESUME, [credentials])
        clear_alert(rt, ALERT)


def remember_refused(rt: Runtime, fields: frozenset[str]) -> None:
    query = "update instagram_api_state set refused_fields = %s, refused_at = %s"
    rt.db.execute(query, [sorted(fields), rt.now()])
