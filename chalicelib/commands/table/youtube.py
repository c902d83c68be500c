"""YouTube"""

from dataclasses import replace

from chalicelib.commands.definitions import (
    DRY_RUN,
    FILE_FORMAT,
    FORMAT,
    PERIOD,
    WHOSE,
    YES,
    Command,
    Option,
)

_PROFILE = Option("--profile-id", "The channel's id in `profiles:export`.", int, required=True)
_ONE_PROFILE = replace(_PROFILE, help="Only this channel.", required=False)

COMMANDS = (
    Command(
        "social:scrape-daily-followers",
        "commands.planners:daily_youtube",
        "Queue today's channel updates: PRO and priority channels, the bucket and overdue ones.",
        (DRY_RUN,),
        schedule="5 * * * *",
        heartbeat="youtube_daily_scrape",
    ),
    Command(
        "youtube:quota",
        "commands.youtube:show_quota",
        "Show each project's quota for the Pacific day, and disabled keys.",
        (FORMAT,),
        exclusive=False,
    ),
    Command(
        "youtube:enable-sync",
        "platforms.youtube.videos.sync_commands:enable_sync",
        "Start tracking a channel's videos.",
        (_PROFILE, Option("--pro", "Also make the channel PRO.", bool)),
        exclusive=False,
    ),
    Command(
        "youtube:disable-sync",
        "platforms.youtube.videos.sync_commands:disable_sync",
        "Stop tracking a channel's videos, end PRO, and keep both from coming back by themselves.",
        (_PROFILE,),
        exclusive=False,
    ),
    Command(
        "youtube:sync-video-stats",
        "platforms.youtube.videos.sync_commands:sync_video_stats",
        "Queue the day's reading of each syncing channel's newest videos.",
        (
            _ONE_PROFILE,
            Option(
                "--max-profiles", "This many, longest unsynced first; 0 is all.", int, minimum=0
            ),
        ),
        schedule="0 14 * * *",
        heartbeat="youtube_video_sync",
    ),
    Command(
        "youtube:mark-short",
        "commands.youtube:mark_short",
        "Overrule the detection of Shorts for one video.",
        (
            Option("--video-id", "YouTube's id of the video.", required=True),
            Option("--mark", "`auto` removes the mark.", ("short", "regular", "auto"), "short"),
        ),
        exclusive=False,
    ),
    Command(
        "videos:export",
        "commands.youtube:export_videos",
        "Print each video with its newest counts.",
        (*WHOSE, *PERIOD, FILE_FORMAT),
        exclusive=False,
        requestable=False,
    ),
    Command(
        "youtube:manage-websub",
        "platforms.youtube.feeds.subscriptions:manage_websub",
        "Keep the hub's pushes coming for the channels that sync.",
        (
            Option("--renew", "Renew the leases that end soon.", bool),
            Option("--sync", "Subscribe the channels that have no lease.", bool),
            Option("--cleanup", "Unsubscribe the channels that no longer sync.", bool),
            Option("--all", "All three, in this order.", bool),
        ),
        schedule="0 6 * * *",
        scheduled_options={"all": True},
        heartbeat="websub_manage",
    ),
    Command(
        "youtube:poll-rss-feeds",
        "platforms.youtube.videos.sync_commands:poll_rss_feeds",
        "Look for new videos in the feeds that were polled longest ago.",
        (Option("--batch-size", "This many feeds.", int), _ONE_PROFILE),
        schedule="*/30 * * * *",
        heartbeat="youtube_rss_poll",
    ),
    Command(
        "youtube:auto-activate-pro",
        "platforms.youtube.channels.pro:auto_activate",
        "Make large channels PRO, if YOUTUBE_PRO_AUTO_ACTIVATION_ENABLED is true.",
        (DRY_RUN, Option("--min-followers", "The threshold for this run.", int, minimum=0)),
        schedule="0 1 * * *",
        heartbeat="youtube_pro_auto_activate",
    ),
    Command(
        "youtube:repair-pro-sync",
        "platforms.youtube.channels.pro:repair",
        "Switch the video sync back on for PRO channels that have lost it.",
        (DRY_RUN,),
        schedule="30 1 * * *",
        heartbeat="youtube_pro_repair",
    ),
    Command(
        "youtube:auto-fill-related-channels",
        "platforms.youtube.related.commands:auto_fill",
        "Queue one channel's search for related channels, if research quota is left.",
        (DRY_RUN, Option("--force", "Ignore the quota check and the backoff.", bool)),
        schedule="*/5 * * * *",
        heartbeat="youtube_related_auto_fill",
    ),
    Command(
        "youtube:list-related",
        "commands.youtube:list_related",
        "Show a channel's related channels.",
        (_PROFILE, FORMAT),
        exclusive=False,
    ),
    Command(
        "youtube:find-stuck-related",
        "platforms.youtube.related.commands:find_stuck",
        "List the searches for related channels that have not moved for a while.",
        (
            Option("--hours", "From when a search counts as stuck.", int, 1, minimum=0),
            Option("--reset", "Clear their status, so that they are tried again.", bool),
            YES,
        ),
    ),
    Command(
        "youtube-research:prune",
        "platforms.youtube.related.commands:prune_research",
        "Delete old research queries. The related channels that they found stay.",
        schedule="30 1 * * *",
        heartbeat="youtube_research_prune",
    ),
)

TASKS = {
    "update_channels": "platforms.youtube.channels.updates:update_channels",
    "first_video_sync": "platforms.youtube.videos.sync:first_video_sync",
    "sync_videos": "platforms.youtube.videos.sync:sync_videos",
    "fetch_videos": "platforms.youtube.videos.storing:fetch_videos",
    "copy_video_thumbnails": "platforms.youtube.videos.thumbnails:copy_video_thumbnails",
    "subscribe_channels": "platforms.youtube.feeds.subscriptions:subscribe_channels",
    "find_related_channels": "platforms.youtube.related.search:find_related_channels",
}
