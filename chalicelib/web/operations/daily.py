"""Leaderboards and today's progress."""

import datetime
from typing import Annotated

from pydantic import AfterValidator, Field

from chalicelib.access.viewers import Viewer
from chalicelib.analytics.boards.metrics import METRICS
from chalicelib.analytics.boards.reading import read_board
from chalicelib.core.fields import Model, ShortText
from chalicelib.planning import progress
from chalicelib.profiles.columns import PLATFORMS, Platform
from chalicelib.web.operations.listing import Fixed
from chalicelib.web.operations.scope import workspace_in_sight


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


def list_leaderboard(viewer: Viewer, given: BoardChoice) -> Fixed[Place]:
    """List a leaderboard's places with their movement. A board that is not built has none"""
    workspace_id = workspace_in_sight(viewer, given.workspace)
    board = read_board(viewer.rt, given.platform, given.metric, workspace_id, given.date)
    rows = [place._asdict() | {"date": board.date} for place in board.places] if board else []
    return Fixed(Place, rows)


def list_progress(viewer: Viewer, given: InWorkspace) -> Fixed[Progress]:
    """List today's progress by platform, with the estimated finish"""
    rt, workspace_id = viewer.rt, workspace_in_sight(viewer, given.workspace)
    rows = [progress.platform_progress(rt, platform) for platform in PLATFORMS]
    for place, whole in enumerate(rows if workspace_id else ()):
        nothing_due = progress.Progress(
            whole.platform, viewer.workspace or given.workspace, 0, 0, 0, 0, None
        )
        rows[place] = next(iter(progress.workspace_progress(rt, whole, workspace_id)), nothing_due)
    return Fixed(Progress, [row._asdict() for row in rows])
