"""youtube:calculate-video-scores. The formulas are in score_queries.py."""

from datetime import date, timedelta
from typing import Any

from psycopg.sql import SQL

from chalicelib.analytics.content.refresh import request_refresh
from chalicelib.analytics.days import refuse_together, requested_days
from chalicelib.analytics.videos import steps
from chalicelib.analytics.videos.score_queries import TABLES
from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.youtube.channels.eligibility import check_channel
from chalicelib.work.run import Run

_DELETE_REPLACED = """
    delete from youtube_video_scores
    where date = %(day)s and (%(force)s or not is_final) and (%(profile)s::bigint is null
        or youtube_video_id in (
            select id from youtube_videos where social_profile_id = %(profile)s))
"""

# A lookup for each video: a join would be planned for a day that seems to have no scores.
_NEW_SCORES = SQL("""
    select * from score_results r where %(force)s or (
        select s.is_final from youtube_video_scores s
        where s.youtube_video_id = r.youtube_video_id and s.date = %(day)s) is not true
""")

_COUNT = SQL("select count(*) from ({}) scores").format(_NEW_SCORES).as_string()

# The lock passes over a video that has been pruned meanwhile, where the foreign key would fail.
_INSERT = SQL("""
    insert into youtube_video_scores
    select r.* from ({}) r join youtube_videos v on v.id = r.youtube_video_id
    order by v.id for key share of v
""").format(_NEW_SCORES)

_SCORED_CHANNELS = "select array(select distinct channel_id from score_videos where is_scored)"


def calculate_scores(
    run: Run,
    date: date | None,
    from_: date | None,
    to: date | None,
    backfill: bool,
    profile_id: int | None,
    force: bool,
    dry_run: bool,
) -> None:
    refuse_together({"--backfill": backfill, "--date": date, "--from": from_})
    days = requested_days(run.rt.today(), date, from_ or steps.first_owed_day(run), to)
    check_channel(run.rt, profile_id)
    if backfill:
        days = steps.days_with_readings(run)
    for day in steps.each_day(run, "Scoring", days):
        run.console.result(f"{day}: {_score_day(run, day, profile_id, force, dry_run)}")


def _score_day(run: Run, day: date, profile_id: int | None, force: bool, dry_run: bool) -> str:
    rt = run.rt
    values = _values(rt, day) | {"profile": profile_id, "force": force}
    if not dry_run:
        rt.db.execute("select ensure_month_partitions('youtube_video_scores', %s, %s)", [day, day])
    with steps.bulk_transaction(rt):
        # One low estimate would otherwise have a whole day's videos read for each video.
        rt.db.execute("set local enable_nestloop = off")
        sizes = {name: steps.temporary_table(rt, name, q, values) for name, q in TABLES.items()}
        if dry_run:
            new = scalar(rt.db, _COUNT, values)
        else:
            rt.db.execute(_DELETE_REPLACED, values, prepare=False)
            new = rt.db.execute(_INSERT, values, prepare=False).rowcount
            request_refresh(rt, scalar(rt.db, _SCORED_CHANNELS) if new else [])
        kept = sizes["score_results"] - new
        run.counts.update(scored=new, kept=kept)
        steps.done(run, day)
        if not sizes["score_results"]:
            return f"no scores. {_why_none(rt)}"
    outcome = f"{'would score' if dry_run else 'scored'} {new:,} videos"
    return outcome + (f"; {kept:,} keep their scores (--force replaces them)." if kept else ".")


def _values(rt: Runtime, day: date) -> dict[str, Any]:
    settings = rt.settings
    return {
        "day": day,
        "since": day - timedelta(days=settings.video_score_lookback_days - 1),
        "is_final": day < rt.today(),
        "min_readings": settings.video_score_min_readings,
        "min_group": settings.video_score_min_group,
        "velocity": settings.video_score_velocity_weight,
        "reach": settings.video_score_reach_weight,
        "engagement": settings.video_score_engagement_weight,
    }


def _why_none(rt: Runtime) -> str:
    settings = rt.settings
    found = scalar(rt.db, "select count(*) from score_videos where is_scored")
    enough = (
        f"{settings.video_score_min_readings} readings"
        f" in the {settings.video_score_lookback_days} days up to then"
    )
    if found >= settings.video_score_min_group:
        return f"None of this channel's videos has {enough}, with the counts that a score needs."
    return (
        f"A comparison needs {settings.video_score_min_group} videos with {enough}; found {found}."
    )
