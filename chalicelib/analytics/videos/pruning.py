"""The two prune commands and `--enforce-limits`: what each deletes, and what it spares."""

from psycopg.sql import SQL

from chalicelib.analytics.videos.deletion import Deletion, Target
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.core.plurals import counted
from chalicelib.platforms.youtube.removal import delete_readings, delete_videos
from chalicelib.profiles.file_deletion import retry_remembered
from chalicelib.work.run import Run

_READINGS_PER_BATCH = 50_000
_MOST_VIDEOS_PER_BATCH = 50_000  # Their files' keys are held in memory.

_UNPROTECTED = SQL("""
    select * from ({videos}) v where not exists (
        select from protected_channels() c where c.id = v.social_profile_id
          and (%(channels)s::bigint[] is null or c.id = any(%(channels)s)))
""")

# The videos that only their channel's limit keeps from being eligible.
_OVER_LIMIT = SQL("""
    select * from ({videos}) v where v.id in (
        select surplus.id from syncing_channels(%(limit)s, %(pro_limit)s) c, lateral (
            select id from eligible_videos(c.id, c.start_date, null)
            except all select id from eligible_videos(c.id, c.start_date, c.video_limit)) surplus
        where %(channels)s::bigint[] is null or c.id = any(%(channels)s))
""")

_READINGS = Target(
    "reading",
    ("youtube_video_daily_metrics",),
    """select id, social_profile_id, weight, 0 as files from youtube_videos join (
           select youtube_video_id as id, count(*) as weight from youtube_video_daily_metrics
           group by youtube_video_id) counted using (id)""",
    delete_readings,
)
_VIDEOS = Target(
    "video",
    ("youtube_videos", "youtube_video_daily_metrics", "youtube_video_scores"),
    """select id, social_profile_id, 1 as weight, cardinality(thumbnail_keys(v)) as files
       from youtube_videos v""",
    delete_videos,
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
        run.console.result(f"Deleted {counted(deleted, 'thumbnail file')}.")
        if left:
            run.console.result(
                f"{counted(left, 'file')} could not be deleted."
                " `storage:retry-deletions` tries again daily."
            )


def enforce_limits(run: Run, dry_run: bool, yes: bool) -> None:
    Deletion(run, _READINGS, _OVER_LIMIT, _READINGS_PER_BATCH).carry_out(dry_run, yes)


def _prune(deletion: Deletion, least: int, most: int, dry_run: bool, yes: bool) -> None:
    if least > most:
        raise UsageError(
            f"--min-active-profiles ({least}) is above --max-active-profiles ({most})."
        )
    run = deletion.run
    protected = scalar(run.rt.db, "select count(*) from protected_channels()")
    run.console.result(f"Protected channels (tracked, PRO and syncing): {protected:,}.")
    is_plausible = least <= protected <= most
    if is_plausible or dry_run:  # A dry run's figures help to decide whether to move the brake.
        deletion.carry_out(dry_run, yes)
    if not is_plausible:
        raise PostboxError(
            f"Emergency brake: {counted(protected, 'channel is', 'channels are')} protected, and"
            f" {least:,} to {most:,} were expected. If that number is right, move the brake with"
            " --min-active-profiles and --max-active-profiles."
        )
