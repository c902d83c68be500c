from pydantic import BaseModel, Field

_MILLION = 1_000_000


class DailySettings(BaseModel):
    """Leaderboards, priority profiles and bonus scrapes"""

    leaderboard_places: int = Field(100, ge=1, le=1000, description="Places on a board.")
    leaderboard_unread_days: int = Field(
        7, ge=1, le=365, description="A profile unread for this many days leaves the boards."
    )
    leaderboard_percent_min_followers: int = Field(
        100, ge=1, le=1000 * _MILLION, description="Followers from which growth has a percentage."
    )
    leaderboard_retention_days: int = Field(
        90, ge=8, le=36500, description="How long boards and each day's progress are kept."
    )
    rollup_retention_days: int = Field(
        14, ge=4, le=36500, description="How long daily rollups are kept. Readings always stay."
    )
    leaderboard_leader_places: int = Field(
        10, ge=0, le=1000, description="Places of a workspace's board that make a profile a leader."
    )
    leaderboard_leader_days: int = Field(
        7, ge=1, le=365, description="Leaders come from the boards of this many days."
    )
    leaderboard_candidate_limit: int = Field(
        200, ge=0, le=_MILLION, description="Candidates for each metric and platform."
    )
    leaderboard_candidate_days: int = Field(
        3, ge=1, le=365, description="Candidates come from the rollups of this many days."
    )
    bonus_scraping_enabled: bool = Field(True, description="Lets both bonus commands act.")
    bonus_scraping_min_hour_utc: int = Field(
        8, ge=0, le=23, description="No bonus work is queued before this hour."
    )
    bonus_scraping_max_daily_jobs: int = Field(
        500, ge=0, le=100 * _MILLION, description="Bonus scrapes a day, on both platforms together."
    )
    bonus_scraping_idle_threshold_priority: int = Field(
        5, ge=1, description="A platform is idle with fewer priority profiles waiting than this,"
    )
    bonus_scraping_idle_threshold_lowprio: int = Field(
        20, ge=1, description="and fewer other profiles waiting than this."
    )
    bonus_scraping_job_priority: int = Field(
        -10, ge=-_MILLION, le=-1, description="A bonus job's priority, which is below all duty."
    )
    bonus_scraping_chunk_size: int = Field(
        25, ge=1, le=_MILLION, description="Instagram bonus jobs that one run queues."
    )
    bonus_scraping_min_quota_percent: int = Field(
        20, ge=0, le=100, description="YouTube bonus work needs more of the shared bucket left."
    )
