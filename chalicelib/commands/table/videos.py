"""Video analytics and clean-up"""

from datetime import date

from chalicelib.commands.definitions import DRY_RUN, YES, Command, Option

_DATE = Option("--date", "The day (UTC); yesterday if none is chosen.", date)
_BRAKE = (
    Option("--min-active-profiles", "Stop if fewer channels are protected.", int, 800, minimum=0),
    Option("--max-active-profiles", "Stop if more channels are protected.", int, 3000, minimum=0),
)

COMMANDS = (
    Command(
        "youtube:calculate-video-scores",
        "analytics.videos.scores:calculate_scores",
        "Score videos from 0 to 100 against others of their tier, format and age.",
        (
            _DATE,
            Option("--from", "The first day of a range.", date),
            Option("--to", "The last day of the range; yesterday if not given.", date),
            Option("--backfill", "Every day that has video readings.", bool),
            Option("--profile-id", "Store only this channel's scores.", int),
            Option("--force", "Replace the scores that exist.", bool),
            DRY_RUN,
        ),
        schedule="0 21 * * *",
        heartbeat="video_scores",
    ),
    Command(
        "youtube:aggregate-publishing-stats",
        "analytics.videos.publishing:aggregate_publishing",
        "Work out how each channel's uploads do on each weekday, and its best hours.",
        (Option("--profile", "Only the channel with this profile id.", int), DRY_RUN),
        schedule="0 3 * * 1",
        heartbeat="youtube_publishing_stats",
    ),
    Command(
        "youtube:aggregate-video-stats-tracking",
        "analytics.videos.coverage:aggregate_coverage",
        "Count the videos that got a reading on a day, and why the others did not.",
        (
            _DATE,
            Option("--backfill", "Every day that has video readings and is not counted.", bool),
            Option("--backfill-from", "Count again from this day until yesterday.", date),
            Option(
                "--enforce-limits",
                "Instead of counting, delete the readings of videos over their channel's limit.",
                bool,
            ),
            DRY_RUN,
            YES,
        ),
        schedule="0 22 * * *",
        heartbeat="video_stats_tracking",
    ),
    Command(
        "youtube:prune-inactive-video-metrics",
        "analytics.videos.pruning:prune_metrics",
        "Delete the video readings of every channel that is not tracked, PRO and syncing.",
        (
            DRY_RUN,
            Option("--batch-size", "Readings for one transaction.", int, 50_000),
            *_BRAKE,
            YES,
        ),
    ),
    Command(
        "youtube:prune-inactive-video-records",
        "analytics.videos.pruning:prune_records",
        "Delete those channels' videos, with their thumbnails, readings and scores.",
        (DRY_RUN, Option("--batch-size", "Videos for one transaction.", int, 5000), *_BRAKE, YES),
        aws_access=("storage",),
    ),
    Command(
        "youtube:expire-stats",
        "analytics.videos.expiry:expire_stats",
        "Delete YouTube statistics older than YOUTUBE_STATS_RETENTION_DAYS, if that is set.",
        (DRY_RUN,),
        schedule="20 0 * * *",
        heartbeat="youtube_stats_expiry",
    ),
    Command(
        "storage:retry-deletions",
        "profiles.file_deletion:retry_deletions",
        "Try again to delete the stored files that could not be deleted.",
        schedule="50 2 * * *",
        heartbeat="storage_retry_deletions",
        aws_access=("storage",),
    ),
)

TASKS: dict[str, str] = {}
