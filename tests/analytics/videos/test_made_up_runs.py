from datetime import date

import pytest

from chalicelib.commands.scheduling import run_scheduled
from chalicelib.commands.table import COMMANDS
from tests.support.videos import add_channel, add_video, days_ago
from tests.support.youtube import column


@pytest.mark.parametrize(
    ("name", "table"),
    [
        ("youtube:calculate-video-scores", "youtube_video_scores"),
        ("youtube:aggregate-video-stats-tracking", "youtube_video_stats_daily_aggregations"),
    ],
)
def test_an_evening_run_that_is_made_up_after_midnight_skips_no_day(rt, clock, name, table):
    rt.settings.video_score_min_group = 1
    add_video(rt, add_channel(rt), {days_ago(rt, ago): (9, 1, 1) for ago in range(6)})
    days = f"select date from {table} order by 1"
    clock.now = clock.now.replace(hour=22)
    run_scheduled(rt, COMMANDS[name])
    assert column(rt, days) == [date(2027, 3, 9)]
    clock.advance(days=1, hours=3)
    run_scheduled(rt, COMMANDS[name])
    assert column(rt, days) == [date(2027, 3, day) for day in (9, 10, 11)]
