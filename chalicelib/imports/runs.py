"""Starts an import run from a list, and reads runs' progress."""

from collections import defaultdict
from dataclasses import dataclass, field

from chalicelib.access.tokens import COMMAND_LINE_USER
from chalicelib.collectors.jobs import lock_queueing
from chalicelib.core.database import scalar
from chalicelib.core.names import checked_name
from chalicelib.core.runtime import Runtime
from chalicelib.imports import items
from chalicelib.imports.lists import ProfileList
from chalicelib.imports.tables import BadRow
from chalicelib.platforms.interface import ImportRun
from chalicelib.platforms.links import Link
from chalicelib.platforms.registry import PLATFORMS
from chalicelib.profiles.known import REFUSALS
from chalicelib.profiles.workspaces import ensure_workspace

_CREATE_RUN = """
    insert into import_runs (workspace_id, created_by, sync_videos, total, failed, created_at)
    values (%s, %s, %s, %s, %s, %s) returning id
"""


@dataclass
class Outcome:
    """What became of a list. A dry run, or a list with nothing usable, has no run."""

    run_id: int | None = None
    queued: int = 0
    watched: int = 0  # At once, without a scrape.
    duplicates: int = 0
    bad_rows: list[BadRow] = field(default_factory=list)

    @property
    def is_usable(self) -> bool:
        return self.queued + self.watched > 0

    @property
    def summary(self) -> str:
        subject = f"Import {self.run_id}" if self.run_id else "Dry run"
        return (
            f"{subject}: {self.queued} queued,"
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
    references: dict[str, list[str]] = defaultdict(list)
    for platform, reference in links:
        references[platform].append(reference)
    reads = {platform: PLATFORMS[platform].reads(rt) for platform in references}
    with rt.db.transaction():
        if not dry_run:
            lock_queueing(rt)
        known = {platform: reads[platform].known(references[platform]) for platform in reads}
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
        )
        if not dry_run and outcome.is_usable:
            workspace_id, total = ensure_workspace(rt, workspace), len(links) + len(unusable)
            values = [workspace_id, created_by, sync_videos, total, len(unusable), rt.now()]
            run = ImportRun(scalar(rt.db, _CREATE_RUN, values), workspace_id, created_by)
            outcome.run_id = run.run_id
            _store_items(rt, run.run_id, links, unusable)
            # Every job is locked before any item is settled.
            for platform in references:
                items.dispatch(rt, platform, run, references[platform], known[platform])
            for platform in references:
                items.settle_known(rt, platform, known[platform])
    return outcome


def _store_items(rt: Runtime, run_id: int, links: dict[Link, int], unusable: list[BadRow]) -> None:
    columns = "run_id, position, line, status, platform, reference, error_code, error_message"
    with rt.db.cursor().copy(f"copy import_items ({columns}) from stdin") as copy:
        for position, (link, line) in enumerate(links.items()):
            copy.write_row((run_id, position, line, "waiting", *link, None, None))
        for position, (line, text, reason) in enumerate(unusable, len(links)):
            copy.write_row((run_id, position, line, "failed", None, text, "bad_row", reason))
