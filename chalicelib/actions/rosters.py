"""Creators with their accounts and fields, and the accounts that wait for a first reading."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.fields import Value, WorkspaceFilter, list_fields, sight
from chalicelib.actions.listing import Listing, Page, Query, Rows
from chalicelib.actions.models import Id
from chalicelib.actions.scope import workspace_in_sight
from chalicelib.core.fields import Model
from chalicelib.imports.roster_sheet import field_heading
from chalicelib.platforms.registry import PLATFORMS
from chalicelib.profiles.columns import Platform

# An account without a creator is a row by itself.
_ROSTER = """
    select 'creator' as part, id as place, '' as reference, workspace_id, id, null::bigint as lone
    from creators where exists (
        select from roster_accounts()
        where creator_id = creators.id and (is_visible or %(sees_hidden)s) offset 0)
    union all
    select 'watcher', watchers.id, '', workspace_id, null, p.id
    from watchers join social_profiles p on p.id = social_profile_id
    where creator_id is null and (is_visible(p) or %(sees_hidden)s)
    union all
    select 'waiting', workspace_id, platform || ' ' || known_as[1], workspace_id, null, null
    from roster_accounts() where creator_id is null and profile_id is null
"""

_ROSTER_DETAILS = """
    select page.*, creator.name, filled.fields, filled.fields::text as written,
        (select name from workspaces where id = page.workspace_id) as workspace,
        (select json_agg(json_build_object(
                'platform', platform, 'url', url, 'profile_id', profile_id, 'label', label)
                order by platform, url)
         from (
            select platform, url, profile_id, label from roster_accounts()
            where creator_id = page.id and (is_visible or %(sees_hidden)s)
            union all
            select platform, url, profile_id, label from roster_accounts()
            where profile_id = page.lone and workspace_id = page.workspace_id
            union all
            select words[1]::platform, url_by_reference(words[1]::platform, words[2]), null,
                words[2]
            from string_to_array(page.reference, ' ') words where part = 'waiting') account
        ) as accounts
    from page left join creators creator on creator.id = page.id, lateral (
        select coalesce(jsonb_object_agg(own.name, value), '{}') as fields
        from creator_values(creator, %(staff)s) own) filled
"""

# Each account once, with the newest import that asked for it.
_WAITING = """
    select * from open_import_items() item where not exists (
        select from open_import_items() newer
        where (newer.workspace_id, newer.platform, newer.reference)
            = (item.workspace_id, item.platform, item.reference) and newer.run_id > item.run_id)
      and (not joined or exists (
        select from profile_by_key(item.platform, item.reference) p
        where last_scraped_at is null and is_visible(p)))
"""

_WAITING_DETAILS = """
    select page.*, url_by_reference(page.platform, page.reference) as url,
        (select name from workspaces where id = page.workspace_id) as workspace,
        (select name from creators where id = page.creator_id) as creator,
        (select created_at from import_runs where id = page.run_id) as since,
        coalesce(error_message, need.reason, %(unread)s::jsonb ->> page.platform::text) as reason
    from page join import_items item using (run_id, position)
    left join browser_need(page.platform, page.reference) need on true
"""

_MEMBERSHIPS = """
    select w.name as workspace, w.id as workspace_id, social_profile_id, creator_id,
        c.name as creator,
        daily and (daily_until >= %(today)s) is not false as daily, daily_until,
        (select coalesce(jsonb_object_agg(own.name, value), '{}')
         from creator_values(c, %(staff)s) own) as fields
    from watchers join workspaces w on w.id = watchers.workspace_id
    left join creators c on c.id = creator_id
