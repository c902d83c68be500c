"""The original's methods on Postbox's tables. Each returns the seconds for the whole job."""

import time
from datetime import timedelta

from psycopg.rows import namedtuple_row
from psycopg.types.json import Jsonb

from chalicelib.core.database import scalar
from tests.benchmarks.harness import seconds
from tests.support import video_oracles

_SAMPLE = 1000  # A loop is timed on this many videos or channels, and scaled up.
_SUBSCRIBERS = "select subscribers from subscribers_on(%s, %s)"

_COVERAGE = """
    create temporary table eligible on commit drop as select * from (
        select v.id, p.pro_enabled, v.is_effective_short, v.social_profile_id,
            row_number() over (partition by v.social_profile_id order by published_at desc) as place
        from youtube_videos v join social_profiles p on p.id = v.social_profile_id
        join youtube_video_syncs s on s.social_profile_id = p.id
        where auto_sync_enabled and tracking_enabled and removed_at is null
    ) ranked where place <= case when pro_enabled then 100 else 50 end
"""
_REASONS = """
    create temporary table read on commit drop as
        select youtube_video_id as id from youtube_video_daily_metrics where date = '{day}';
    analyze eligible, read;
    create temporary table candidates on commit drop as
        select removed_at is not null as removed, auto_sync_enabled, tracking_enabled,
            not taken_by_first_sync and published_at < video_tracking_start_date as before_cutoff
        from youtube_videos v join social_profiles p on p.id = v.social_profile_id
        left join youtube_video_syncs s on s.social_profile_id = p.id
        where not exists (select from read where id = v.id)
          and not exists (select from eligible where id = v.id);
    analyze candidates;
    select removed, auto_sync_enabled, tracking_enabled, before_cutoff, count(*)
        from candidates group by 1, 2, 3, 4;
    select pro_enabled, is_effective_short, count(*), count(read.id)
        from eligible left join read using (id) group by 1, 2
"""

_TARGETS = """
    create temporary table targets (id integer primary key);
    insert into targets select id from youtube_videos where social_profile_id not in (
        select id from social_profiles join youtube_video_syncs on social_profile_id = id
        where tracking_enabled and pro_enabled and auto_sync_enabled);
    analyze targets
"""
_IS_TARGET = "exists (select from targets where id = youtube_video_id)"


def coverage(rt, day):
    """Returns the seconds of the ROW_NUMBER pass alone, and of the whole count."""
    with rt.db.transaction():
        rt.db.execute("set local work_mem = '64MB'")
        ranking = seconds(lambda: rt.db.execute(_COVERAGE))
        return ranking, ranking + seconds(lambda: rt.db.execute(_REASONS.format(day=day)))


def prune_metrics(rt):
    db, start = rt.db, time.perf_counter()
    db.execute(_TARGETS)
    db.execute(f"select count(*) from youtube_video_daily_metrics where {_IS_TARGET}")
    months = "select relid::text from pg_partition_tree('youtube_video_daily_metrics') where isleaf"
    for (month,) in db.execute(months).fetchall():
        # By ctid, as Laravel writes a DELETE with a limit for Postgres.
        batch = f"select ctid from {month} where {_IS_TARGET} limit 50000"
        while db.execute(f"delete from {month} where ctid in ({batch})").rowcount:
            pass
    return time.perf_counter() - start


def _loop(rt, query, work):
    items = rt.db.execute(f"{query} order by 1 limit {_SAMPLE}").fetchall()
    total = scalar(rt.db, f"select count(*) from ({query}) items")
    return seconds(lambda: [work(*item) for item in items]) * total / len(items)


def scores(rt, day):
    """Stores a video's parts without ranking them, which is less than Postbox does."""
    rows, cache = rt.db.cursor(row_factory=namedtuple_row), {}
    rt.db.execute("create table loop_scores (id integer primary key, a real, b real, c real)")

    def score(video, channel):
        if scalar(rt.db, "select exists (select from loop_scores where id = %s)", [video]):
            return
        if channel not in cache:
            cache[channel] = scalar(rt.db, _SUBSCRIBERS, [channel, day])
        readings = rows.execute(
            "select * from youtube_video_daily_metrics where youtube_video_id = %s"
            " and date between %s and %s order by date",
            [video, day - timedelta(days=13), day],
        ).fetchall()
        parts = video_oracles.score_parts(readings, cache[channel])
        rt.db.execute("insert into loop_scores values (%s, %s, %s, %s)", [video, *parts.values()])

    query = f"""select social_profile_id, id from youtube_videos where id in (
        select youtube_video_id from youtube_video_daily_metrics where date = '{day}')"""
    elapsed = _loop(rt, query, lambda channel, video: score(video, channel))
    rt.db.execute("drop table loop_scores")
    return elapsed


def publishing(rt):
    rows = rt.db.cursor(row_factory=namedtuple_row)
    rt.db.execute(
        "create table loop_stats (id bigint, day integer, figures jsonb, primary key (id, day))"
    )

    def aggregate(channel):
        videos = rows.execute(
            "select published_at, is_effective_short as is_short, view_count, like_count,"
            " comment_count from youtube_videos where social_profile_id = %s and published_at > %s",
            [channel, rt.now() - timedelta(days=365)],
        ).fetchall()
        subscribers = scalar(rt.db, _SUBSCRIBERS, [channel, rt.today()])
        for day, figures in video_oracles.weekdays(videos, subscribers).items():
            rt.db.execute("select * from loop_stats where id = %s and day = %s", [channel, day])
            insert = "insert into loop_stats values (%s, %s, %s)"
            rt.db.execute(insert, [channel, day, Jsonb(figures)])

    elapsed = _loop(rt, "select id from social_profiles where tracking_enabled", aggregate)
    rt.db.execute("drop table loop_stats")
    return elapsed
