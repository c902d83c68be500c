from pydantic import BaseModel, Field


class VideoSettings(BaseModel):
    """Video analytics"""

    video_score_lookback_days: int = Field(
        14, ge=2, le=365, description="A score reads this many days, its own included."
    )
    video_score_min_readings: int = Field(
        3, ge=1, le=365, description="Readings that a video needs in those days."
    )
    video_score_velocity_weight: float = Field(
        0.5, gt=0, le=100, description="Weight of the daily view gain per subscriber."
    )
    video_score_reach_weight: float = Field(
        0.25, gt=0, le=100, description="Weight of the views per subscriber."
    )
    video_score_engagement_weight: float = Field(
        0.25, gt=0, le=100, description="Weight of the likes and comments per view."
    )
    video_score_min_group: int = Field(
        20, ge=1, le=1_000_000, description="A smaller group of comparable videos is widened."
    )
    video_outlier_min_others: int = Field(
        5, ge=1, le=500, description="Other videos of the channel that an outlier multiple needs."
    )
    publishing_stats_days: int = Field(
        365, ge=1, le=36500, description="Publishing stats cover the uploads of this many days."
    )
    publishing_stats_min_videos: int = Field(
        3, ge=1, le=1000, description="Videos that a channel needs for publishing stats."
    )
    publishing_best_hour_min_videos: int = Field(
        2, ge=1, le=1000, description="Videos that an hour needs to be a weekday's best."
    )
    youtube_stats_retention_days: int | None = Field(
        None, ge=1, le=36500, description="Delete older YouTube statistics. Unset keeps them all."
    )
