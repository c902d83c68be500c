from pydantic import BaseModel, Field

from chalicelib.core.settings.kinds import ADDRESS

_MILLION = 1_000_000


class YouTubeSettings(BaseModel):
    """YouTube"""

    youtube_api_url: str = Field(
        "https://www.googleapis.com/youtube/v3", pattern=ADDRESS, description="The Data API."
    )
    youtube_feed_url: str = Field(
        "https://www.youtube.com/feeds/videos.xml", pattern=ADDRESS, description="Channel feeds."
    )
    youtube_hub_url: str = Field(
        "https://pubsubhubbub.appspot.com/subscribe", pattern=ADDRESS, description="WebSub's hub."
    )
    youtube_http_concurrency: int = Field(
        10, ge=1, le=50, description="Requests to YouTube that one worker has open at once."
    )
    youtube_timeout_seconds: float = Field(
        10, gt=0, le=20, description="How long to wait for the Data API or a feed."
    )
    youtube_retry_wait_seconds: float = Field(
        1, ge=0, le=5, description="Wait before a failed call's second try; doubled for the third."
    )
    youtube_daily_quota: int = Field(
        10_000,
        ge=0,
        le=1000 * _MILLION,
        description="A project's units a day in the shared bucket.",
    )
    youtube_search_daily_quota: int = Field(
        100, ge=0, le=1000 * _MILLION, description="A project's searches a day: the research quota."
    )
    youtube_stats_daily_quota: int = Field(
        10_000, ge=0, le=1000 * _MILLION, description="A project's `batchGetStats` calls a day."
    )
    youtube_stats_quota_per_minute: int = Field(
        600, ge=1, le=1000 * _MILLION, description="A project's `batchGetStats` calls a minute."
    )
    youtube_upload_reserve_percent: int = Field(
        5, ge=0, le=100, description="Share of the shared bucket kept for fetching new uploads."
    )
    youtube_spill_above_percent: int = Field(
        50,
        ge=0,
        le=100,
        description="Past the minute's `batchGetStats` limit, the sync uses the shared bucket"
        " while more than this share of it is left. With 100 it always waits instead.",
    )
    youtube_key_retry_minutes: int = Field(
        60, ge=1, le=_MILLION, description="How long a key that Google refused stays disabled."
    )
    youtube_quota_history_days: int = Field(
        90, ge=2, le=36500, description="How long the quota ledger and its hours are kept."
    )
    youtube_rotation_days: int = Field(
        3, ge=1, le=365, description="Each channel is read once in this many days; PRO daily."
    )
    youtube_max_videos: int = Field(50, ge=1, le=500, description="Videos synced for a channel.")
    youtube_pro_max_videos: int = Field(100, ge=1, le=500, description="And for a PRO channel.")
    youtube_max_profiles_per_run: int = Field(
        0, ge=0, description="Channels for one video sync, longest unsynced first; 0 is all."
    )
    youtube_max_fail_streak: int = Field(
        5, ge=1, le=1000, description="Days of failure in a row that switch a channel's sync off."
    )
    youtube_details_refresh_days: int = Field(
        30, ge=1, le=36500, description="A synced video's title is read again after this long."
    )
    youtube_removed_recheck_days: int = Field(
        30, ge=0, le=36500, description="How long the sync keeps asking for a removed video."
    )
    youtube_rss_batch_size: int = Field(100, ge=1, description="Feeds for one polling run.")
    youtube_websub_lease_seconds: int = Field(
        864_000, ge=60, le=864_000, description="The lease asked of the hub."
    )
    youtube_websub_renew_hours: int = Field(
        48, ge=1, le=240, description="Leases that end within this time are renewed."
    )
    youtube_websub_max_failures: int = Field(
        5, ge=1, le=1000, description="Failed renewals in a row after which a channel is skipped."
    )
    youtube_websub_failure_reset_days: int = Field(
        7, ge=1, le=365, description="Failed renewals are forgotten after this long."
    )
    youtube_pro_auto_activation_enabled: bool = Field(
        False, description="Lets `youtube:auto-activate-pro` act."
    )
    youtube_pro_min_followers: int = Field(
        _MILLION, ge=0, description="Subscribers from which a channel becomes PRO by itself."
    )
    youtube_pro_max_new_per_run: int = Field(
        500, ge=1, description="Channels that one run makes PRO."
    )
    youtube_pro_repair_enabled: bool = Field(
        True, description="Lets `youtube:repair-pro-sync` act."
    )
    youtube_related_limit: int = Field(
        20, ge=1, le=100, description="Related channels kept for a channel."
    )
    youtube_related_stale_days: int = Field(
        30, ge=1, le=36500, description="Related channels are searched again after this long."
    )
    youtube_research_min_quota_percent: int = Field(
        25, ge=0, le=100, description="Auto-fill runs while more of the research quota is left."
    )
    youtube_research_retention_days: int = Field(
        30, ge=1, le=36500, description="How long research queries are kept."
    )
