from typing import Annotated

from pydantic import BaseModel, Field

Share = Annotated[float, Field(ge=0, le=1)]
Whole = Annotated[int, Field(ge=1, le=1_000_000)]


class HealthSettings(BaseModel):
    """Token health and system status"""

    token_health_warning_threshold: Share = Field(0.20, description="Error rate that warns.")
    token_health_critical_threshold: Share = Field(
        0.40, description="A higher error rate suspends."
    )
    token_health_min_sample_size: Whole = Field(20, description="Fewer jobs are not judged.")
    token_health_evaluation_window_minutes: Whole = Field(60, description="The rolling window.")
    token_health_suspension_ttl_hours: Whole = Field(
        24, description="A suspension ends after this in any case."
    )
    token_health_retest_wait_seconds: Whole = Field(900, description="Wait before each re-test.")
    token_health_retest_job_count: Whole = Field(5, description="Leases in a re-test.")
    token_health_retest_success_threshold: Share = Field(
        0.80, description="Share of them that must succeed."
    )
    token_health_tab_closed_threshold: Share = Field(0.30, description="A higher share warns.")
    token_health_parse_error_threshold: Share = Field(0.10, description="A higher share warns.")
    token_health_profile_not_found_threshold: Share = Field(
        0.05, description="A higher share warns."
    )
    token_health_scrape_error_threshold: Share = Field(0.25, description="A higher share warns.")
    token_health_z_score_threshold: float = Field(2, gt=0, description="A higher z-score warns.")
    platform_problem_error_rate: Share = Field(
        0.30, description="A collector with a higher error rate is affected."
    )
    platform_problem_collector_share: Share = Field(
        0.50, description="More than this share of active collectors affected is a problem."
    )
    platform_problem_retry_minutes: Whole = Field(
        15, description="How long retries wait during a platform problem."
    )
    status_schedule_grace_minutes: Whole = Field(
        20, description="How long after its tick a command must have run."
    )
    status_silent_collector_minutes: Whole = Field(
        30, description="A collector unheard for longer is silent."
    )
    status_job_age_hours: Whole = Field(24, description="Longest wait for a queued duty job.")
    status_task_age_minutes: Whole = Field(120, description="Longest wait for a due task.")
    status_stale_share: Share = Field(
        0.10, description="Largest share of a platform's profiles that may be overdue."
    )
    status_missing_share: Share = Field(
        0.05, description="Largest share of a platform's profiles that may go missing in 3 days."
    )
