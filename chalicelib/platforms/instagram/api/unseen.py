"""The handles that Meta's API did not show, so that no call is spent on them for a while."""

from datetime import datetime, timedelta

from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime

REASON = (
    "Meta's API does not show this account: it is personal, private or age-gated, or it does not"
    " exist. Only the browser extension can read it."
)

_REMEMBER = """
    insert into instagram_api_unseen values (%s, %s)
    on conflict (handle) do update set asked_at = excluded.asked_at
"""


def _period(rt: Runtime) -> timedelta:
    return timedelta(days=rt.settings.instagram_unseen_days)


def remember(rt: Runtime, handle: str) -> datetime:
    """Return when the API is asked again."""
    rt.db.execute(_REMEMBER, [handle, rt.now()])
    return rt.now() + _period(rt)


def until(rt: Runtime, handle: str) -> datetime | None:
    """When the API is asked again; None if it may be asked now."""
    query = "select asked_at from instagram_api_unseen where handle = %s and asked_at > %s"
    asked_at: datetime | None = scalar(rt.db, query, [handle, rt.now() - _period(rt)])
    return asked_at + _period(rt) if asked_at else None


def forget_old(rt: Runtime) -> None:
    rt.db.execute("delete from instagram_api_unseen where asked_at <= %s", [rt.now() - _period(rt)])
