"""One change to many profiles: those that were ticked, or all that match a filter."""

import hashlib
from collections.abc import Callable
from datetime import date
from typing import Annotated, Literal, NamedTuple

from pydantic import BeforeValidator, Field, StrictFloat, StrictInt

from chalicelib.access.viewers import Viewer
from chalicelib.actions import roster_changes
from chalicelib.actions.fields import hold_rosters
from chalicelib.actions.listing import Query
from chalicelib.actions.models import Done, Id
from chalicelib.actions.parameters import from_query
from chalicelib.actions.profiles import Profile, ProfileFilter, list_profiles
from chalicelib.actions.scope import workspace_in_sight
from chalicelib.analytics.boards.refresh import request_refresh
from chalicelib.collectors.handles import cancel_open_job, open_to_everyone
from chalicelib.collectors.jobs import lock_queueing
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.core.fields import Model, ShortText, Text, split_words
from chalicelib.core.runtime import Runtime
from chalicelib.imports import leaving, rosters
from chalicelib.platforms.registry import PLATFORMS
from chalicelib.profiles import changes, creators, fields, watchers
from chalicelib.profiles.columns import id_array

Action = Literal["add", "take_out", "set_field", "daily", "end_daily", "stop", "rescrape"]

# These work profile by profile, and planning and imports wait meanwhile.
_MOST_AT_ONCE = {"stop": 10_000, "rescrape": 10_000}
_STOPPED = "Its tracking was stopped."

_TARGETS = """
    select p.id, platform::text, handle, is_visible(p), is_plannable(p),
        w.id is not null, creator_id
    from social_profiles p left join watchers w on social_profile_id = p.id and workspace_id = %s
    where p.id = any(%s::bigint[]) order by p.id
"""


class Selection(Model):
    ids: Annotated[list[Id] | None, BeforeValidator(split_words)] = Field(
        None, min_length=1, max_length=10_000
    )
    filter: Text | None = Field(
        None,
        exclude=True,  # A search names people, and the audit log outlives an erasure.
        description="Without `ids`: the parameters of /api/v1/profiles, as in its address.",
    )


class BulkChange(Selection):
    action: Action
    workspace: ShortText | None = Field(None, description="Not for `stop` and `rescrape`.")
    field: ShortText | None = Field(None, description="For `set_field`.")
    value: str | StrictInt | StrictFloat | None = Field(
        None, exclude=True, description="For `set_field`. Empty or null clears the field."
    )
    until: date | None = Field(None, description="For `daily`: the last day. Null is without end.")
    dry_run: bool = Field(False, description="Change nothing, and say what would happen.")
    seen: ShortText | None = Field(
        None, description="A dry run's `seen`, needed without `ids`. If others match by now: 409."
    )


class BulkDone(Done):
    selected: int
    affected: int = Field(description="Those that the action applies to. The rest are left alone.")
    seen: str


class Target(NamedTuple):
    id: int
    platform: str
    handle: str | None
    is_visible: bool
    is_plannable: bool
    is_watched: bool  # By the change's workspace.
    creator_id: int | None


class Plan(NamedTuple):
    targets: list[Target]
    would: str  # These two are followed by the number of profiles, and then by `rest`.
    did: str
    rest: str
    others: str  # Why the other profiles are left alone.
    carry_out: Callable[[], object]


def selected_profiles(viewer: Viewer, selection: Selection) -> Query[Profile]:
    if selection.ids and selection.filter is not None:
        raise UsageError("Give ids or a filter, not both.")
    listing = list_profiles(viewer, from_query(ProfileFilter, selection.filter))
    if selection.ids:
        return listing.where("id = any(%(ids)s::bigint[])", ids=id_array(selection.ids))
    return listing


def change_profiles(viewer: Viewer, change: BulkChange) -> BulkDone:
    """Change the listed profiles, or all that match a filter. It is all or nothing"""
    rt = viewer.rt
    _require_fitting_values(change)
    workspace_id = workspace_in_sight(viewer, change.workspace)
    with rt.db.transaction():
        ids = sorted(id for (id,) in selected_profiles(viewer, change).pick(["id"]))
        if missing := set(change.ids or ()) - set(ids):
            raise PostboxError(f"Nothing was changed: there is no profile {min(missing)}.")
        seen = hashlib.sha256(id_array(ids).encode()).hexdigest()[:16]
        if not change.dry_run:
            if change.seen not in (None, seen):
                raise PostboxError("Nothing was changed: other profiles match by now. Look again.")
            (hold_rosters if change.action == "set_field" else lock_queueing)(rt)
        rows = rt.db.execute(_TARGETS, [workspace_id, id_array(ids)], prepare=False)
        plan = _PLANS[change.action](rt, workspace_id or 0, change, list(map(Target._make, rows)))
        affected = len(plan.targets)
        if affected > (most := _MOST_AT_ONCE.get(change.action, affected)):
            raise UsageError(f"This takes {most:,} profiles at once. Narrow the filter.")
        if affected and not change.dry_run:
            plan.carry_out()
    verb = plan.would if change.dry_run else plan.did
    message = f"{verb} {_profiles(affected)}{plan.rest}"
    if affected < len(ids):
        message += f" Left alone: {len(ids) - affected:,} {plan.others}."
    return BulkDone(message=message, selected=len(ids), affected=affected, seen=seen)


