"""What must be true after a soak. The collectors check their leases while it runs."""

import json
from collections import defaultdict
from datetime import timedelta

from chalicelib.analytics.boards.metrics import METRICS
from chalicelib.commands.status import run_checks
from chalicelib.core.database import scalar
from chalicelib.profiles.columns import PLATFORMS
from tests.soak.simulation import WORKSPACES
from tests.support.boards import Profile, expected_board

FAULTS = {
    *("collector vanished", "late answer", "answered twice", "reply lost", "scrape failed"),
    *("postgres killed", "worker killed", "command killed"),
    *("message lost", "message doubled", "message delayed"),
    *("schedule missed", "schedule fired twice"),
    *("empty quota", "feed outage", "hub outage", "API outage"),
}


def _none(found):
    assert not found, found


def every_fault_struck(soak):
    _none(FAULTS - set(+soak.injected))


def nothing_failed_without_a_fault(soak):
    assert not soak.surprises.found, soak.surprises.found[0]


def _stored_readings(soak, platform):
    readings = defaultdict(dict)
    for name, day, at, followers in soak.rt.db.execute(
        "select coalesce(external_id, handle), date, taken_at, followers_count"
        " from social_profile_daily_metrics join social_profiles on id = social_profile_id"
        " where platform = %s",
        [platform],
    ):
        readings[name][day] = (at, followers)
    return readings


def no_acknowledged_result_is_lost_or_applied_twice(soak):
    stored, told = _stored_readings(soak, "instagram"), soak.record.followers
    _none({h: (stored[h], told[h]) for h in {*stored, *told} if stored[h] != told[h]})
    for channel, days in _stored_readings(soak, "youtube").items():
        subscribers_at = soak.youtube.world.channels[channel].subscribers_at
        assert all(followers == subscribers_at(at) for at, followers in days.values()), channel


def every_profile_is_read_within_its_rotation(soak):
    readings = _stored_readings(soak, "youtube") | soak.record.followers
    since = soak.rt.today() - timedelta(days=3)
    alive = [name for name in soak.watching if not name.startswith("gone")]
    _none([name for name in alive if max(readings.get(name) or [since.min]) < since])


def every_upload_is_stored_and_counted(soak):
    yesterday = soak.rt.today() - timedelta(days=1)
    counted = soak.rt.db.execute(
        "select video_id from youtube_videos"
        " join youtube_video_daily_metrics on youtube_video_id = id where date = %s",
        [yesterday],
    )
    videos = soak.youtube.world.videos.values()
    published = {video.id for video in videos if video.published_at.date() < yesterday}
    assert published
    _none(published - {video_id for (video_id,) in counted})


def no_work_is_stuck(soak):
    old = soak.rt.now() - timedelta(hours=12)
    for stuck in (
        "collector_jobs where finished_at is null and created_at < %(old)s",
        "tasks where status = 'dead' or run_at < %(old)s",
        "import_runs where finished_at is null",
        "command_runs where outcome in ('running', 'paused')",
        "collector_clients where suspended_at is not null",
        "alerts where cleared_at is null and level = 'critical'",
    ):
        _none(soak.rt.db.execute(f"select * from {stuck}", {"old": old}).fetchall())
    _none([check for check in run_checks(soak.rt) if check.state == "failing"])


def quota_is_never_overspent(soak):
    assert 0 < max(soak.units.values()) <= soak.size.quota, soak.units


def boards_equal_the_oracle(soak):
    """The day before yesterday: the last one that the nightly run has closed."""
    day, profiles = soak.rt.today() - timedelta(days=2), []
    histories = {"instagram": soak.record.followers, "youtube": _stored_readings(soak, "youtube")}
    stored = "select id, platform::text, handle, coalesce(external_id, handle) from social_profiles"
    for profile_id, platform, handle, name in soak.rt.db.execute(
        stored + " where tracking_enabled"
    ):
        readings = {on: followers for on, (_, followers) in histories[platform][name].items()}
        profiles.append(Profile(handle, readings, platform, soak.watching[name]))
        profiles[-1].id = profile_id
    places = 0
    for workspace in (None, *WORKSPACES):
        for platform in PLATFORMS:
            for metric in (metric for metric in METRICS if metric.startswith("followers")):
                board = {"platform": platform, "metric": metric, "workspace": workspace}
                rows = json.loads(
                    soak.command("leaderboards:show", date=day, format="json", **board)
                )
                expected = expected_board(profiles, day, platform, metric, workspace, 100)
                assert [(row["handle"], row["rank"], row["value"]) for row in rows] == [
                    (handle, rank, value) for handle, (rank, value, _) in expected.items()
                ], board
                places += len(rows)
    assert places > 0


# What Postbox is there to keep.
_HISTORY = {
    "social_profile_daily_metrics",
    "youtube_videos",
    "youtube_video_daily_metrics",
    "youtube_video_scores",
    "youtube_video_stats_daily_aggregations",
}

# At most a few rows for each profile, user or client.
_BOUNDED = {
    "instagram_api_state",
    *("social_profiles", "watchers", "workspaces", "users", "schema_migrations"),
    *("collector_clients", "personal_access_tokens", "youtube_related_channels"),
    "earlier_handles",
    "request_faults",
    "roster_basis",
    "event_baselines",
    "events",  # They are kept with their profile, like its readings.
    *("installed_functions", "installed_triggers"),
}


def tables_are_bounded(soak):
    """Let every retention run out. Only history, and what a key bounds, may be left."""
    db = soak.rt.db
    tables = db.execute(
        "select relname from pg_class where relnamespace = 'public'::regnamespace"
        " and relkind in ('r', 'p') and not relispartition"
    ).fetchall()
    mark = int(scalar(db, "select pg_current_xact_id()::text"))

    def old_rows():
        query = "select count(*) from {} where xmin::text::bigint < %s"
        return {table: scalar(soak.rt.db, query.format(table), [mark]) for (table,) in tables}

    before = old_rows()
    soak.rest(days=800)
    after = old_rows()
    assert all(after[table] == before[table] > 0 for table in _HISTORY)
    left = {
        table: rows for table, rows in after.items() if rows and table not in _HISTORY | _BOUNDED
    }
    _none(left)


CHECKS = (
    every_fault_struck,
    nothing_failed_without_a_fault,
    no_acknowledged_result_is_lost_or_applied_twice,
    every_profile_is_read_within_its_rotation,
    every_upload_is_stored_and_counted,
    no_work_is_stuck,
    quota_is_never_overspent,
    boards_equal_the_oracle,
    tables_are_bounded,
)
