"""Reads boards, for the command line and for pages."""

from datetime import date, timedelta
from typing import NamedTuple

from chalicelib.analytics.boards.refresh import refresh_is_queued
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from chalicelib.core.rows import write_rows
from chalicelib.core.runtime import Runtime
from chalicelib.profiles.columns import SHOWN
from chalicelib.profiles.workspaces import chosen_workspace
from chalicelib.work.run import Run


class Place(NamedTuple):
    rank: int
    handle: str  # A channel without one goes by its id.
    title: str | None
    value: int | float
    movement: int | None  # Ranks gained since the day before; None if it was not on that board.
    reading_date: date
    profile_id: int


class Board(NamedTuple):
    date: date
    places: list[Place]


def read_board(
    rt: Runtime,
    platform: str,
    metric: str,
    workspace_id: int | None = None,
    day: date | None = None,
) -> Board | None:
    """The board of that day, by default the newest; None if it has not been built.

    Without a workspace it is the global board, which shows every workspace's profiles.
    """
    values = {"platform": platform, "metric": metric, "workspace": workspace_id, "day": day}
    scope = "workspace_id is null" if workspace_id is None else "workspace_id = %(workspace)s"
    this_board = f"{scope} and platform = %(platform)s and metric = %(metric)s"
    on_day = "" if day is None else "and date = %(day)s"
    day = scalar(rt.db, f"select max(date) from leaderboards where {this_board} {on_day}", values)
    if day is None:
        return None
    # A profile that was blocked, erased or unwatched since the build is gone at once.
    rows = rt.db.execute(
        f"""
        with shown as (
            select date, value, reading_date, p.id, title,
                coalesce(handle, external_id) as handle,
                row_number() over (partition by date order by place) as place
            from (select * from leaderboard_snapshots
                where {this_board} and date in (%(day)s, %(day_before)s)) board
            join social_profiles p on p.id = social_profile_id
            where {SHOWN} and (workspace_id is null or exists (
                select from watchers w
                where w.workspace_id = board.workspace_id and w.social_profile_id = p.id))
        ), ranked as (select *, min(place) over (partition by date, value) as rank from shown)
        select today.rank, today.handle, today.title, today.value, before.rank - today.rank,
            today.reading_date, id
        from ranked today left join (select * from ranked where date < %(day)s) before using (id)
        where today.date = %(day)s order by today.place""",
        values | {"day": day, "day_before": day - timedelta(days=1)},
    )
    places = [
        Place(rank, handle, title, float(value) if value % 1 else int(value), *rest)
        for rank, handle, title, value, *rest in rows
    ]
    return Board(day, places)


def show(
    run: Run, platform: str, metric: str, date: date | None, workspace: str | None, format: str
) -> None:
    rt = run.rt
    workspace_id = chosen_workspace(rt, workspace)
    board = read_board(rt, platform, metric, workspace_id, date)
    if board is None and date is None:
        raise PostboxError("There is no board yet. Run: postbox dashboard:refresh --force")
    if board is None:
        step = "global-leaderboards" if workspace is None else "leaderboards"
        raise PostboxError(
            f"There is no board for {date}. Run: postbox dashboard:rollup-{step} --date {date}"
        )
    write_rows(run.console.out, format, Place._fields, board.places)
    run.console.note(f"The board of {board.date} has {len(board.places)} places.")
    if date is None and refresh_is_queued(rt):
        run.console.note("A rebuild is queued. `postbox dashboard:refresh` runs it now.")
