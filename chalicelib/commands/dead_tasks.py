"""`tasks:dead`, `tasks:retry` and `tasks:discard`."""

from collections import Counter
from collections.abc import Sequence

from chalicelib.actions import dead_tasks
from chalicelib.actions.scope import command_line
from chalicelib.commands.printing import print_rows
from chalicelib.core.plurals import counted
from chalicelib.work.run import Run


def list_dead(run: Run, queue: str | None, id: Sequence[int], format: str) -> None:
    listing = dead_tasks.selected(command_line(run.rt), queue, id)
    print_rows(run, format, listing.ordered_by("id"), listing.fields)


def retry(run: Run, queue: str | None, id: Sequence[int]) -> None:
    done = dead_tasks.retry(command_line(run.rt), queue, id)
    run.counts["retried"] = done.tasks
    run.console.result(done.message)


def discard(run: Run, queue: str | None, id: Sequence[int], yes: bool) -> None:
    viewer = command_line(run.rt)
    # Only the tasks that the question is about go, not those that die meanwhile.
    if not id and (chosen := dead_tasks.selected(viewer, queue, []).pick(["id", "kind"])):
        for kind, tasks in Counter(kind for _, kind in chosen).most_common():
            run.console.result(f"To delete: {counted(tasks, 'dead task')} of the kind {kind}.")
        run.console.confirm(f"Delete {counted(len(chosen), 'dead task')} for good?", yes)
        id = [task for task, _ in chosen]
    if not id:
        run.console.result("No task is dead." if queue is None else f"No task on {queue} is dead.")
        return
    done = dead_tasks.discard(viewer, queue, id)
    run.counts["discarded"] = done.tasks
    run.console.result(done.message)
