from collections import Counter
from datetime import date

import pytest

from chalicelib.core.errors import PostboxError, UsageError
from tests.support import video_oracles
from tests.support.videos import add_channel, add_video, days_ago, random_channels, rows
from tests.support.youtube import drain_video_tasks, sync_new_channels

COVERAGE = "youtube:aggregate-video-stats-tracking"
LIMITS = {False: 3, True: 6}


@pytest.fixture(autouse=True)
def small_limits(rt):
    rt.settings.youtube_max_videos, rt.settings.youtube_pro_max_videos = LIMITS.values()


def stored(rt):
    return {row["date"]: row for row in rows(rt, "youtube_video_stats_daily_aggregations")}


@pytest.mark.parametrize("seed", range(3))
def test_every_figure_equals_the_oracle(rt, command, seed):
    channels = random_channels(rt, seed, 40, read_share=0.2)
    command(COVERAGE, backfill_from=days_ago(rt, 5))
    assert list(stored(rt)) == [days_ago(rt, n) for n in (5, 4, 3, 2, 1)]
    for day, row in stored(rt).items():
        expected = video_oracles.coverage(channels, day, LIMITS)
        share = 100 * expected["eligible_with_metrics"] / expected["eligible_videos"]
        assert float(row.pop("coverage_percent")) == pytest.approx(share, abs=0.0051)
        del row["date"], row["calculated_at"]
        assert Counter(row) == expected
    totals = sum((video_oracles.coverage(channels, day, LIMITS) for day in stored(rt)), Counter())
    assert totals.keys() == row.keys(), "the data leaves a figure untried"


def test_what_the_sync_reads_is_full_coverage(rt, youtube, command, clock):
    sync_new_channels(rt, youtube, 10, 2)
    sync_new_channels(rt, youtube, 10, pro=True)
    clock.advance(days=1)
    command("youtube:sync-video-stats")
    drain_video_tasks(rt)
    assert "11 of 11 eligible videos read (100.00%)" in command(COVERAGE, date=rt.today()).out


def test_only_backfill_from_redoes_a_day_that_was_counted_after_its_end(rt, command, clock, resume):
    add_video(rt, add_channel(rt), {days_ago(rt, n): (1, 1, 1) for n in (0, 1, 3)})
    assert command(COVERAGE, backfill=True, dry_run=True).counts == {"days": 3}
    assert stored(rt) == {}
    command(COVERAGE, backfill=True, deadline=0)
    assert len(resume(COVERAGE)) == 2
    rt.db.execute("update youtube_video_stats_daily_aggregations set total_videos = 9")
    clock.advance(days=1)
    command(COVERAGE, backfill=True)
    assert [row["total_videos"] for row in stored(rt).values()] == [9, 9, 1]
    command(COVERAGE, backfill_from=days_ago(rt, 4))
    assert [row["coverage_percent"] for row in stored(rt).values()] == [100, 0, 100, 100]


def test_enforcing_limits_deletes_exactly_the_readings_over_the_limit(rt, command):
    channels = random_channels(rt, 7, 20)
    over = {
        video.id
        for channel in channels
        for video, place in video_oracles.places(channel, date.max, LIMITS)
        if place == "over_limit"
    }
    before = rows(rt, "youtube_video_daily_metrics")
    kept = [row for row in before if row["youtube_video_id"] not in over]
    preview = command(COVERAGE, enforce_limits=True, dry_run=True).out
    assert f"To delete: {len(before) - len(kept):,} readings" in preview
    with pytest.raises(PostboxError, match="Not confirmed"):
        command(COVERAGE, enforce_limits=True)
    assert rows(rt, "youtube_video_daily_metrics") == before != kept
    command(COVERAGE, enforce_limits=True, yes=True)
    assert rows(rt, "youtube_video_daily_metrics") == kept


@pytest.mark.parametrize(
    "options",
    [
        {"backfill": True, "date": date(2027, 3, 1)},
        {"backfill": True, "backfill_from": date(2027, 3, 1)},
        {"enforce_limits": True, "date": date(2027, 3, 1)},
        {"backfill_from": date(2027, 3, 11)},
    ],
)
def test_wrong_options_are_refused(command, options):
    with pytest.raises(UsageError, match=r"together|future"):
        command(COVERAGE, **options)
