"""`leaderboards:show` and `social:daily-progress`."""

from datetime import date

from chalicelib.actions import daily
from chalicelib.actions.scope import command_line
from chalicelib.analytics.boards.reading import Place
from chalicelib.analytics.boards.refresh import refresh_is_queued
from chalicelib.commands.printing import looking_up
from chalicelib.core.errors import PostboxError
from chalicelib.core.plurals import counted
from chalicelib.core.refusals import validated
from chalicelib.core.rows import write_rows
from chalicelib.planning.progress import Progress
from chalicelib.work.run import Run


def show_board(
    run: Run, platform: str, metric: str, date: date | None, workspace: str | None, format: str
) -> None:
    choice = {"platform": platform, "metric": metric, "date": date, "workspace": workspace}
    with looking_up(f"workspace {workspace!r}", "workspaces:list"):
        board = daily.find_board(command_line(run.rt), validated(daily.BoardChoice, choice))
    if board is None and date is None:
        raise PostboxError("There is no board yet. Run: postbox dashboard:refresh --force")
    if board is None:
        step = "global-leaderboards" if workspace is None else "leaderboards"
        raise PostboxError(
            f"There is no board for {date}. Run: postbox dashboard:rollup-{step} --date {date}"
        )
    write_rows(run.console.out, format, Place._fields, board.places)
    run.console.note(f"The board of {board.date} has {counted(len(board.places), 'place')}.")
    if date is None and refresh_is_queued(run.rt):
        run.console.note("A rebuild is queued. `postbox dashboard:refresh` runs it now.")


def show_progress(run: Run, workspace: str | None, format: str) -> None:
    with looking_up(f"workspace {workspace!r}", "workspaces:list"):
        rows = daily.todays_progress(command_line(run.rt), workspace, each_workspace=True)
    write_rows(run.console.out, format, Progress._fields, rows)
