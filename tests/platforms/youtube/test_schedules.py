"""Operators' monitors and scripts rely on these names and times."""

import pytest

from chalicelib.commands.table import COMMANDS
from chalicelib.platforms.youtube.api.reserve import VIDEO_SYNC_HOUR


@pytest.mark.parametrize(
    ("name", "schedule", "heartbeat"),
    [
        ("youtube:sync-video-stats", "0 14 * * *", "youtube_video_sync"),
        ("youtube:auto-activate-pro", "0 1 * * *", "youtube_pro_auto_activate"),
        ("youtube:repair-pro-sync", "30 1 * * *", "youtube_pro_repair"),
        ("youtube:auto-fill-related-channels", "*/5 * * * *", "youtube_related_auto_fill"),
        ("youtube-research:prune", "30 1 * * *", "youtube_research_prune"),
        ("youtube:manage-websub", "0 6 * * *", "websub_manage"),
        ("youtube:poll-rss-feeds", "*/30 * * * *", "youtube_rss_poll"),
        ("youtube:find-stuck-related", None, None),
    ],
)
def test_each_command_keeps_its_schedule_and_heartbeat(name, schedule, heartbeat):
    assert (COMMANDS[name].schedule, COMMANDS[name].heartbeat) == (schedule, heartbeat)


def test_the_reserve_expects_the_sync_at_its_scheduled_hour():
    assert COMMANDS["youtube:sync-video-stats"].schedule == f"0 {VIDEO_SYNC_HOUR} * * *"
