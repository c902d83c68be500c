"""Deletes the readings that a platform's terms no longer allow."""

from chalicelib.work.expiry import Expiry

OLD_READINGS = Expiry(
    """select count(*) from social_profile_daily_metrics
    where social_profile_id = any(%(profiles)s) and date < %(before)s""",
    """with set_aside as (
        delete from set_aside_readings
        where social_profile_id = any(%(profiles)s) and date < %(before)s)
    delete from social_profile_daily_metrics
    where social_profile_id = any(%(profiles)s) and date < %(before)s""",
)
