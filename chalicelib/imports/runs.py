"""Starts an import run from a list, and reads runs' progress."""

from dataclasses import dataclass, field

from psycopg import Cursor
from psycopg.rows import TupleRow

from chalicelib.access.tokens import COMMAND_LINE_USER
from chalicelib.collectors.jobs import lock_queueing
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from chalicelib.core.names import checked_name
from chalicelib.core.runtime import Runtime
from chalicelib.imports import instagram, youtube
from chalicelib.imports.known import REFUSALS
from chalicelib.imports.lists import ProfileList
from chalicelib.imports.tables import BadRow
from chalicelib.platforms.youtube.api.keys import configured_keys
from chalicelib.profiles.links import Link
from chalicelib.profiles.workspaces import ensure_workspace

_RUNS = """
    select run.id, workspace.name as workspace,
        case when finished_at is null then 'running' else 'finished' end as state,
        total, done, failed, total - done - failed - deferred as waiting, deferred,
        run.created_at, finished_at
    from import_runs run join workspaces workspace on workspace.id = workspace_id,
        lateral (select count(*) as deferred from import_items
            where finished_at is null and run_id = run.id and status = 'deferred') items
    where run.id = %(id)s or %(id)s::bigint is null order by run.id desc limit 100
"""

_ITEMS = """
    select line, platform, reference as profile, status, error_code, error_message
    from import_items where run_id = %s and status::text = any(%s) order by line, position
"""


@dataclass
class Outcome:
    """What became of a list. A dry run, or a list with nothing usable, has no run."""

    run_id: int | None = None
    queued: int = 0
    watched: int = 0  # At once, without a scrape.
    duplicates: int = 0
    bad_rows: list[BadRow] = field(default_factory=list)
    lacks_key: bool = False  # It names channels, and YouTube is off.

    @property
    def is_usable(self) -> bool:
        return self.queued + self.watched > 0

    @property
    def summary(self) -> str:
        return (
            f"{f'Import {self.run_id}' if self.run_id else 'Dry run'}: {self.queued} queued,"
            f" {self.watched} watched without a scrape, {self.duplicates} duplicates,"
            f" {len(self.bad_rows)} bad rows."
        )


def import_profiles(
    rt: Runtime,
    profiles: ProfileList,
    workspace: str,
    *,
    sync_videos: bool = False,
    dry_run: bool = False,
    created_by: int = COMMAND_LINE_USER,
) -> Outcome:
    """Store a run with its items and jobs, all or nothing."""
    checked_name(workspace)
    links, unusable = profiles.lines, profiles.bad_rows
    handles = [link.reference for link in links if link.platform == "instagram"]
    channels = [link.reference for link in links if link.platform == "youtube"]
    lacks_key = bool(channels) and not configured_keys(rt)
    with rt.db.transaction():
        if not dry_run:
            lock_queueing(rt)
        known = {
            "instagram": instagram.needing_no_scrape(rt, handles),
            "youtube": youtube.needing_no_scrape(rt, channels),
        }
        refused = [
            BadRow(links[Link(platform, name)], name, REFUSALS[profile.refusal])
            for platform, profiles_of in known.items()
            for name, profile in profiles_of.items()
            if profile.refusal
        ]
        settled = sum(map(len, known.values()))
        outcome = Outcome(
            queued=len(links) - settled,
            watched=settled - len(refused),
            duplicates=profiles.duplicates,
            bad_rows=sorted(unusable + refused),
            lacks_key=lacks_key,
        )
        if not dry_run and outcome.is_usable:
            outcome.run_id = run_id = scalar(
                rt.db,
                "insert into import_runs (workspace_id, created_by, sync_videos, total, failed,"
                " created_at) values (%s, %s, %s, %s, %s, %s) returning id",
                [
                    *(ensure_workspace(rt, workspace), created_by, sync_videos),
                    *(len(links) + len(unusable), len(unusable), rt.now()),
                ],
            )
            _store_items(rt, run_id, links, unusable)
            instagram.dispatch_run(rt, run_id, known["instagram"])
            youtube.dispatch(rt, channels, known["youtube"])
    return outcome


def _store_items(rt: Runtime, run_id: int, links: dict[Link, int], unusable: list[BadRow]) -> None:
    columns = "run_id, position, line, status, platform, reference, error_code, error_message"
    with rt.db.cursor().copy(f"copy import_items ({columns}) from stdin") as copy:
        for position, (link, line) in enumerate(links.items()):
            copy.write_row((run_id, position, line, "waiting", *link, None, None))
        for position, (line, text, reason) in enumerate(unusable, len(links)):
            copy.write_row((run_id, position, line, "failed", None, text, "bad_row", reason))


def latest_runs(rt: Runtime, only: int | None = None) -> Cursor[TupleRow]:
    runs = rt.db.execute(_RUNS, {"id": only})
    if only is not None and not runs.rowcount:
        raise PostboxError(f"There is no import {only}. See `postbox imports:list`.")
    return runs


def items_of(rt: Runtime, run_id: int, statuses: list[str]) -> Cursor[TupleRow]:
    return rt.db.execute(_ITEMS, [run_id, statuses])
