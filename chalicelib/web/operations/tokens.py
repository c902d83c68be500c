"""Tokens, their usage, and the collectors behind them."""

from datetime import date, datetime, timedelta
from typing import Annotated, Literal
from uuid import UUID

from pydantic import BeforeValidator, Field

from chalicelib.access import tokens
from chalicelib.access.viewers import Viewer
from chalicelib.collectors import outcomes, retirement, suspension
from chalicelib.core.errors import UsageError
from chalicelib.core.fields import Model, ShortText, split_words
from chalicelib.web.operations.calling import Done, Id
from chalicelib.web.operations.listing import Query
from chalicelib.web.operations.scope import workspace_in_sight

Addresses = Annotated[
    list[ShortText],
    Field(max_length=1000, description="Addresses and CIDR ranges. None allows every address."),
    BeforeValidator(split_words),
]

_TOKEN_COLUMNS = f"""
    r.id, r.name, r.abilities, {tokens.STATE} as state, r.collector_client_id as collector_id,
    r.expires_at, r.created_at, r.revoked_at,
    array(select abbrev(ip) from unnest(r.allowed_ips) ip) as allowed_ips,
    (select name from workspaces where id = r.workspace_id) as workspace,
    (select name from users where id = r.created_by) as created_by,
    (select name from users where id = r.revoked_by) as revoked_by,
    {tokens.REQUESTS_24H} as requests_24h
"""

_USAGE = """(
    select start, coalesce(requests, 0) as requests
    from generate_series(%(first)s::timestamptz, %(now)s, %(step)s) start left join (
        select date_bin(%(step)s, hour, 'epoch') as start, sum(request_count)::bigint as requests
        from api_token_usage_logs
        where hour >= %(first)s and (token_id = %(token)s or %(token)s::bigint is null) group by 1
    ) used using (start))"""

# The hours to a bar, and the number of bars.
_BARS = {"24h": (1, 24), "7d": (6, 28), "30d": (24, 30)}


class Token(Model):
    id: int
    name: str
    abilities: list[tokens.Ability]
    state: Literal["active", "expired", "revoked"]
    workspace: str | None
    collector_id: UUID | None
    allowed_ips: list[str]
    requests_24h: int
    expires_at: datetime | None
    created_at: datetime
    created_by: str | None
    revoked_at: datetime | None
    revoked_by: str | None


class NewToken(Model):
    name: ShortText = Field(description="The collector or user that the token belongs to.")
    ability: tokens.Ability = Field(description="`admin` includes `read`.")
    workspace: ShortText | None = Field(None, description="The only one that a read token sees.")
    expires: date | None = Field(None, description="The last day on which it works (UTC).")
    allowed_ips: Addresses = Field(default_factory=list)


class IssuedToken(Done):
    id: int
    token: str = Field(description="Shown only here.")


class AllowList(Model):
    allowed_ips: Addresses


class UsageFilter(Model):
    period: Literal["24h", "7d", "30d"] = "24h"
    token: Id | None = Field(None, description="One token's id. Without it, the total.")


class Usage(Model):
    start: datetime = Field(description="Of an hour, six hours or a day, by the period.")
    requests: int


class Lookback(Model):
    hours: int = Field(24, ge=1, le=10_000, description="How far back to count.")


class Collector(Model):
    id: UUID
    name: str
    state: Literal["healthy", "warning", "critical", "suspended", "paused"]
    error_rate: float | None = Field(description="As last judged; null while too few jobs tell.")
    last_seen_at: datetime | None
    successes: int
    errors: int
    error_codes: dict[str, int]


def list_tokens(viewer: Viewer) -> Query[Token]:
    """List tokens, the newest first"""
    values = {"now": viewer.rt.now()}
    source = "personal_access_tokens"
    return Query(Token, viewer.rt, source, "id desc", values=values, columns=_TOKEN_COLUMNS)


def show_token(viewer: Viewer, id: Id) -> Token:
    """Show a token"""
    return list_tokens(viewer).only(id=id).one("token")


def create_token(viewer: Viewer, given: NewToken) -> IssuedToken:
    """Create a token"""
    if given.workspace and given.ability != "read":
        raise UsageError("Only a read token can be limited to a workspace.")
    token = tokens.issue(
        viewer.rt,
        given.name,
        given.ability,
        expires_at=tokens.end_of(given.expires),
        allowed_ips=given.allowed_ips,
        workspace_id=workspace_in_sight(viewer, given.workspace),
        created_by=viewer.user_id,
    )
    id = int(token.partition("|")[0])
    return IssuedToken(message=f"Created the {given.ability} token {id}.", id=id, token=token)


def revoke_token(viewer: Viewer, id: Id) -> Done:
    """Stop a token from working, and end its browser sessions"""
    name = show_token(viewer, id).name
    tokens.revoke(viewer.rt, id, viewer.user_id)
    return Done(message=f"Revoked the token of {name}.")


def delete_token(viewer: Viewer, id: Id) -> Done:
    """Delete a revoked token, and its collector if that has no other"""
    name = show_token(viewer, id).name
    orphaned = retirement.delete_token(viewer.rt, id)
    return Done(message=f"Deleted the token of {name}{', and the collector' if orphaned else ''}.")


def set_allow_list(viewer: Viewer, id: Id, given: AllowList) -> Done:
    """Replace the addresses that may use a token"""
    name = show_token(viewer, id).name
    tokens.set_allow_list(viewer.rt, id, given.allowed_ips)
    places = "the listed addresses only" if given.allowed_ips else "every address"
    return Done(message=f"The token of {name} works from {places}.")


def list_usage(viewer: Viewer, given: UsageFilter) -> Query[Usage]:
    """Count requests over time"""
    now, (hours, bars) = viewer.rt.now(), _BARS[given.period]
    step = timedelta(hours=hours)
    latest = now.replace(hour=now.hour - now.hour % hours, minute=0, second=0, microsecond=0)
    values = {"first": latest - step * (bars - 1), "now": now, "step": step, "token": given.token}
    return Query(Usage, viewer.rt, _USAGE, "start", values=values)


def list_collectors(viewer: Viewer, given: Lookback) -> Query[Collector]:
    """List the collectors that have an active token, with their health"""
    values = outcomes.looking_back(viewer.rt, given.hours)
    return Query(Collector, viewer.rt, f"({outcomes.CLIENTS})", "name, id", values=values)


class CollectorName(Model):
    id: UUID
    name: str


def collector_names(viewer: Viewer) -> Query[CollectorName]:
    return Query(CollectorName, viewer.rt, "collector_clients", "name, id")


def pause_collector(viewer: Viewer, id: UUID) -> Done:
    """Give a collector no more jobs, and queue those that it holds again"""
    name = collector_names(viewer).only(id=id).one("collector").name
    suspension.pause(viewer.rt, id)
    return Done(message=f"{name} is paused.")


def reinstate_collector(viewer: Viewer, id: UUID) -> Done:
    """End a collector's pause or suspension"""
    name = collector_names(viewer).only(id=id).one("collector").name
    suspension.reinstate(viewer.rt, id)
    return Done(message=f"{name} may lease jobs.")
