"""The two prune commands and `--enforce-limits`: what each deletes, and what it spares."""

from chalicelib.analytics.videos.deletion import Deletion, Target
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.platforms.youtube.channels.eligibility import syncing_channels
from chalicelib.profiles.columns import VIDEO_FILES
from chalicelib.profiles.file_deletion import delete_files, retry_remembered
from chalicelib.work.run import Run

_READINGS_PER_BATCH = 50_000
_MOST_VIDEOS_PER_BATCH = 50_000  # Their files' keys are held in memory.

_PROTECTED = """
    social_profiles p join youtube_video_syncs s on s.social_profile_id = p.id
    where p.platform = 'youtube' and p.tracking_enabled and p.pro_enabled and s.auto_sync_enabled
"""
_UNPROTECTED = f"""
    not exists (select from {_PROTECTED} and p.id = v.social_profile_id
                and (%(channels)s::bigint[] is null or p.id = any(%(channels)s)))
"""
# The videos that would be eligible if there were no limit, but are not.
_OVER_LIMIT = """
    v.id in (
        select surplus.id from {syncing}, lateral (
            select id from eligible_videos(c.id, c.start_date, null)
            except all select id from eligible_videos(c.id, c.start_date, c.video_limit)) surplus
        where %(channels)s::bigint[] is null or c.id = any(%(channels)s))
"""


def _delete_readings(run: Run, videos: str, values: dict[str, object]) -> int:
    statement = f"delete from youtube_video_daily_metrics where youtube_video_id = any({videos})"
    return run.rt.db.execute(statement, values, prepare=False).rowcount


def _delete_videos(run: Run, videos: str, values: dict[str, object]) -> int:
    """The files go before the commit, so a crash leaves none that no row names."""
    # Should such a channel be synced again, that has to start with its newest uploads.
    statement = f"""
        with deleted as (
            delete from youtube_videos where id = any({videos})
            returning social_profile_id, {VIDEO_FILES}
        ), reset as (
            update youtube_video_syncs set first_sync_at = null
            where social_profile_id in (select social_profile_id from deleted)
        )
        select {VIDEO_FILES} from deleted
    """
    deleted = run.rt.db.execute(statement, values, prepare=False)
    keys = [key for paths in deleted for key in paths if key]
    failed = len(delete_files(run.rt, keys))
    run.counts.update(files=len(keys) - failed, files_failed=failed)
    return deleted.rowcount


_READINGS = Target(
    "readings",
    ("youtube_video_daily_metrics",),
    """select id, social_profile_id, weight, 0 as files from youtube_videos join (
           select youtube_video_id as id, count(*) as weight from youtube_video_daily_metrics
           group by youtube_video_id) counted using (id)""",
    _delete_readings,
)
_VIDEOS = Target(
    "videos",
    ("youtube_videos", "youtube_video_daily_metrics", "youtube_video_scores"),
    f"select id, social_profile_id, 1 as weight, num_nonnulls({VIDEO_FILES}) as files"
    " from youtube_videos",
    _delete_videos,
)


def prune_metrics(
    run: Run,
    dry_run: bool,
    batch_size: int,
    min_active_profiles: int,
    max_active_profiles: int,
    yes: bool,
) -> None:
    deletion = Deletion(run, _READINGS, _UNPROTECTED, batch_size)
    _prune(deletion, min_active_profiles, max_active_profiles, dry_run, yes)


def prune_records(
    run: Run,
    dry_run: bool,
    batch_size: int,
    min_active_profiles: int,
    max_active_profiles: int,
    yes: bool,
) -> None:
    if batch_size > _MOST_VIDEOS_PER_BATCH:
        raise UsageError(f"--batch-size can be at most {_MOST_VIDEOS_PER_BATCH}.")
    deletion = Deletion(run, _VIDEOS, _UNPROTECTED, batch_size)
    _prune(deletion, min_active_profiles, max_active_profiles, dry_run, yes)
    if not dry_run:
        left = retry_remembered(run)
        deleted = run.counts["files"] + run.counts["files_retried"]
        run.console.result(f"Deleted {deleted:,} thumbnail files.")
        if left:
            run.console.result(
                f"{left:,} files could not be deleted. `storage:retry-deletions` tries them daily."
            )


def enforce_limits(run: Run, dry_run: bool, yes: bool) -> None:
    rule = _OVER_LIMIT.format(syncing=syncing_channels(run.rt))
    Deletion(run, _READINGS, rule, _READINGS_PER_BATCH).carry_out(dry_run, yes)


def _prune(deletion: Deletion, least: int, most: int, dry_run: bool, yes: bool) -> None:
    if least > most:
        raise UsageError(
            f"--min-active-profiles ({least}) is above --max-active-profiles ({most})."
        )
    run = deletion.run
    protected = scalar(run.rt.db, f"select count(*) from {_PROTECTED}")
    run.console.result(f"Protected channels (tracked, PRO and syncing): {protected:,}.")
    is_plausible = least <= protected <= most
    if is_plausible or dry_run:  # The figures help to judge the brake.
        deletion.carry_out(dry_run, yes)
    if not is_plausible:
        raise PostboxError(
            f"Emergency brake: {protected:,} channels are protected, and {least:,} to {most:,}"
            " were expected. If that number is right, move the brake with --min-active-profiles"
            " and --max-active-profiles."
        )
