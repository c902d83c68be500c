from pydantic import BaseModel, Field

_DAY = 86_400


class CollectorSettings(BaseModel):
    """Collectors and planning"""

    collector_lease_seconds: int = Field(
        300, ge=1, le=_DAY, description="How long a collector holds a job."
    )
    collector_rate_limit_per_minute: int = Field(
        600, ge=1, le=2_000_000_000, description="Requests a minute for each client."
    )
    collector_max_attempts: int = Field(
        5, ge=1, le=1000, description="Leases before a job fails as `attempts_exhausted`."
    )
    collector_exclusion_seconds: int = Field(
        600, ge=0, le=_DAY, description="How long a collector is kept from a job that it failed."
    )
    collector_job_retention_days: int = Field(
        14, ge=2, le=36500, description="How long finished jobs and failures are kept."
    )
    token_usage_retention_days: int = Field(
        90, ge=1, le=36500, description="How long hourly usage is kept."
    )
    instagram_rotation_days: int = Field(
        3, ge=1, le=365, description="Each Instagram profile is read once in this many days."
    )
    rate_limited_wait_minutes: int = Field(
        60, ge=0, le=1440, description="Wait before rate-limited work is queued again."
    )
    rate_limited_requeues_per_day: int = Field(
        3, ge=0, le=1000, description="How often a day rate-limited work is queued again."
    )
    missing_after_days: int = Field(
        3, ge=1, le=365, description="Days with `not_found` before a profile is marked missing."
    )
    missing_retry_days: int = Field(
        7, ge=1, le=365, description="A missing profile is tried once in this many days."
    )
    doubt_most_followers: int = Field(
        2_000_000_000, ge=1, lt=2**63, description="A reading with more followers is held."
    )
    doubt_zero_from: int = Field(
        100, ge=1, lt=2**63, description="A fall to zero from this many followers is held."
    )
    doubt_smallest_change: int = Field(
        1000, ge=0, lt=2**63, description="A change of up to this many followers is no jump."
    )
    doubt_fall_share: float = Field(
        0.2, gt=0, le=1, description="A larger fall within a week is held."
    )
    doubt_rise_share: float = Field(
        0.5, gt=0, le=1000, description="A larger rise within a week is held."
    )
