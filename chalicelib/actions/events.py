"""The feed of events, and the workspaces' webhooks."""

from datetime import date, datetime
from typing import Any

from psycopg.sql import SQL, Composable
from pydantic import Field, SecretStr
from urllib3.util import parse_url

from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Query
from chalicelib.actions.models import Done, Id
from chalicelib.actions.periods import Period
from chalicelib.actions.scope import profiles_in_sight
from chalicelib.actions.workspaces import find_workspace
from chalicelib.analytics.events import webhooks
from chalicelib.analytics.events.rules import Kind
from chalicelib.core.errors import PostboxError
from chalicelib.core.fields import Model, ShortText
from chalicelib.core.refusals import NotFound
from chalicelib.core.runtime import Runtime
from chalicelib.profiles.columns import Platform

_EVENTS = SQL("""
    select social_profile_id as profile_id, * from events
    where occurred_at >= %(first)s::date and occurred_at < %(last)s::date + 1
      and exists (select from ({profiles}) chosen where chosen.id = social_profile_id)
      and not is_voided(events)
""")

_DETAILS = """
    select page.*, platform, coalesce(handle, lost_handle) as handle, title
    from page join social_profiles p on p.id = profile_id
"""

_WEBHOOK = """
    select url, pace, signing_secret, delivered_at, error, retry_at
    from workspace_webhooks where workspace_id = %s
"""

_ALL_DAYS = 36_500


class EventFilter(Period):
    workspace: ShortText | None = None
    profile_id: Id | None = None
    kind: Kind | None = None


class Event(Model):
    id: int
    occurred_at: datetime
    kind: Kind
    profile_id: int
    platform: Platform
    handle: str | None
    title: str | None
    summary: str
    details: dict[str, Any]


class NewWebhook(Model):
    url: SecretStr = Field(max_length=2000, description="It is never shown again, nor audited.")
    pace: webhooks.Pace = "at_once"


class Webhook(Model):
    host: str
    pace: webhooks.Pace
    signing_secret: str
    delivered_at: datetime | None
    error: str | None = Field(description="Why the last message failed.")
    retry_at: datetime | None
    untold_events: int


def list_events(viewer: Viewer, filters: EventFilter) -> Query[Event]:
    """List what has happened to creators, the newest first"""
    days = filters.days_covered(viewer.rt.today(), _ALL_DAYS)
    events = events_of(viewer.rt, profiles_in_sight(viewer, filters.workspace), *days)
    return events.only(profile_id=filters.profile_id, kind=filters.kind)


def events_of(rt: Runtime, profiles: Composable, first: date, last: date) -> Query[Event]:
    """`profiles` is a query with an `id` column. It alone limits what is seen."""
    source, values = _EVENTS.format(profiles=profiles), {"first": first, "last": last}
    return Query(Event, rt, source, "occurred_at desc, id desc", values, _DETAILS)


def find_webhook(rt: Runtime, workspace_id: int) -> Webhook | None:
    for url, pace, secret, delivered_at, error, retry_at in rt.db.execute(_WEBHOOK, [workspace_id]):
        return Webhook(
            host=str(parse_url(url).netloc),
            pace=pace,
            signing_secret=secret,
            delivered_at=delivered_at,
            error=error,
            retry_at=retry_at,
            untold_events=webhooks.count_untold(rt, workspace_id),
        )
    return None


def show_webhook(viewer: Viewer, id: Id) -> Webhook:
    """Show a workspace's webhook, its signing secret and how its last message fared"""
    if webhook := find_webhook(viewer.rt, id):
        return webhook
    raise NotFound("webhook")


def set_webhook(viewer: Viewer, id: Id, new: NewWebhook) -> Done:
    """Send a workspace's new events to a webhook, at once or as a digest"""
    name = find_workspace(viewer, id).name
    webhooks.set_webhook(viewer.rt, id, new.url.get_secret_value(), new.pace)
    return Done(message=f"Saved the webhook of {name}. Nothing has been sent to it yet.")


def remove_webhook(viewer: Viewer, id: Id) -> Done:
    """Remove a workspace's webhook"""
    name = find_workspace(viewer, id).name
    if not webhooks.remove_webhook(viewer.rt, id):
        raise PostboxError(f"{name} has no webhook.")
    return Done(message=f"Removed the webhook of {name}.")
