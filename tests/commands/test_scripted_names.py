"""Crontabs, deployment files and monitors rely on these names and defaults.

The reference pages follow the code, so they would not notice a renamed flag or a moved default.
"""

import shlex
from datetime import date

import pytest

from chalicelib.cli import postbox
from chalicelib.commands.table import COMMANDS
from chalicelib.core.settings import Settings
from chalicelib.work.queues import QUEUES

FIRST, LAST = date(2027, 3, 1), date(2027, 3, 5)
BRAKE = "--min-active-profiles=1 --max-active-profiles=2"
PRUNING = {"dry_run": True, "batch_size": 9, "min_active_profiles": 1, "max_active_profiles": 2}

LINES = {
    "serve": {"host": "127.0.0.1", "port": 8000, "no_schedule": False},
    "serve --host 127.0.0.2 --port 9 --no-schedule": {
        "host": "127.0.0.2",
        "port": 9,
        "no_schedule": True,
    },
    "profiles:export": {"format": "csv"},
    "videos:export": {"format": "csv"},
    "leaderboards:show --platform youtube --metric followers_growth_7d_percent"
    " --date 2027-03-01 --workspace Ours --format csv": {"date": FIRST, "workspace": "Ours"},
    "youtube:enable-sync --profile-id 7 --pro": {"profile_id": 7, "pro": True},
    "youtube:sync-video-stats --profile-id=7 --max-profiles=0": {"max_profiles": 0},
    "youtube:auto-activate-pro --dry-run --min-followers=5": {"dry_run": True, "min_followers": 5},
    "youtube:repair-pro-sync --dry-run": {"dry_run": True},
    "youtube:auto-fill-related-channels --dry-run --force": {"dry_run": True, "force": True},
    "youtube:find-stuck-related": {"hours": 1, "reset": False},
    "youtube:find-stuck-related --hours=4 --reset": {"hours": 4, "reset": True},
    "youtube:manage-websub --renew --sync --cleanup --all": {"cleanup": True, "all": True},
    "youtube:poll-rss-feeds --batch-size=3 --profile-id=7": {"batch_size": 3, "profile_id": 7},
    "youtube:calculate-video-scores --from=2027-03-01 --to=2027-03-05 --force": {
        "from_": FIRST,
        "to": LAST,
    },
    "youtube:calculate-video-scores --date=2027-03-01 --profile-id=7": {"date": FIRST},
    "youtube:calculate-video-scores --backfill --dry-run": {"backfill": True},
    "youtube:aggregate-publishing-stats --profile=7 --dry-run": {"profile": 7},
    "youtube:aggregate-video-stats-tracking --date=2027-03-01": {"date": FIRST},
    "youtube:aggregate-video-stats-tracking --backfill": {"backfill": True},
    "youtube:aggregate-video-stats-tracking --backfill-from=2027-03-01": {"backfill_from": FIRST},
    "youtube:aggregate-video-stats-tracking --enforce-limits --dry-run": {"enforce_limits": True},
    f"youtube:prune-inactive-video-metrics --dry-run --batch-size=9 {BRAKE}": PRUNING,
    f"youtube:prune-inactive-video-records --dry-run --batch-size=9 {BRAKE}": PRUNING,
}

# A variable, its default, and another value that it may take.
VARIABLES = [
    ("COLLECTOR_LEASE_SECONDS", 300, 30),
    ("COLLECTOR_RATE_LIMIT_PER_MINUTE", 600, 60),
    ("TOKEN_HEALTH_WARNING_THRESHOLD", 0.2, 0.1),
    ("TOKEN_HEALTH_CRITICAL_THRESHOLD", 0.4, 0.5),
    ("TOKEN_HEALTH_MIN_SAMPLE_SIZE", 20, 2),
    ("TOKEN_HEALTH_EVALUATION_WINDOW_MINUTES", 60, 6),
    ("TOKEN_HEALTH_SUSPENSION_TTL_HOURS", 24, 2),
    ("TOKEN_HEALTH_RETEST_JOB_COUNT", 5, 2),
    ("TOKEN_HEALTH_RETEST_SUCCESS_THRESHOLD", 0.8, 0.5),
    ("BONUS_SCRAPING_ENABLED", True, False),
    ("BONUS_SCRAPING_MIN_HOUR_UTC", 8, 0),
    ("BONUS_SCRAPING_IDLE_THRESHOLD_PRIORITY", 5, 1),
    ("BONUS_SCRAPING_IDLE_THRESHOLD_LOWPRIO", 20, 1),
    ("BONUS_SCRAPING_JOB_PRIORITY", -10, -1),
    ("YOUTUBE_PRO_AUTO_ACTIVATION_ENABLED", False, True),
    ("YOUTUBE_PRO_MIN_FOLLOWERS", 1_000_000, 1),
    ("YOUTUBE_PRO_MAX_NEW_PER_RUN", 500, 1),
    ("YOUTUBE_PRO_REPAIR_ENABLED", True, False),
    ("YOUTUBE_MAX_PROFILES_PER_RUN", 0, 1),
    ("YOUTUBE_RSS_BATCH_SIZE", 100, 1),
    ("YOUTUBE_WEBSUB_RENEW_HOURS", 48, 1),
    ("YOUTUBE_RELATED_STALE_DAYS", 30, 1),
    ("YOUTUBE_RESEARCH_RETENTION_DAYS", 30, 1),
    ("YOUTUBE_STATS_RETENTION_DAYS", None, 30),
    ("PUBLIC_URL", None, "http://127.0.0.1:9"),
    ("YOUTUBE_API_URL", "https://www.googleapis.com/youtube/v3", "http://127.0.0.1:9"),
    ("YOUTUBE_FEED_URL", "https://www.youtube.com/feeds/videos.xml", "http://127.0.0.1:9"),
    ("YOUTUBE_HUB_URL", "https://pubsubhubbub.appspot.com/subscribe", "http://127.0.0.1:9"),
]


@pytest.mark.parametrize("line", LINES)
def test_a_command_line_keeps_its_flags(line):
    name, *arguments = shlex.split(line)
    parsed = postbox.commands[name].make_context(name, arguments).params
    assert parsed.items() >= LINES[line].items()


@pytest.mark.parametrize(("variable", "default", "other"), VARIABLES)
def test_a_variable_keeps_its_name_and_default(monkeypatch, variable, default, other):
    monkeypatch.delenv(variable, raising=False)
    assert getattr(Settings(), variable.lower()) == default
    monkeypatch.setenv(variable, str(other).lower())
    assert getattr(Settings(), variable.lower()) == other


@pytest.mark.parametrize(
    ("name", "seconds", "tries"),
    [
        ("imports-youtube", 120, 3),
        ("imports-youtube-priority", 120, 3),
        ("imports-youtube-video", 120, 3),
        ("imports-youtube-video-priority", 120, 3),
        ("youtube-related-channels", 300, 2),
    ],
)
def test_a_queue_keeps_its_time_limit_and_tries(name, seconds, tries):
    assert (QUEUES[name].seconds, QUEUES[name].tries) == (seconds, tries)


@pytest.mark.parametrize(
    ("name", "schedule", "options"),
    [
        ("collector:evaluate-token-health", "*/5 * * * *", {}),
        ("social:queue-daily-instagram", "5 * * * *", {}),
        ("social:scrape-daily-followers", "5 * * * *", {}),
        ("youtube:manage-websub", "0 6 * * *", {"all": True}),
    ],
)
def test_judging_planning_and_subscribing_keep_their_schedules(name, schedule, options):
    command = COMMANDS[name]
    assert (command.schedule, command.scheduled_options) == (schedule, options)
    assert command.exclusive
