"""Work that waits: what, why, since when and until when. Every page and check reads this model."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any, Literal, NamedTuple

from psycopg.types.json import Jsonb
from pydantic import Field

from chalicelib.core.fields import Model
from chalicelib.core.plurals import counted
from chalicelib.core.runtime import Runtime

_PUT_OFF = """
    select kind, waits_for, count(*), min(waiting_since), min(run_at) from tasks
    where waits_for is not null and status <> 'dead' {only} group by kind, waits_for order by 4, 1
"""
_OF_PROFILE = """and (payload @> jsonb_build_object('profile_id', %(profile_id)s::bigint)
    or payload -> 'profile_ids' @> to_jsonb(%(profile_id)s::bigint))"""
_OF_IMPORT = """and payload -> 'references' ?| array(
    select reference from import_items where run_id = %(run_id)s and status < 'done')"""

# Without its `resend_at`, the task is sent anew.
_WAKE = """
    update tasks set run_at = least(run_at, %s), resend_at = null
    where queue = %s and kind = %s and payload = %s and status = 'waiting'
"""

_TASK_NAMES = {
    "update_channels": "Channel readings",
    "import_channels": "Look-ups of imported channels",
    "sync_videos": "Video readings",
    "first_video_sync": "First video syncs",
    "fetch_videos": "Details of new videos",
    "find_related_channels": "Searches for related channels",
}


class Wait(Model):
    what: str
    why: str
    since: datetime | None = None
    until: datetime | None = Field(None, description="The next try. Null if none is in sight.")
    level: Literal["ok", "warning", "failing"] = Field(
        "warning", description="`ok` is a routine wait, and `failing` one that needs an admin."
    )
    code: str = Field(description="The kind of wait, or the kind of the tasks that wait.")
    detail: str | None = Field(None, description="More about the cause, for admins.")
    profile_ids: list[int] = Field(default_factory=list, description="A few that it concerns.")

    @property
    def reason(self) -> str:
        return self.why + (f" The next try is at {_time(self.until)}." if self.until else "")

    def __str__(self) -> str:
        since = f", waiting since {_time(self.since)}" if self.since else ""
        return f"{self.what}{since}: {self.reason} {self.detail or ''}".strip()


class About(NamedTuple):
    """Whose waits are wanted: a profile's, an import's, or with neither, everyone's."""

    profile_id: int | None = None
    run_id: int | None = None


EVERYTHING = About()


def task_name(kind: str) -> str:
    return _TASK_NAMES.get(kind) or kind.replace("_", " ").capitalize()


def task_waits(rt: Runtime, about: About = EVERYTHING) -> list[Wait]:
    """The tasks that were put off, by kind and reason."""
    only = _OF_PROFILE if about.profile_id else _OF_IMPORT if about.run_id else ""
    rows = rt.db.execute(_PUT_OFF.format(only=only), about._asdict())
    return [
        Wait(
            what=f"{task_name(kind)} ({counted(tasks, 'task')})",
            why=why,
            since=since,
            until=max(until, rt.now()),
            code=kind,
        )
        for kind, why, tasks, since, until in rows
    ]


def wake(rt: Runtime, queue: str, kind: str, payload: Mapping[str, Any]) -> bool:
    """Have this task tried now if it is waiting, and return whether it was."""
    return rt.db.execute(_WAKE, [rt.now(), queue, kind, Jsonb(payload)]).rowcount > 0


def _time(time: datetime) -> str:
    return f"{time:%F %H:%M} UTC"
