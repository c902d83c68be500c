"""youtube:expire-stats: deletes the statistics that YOUTUBE_STATS_RETENTION_DAYS no longer allows.

Every step can be repeated. Only the walk through the channels keeps a cursor.
"""

from datetime import date, timedelta

from chalicelib.analytics.videos import steps
from chalicelib.core.database import scalar
from chalicelib.work.run import Run

_MONTHLY = {"video_readings": "youtube_video_daily_metrics", "scores": "youtube_video_scores"}

_MONTHS_BEFORE = """
    select relid::text from pg_partition_tree(%s::regclass)
    where isleaf and right(relid::text, 7) < %s
"""

# A table, which of its rows are too old, and what to set if such a row stays.
_Rows = tuple[str, str, str | None]
_OLD = "social_profile_id = any(%(batch)s) and {} < %(first)s"


def _blanked(table: str, read_at: str, *counts: str) -> _Rows:
    is_old = f"{_OLD.format(read_at)} and num_nonnulls({', '.join(counts)}) > 0"
    return table, is_old, ", ".join(f"{count} = null" for count in counts)


_OF_CHANNELS: dict[str, _Rows] = {
    "channel_readings": ("social_profile_daily_metrics", _OLD.format("date"), None),
    "publishing_stats": ("youtube_publishing_stats", _OLD.format("calculated_on"), None),
    "video_counts": _blanked(
        "youtube_videos", "stats_read_at", "view_count", "like_count", "comment_count"
    ),
    "related_counts": _blanked("youtube_related_channels", "found_at", "followers_count"),
}

_WITHOUT_OLD_PLACES = """(profile_ids, metric_values, reading_dates) = (
    select coalesce(array_agg(id order by place), '{}'),
        coalesce(array_agg(value order by place), '{}'),
        coalesce(array_agg(read_on order by place), '{}')
    from unnest(profile_ids, metric_values, reading_dates)
        with ordinality places (id, value, read_on, place)
    where read_on >= %(first)s)"""

_YOUTUBE = "platform = 'youtube' and"
_OF_PLATFORM: dict[str, _Rows] = {
    "rollups": ("dashboard_daily_rollups", f"{_YOUTUBE} reading_date < %(first)s", None),
    "leaderboards": ("leaderboards", f"{_YOUTUBE} date < %(first)s", None),
    # A board shows readings from up to a week before its day.
    "partly_expired_boards": (
        "leaderboards",
        f"{_YOUTUBE} date >= %(first)s and %(first)s > any(reading_dates)",
        _WITHOUT_OLD_PLACES,
    ),
}


def expire_stats(run: Run, dry_run: bool) -> None:
    days = run.rt.settings.youtube_stats_retention_days
    if days is None:
        run.console.result("YOUTUBE_STATS_RETENTION_DAYS is not set, so all statistics are kept.")
        return
    first = run.rt.today() - timedelta(days=days - 1)
    for name, table in _MONTHLY.items():
        if dry_run:
            query = f"select count(*) from {table} where date < %s"
            run.counts[name] += scalar(run.rt.db, query, [first])
        else:
            _delete_days_before(run, name, table, first)
    for batch in steps.each_channel_batch(run, "Channels"):
        with steps.bulk_transaction(run.rt):
            _expire(run, _OF_CHANNELS, {"batch": batch, "first": first}, dry_run)
            run.save_cursor(batch[-1])
    _expire(run, _OF_PLATFORM, {"first": first}, dry_run)
    found = ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in sorted(run.counts.items()))
    run.console.result(f"{'Would delete' if dry_run else 'Deleted'} from before {first}: {found}.")


def _delete_days_before(run: Run, name: str, table: str, first: date) -> None:
    db = run.rt.db

    def note(deleted: int) -> None:
        run.counts[name] += deleted
        if deleted:  # So each call gets further than the last.
            run.pause_if_out_of_time()

    for (month,) in db.execute(_MONTHS_BEFORE, [table, f"{first:%Y_%m}"]).fetchall():
        rows = scalar(db, f"select count(*) from {month}")
        # Frees the disk at once and, unlike dropping, locks no other table.
        if scalar(db, "select pg_relation_size(%s::regclass)", [month]):
            db.execute(f"truncate {month}")
        note(rows)
    for number in range(1, first.day):
        statement = f"delete from {table} where date = %s"
        note(db.execute(statement, [first.replace(day=number)], prepare=False).rowcount)


def _expire(run: Run, kinds: dict[str, _Rows], values: dict[str, object], dry_run: bool) -> None:
    for name, (table, is_old, changes) in kinds.items():
        where = f"where {is_old}"
        if dry_run:
            run.counts[name] += scalar(run.rt.db, f"select count(*) from {table} {where}", values)
            continue
        change = f"update {table} set {changes}" if changes else f"delete from {table}"
        run.counts[name] += run.rt.db.execute(f"{change} {where}", values, prepare=False).rowcount
