"""Who can read Instagram now, and whether jobs wait that nobody can take."""

from datetime import timedelta

from pydantic import Field

from chalicelib.core.fields import Model
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.instagram.api.status import ApiStatus, api_status

NO_READER = "Nothing reads Instagram: connect Meta's API or the browser extension."

_STANDING = """
    select
        (select count(*) from collector_clients
         where not is_built_in and last_seen_at >= %(heard_since)s and is_active_client(id, %(now)s)
           and paused_at is null and suspended_at is null),
        (select true from collector_jobs where source = 'instagram' and status = 'queued'
         order by priority desc, position limit 1) is not null,
        (select count(*) from collector_jobs
         where source = 'instagram' and needs_browser_until is not null and finished_at is null)
"""


class Readers(Model):
    api: ApiStatus
    browsers: int = Field(description="Those that are in contact and may lease jobs.")
    has_waiting_jobs: bool
    needing_browser: int = Field(description="Waiting profiles that Meta's API does not show.")

    @property
    def can_read(self) -> bool:
        return self.browsers > 0 or self.api.can_read

    @property
    def lacks_browser(self) -> bool:
        return self.needing_browser > 0 and not self.browsers


def readers(rt: Runtime) -> Readers:
    heard_since = rt.now() - timedelta(minutes=rt.settings.status_silent_collector_minutes)
    values = {"heard_since": heard_since, "now": rt.now()}
    ((browsers, has_waiting_jobs, needing_browser),) = rt.db.execute(_STANDING, values)
    return Readers(
        api=api_status(rt),
        browsers=browsers,
        has_waiting_jobs=has_waiting_jobs,
        needing_browser=needing_browser,
    )
