"""A profile's handles, and merging. The rules are in identity.sql and merging.sql."""

from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime

# A profile that lost its handle may have had a wrong id, and an admin who merges it says so.
_DIFFERENT_ACCOUNTS = """
    select count(distinct external_id) = 2 from social_profiles
    where id in (%s, %s) and handle_lost_at is null
"""

_HANDLE_TO_KEEP = """
    select handle from social_profiles where id in (%(from)s, %(into)s)
    order by handle is null, not_found_days > 0, id <> %(into)s limit 1
"""

_AT_STAKE = """
    select (select count(*) from social_profile_daily_metrics where social_profile_id = %(id)s),
        (select count(*) from watchers where social_profile_id = %(id)s)
"""

_ONCE_NAMED = """
    select social_profile_id from earlier_handles where starts_with(handle, %(start)s)
    union
    select id from social_profiles
    where lost_handle is not null and starts_with(lost_handle, %(start)s)
"""

_LOST_HANDLES = """
    select p.id, array(
        select name from watchers join workspaces w on w.id = workspace_id
        where social_profile_id = p.id order by lower(name))
    from social_profiles p where handle_lost_at is not null and tracking_enabled and is_visible(p)
"""


def handle_owner(rt: Runtime, platform: str, handle: str) -> int | None:
    """The profile that has the handle, or the erased one that it is barred for."""
    query = """
        select id from social_profiles where id = profile_id_by_any_handle(%(platform)s, %(handle)s)
          and (handle = %(handle)s or sanitized_at is not null)
    """
    owner: int | None = scalar(rt.db, query, {"platform": platform, "handle": handle})
    return owner


def once_named(rt: Runtime, start: str) -> list[int]:
    """The profiles with an earlier or a lost handle that starts like this."""
    return [id for (id,) in rt.db.execute(_ONCE_NAMED, {"start": start}, prepare=False)]


def lost_handles(rt: Runtime) -> list[tuple[int, list[str]]]:
    """Each tracked profile that lost its handle: its id and its workspaces."""
    return rt.db.execute(_LOST_HANDLES).fetchall()


def forget_handle(rt: Runtime, profile_id: int, handle: str) -> bool:
    query = "delete from earlier_handles where social_profile_id = %s and handle = %s"
    return rt.db.execute(query, [profile_id, handle]).rowcount > 0


def give_handle(rt: Runtime, profile_id: int, handle: str) -> None:
    rt.db.execute("select lock_profile_and_job(%s)", [profile_id])
    rt.db.execute("select give_handle(%s, %s, %s)", [profile_id, handle, rt.now()])


def is_erased(rt: Runtime, profile_id: int) -> bool:
    query = "select sanitized_at is not null from social_profiles where id = %s"
    return bool(scalar(rt.db, query, [profile_id]))


def are_different_accounts(rt: Runtime, one: int, other: int) -> bool:
    return bool(scalar(rt.db, _DIFFERENT_ACCOUNTS, [one, other]))


def handle_to_keep(rt: Runtime, from_id: int, into_id: int) -> str | None:
    """That of the profile which stays, unless only the other's is still found."""
    handle: str | None = scalar(rt.db, _HANDLE_TO_KEEP, {"from": from_id, "into": into_id})
    return handle


def at_stake(rt: Runtime, profile_id: int) -> tuple[int, int]:
    """How many readings and watchers the profile has."""
    ((readings, watchers),) = rt.db.execute(_AT_STAKE, {"id": profile_id})
    return readings, watchers


def merge(rt: Runtime, from_id: int, into_id: int, handle: str | None) -> None:
    for profile_id in (from_id, into_id):
        rt.db.execute("select lock_profile_and_job(%s)", [profile_id])
    rt.db.execute("select merge_profiles(%s, %s, %s, %s)", [from_id, into_id, handle, rt.now()])
