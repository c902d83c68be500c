"""Leaderboards and today's progress."""

import datetime
from typing import Annotated

from pydantic import AfterValidator, Field

from chalicelib.access.viewers import Viewer
from chalicelib.actions.growth import Estimated, WithinRounding
from chalicelib.actions.listing import Fixed
from chalicelib.actions.scope import workspace_in_sight
from chalicelib.analytics.boards.metrics import METRICS
from chalicelib.analytics.boards.reading import Board, read_board
from chalicelib.core.fields import Model, ShortText
from chalicelib.planning import progress
from chalicelib.profiles.columns import PLATFORMS, Platform


def _known_metric(name: str) -> str:
    if name not in METRICS:
        raise ValueError(f"the metrics are {', '.join(METRICS)}")
    return name


Metric = Annotated[
    str, AfterValidator(_known_metric), Field(json_schema_extra={"enum": [*METRICS]})
]


class InWorkspace(Model):
    workspace: ShortText | None = Field(None, description="By default, all that the token sees.")


class BoardChoice(InWorkspace):
    platform: Platform = "instagram"
    metric: Metric = "followers_count"
    date: datetime.date | None = Field(None, description="The newest board's by default.")


class Place(Model):
    date: datetime.date
    rank: int
    movement: int | None = Field(description="Ranks gained since the day before; null if new.")
    profile_id: int
    handle: str
    title: str | None
    value: int | float
    reading_date: datetime.date
    estimated: Estimated
    within_rounding: WithinRounding


class Progress(Model):
    platform: Platform
    workspace: str | None
    due: int
    done: int
    failed: int
    waiting: int
    estimated_finish: datetime.datetime | None = Field(
        description="With nothing waiting, the last reading's time. Null without a recent reading."
    )
    cancelled: int
    blocked: bool = Field(description="Those that wait cannot be read now, and have no estimate.")


def find_board(viewer: Viewer, choice: BoardChoice) -> Board | None:
    workspace_id = workspace_in_sight(viewer, choice.workspace)
    return read_board(viewer.rt, choice.platform, choice.metric, workspace_id, choice.date)


def list_leaderboard(viewer: Viewer, choice: BoardChoice) -> Fixed[Place]:
    """List a leaderboard's places with their movement. A board that is not built has none"""
    board = find_board(viewer, choice)
    rows = [place._asdict() | {"date": board.date} for place in board.places] if board else []
    return Fixed(Place, rows)


def todays_progress(
    viewer: Viewer, workspace: str | None, each_workspace: bool = False
) -> list[progress.Progress]:
    """The shares of one workspace that has work due, or else the platforms' totals.

    `each_workspace` adds every workspace's share to the totals.
    """
    rt, workspace_id = viewer.rt, workspace_in_sight(viewer, workspace)
    totals = [progress.platform_progress(rt, platform) for platform in PLATFORMS]
    if workspace_id is None and not each_workspace:
        return totals
    shares = [
        row for total in totals for row in progress.workspace_progress(rt, total, workspace_id)
    ]
    return totals + shares if workspace_id is None else shares


def list_progress(viewer: Viewer, filters: InWorkspace) -> Fixed[Progress]:
    """List today's progress by platform, with the estimated finish"""
    workspace = viewer.workspace or filters.workspace
    nothing_due = {name: progress.Progress(name, workspace, 0, 0, 0, 0, None) for name in PLATFORMS}
    due = {row.platform: row for row in todays_progress(viewer, filters.workspace)}
    return Fixed(Progress, [due.get(name, row)._asdict() for name, row in nothing_due.items()])
