"""Takes back what was dated in the future, which would hold all work up until that time came."""

from chalicelib.access import old_rows as access
from chalicelib.actions.fault_checks import CLOCK_BEHIND, CLOCK_CORRECTED, clock_is_behind
from chalicelib.analytics import old_rows as analytics
from chalicelib.collectors import old_rows as collectors
from chalicelib.core.database import lock_until_commit
from chalicelib.core.runtime import Runtime
from chalicelib.imports import old_rows as imports
from chalicelib.planning import old_rows as planning
from chalicelib.platforms.instagram import old_rows as instagram
from chalicelib.platforms.youtube import old_rows as youtube
from chalicelib.profiles import old_rows as profiles
from chalicelib.work import old_rows as work
from chalicelib.work.alerts import clear_alert, raise_alert
from chalicelib.work.clock_jumps import Jump, find_jump
from chalicelib.work.run import Run

_OWNERS = (access, collectors, profiles, instagram, youtube, imports, analytics, planning, work)

# The hourly check raised these for what seemed overdue. It raises again what really is.
_FALSE_ALARMS = """
    select key from alerts where cleared_at is null and key ^@ 'status:' and started_at >= %s
"""


def repair(rt: Runtime) -> None:
    with rt.db.transaction():
        lock_until_commit(rt.db, "clock")
        if (jump := find_jump(rt)) is None:
            return
        if jump.was_brief:
            _take_back(rt, jump)
        else:
            raise_alert(rt, CLOCK_BEHIND, "critical", clock_is_behind(jump))


def accept(run: Run, yes: bool) -> None:
    rt = run.rt
    if (jump := find_jump(rt)) is None:
        run.console.result("No run is dated in the future, so there is nothing to take back.")
        return
    run.console.confirm(
        f"It is {jump.now:%F %H:%M} UTC, but runs are recorded up to {jump.last:%F %H:%M}. Void the"
        " profiles' readings of later days, and delete those days' boards and video readings?",
        yes,
    )
    with rt.db.transaction():
        lock_until_commit(rt.db, "clock")
        if jump := find_jump(rt):
            _take_back(rt, jump)
    run.console.result("Taken back. The schedules go on within a minute.")


def _take_back(rt: Runtime, jump: Jump) -> None:
    for (key,) in rt.db.execute(_FALSE_ALARMS, [jump.first]).fetchall():
        clear_alert(rt, key)
    for owner in _OWNERS:
        owner.take_back(rt, jump)
    clear_alert(rt, CLOCK_BEHIND)
    message = (
        f"The clock was ahead, at {jump.last:%F %H:%M} UTC. What was dated then has been taken"
        " back, and the schedules go on."
    )
    raise_alert(rt, CLOCK_CORRECTED, "warning", message)
