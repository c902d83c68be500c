"""Which due tasks no worker has been told of. `resend_at` is set while a message is on its way."""

from collections.abc import Iterable

from chalicelib.core.runtime import Runtime

_COUNT_UNSENT = """
    select name, count(*) from unnest(%s::text[]) name, lateral (
        select from tasks
        where queue = name and status = 'waiting' and resend_at is null and run_at <= %s
        limit %s) due
    group by name
"""

# The wait grows with the task's age, so that a long backlog is not sent over and over.
_MARK_SENT = """
    with unsent as materialized (
        select id from tasks
        where queue = %(queue)s and status = 'waiting' and resend_at is null and run_at <= %(now)s
          and (%(retries)s or started_at is null)
        order by run_at, id
        limit least(%(limit)s, greatest(0, %(max_in_flight)s - (
            select count(*) from tasks where queue = %(queue)s and resend_at is not null)))
        for update skip locked
    )
    update tasks set resend_at = %(now)s + least(
        greatest(%(now)s - run_at, make_interval(secs => %(seconds)s)), interval '6 hours')
    from unsent where tasks.id = unsent.id returning tasks.id
"""


def count_unsent(rt: Runtime, queues: Iterable[str], at_most: int) -> dict[str, int]:
    """By queue, leaving out those that have none."""
    return dict(rt.db.execute(_COUNT_UNSENT, [list(queues), rt.now(), at_most]).fetchall())


def mark_sent(rt: Runtime, queue: str, limit: int, seconds: int, retries: bool) -> list[int]:
    """Return the ids to send now. Their messages get at least `seconds` to arrive.

    Marking comes before sending, so a crash in between only delays the tasks.
    """
    values = {
        "queue": queue,
        "limit": limit,
        "seconds": seconds,
        "retries": retries,
        "max_in_flight": rt.settings.queue_max_in_flight,
        "now": rt.now(),
    }
    return sorted(task_id for (task_id,) in rt.db.execute(_MARK_SENT, values))


def mark_unsent(rt: Runtime, task_ids: list[int]) -> None:
    rt.db.execute("update tasks set resend_at = null where id = any(%s)", [task_ids])


def forget_overdue_messages(rt: Runtime) -> None:
    rt.db.execute("update tasks set resend_at = null where resend_at <= %s", [rt.now()])


def forget_all_messages(rt: Runtime) -> None:
    rt.db.execute("update tasks set resend_at = null where resend_at is not null")
