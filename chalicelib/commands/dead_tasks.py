"""`tasks:dead`, `tasks:retry` and `tasks:discard`."""

from collections.abc import Sequence

from chalicelib.actions import dead_tasks
from chalicelib.actions.scope import command_line
from chalicelib.commands.printing import print_rows
from chalicelib.work.run import Run


def list_dead(run: Run, queue: str | None, id: Sequence[int], format: str) -> None:
    listing = dead_tasks.selected(command_line(run.rt), queue, id)
    print_rows(run, format, listing.ordered_by("id"), listing.fields)


def retry(run: Run, queue: str | None, id: Sequence[int]) -> None:
    done = dead_tasks.retry(command_line(run.rt), queue, id)
    run.counts["retried"] = done.tasks
    run.console.result(done.message)


def discard(run: Run, queue: str | None, id: Sequence[int]) -> None:
    done = dead_tasks.discard(command_line(run.rt), queue, id)
    run.counts["discarded"] = done.tasks
    run.console.result(done.message)
