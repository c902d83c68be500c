"""Which profiles are due today, as SQL over `social_profiles p`, for both platforms."""

from datetime import date
from typing import Any

from chalicelib.core.clock import start_of
from chalicelib.core.runtime import Runtime

_EPOCH = date(1970, 1, 1)


UNREAD_TODAY = "(p.last_scraped_at is null or p.last_scraped_at < %(day_start)s)"

IN_TODAYS_BUCKET = "mod(p.id, %(rotation_days)s) = %(bucket)s"

# Unread since its bucket's last turn before today, which was 1 to rotation_days days ago.
OVERDUE = """(p.missing_since is null and (
    p.last_scraped_at is null or p.last_scraped_at < %(day_start)s - make_interval(days =>
        1 + mod(%(bucket)s - 1 - mod(p.id, %(rotation_days)s) + %(rotation_days)s,
                %(rotation_days)s)::integer)))"""

# A missing profile leaves the rotation and is tried at longer intervals.
DUE = f"""case when p.missing_since is null then {IN_TODAYS_BUCKET} or {OVERDUE}
    else greatest(p.last_not_found_on, p.failed_job_at::date)
        <= %(today)s - %(missing_retry_days)s::integer end"""

# Needs `priority_ids`. A leader that is missing is tried no more often than any missing profile.
IS_PRIORITY = "(p.missing_since is null and p.id in (select unnest(%(priority_ids)s::bigint[])))"


def parameters(rt: Runtime, platform: str) -> dict[str, Any]:
    """The values that the conditions above need."""
    now, rotation_days = rt.now(), rt.settings.rotation_days(platform)
    return {
        "platform": platform,
        "now": now,
        "today": now.date(),
        "day_start": start_of(now.date()),
        "rotation_days": rotation_days,
        "bucket": (now.date() - _EPOCH).days % rotation_days,
        "missing_retry_days": rt.settings.missing_retry_days,
    }
