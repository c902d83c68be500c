"""What waits: in the whole installation, for a profile, or for an import."""

from datetime import datetime
from typing import Any

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Fixed, Query
from chalicelib.actions.models import Id
from chalicelib.actions.profiles import find_profile
from chalicelib.actions.status import Verdict, verdict_on
from chalicelib.core.fields import Model
from chalicelib.core.plurals import counted
from chalicelib.core.runtime import Runtime
from chalicelib.platforms.registry import PLATFORMS
from chalicelib.work.waits import EVERYTHING, About, Wait, task_waits

_HELD = """
    select last_scraped_at is null, count(*), min(set_aside_at), (array_agg(p.id order by p.id))[:5]
    from set_aside_readings join social_profiles p on p.id = social_profile_id
    where state = 'held' and is_visible(p)
      and (%(profile_id)s::bigint is null or p.id = %(profile_id)s)
      and (%(run_id)s::bigint is null or last_scraped_at is null and (platform, handle) in (
          select platform, reference from import_items where run_id = %(run_id)s))
    group by 1 order by 1 desc
"""
_WHY_HELD = "The figures are doubtful. Another reading must confirm them, or an admin decide."

_TASKS = """
    select id, queue, kind, payload, tries, error, run_at as until, waits_for as why,
        coalesce(waiting_since, created_at) as since
    from tasks where status = 'waiting'
"""


class WaitFilter(Model):
    profile_id: Id | None = None
    import_id: Id | None = None


class WaitingTaskFilter(Model):
    put_off: bool = Field(False, description="Leave out those that are merely in line.")


class WaitingTask(Model):
    id: int
    queue: str
    kind: str
    payload: dict[str, Any]
    why: str | None = Field(description="Null if it is merely in line for a worker.")
    since: datetime
    until: datetime = Field(description="It does not start before this.")
    tries: int
    error: str | None


def list_waits(viewer: Viewer, filters: WaitFilter) -> Fixed[Wait]:
    """List the work that waits: what, why, since when and until when"""
    found = waits(viewer, About(filters.profile_id, filters.import_id))
    return Fixed(Wait, [vars(wait) for wait in found])


def waits(viewer: Viewer, about: About = EVERYTHING) -> list[Wait]:
    """The worst come first. Only admins are told the details."""
    rt = viewer.rt
    names = [find_profile(viewer, about.profile_id).platform] if about.profile_id else PLATFORMS
    found = [wait for name in names for wait in PLATFORMS[name].reads(rt).waits(about)]
    found += _common_waits(rt, about)
    if not viewer.is_admin:
        found = [wait.model_copy(update={"detail": None}) for wait in found]
    return sorted(found, key=lambda wait: ("failing", "warning", "ok").index(wait.level))


def list_waiting_tasks(viewer: Viewer, filters: WaitingTaskFilter) -> Query[WaitingTask]:
    """List the tasks that wait, the oldest first"""
    tasks = Query(WaitingTask, viewer.rt, _TASKS, "id")
    return tasks.where("why is not null") if filters.put_off else tasks


def check_waiting_work(rt: Runtime) -> Verdict:
    return verdict_on(_common_waits(rt, EVERYTHING), "No task is put off, and no reading held.")


def _common_waits(rt: Runtime, about: About) -> list[Wait]:
    held = [
        Wait(
            what=counted(readings, "held first reading" if is_first else "held reading"),
            why=_WHY_HELD,
            since=since,
            level="warning" if is_first else "ok",  # Without one, a profile has nothing to show.
            code="held",
            profile_ids=ids,
        )
        for is_first, readings, since, ids in rt.db.execute(_HELD, about._asdict())
    ]
    return task_waits(rt, about) + held
