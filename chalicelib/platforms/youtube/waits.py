"""What keeps channels from being read, apart from the tasks that were put off."""

from datetime import datetime, timedelta

from chalicelib.core.clock import start_of
from chalicelib.core.plurals import counted
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.api import outages, quota
from chalicelib.platforms.youtube.api.keys import NO_KEY, configured_keys
from chalicelib.platforms.youtube.api.reserve import VIDEO_SYNC_HOUR
from chalicelib.work.waits import About, Wait

# The conditions repeat those of the partial indexes.
_TROUBLES = """
    with troubled as (
        select * from social_profiles p
        where platform = 'youtube' and is_plannable(p) and missing_since is null
          and (not_found_days > 0 or related_channels_status = 'failed')
    ), troubles (code, id, error, since) as (
        select 'not_found', id, null, (last_not_found_on - not_found_days + 1)::timestamp
            at time zone 'UTC'
        from troubled where not_found_days > 0
        union all
        select 'related_failed', id, related_channels_error, related_channels_status_at
        from troubled where related_channels_status = 'failed'
        union all
        select case when auto_sync_enabled then 'sync_refused' else 'sync_off' end, id, last_error,
            (last_failed_on - fail_streak + 1)::timestamp at time zone 'UTC'
        from youtube_video_syncs join social_profiles p on id = social_profile_id
        where last_error is not null and is_plannable(p) and missing_since is null
          -- A sync that its failures switched off has an alert. Only its own page repeats that.
          and (auto_sync_enabled or id = %(profile_id)s and fail_streak >= %(most_failures)s)
    )
    select code, count(*), (array_agg(id order by id))[:5], min(error), min(since) from troubles
    where id = %(profile_id)s or %(profile_id)s::bigint is null
    group by code, case when code <> 'related_failed' then error end order by code
"""

_WORDS = {
    "not_found": (
        "Readings of {}",
        "YouTube does not know the channel. It may have been deleted, and is asked for again.",
    ),
    "related_failed": (
        "Related channels of {}",
        "The search failed. It is tried again after a day, when quota is spare.",
    ),
    "sync_refused": ("Videos of {}", "{}"),
    "sync_off": ("Videos of {}", "{} Video tracking is off until an admin turns it on again."),
}


def obstacle(rt: Runtime) -> Wait | None:
    what, keys = "Channel readings", configured_keys(rt)
    if not keys:
        return Wait(what=what, why=NO_KEY, level="failing", code="no_key")
    try:
        outages.is_due_for_a_try(rt, "channels")
    except outages.Outage as outage:
        return Wait(what=what, why=outages.WHY, until=outage.until, code="outage")
    if not quota.pool_quota(rt, "shared").left:
        empty = quota.empty_bucket(rt, keys, "shared")
        return Wait(what=what, why=empty.why or "", until=empty.until, code="quota")
    return None


def waits(rt: Runtime, about: About) -> list[Wait]:
    if about.run_id:  # An import waits for tasks only.
        return []
    values = about._asdict() | {"most_failures": rt.settings.youtube_max_fail_streak}
    found = []
    for code, channels, ids, error, since in rt.db.execute(_TROUBLES, values):
        what, why = _WORDS[code]
        wait = Wait(
            what=what.format(counted(channels, "channel")),
            why=why.format(error),
            since=since,
            until=_next_video_sync(rt) if code == "sync_refused" else None,
            code=code,
            detail=error if code == "related_failed" else None,
            profile_ids=ids,
        )
        found.append(wait)
    return found


def _next_video_sync(rt: Runtime) -> datetime:
    today = start_of(rt.today()).replace(hour=VIDEO_SYNC_HOUR)
    return today if today > rt.now() else today + timedelta(days=1)
