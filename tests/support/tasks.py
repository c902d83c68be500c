from chalicelib.commands.worker import run_task
from chalicelib.work.queues import QUEUES


def drain_tasks(rt, queue=None):
    """Run due tasks through the worker, without SQS, until none is left. Return how many ran."""
    due = (
        "select id, queue from tasks where status = 'waiting' and run_at <= %s"
        " and queue = coalesce(%s, queue) order by id"
    )
    total = 0
    while tasks := rt.db.execute(due, [rt.now(), queue]).fetchall():
        for task_id, name in tasks:
            run_task(rt, QUEUES[name], task_id)
        total += len(tasks)
        assert total < 100_000, "tasks keep coming"
    return total
