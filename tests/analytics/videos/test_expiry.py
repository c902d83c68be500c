from datetime import date

import pytest

from chalicelib.analytics.boards.reading import read_board
from chalicelib.core.clock import start_of
from tests.support.videos import add_channel, add_video, days_ago, insert
from tests.support.youtube import column

EXPIRE = "youtube:expire-stats"
AGES = (70, 20, 8, 7, 6, 0)


@pytest.fixture(autouse=True)
def history(rt, command):
    days = [days_ago(rt, age) for age in AGES]
    rt.settings.video_score_min_group = rt.settings.video_score_min_readings = 1
    channel = add_channel(rt, subscribers=dict.fromkeys(days, 10))
    add_channel(rt, platform="instagram", subscribers=dict.fromkeys(days, 10))
    add_video(rt, channel, dict.fromkeys(days, (1, 1, 1)), view_count=1, stats_read_at=days[-1])
    for day in days[-3:-1]:
        add_video(rt, channel, view_count=1, stats_read_at=start_of(day))
        for id, platform in enumerate(("youtube", "instagram"), 1):
            rollup = {"social_profile_id": id, "reading_date": day}
            insert(rt, "dashboard_daily_rollups", date=day, platform=platform, **rollup)
            board = {"metric": "m", "profile_ids": [], "metric_values": [], "reading_dates": []}
            insert(rt, "leaderboards", date=day, platform=platform, **board)
    related = {"rank": 1, "source": "search", "score": 1, "followers_count": 5, "found_at": days[0]}
    insert(rt, "youtube_related_channels", social_profile_id=1, related_profile_id=1, **related)
    command("youtube:calculate-video-scores", backfill=True)
    command("youtube:aggregate-publishing-stats")
    rt.db.execute("update youtube_publishing_stats set calculated_on = %s", [days[0]])


def ages(rt, rows):
    return column(rt, f"select %s - date from {rows} order by date", rt.today())


def test_nothing_expires_by_default(rt, command):
    assert "all statistics are kept" in command(EXPIRE).out
    assert ages(rt, "youtube_video_daily_metrics") == list(AGES)


def test_only_youtubes_older_statistics_go_as_the_dry_run_says(rt, command, resume):
    rt.settings.youtube_stats_retention_days = 7
    preview = command(EXPIRE, dry_run=True)
    assert str(date(2027, 3, 4)) in preview.out
    assert preview.counts == {
        **{"video_readings": 4, "scores": 4, "channel_readings": 4, "publishing_stats": 7},
        **{"video_counts": 1, "related_counts": 1, "rollups": 1, "leaderboards": 1},
        "partly_expired_boards": 0,
    }
    command(EXPIRE, deadline=0)
    assert resume(EXPIRE)[-1].counts == preview.counts
    assert ages(rt, "youtube_video_daily_metrics") == ages(rt, "youtube_video_scores") == [6, 0]
    assert ages(rt, "social_profile_daily_metrics where social_profile_id = 1") == [6, 0]
    assert ages(rt, "social_profile_daily_metrics where social_profile_id = 2") == list(AGES)
    assert ages(rt, "leaderboards") == ages(rt, "dashboard_daily_rollups") == [7, 6, 6]
    assert column(rt, "select view_count from youtube_videos order by id") == [1, None, 1]
    assert set(command(EXPIRE).counts.values()) == {0}


def test_a_kept_board_loses_the_places_whose_readings_expire(rt, command):
    for age, followers in ((7, 30), (6, 20), (8, 5)):
        add_channel(rt, subscribers={days_ago(rt, age): followers})
    day = days_ago(rt, 3)
    command("dashboard:rollup-global-leaderboards", date=day)

    def values(platform):
        return [
            place.value for place in read_board(rt, platform, "followers_count", day=day).places
        ]

    assert values("youtube") == [30, 20, 10, 5]
    rt.settings.youtube_stats_retention_days = 7
    preview = command(EXPIRE, dry_run=True).counts
    assert command(EXPIRE).counts == preview
    assert (values("youtube"), values("instagram")) == ([20, 10], [10])
