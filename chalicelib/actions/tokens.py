"""Tokens and their usage."""

from datetime import date, datetime, timedelta
from typing import Annotated, Literal
from uuid import UUID

from pydantic import BeforeValidator, Field

from chalicelib.access import tokens
from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Query
from chalicelib.actions.models import Done, Id
from chalicelib.actions.scope import workspace_in_sight
from chalicelib.collectors import retirement
from chalicelib.core.errors import UsageError
from chalicelib.core.fields import Model, ShortText, split_words
from chalicelib.core.plurals import counted

Addresses = Annotated[
    list[ShortText],
    Field(max_length=1000, description="Addresses and CIDR ranges. None allows every address."),
    BeforeValidator(split_words),
]

_TOKEN_DETAILS = """
    select id, name, abilities, token_state(page, %(now)s) as state,
        collector_client_id as collector_id,
        expires_at, created_at, revoked_at,
        array(select abbrev(ip) from unnest(allowed_ips) ip) as allowed_ips,
        (select name from workspaces where id = page.workspace_id) as workspace,
        (select name from users where id = page.created_by) as created_by,
        (select name from users where id = page.revoked_by) as revoked_by,
        (select coalesce(sum(request_count), 0)::bigint from api_token_usage_logs
         where token_id = page.id and hour > %(now)s - interval '24 hours') as requests_24h
    from page
"""

_USAGE = """
    select start, coalesce(requests, 0) as requests
    from generate_series(%(first)s::timestamptz, %(now)s, %(step)s) start left join (
        select date_bin(%(step)s, hour, 'epoch') as start, sum(request_count)::bigint as requests
        from api_token_usage_logs
        where hour >= %(first)s and (token_id = %(token)s or %(token)s::bigint is null) group by 1
    ) used using (start)
"""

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


def list_tokens(viewer: Viewer) -> Query[Token]:
    """List tokens, the newest first"""
    values = {"now": viewer.rt.now()}
    source = "select * from personal_access_tokens"
    return Query(Token, viewer.rt, source, "id desc", values, _TOKEN_DETAILS)


def show_token(viewer: Viewer, id: Id) -> Token:
    """Show a token"""
    return list_tokens(viewer).only(id=id).one("token")


def create_token(viewer: Viewer, new: NewToken) -> IssuedToken:
    """Create a token"""
    if new.workspace and new.ability != "read":
        raise UsageError("Only a read token can be limited to a workspace.")
    token = tokens.issue(
        viewer.rt,
        new.name,
        new.ability,
        expires_at=tokens.end_of(new.expires),
        allowed_ips=new.allowed_ips,
        workspace_id=workspace_in_sight(viewer, new.workspace),
        created_by=viewer.user_id,
    )
    id = int(token.partition("|")[0])
    return IssuedToken(message=f"Created the {new.ability} token {id}.", id=id, token=token)


def revoke_token(viewer: Viewer, id: Id) -> Done:
    """Stop a token from working, end its browser sessions, and queue its leased jobs again"""
    rt, token = viewer.rt, show_token(viewer, id)
    with rt.db.transaction():
        tokens.revoke(rt, id, viewer.user_id)
        jobs = token.collector_id and retirement.retire_if_locked_out(rt, token.collector_id)
    back = f" {counted(jobs, 'job is', 'jobs are')} back in the queue." if jobs else ""
    return Done(message=f"Revoked the token of {token.name}.{back}")


def delete_token(viewer: Viewer, id: Id) -> Done:
    """Delete a revoked token and its usage. What its collector did stays in the log"""
    name = show_token(viewer, id).name
    tokens.delete(viewer.rt, id)
    return Done(message=f"Deleted the token of {name}.")


def set_allow_list(viewer: Viewer, id: Id, change: AllowList) -> Done:
    """Replace the addresses that may use a token. Your own token's list must have your address"""
    token = show_token(viewer, id)
    if id == viewer.token_id and not tokens.allows(change.allowed_ips, viewer.address):
        raise UsageError(
            f"Nothing was saved: this list would lock you out. Add your address, {viewer.address},"
            " or change the list with another admin token."
        )
    tokens.set_allow_list(viewer.rt, id, change.allowed_ips)
    if token.state != "active":
        return Done(message=f"Saved the list, but the token of {token.name} is {token.state}.")
    places = "the listed addresses only" if change.allowed_ips else "every address"
    return Done(message=f"The token of {token.name} works from {places}.")


def list_usage(viewer: Viewer, filters: UsageFilter) -> Query[Usage]:
    """Count requests over time"""
    now, (hours, bars) = viewer.rt.now(), _BARS[filters.period]
    step = timedelta(hours=hours)
    latest = now.replace(hour=now.hour - now.hour % hours, minute=0, second=0, microsecond=0)
    values = {"first": latest - step * (bars - 1), "now": now, "step": step, "token": filters.token}
    return Query(Usage, viewer.rt, _USAGE, "start", values)