"""


class Account(Model):
    platform: Platform
    label: str
    url: str | None
    profile_id: int | None = Field(description="Null while it waits for its first reading.")


class Creator(Model):
    id: int | None = Field(description="Null for a single account with no name or fields.")
    workspace: str
    name: str | None
    accounts: list[Account]
    fields: dict[str, Value] = Field(description="The filled fields that the token may see.")


class Waiting(Model):
    workspace: str
    platform: Platform
    reference: str
    url: str
    creator_id: int | None
    creator: str | None
    since: datetime
    reason: str | None = Field(description="What holds it up, if more than its place in line.")


class Membership(Model):
    workspace: str
    workspace_id: int
    creator_id: int | None
    creator: str | None
    daily: bool = Field(description="Whether it is read every day for this workspace.")
    daily_until: date | None
    fields: dict[str, Value]


@dataclass
class RosterSheet(Listing[Creator]):
    """Its pages hold creators. As a file it has a column for each platform and each field."""

    creators: Query[Creator]
    field_names: list[str]
    names_workspaces: bool

    @property
    def fields(self) -> list[str]:
        return [
            *["Workspace"] * self.names_workspaces,
            "Creator",
            *(platform.label for platform in PLATFORMS.values()),
            *map(field_heading, self.field_names),
        ]

    def page(self, after: str | None = None, limit: int = 50) -> Page[Creator]:
        return self.creators.page(after, limit)

    def fetch(self, after: list[Any] | None, limit: int) -> Rows:
        return self.creators.fetch(after, limit)

    def batches(self, columns: Sequence[str]) -> Iterator[Rows]:
        for batch in self.creators.batches(("workspace", "name", "accounts", "written")):
            yield [self._cells(*row) for row in batch]

    def _cells(
        self, workspace: str, name: str | None, accounts: list[Any], written: str
    ) -> tuple[Any, ...]:
        # A Decimal keeps 1200.50 as it was written.
        values = json.loads(written, parse_float=Decimal)
        values = {field.lower(): value for field, value in values.items()}
        linked = [each for each in accounts if each["url"]]  # One that lost its handle has no link.
        links = (
            " ".join(each["url"] for each in linked if each["platform"] == platform) or None
            for platform in PLATFORMS
        )
        filled = (values.get(field.lower()) for field in self.field_names)
        return (*[workspace] * self.names_workspaces, name, *links, *filled)


def _creators(viewer: Viewer, workspace: str | None) -> Query[Creator]:
    values = sight(viewer, workspace) | {"sees_hidden": viewer.is_admin}
    parts = ("part", ("creator", "watcher", "waiting"))
    listing = Query(
        Creator, viewer.rt, _ROSTER, "place, part, reference", values, _ROSTER_DETAILS, parts
    )
    return listing.only(workspace_id=values["workspace_id"])


def list_roster(viewer: Viewer, filters: WorkspaceFilter) -> Listing[Creator]:
    """List creators with their accounts and fields. As CSV, it is a sheet that imports back"""
    names: dict[str, str] = {}
    for (name,) in list_fields(viewer, filters).pick(["name"]):
        names.setdefault(name.lower(), name)
    creators = _creators(viewer, filters.workspace)
    covers_all = creators.values["workspace_id"] is None
    return RosterSheet(Creator, creators, list(names.values()), covers_all)


def show_creator(viewer: Viewer, id: Id) -> Creator:
    """Show a creator with their accounts and fields"""
    return _creators(viewer, None).only(id=id).one("creator")


def list_waiting(viewer: Viewer, filters: WorkspaceFilter) -> Query[Waiting]:
    """List the imported accounts that wait for their first reading"""
    unread = {name: each.reads(viewer.rt).why_unread() for name, each in PLATFORMS.items()}
    values = {"unread": json.dumps(unread)}
    listing = Query(Waiting, viewer.rt, _WAITING, "run_id, position", values, _WAITING_DETAILS)
    return listing.only(workspace_id=workspace_in_sight(viewer, filters.workspace))


def memberships(viewer: Viewer, profile_id: int) -> list[Membership]:
    """The workspaces in sight that watch a profile. The caller has checked that it may be shown."""
    values = sight(viewer, None) | {"today": viewer.rt.today()}
    listing = Query(Membership, viewer.rt, _MEMBERSHIPS, "workspace", values)
    return listing.only(social_profile_id=profile_id, workspace_id=viewer.workspace_id).first(500)
