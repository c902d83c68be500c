"""Each scheduled command's last good run, against its schedule."""

from datetime import datetime, timedelta
from typing import NamedTuple

from chalicelib.commands.definitions import Command
from chalicelib.commands.table import COMMANDS
from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime

# A run that is still under way counts: a long one is not a silent one.
_LAST_BEAT = """
    select name, (
        select coalesce(ended_at, %(now)s) from command_runs
        where command = name and outcome in ('succeeded', 'running', 'paused')
        order by id desc limit 1)
    from unnest(%(names)s::text[]) name
"""


class Heartbeat(NamedTuple):
    name: str
    command: str
    last_at: datetime | None
    late: bool


def owed_tick(rt: Runtime, command: Command) -> datetime:
    """The latest tick that the command has had enough time to answer."""
    grace = timedelta(minutes=rt.settings.status_schedule_grace_minutes)
    return command.latest_slot(rt.now() - grace)


def heartbeats(rt: Runtime) -> list[Heartbeat]:
    now = rt.now()
    # Ticks from before the installation's first run were never owed.
    first_run = scalar(rt.db, "select started_at from command_runs order by id limit 1") or now
    names = [command.name for command in COMMANDS.values() if command.schedule]
    beats = []
    for name, last_at in rt.db.execute(_LAST_BEAT, {"names": names, "now": now}):
        command = COMMANDS[name]
        late = (last_at or first_run) < owed_tick(rt, command)
        beats.append(Heartbeat(command.heartbeat or name, name, last_at, late))
    return beats
