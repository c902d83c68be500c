"""Who can read Instagram now, and whether jobs wait that nobody can take."""

from datetime import timedelta

from pydantic import Field

from chalicelib.core.fields import Model
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.instagram.api.status import ApiStatus, api_status

NO_READER = "Nothing reads Instagram: connect Meta's API or the browser extension."
_ALL_HELD_BACK = "Nothing reads Instagram: every collector in contact is paused or suspended."
_NOT_RUNNING = (
    "Nothing reads Instagram: Meta's API is set up, but its reader is not running."
    " It runs on the schedules of `postbox serve`."
)

_API_SILENCE = timedelta(minutes=3)  # Its schedule starts it every minute.

_STANDING = """
    select
        count(*) filter (where not is_built_in and paused_at is null and suspended_at is null),
        count(*) filter (where paused_at is not null or suspended_at is not null),
        count(*) filter (where is_built_in and (last_seen_at >= %(api_since)s or (
            select outcome = 'running' from command_runs
            where (command, id) > ('instagram:read', 0) and command <= 'instagram:read'
            order by command desc, id desc limit 1))) > 0,
        (select true from collector_jobs where source = 'instagram' and status = 'queued'
         order by priority desc, position limit 1) is not null,
        (select count(*) from collector_jobs
         where source = 'instagram' and needs_browser_until is not null and finished_at is null)
    from collector_clients where last_seen_at >= %(heard_since)s and is_active_client(id, %(now)s)
"""


class Readers(Model):
    api: ApiStatus
    api_runs: bool = Field(description="Whether anything starts the API's reader.")
    browsers: int = Field(description="Those that are in contact and may lease jobs.")
    held_back: int = Field(description="Collectors in contact that are paused or suspended.")
    has_waiting_jobs: bool
    needing_browser: int = Field(description="Waiting profiles that Meta's API does not show.")

    @property
    def can_read(self) -> bool:
        return self.browsers > 0 or (self.api.can_read and self.api_runs)

    @property
    def why_none(self) -> str:
        if self.held_back:
            return _ALL_HELD_BACK
        return _NOT_RUNNING if self.api.can_read else NO_READER


def readers(rt: Runtime) -> Readers:
    heard_since = rt.now() - timedelta(minutes=rt.settings.status_silent_collector_minutes)
    values = {"heard_since": heard_since, "api_since": rt.now() - _API_SILENCE, "now": rt.now()}
    browsers, held_back, api_runs, has_waiting_jobs, needing_browser = rt.database.fetch(
        _STANDING, values
    )
    return Readers(
        api=api_status(rt),
        api_runs=api_runs,
        browsers=browsers,
        held_back=held_back,
        has_waiting_jobs=has_waiting_jobs,
        needing_browser=needing_browser,
    )
