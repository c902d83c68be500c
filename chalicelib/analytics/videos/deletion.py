"""Deletes video data by a rule: diagnosis, confirmation, then a transaction for each batch.

The diagnosis lists the doomed videos in batches, in a temporary table. The cursor names the
channels that the operator agreed to. A resumed run lists what is left of those, and of no others.
"""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import psycopg
from psycopg.sql import SQL

from chalicelib.analytics.videos import steps
from chalicelib.core.database import scalar
from chalicelib.core.plurals import counted
from chalicelib.platforms.youtube.channels.eligibility import video_limits
from chalicelib.platforms.youtube.removal import IdArray
from chalicelib.work.run import Run

log = logging.getLogger(__name__)

_BATCHES_PER_NOTE = 20
_NAMED_CHANNELS = 100

# A channel's videos follow each other, so a batch has few channels to lock.
_PLAN = SQL("""
    create temporary table doomed as
    select row_number() over (order by batch) as number, array_agg(id) as videos,
        array_agg(social_profile_id) as owners, array_agg(distinct social_profile_id) as channels,
        sum(weight)::bigint as weight, sum(files)::bigint as files
    from (
        select *,
            (sum(weight) over (order by social_profile_id, id) - 1)::bigint / %(size)s as batch
        from ({videos}) v
        where %(channels)s::bigint[] is null or social_profile_id = any(%(channels)s)
    ) numbered group by batch
""")

_DIAGNOSIS = """
    select count(*), coalesce(sum(weight), 0)::bigint, coalesce(sum(files), 0)::bigint,
        (select count(distinct id) from doomed, unnest(channels) id),
        (select count(*) from syncing_channels(null, null) c
         where c.pro_enabled is not true and c.id in (select unnest(channels) from doomed))
    from doomed
"""

_LARGEST = """
    select id, concat_ws(' ', title, '(' || coalesce('@' || handle, external_id) || ')'), videos
    from social_profiles join (
        select id, count(*) as videos from doomed, unnest(owners) id
        group by id order by videos desc, id limit %s) largest using (id)
    order by videos desc, id
"""

# The array comes as text, which is quicker than a list to save with each batch.
_CHANNELS = "select array(select distinct unnest(channels) from doomed order by 1)::text"

# These locks make a channel that is switched on wait for the batch, or the batch for it.
_LOCKS = (
    "select from social_profiles where id = any(%(channels)s) order by id for update",
    "select from youtube_video_syncs where social_profile_id = any(%(channels)s)"
    " order by social_profile_id for update",
)

_BATCH = SQL("""
    select v.* from doomed, unnest(videos, owners) v (id, social_profile_id)
    where number = %(number)s
""")

_SIZES = """
    select name, pg_size_pretty(coalesce(
        (select sum(pg_total_relation_size(relid)) from pg_partition_tree(name::regclass)),
        pg_total_relation_size(name::regclass)))
    from unnest(%s::text[]) name
"""


@dataclass(frozen=True)
class Target:
    noun: str  # What is counted.
    tables: tuple[str, ...]
    # Videos with id, social_profile_id, weight (how many units each stands for) and files.
    candidates: str
    delete: Callable[[Run, IdArray], int]  # Takes video ids and returns the units deleted.

    @property
    def unit(self) -> str:
        return f"{self.noun}s"


@dataclass(frozen=True)
class Deletion:
    """`rule` selects the doomed rows of {videos}, a query with id and social_profile_id.

    Its parameters are the video limits and %(channels)s, which is null when all are meant.
    """

    run: Run
    target: Target
    rule: SQL
    batch_size: int

    def carry_out(self, dry_run: bool, yes: bool) -> None:
        run, noun = self.run, self.target.noun
        try:
            batches, total = self._diagnose()
            if dry_run or not total:
                run.console.result("Nothing was deleted.")
                return
            if run.cursor is None:
                run.console.confirm(f"Delete {counted(total, noun)} for good?", yes)
                run.save_cursor(scalar(run.rt.db, _CHANNELS))
            self._delete_batches(batches, total)
        finally:
            with suppress(psycopg.OperationalError):  # A lost connection has dropped it.
                run.rt.db.execute("drop table if exists pg_temp.doomed")
        run.console.result(f"Deleted {counted(run.counts[self.target.unit], noun)}.")
        self._show_sizes("Size after")
        tables = ", ".join(self.target.tables)
        run.console.result(
            f"`VACUUM ANALYZE {tables}` makes the space reusable without blocking anything."
            " VACUUM FULL returns it to the disk, but locks the tables while it runs."
        )

    def _diagnose(self) -> tuple[int, int]:
        rt, say = self.run.rt, self.run.console.result
        with steps.bulk_transaction(rt):
            plan = _PLAN.format(videos=self.rule.format(videos=SQL(self.target.candidates)))
            values = video_limits(rt) | {"size": self.batch_size, "channels": self.run.cursor}
            rt.db.execute(plan, values, prepare=False)
            rt.db.execute("create index on doomed (number); analyze doomed (number)")
            found = rt.db.execute(_DIAGNOSIS).fetchone()
        assert found is not None
        batches, total, files, channels, syncing = found
        with_files = f" and {counted(files, 'thumbnail file')}" if files else ""
        doomed = counted(total, self.target.noun) + with_files
        say(f"To delete: {doomed} of {counted(channels, 'channel')}.")
        for id, name, videos in rt.db.execute(_LARGEST, [_NAMED_CHANNELS]).fetchall():
            say(f"  {name}, profile {id}: {counted(videos, 'video')} affected")
        if channels > _NAMED_CHANNELS:
            say(f"  and {counted(channels - _NAMED_CHANNELS, 'smaller channel')}")
        say(f"Standard channels that still sync and lose data: {syncing:,}.")
        self._show_sizes("Size before")
        return batches, total

    def _delete_batches(self, batches: int, total: int) -> None:
        run, unit, passed = self.run, self.target.unit, 0
        with run.console.progress(f"Deleting {unit}", total) as advance:
            for number in range(1, batches + 1):
                query = "select channels, weight from doomed where number = %s"
                [(channels, weight)] = run.rt.db.execute(query, [number])
                self._delete_batch(number, channels)
                passed += weight
                advance(weight)
                if number % _BATCHES_PER_NOTE == 0:
                    log.info("%s of %s %s done", passed, total, unit)
                if number < batches:
                    run.pause_if_out_of_time()

    def _delete_batch(self, number: int, channels: list[int]) -> None:
        run = self.run
        values = video_limits(run.rt) | {"number": number, "channels": channels}
        still_doomed = SQL("select array(select id from ({}) v)::text").format(
            self.rule.format(videos=_BATCH)
        )
        while True:
            # A worker may lock the same rows in another order. Postgres then rolls one side back.
            with suppress(psycopg.errors.DeadlockDetected), steps.bulk_transaction(run.rt):
                for lock in _LOCKS:
                    run.rt.db.execute(lock, values)
                [(video_ids,)] = run.rt.db.execute(still_doomed, values, prepare=False)
                run.counts[self.target.unit] += self.target.delete(run, video_ids)
                run.save_cursor(run.cursor)  # This saves the counts too.
                return

    def _show_sizes(self, label: str) -> None:
        sizes = self.run.rt.db.execute(_SIZES, [list(self.target.tables)])
        self.run.console.result(f"{label}: {', '.join(f'{name} {size}' for name, size in sizes)}.")
