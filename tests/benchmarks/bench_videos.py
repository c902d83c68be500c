"""Video analytics and pruning, each beside the original's method on the same data."""

import statistics
from datetime import timedelta
from io import StringIO

import psycopg

from chalicelib.commands.runner import run_command
from chalicelib.commands.table import COMMANDS
from chalicelib.core.console import Console
from chalicelib.core.database import scalar
from tests.benchmarks import video_baselines as original
from tests.benchmarks.harness import medians, report, run_cli, seconds

SCORES = "youtube:calculate-video-scores"
PUBLISHING = "youtube:aggregate-publishing-stats"
COVERAGE = "youtube:aggregate-video-stats-tracking"
PRUNE = ("--yes", "--min-active-profiles", 0)

# Two years of uploads, stored in the order of their publication. 8% of the channels are PRO.
_WORLD = """
    select setseed(0.6);
    insert into social_profiles (platform, external_id, pro_enabled, tracking_enabled, created_at)
    select 'youtube', 'UC' || n, n % 25 < 2, n % 100 <> 99, '{today}'
    from generate_series(1, {channels}) n;
    insert into youtube_video_syncs select id, id % 100 <> 98, date '{today}' - 800
    from social_profiles;
    insert into social_profile_daily_metrics (social_profile_id, taken_at, date, followers_count)
    select id, '{today}', date '{today}' - 20, 10 ^ (2 + 6 * random()) from social_profiles;
    insert into youtube_videos (
        social_profile_id, published_at, created_at, removed_at, video_id, title, duration_seconds,
        view_count, like_count, comment_count, thumbnail_path)
    select channel, published, published, case when random() < 0.01 then published end,
        lpad((n * {channels} + channel)::text, 11, '0'), repeat('title ', 8), 10 + 400 * random(),
        10 ^ (2 + 5 * random()), 1000 * random(), 100 * random(),
        'thumbnails/' || n || '/' || channel
    from (select n, generate_series(1, {channels}) as channel
          from generate_series(1, 334) n) uploads,
        lateral (select date '{today}' - 1 - (334 - n) * interval '52 hours'
                 - channel % 48 * interval '1 hour' as published) moment;
    analyze;
    create table read_daily as
    select v.id, view_count, like_count, comment_count
    from video_channels(50, 100) c, eligible_videos(c.id, c.start_date, c.video_limit) v
    where c.is_tracked and c.sync_enabled order by c.id
"""
_READINGS = """
    insert into youtube_video_daily_metrics
    select id, %(day)s, view_count * (1 - %(age)s * (id %% 97) / 20000.0), like_count, comment_count
    from read_daily where random() < 0.99
"""


def fill(rt, channels, days):
    rt.db.execute("set session_replication_role = replica")  # Skips the foreign keys' checks.
    rt.db.execute(_WORLD.format(channels=channels, today=rt.today()))
    first = rt.today() - timedelta(days=days)
    rt.db.execute("select ensure_video_reading_months(%s, %s)", [first, rt.today()])
    for age in range(days, 0, -1):
        rt.db.execute(_READINGS, {"day": rt.today() - timedelta(days=age), "age": age})
    rt.db.execute("reset session_replication_role")
    rt.db.execute("vacuum analyze")
    rt.db.execute("checkpoint")


def count(rt, table):
    return scalar(rt.db, f"select count(*) from youtube_{table}")


def time_command(rt, name):
    return seconds(lambda: run_command(rt, COMMANDS[name], {}, Console(StringIO(), StringIO())))


def clone(bench, source, target):
    names = [rt.db.info.dbname for rt in (target, source)]
    for rt in (source, target):
        rt.database.close()
    with psycopg.connect(bench.server_url, autocommit=True) as server:
        server.execute(f"drop database {names[0]} with (force)")
        server.execute("create database {} template {} strategy file_copy".format(*names))


