"""The record of commands' runs."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from pydantic import Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.listing import Query
from chalicelib.core.fields import Model, ShortText

Outcome = Literal["running", "paused", "succeeded", "failed", "crashed", "interrupted"]

_LATEST = """
    select latest.* from unnest(%(commands)s::text[]) name, lateral (
        -- A range on the pair: with a plain "=", the planner may walk back through all runs.
        select * from command_runs
        where (command, id) > (name, 0) and command <= name and id is distinct from %(but_not)s
        order by command desc, id desc limit 1) latest
"""


class RunFilter(Model):
    command: ShortText | None = None


class CommandRun(Model):
    id: int
    command: str
    outcome: Outcome
    slot: datetime | None = Field(description="The schedule's tick; null if started by hand.")
    started_at: datetime
    ended_at: datetime | None
    counts: dict[str, float]
    error: str | None


def list_runs(viewer: Viewer, filters: RunFilter) -> Query[CommandRun]:
    """List recorded runs, the newest first"""
    runs = Query(CommandRun, viewer.rt, "select * from command_runs", "id desc")
    return runs.only(command=filters.command)


def latest_runs(
    viewer: Viewer, commands: Iterable[str], but_not: int | None = None
) -> Query[CommandRun]:
    """The latest run of each command that has had one, leaving out the run `but_not`."""
    values = {"commands": list(commands), "but_not": but_not}
    return Query(CommandRun, viewer.rt, _LATEST, "command", values)
