"""People who move from the Laravel system rely on these times, names and defaults."""

import pytest

from chalicelib.commands.table import COMMANDS
from chalicelib.core.settings import Settings

BRAKE = {"min_active_profiles": 800, "max_active_profiles": 3000}


@pytest.mark.parametrize(
    ("name", "schedule"),
    [
        ("dashboard:rollup-daily-metrics", "10 0 * * *"),
        ("dashboard:rollup-leaderboards", "15 0 * * *"),
        ("dashboard:rollup-global-leaderboards", "20 0 * * *"),
        ("social:bonus-instagram-scrapes", "*/15 * * * *"),
        ("social:bonus-youtube-scrapes", "0 10-22/2 * * *"),
        ("youtube:calculate-video-scores", "0 21 * * *"),
        ("youtube:aggregate-video-stats-tracking", "0 22 * * *"),
        ("youtube:aggregate-publishing-stats", "0 3 * * 1"),
        ("youtube:prune-inactive-video-metrics", None),
        ("youtube:prune-inactive-video-records", None),
    ],
)
def test_a_command_keeps_its_schedule_which_passes_no_flag(name, schedule):
    command = COMMANDS[name]
    assert (command.schedule, command.scheduled_options, command.exclusive) == (schedule, {}, True)


def test_the_heartbeats_keep_their_names():
    assert COMMANDS["youtube:aggregate-publishing-stats"].heartbeat == "youtube_publishing_stats"
    assert COMMANDS["youtube:aggregate-video-stats-tracking"].heartbeat == "video_stats_tracking"


@pytest.mark.parametrize(("name", "batch_size"), [("metrics", 50_000), ("records", 5000)])
def test_pruning_keeps_its_batch_size_and_brake(name, batch_size):
    defaults = COMMANDS[f"youtube:prune-inactive-video-{name}"].with_defaults({})
    assert defaults == BRAKE | {"batch_size": batch_size, "dry_run": False, "yes": False}


@pytest.mark.parametrize(
    ("setting", "default"),
    [
        ("instagram_rotation_days", 3),
        ("youtube_rotation_days", 3),
        ("leaderboard_candidate_limit", 200),
        ("leaderboard_candidate_days", 3),
        ("leaderboard_leader_places", 10),
        ("leaderboard_places", 100),
        ("bonus_scraping_max_daily_jobs", 500),
        ("bonus_scraping_chunk_size", 25),
    ],
)
def test_a_threshold_keeps_its_default(setting, default):
    assert Settings.model_fields[setting].default == default
