"""Takes doubtful rows out of the table `staged`, before history.py stores what is left."""

from datetime import date

from psycopg.types.json import Jsonb

from chalicelib.core.runtime import Runtime
from chalicelib.profiles.doubts import doubt_limits

Day = tuple[int, date]  # With its profile's id.

# Importing a file again must neither hold a row twice nor undo an admin's decision.
_DROP_SET_ASIDE = """
    delete from staged using set_aside_readings aside
    where aside.social_profile_id = staged.id and aside.date = staged.date
      and aside.followers_count is not distinct from staged.followers_count
      and aside.state <> 'accepted' and not exists (
        select from social_profile_daily_metrics stored
        where stored.social_profile_id = staged.id and stored.date = staged.date
          and stored.followers_count = staged.followers_count)
    returning staged.id, staged.date, aside.state::text
"""

# `series` is the followers as they would be after the import: the file's days, the stored ones
# among them, and the nearest stored one on either side. A stored count that stays is not judged.
_SPIKES = """
    with span as (select id, min(date) as first, max(date) as last from staged group by id),
    stored as (
        select id, around.* from span, lateral (
            (select date, followers_count from social_profile_daily_metrics
                where social_profile_id = id and followers_count is not null and date < first
                order by date desc limit 1)
            union all
            (select date, followers_count from social_profile_daily_metrics
                where social_profile_id = id and followers_count is not null
                  and date between first and last)
            union all
            (select date, followers_count from social_profile_daily_metrics
                where social_profile_id = id and followers_count is not null and date > last
                order by date limit 1)) around
    ), series as (
        select id, date, is_new, case when is_new then staged.followers_count
            else stored.followers_count end as followers
        from staged full join stored using (id, date), lateral (
            select coalesce(stored.followers_count is null
                or %(replace)s and staged.followers_count <> stored.followers_count, false)
        ) change (is_new)
    ), neighboured as (
        select *, lag(followers) over days as before, lag(date) over days as before_date,
            lead(followers) over days as after, lead(date) over days as after_date
        from series where followers is not null window days as (partition by id order by date)
    )
    select id, date, followers, before, before_date, after from neighboured
    where is_new and (followers > %(most)s or before > 0 and after > 0
        and followers not between symmetric before and after
        and doubt_about_change(before, followers, date - before_date, %(limits)s) is not null
        and doubt_about_change(after, followers, after_date - date, %(limits)s) is not null
        and doubt_about_change(before, after, after_date - before_date, %(limits)s) is null)
    order by id, date
"""

_HOLD = """
    with doubtful as (
        delete from staged using unnest(%s::bigint[], %s::date[], %s::reading_doubt[], %s::text[])
            as found (id, date, doubt, reason)
        where staged.id = found.id and staged.date = found.date
        returning staged.id, staged.date, to_jsonb(staged) as counts, doubt, reason
    )
    select hold_reading(id, date::timestamp at time zone 'UTC', counts, doubt, reason, %s)
    from doubtful
"""


def withhold_doubtful(rt: Runtime, replace: bool) -> dict[Day, str]:
    """Return what to tell the importer about each day that was taken out."""
    withheld = {
        (profile_id, day): f"left out, as this reading is already {state}"
        for profile_id, day, state in rt.db.execute(_DROP_SET_ASIDE)
    }
    spikes: dict[Day, tuple[str, str]] = {}
    most = rt.settings.doubt_most_followers
    values = {"replace": replace, "most": most, "limits": Jsonb(doubt_limits(rt.settings))}
    rows = rt.db.execute(_SPIKES, values, prepare=False)
    for profile_id, day, followers, before, before_date, after in rows:
        if followers > most:
            doubt, reason = "impossible", f"no account has {followers:,} followers"
        elif (profile_id, before_date) in spikes:
            continue  # A good count between two spikes looks like a spike itself.
        else:
            doubt = "spike" if followers else "zero"
            reason = f"{followers:,} followers stand alone between {before:,} and {after:,}"
        spikes[profile_id, day] = (doubt, f"{reason.capitalize()}.")
        withheld[profile_id, day] = f"held, as {reason}"
    if spikes:
        columns = zip(*((*day, *doubt) for day, doubt in spikes.items()), strict=True)
        rt.db.execute(_HOLD, [*map(list, columns), rt.now()])
    return withheld