def score_anew(rt):
    rt.db.execute("truncate youtube_video_scores")
    return time_command(rt, SCORES)


def find_eligible(rt):
    """What the ROW_NUMBER pass leaves behind, by Postbox's rule."""
    query = """select v.id, c.pro_enabled, v.is_effective_short, v.social_profile_id
        from syncing_channels(50, 100) c, eligible_videos(c.id, c.start_date, c.video_limit) v"""
    with rt.db.transaction():
        return seconds(lambda: rt.db.execute(f"create temporary table e on commit drop as {query}"))


def compare(label, times, at_least):
    report(f"{label}: Postbox", times["ours"], "s")
    report(
        f"{label}: against the original's method", times["theirs"] / times["ours"], "x", at_least
    )


def analytics(rt, rounds):
    day, passes = rt.today() - timedelta(days=1), []

    def original_coverage():
        ranking, whole = original.coverage(rt, day)
        passes.append(ranking)
        return whole

    times = medians(
        3,
        ours=lambda: time_command(rt, COVERAGE),
        theirs=original_coverage,
        eligible=lambda: find_eligible(rt),
    )
    compare("Coverage", times, 5)
    ranking = statistics.median(passes)
    report(
        "Finding the eligible videos: against the ROW_NUMBER pass",
        ranking / times["eligible"],
        "x",
        5,
    )
    report("All of coverage: against that pass alone", ranking / times["ours"], "x", 5)
    times = medians(rounds, ours=lambda: score_anew(rt), theirs=lambda: original.scores(rt, day))
    compare(f"Scores of {count(rt, 'video_scores'):,} videos", times, 10)
    times = medians(
        rounds, ours=lambda: time_command(rt, PUBLISHING), theirs=lambda: original.publishing(rt)
    )
    compare("Publishing stats", times, 10)
    for arguments in ((COVERAGE,), (SCORES, "--dry-run"), (PUBLISHING,)):
        report(f"Memory of {arguments[0]}", run_cli(rt, *arguments)[1], "MB", at_most=128)


def pruning(bench, rt):
    before = count(rt, "video_daily_metrics")
    with bench.runtime() as copy:
        clone(bench, rt, copy)
        theirs, left = original.prune_metrics(copy), count(copy, "video_daily_metrics")
    rt.db.execute("checkpoint")
    ours, memory = run_cli(rt, "youtube:prune-inactive-video-metrics", *PRUNE)
    assert count(rt, "video_daily_metrics") == left
    compare(f"Pruning {before - left:,} readings", {"ours": ours, "theirs": theirs}, 2)
    report("Pruning readings, start-up and diagnosis included", (before - left) / ours, "rows/s")
    report("Memory of pruning readings", memory, "MB", at_most=128)


def history(bench):
    with bench.runtime() as short, bench.runtime() as long:
        fill(short, 300, 14)
        fill(long, 300, 140)
        for label, work in (
            ("Scores", score_anew),
            ("Coverage", lambda r: time_command(r, COVERAGE)),
        ):
            times = medians(5, short=lambda w=work: w(short), long=lambda w=work: w(long))
            report(
                f"{label} with ten times the history", times["long"] / times["short"], at_most=1.5
            )
        videos = count(short, "videos")
        elapsed, memory = run_cli(short, "youtube:prune-inactive-video-records", *PRUNE)
        report("Pruning videos", (videos - count(short, "videos")) / elapsed, "videos/s")
        report("Memory of pruning videos", memory, "MB", at_most=128)


def run(bench):
    channels = 15_000 if bench.full else 1000
    with bench.runtime() as rt:
        elapsed = seconds(lambda: fill(rt, channels, 14))
        videos, readings = count(rt, "videos"), count(rt, "video_daily_metrics")
        report(
            f"Made {channels:,} channels, {videos:,} videos, {readings:,} readings", elapsed, "s"
        )
        analytics(rt, 3)
        pruning(bench, rt)
    history(bench)