def _require_fitting_values(change: BulkChange) -> None:
    action = change.action
    needed = {"workspace": action not in ("stop", "rescrape"), "field": action == "set_field"}
    for name, is_taken in (needed | {"value": needed["field"], "until": action == "daily"}).items():
        if getattr(change, name) is None and needed.get(name):
            raise UsageError(f"{name}: The action {action} needs one.")
        if getattr(change, name) is not None and not is_taken:
            raise UsageError(f"{name}: The action {action} takes none.")
    if not (change.ids or change.dry_run or change.seen):
        raise UsageError("seen: Without ids, send a dry run first, and pass on its `seen`.")


def _profiles(count: int) -> str:
    return f"{count:,} profile{'s' * (count != 1)}"


def _ids(targets: list[Target]) -> list[int]:
    return [each.id for each in targets]


def _add(rt: Runtime, workspace_id: int, change: BulkChange, chosen: list[Target]) -> Plan:
    targets = [each for each in chosen if each.is_visible and not each.is_watched]

    def add() -> None:
        watchers.resume_tracking(rt, _ids(targets))
        watchers.add_watchers(rt, workspace_id, _ids(targets))
        request_refresh(rt, "watchers_joined")

    rest = f" to {change.workspace}."
    if stopped := sum(not each.is_plannable for each in targets):
        rest += f" That resumes the tracking of {stopped:,}."
    return Plan(targets, "Would add", "Added", rest, "already in it or blocked", add)


def _take_out(rt: Runtime, workspace_id: int, change: BulkChange, chosen: list[Target]) -> Plan:
    targets = [each for each in chosen if each.is_watched]
    ids = set(_ids(targets))
    accounts = [each for each in rosters.accounts_of(rt, [workspace_id]) if each.profile_id in ids]

    def take_out() -> None:
        leaving.stop_reads(rt, accounts, _STOPPED)
        leaving.take_out(rt, accounts, _STOPPED)

    rest = f" out of {change.workspace}. A creator's fields go with their last account."
    if alone := len(watchers.watched_alone(rt, leaving.watchers_of(accounts))):
        rest += f" Tracking ends for {alone:,} that no other workspace has."
    return Plan(targets, "Would take", "Took", rest, "not in it", take_out)


def _set_field(rt: Runtime, workspace_id: int, change: BulkChange, chosen: list[Target]) -> Plan:
    targets = [each for each in chosen if each.is_watched]
    field = roster_changes.named_field(fields.fields_of(rt, workspace_id), change.field or "")
    value = roster_changes.written(field.name, field.kind, change.value)

    def set_field() -> None:
        ids = {each.creator_id for each in targets if each.creator_id}
        if value is not None:
            lone = [each.id for each in targets if not each.creator_id]
            ids.update(creators.create_for(rt, workspace_id, id) for id in lone)
        changed = [
            creators.Creator(id, workspace_id, name, {str(field.id): value})
            for id, (name, _) in creators.stored(rt, ids).items()
        ]
        creators.update(rt, changed)

    would, did = ("Would clear", "Cleared") if value is None else ("Would set", "Set")
    what, rest = f"{field.name} for the creators of", f" in {change.workspace}."
    return Plan(targets, f"{would} {what}", f"{did} {what}", rest, "not in it", set_field)


def _daily(rt: Runtime, workspace_id: int, change: BulkChange, chosen: list[Target]) -> Plan:
    targets, daily = [each for each in chosen if each.is_watched], change.action == "daily"
    roster_changes.require_future(rt, change.until)

    def mark() -> None:
        watchers.set_daily(rt, workspace_id, _ids(targets), daily, change.until)

    rest = f" as {'daily' if daily else 'not daily'} in {change.workspace}"
    rest += f" until {change.until}." if change.until else "."
    if daily and (idle := sum(not each.is_plannable for each in targets)):
        rest += f" That has no effect on {idle:,} while untracked or blocked."
    return Plan(targets, "Would mark", "Marked", rest, "not in it", mark)


def _stop(rt: Runtime, workspace_id: int, change: BulkChange, chosen: list[Target]) -> Plan:
    targets = [each for each in chosen if each.is_plannable]

    def stop() -> None:
        # All jobs are locked before any profile, which is the usual order.
        for each in targets:
            cancel_open_job(rt, each.platform, each.handle, _STOPPED)
        for each in targets:
            changes.set_tracking(rt, each.id, False)

    rest = ", for every workspace. Their history stays."
    return Plan(
        targets, "Would stop tracking", "Stopped tracking", rest, "untracked or blocked", stop
    )


def _rescrape(rt: Runtime, workspace_id: int, change: BulkChange, chosen: list[Target]) -> Plan:
    reads = {name: PLATFORMS[name].reads(rt) for name in {each.platform for each in chosen}}
    off = {name: reason for name, each in reads.items() if (reason := each.why_off())}
    targets = [
        each
        for each in chosen
        if each.is_plannable
        and each.platform not in off
        and (each.handle or PLATFORMS[each.platform].key_column != "handle")
    ]

    def queue() -> None:
        for platform in {each.platform for each in targets}:
            reads[platform].queue_first([each.id for each in targets if each.platform == platform])
        for each in targets:
            open_to_everyone(rt, each.platform, each.handle)

    rest = " ".join([" ahead of all other work.", *off.values()])
    return Plan(targets, "Would queue", "Queued", rest, "that cannot be read now", queue)


_PLANS: dict[Action, Callable[[Runtime, int, BulkChange, list[Target]], Plan]] = {
    "add": _add,
    "take_out": _take_out,
    "set_field": _set_field,
    "daily": _daily,
    "end_daily": _daily,
    "stop": _stop,
    "rescrape": _rescrape,
}
