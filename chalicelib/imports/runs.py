"""Stores a list: a run with an item for each account, their jobs, and the rows' creators."""

from collections import defaultdict

from chalicelib.access.tokens import COMMAND_LINE_USER
from chalicelib.analytics.boards.refresh import request_refresh
from chalicelib.collectors.jobs import lock_queueing
from chalicelib.core.database import again_after_deadlock, scalar
from chalicelib.core.errors import PostboxError
from chalicelib.core.names import checked_name
from chalicelib.core.runtime import Runtime
from chalicelib.imports import items, joining, leaving, row_creators
from chalicelib.imports.entries import ProfileList
from chalicelib.imports.matching import Cell, Matches
from chalicelib.imports.outcomes import Leaver, Outcome
from chalicelib.imports.row_creators import Changes
from chalicelib.imports.tables import BadRow
from chalicelib.platforms.interface import ImportRun
from chalicelib.platforms.links import Link, Unusable
from chalicelib.profiles import creators, watchers
from chalicelib.profiles.workspaces import ensure_workspace

__all__ = ["Outcome", "import_profiles"]

_CREATE_RUN = """
    insert into import_runs (workspace_id, created_by, sync_videos, total, failed, created_at)
    values (%s, %s, %s, %s, %s, %s) returning id
"""

_COPY_ITEMS = """
    copy import_items (run_id, position, line, workspace_id, status, platform, reference,
        error_code, error_message, creator_id, joined) from stdin
"""

_LEFT = "A later list no longer had it."


@again_after_deadlock
def import_profiles(
    rt: Runtime,
    profiles: ProfileList,
    workspace: str,
    *,
    sync_videos: bool = False,
    dry_run: bool = False,
    created_by: int = COMMAND_LINE_USER,
    sync: bool = False,
    leaving_digest: str | None = None,
) -> Outcome:
    """Store a list, all or nothing. `workspace` is that of the rows that name none.

    `sync` also takes whoever the list lacks out of the workspaces that it fills. Show a dry run's
    `leaving` first, and pass its `leaving_digest`: if others would leave by now, nothing is stored.
    """
    checked_name(workspace)
    with rt.db.transaction():
        if not dry_run:
            lock_queueing(rt)
        matches = Matches(rt, profiles, workspace)
        outcome = _count(matches)
        unlisted = []
        for roster in matches.rosters if sync else ():
            accounts, notes = roster.unlisted()
            unlisted += [(roster.name, account) for account in accounts]
            outcome.notes += notes
        if 0 < (unplaced := sum(not e.workspace for e in profiles.entries)) < len(profiles.entries):
            outcome.notes.append(f"Rows that name no workspace go into {workspace}: {unplaced:,}.")
        outcome.leaving = sorted(Leaver(name, account.url) for name, account in unlisted)
        if sync and leaving_digest not in (None, outcome.leaving_digest):
            raise PostboxError("Nothing was imported: who would leave has changed. Look again.")
        for roster in matches.rosters:
            if not roster.id:
                outcome.notes.append(f"The workspace {roster.name} is new.")
                roster.id = 0 if dry_run else ensure_workspace(rt, roster.name)
        changes = [
            row_creators.work_out(rt, profiles, each, len(matches.rosters) == 1, dry_run)
            for each in matches.rosters
        ]
        outcome.notes += _describe(changes)
        if dry_run or not outcome.is_usable:
            return outcome

        creators.insert(rt, [creator for each in changes for creator in each.new])
        outcome.run_id = _store_run(rt, matches, created_by, sync_videos)
        # Every job and profile is locked before any item is settled.
        _dispatch(rt, matches, outcome.run_id, created_by)
        gone = [account for _, account in unlisted]
        if gone:
            leaving.stop_reads(rt, gone, _LEFT)
        _settle(rt, matches, changes)
        if gone:
            leaving.take_out(rt, gone, _LEFT)
    return outcome


def _count(matches: Matches) -> Outcome:
    outcome = Outcome()
    for cell in matches.cells:
        account = cell.account
        if isinstance(account, Unusable):
            outcome.bad_rows.append(BadRow.of(cell.line, *account))
        elif cell.repeats is not None:
            outcome.repeated.append(BadRow(cell.line, account.reference, _why_repeated(cell)))
        elif cell.refusal:
            outcome.bad_rows.append(BadRow(cell.line, account.reference, cell.refusal))
        elif account.reference in matches.known[account.platform]:
            outcome.watched += 1
        else:
            outcome.queued += 1
    outcome.duplicates = len(outcome.repeated)
    return outcome


def _why_repeated(cell: Cell) -> str:
    return f"row {cell.repeats} has this account already, and it stays as that row has it"


def _describe(changes: list[Changes]) -> list[str]:
    notes = [note for each in changes for note in each.notes]
    columns = (column for each in changes for column in each.columns if not column.stored)
    if new_fields := dict.fromkeys(f"{column.name} ({column.kind})" for column in columns):
        notes.append(f"New fields, private until they are shared: {', '.join(new_fields)}.")
    new, updated = sum(len(c.new) for c in changes), sum(len(c.updated) for c in changes)
    if new or updated:
        notes.append(f"Creators: {new:,} new, {updated:,} updated.")
    if cleared := sum(each.cleared for each in changes):
        notes.append(f"Stored values that an empty cell clears: {cleared:,}.")
    return notes


def _store_run(rt: Runtime, matches: Matches, created_by: int, sync_videos: bool) -> int:
    cells, rosters = matches.cells, matches.rosters
    total = sum(cell.repeats is None for cell in cells)
    failed = total - sum(len(row.cells) for roster in rosters for row in roster.rows)
    workspace_id = rosters[0].id if len(rosters) == 1 else None
    values = [workspace_id, created_by, sync_videos, total, failed, rt.now()]
    run_id: int = scalar(rt.db, _CREATE_RUN, values)
    with rt.db.cursor().copy(_COPY_ITEMS) as copy:
        for position, cell in enumerate(cells):
            its_workspace = (cell.roster.id or None) if cell.roster else None
            copy.write_row((run_id, position, cell.line, its_workspace, *_item(matches, cell)))
    return run_id


def _item(matches: Matches, cell: Cell) -> tuple[object, ...]:
    """The columns from `status` on."""
    account = cell.account
    if isinstance(account, Unusable):
        _, text, reason = BadRow.of(cell.line, *account)
        return "failed", None, text, "bad_row", reason, None, False
    if cell.repeats is not None:
        return "duplicate", *account, "duplicate", _why_repeated(cell), None, False
    if cell.refusal:
        code = matches.known[account.platform][account.reference].refusal
        return "failed", *account, code, cell.refusal, None, False
    creator_id = cell.creator.id if cell.creator else None
    return "waiting", *account, None, None, creator_id, cell.profile_id is not None


def _dispatch(rt: Runtime, matches: Matches, run_id: int, created_by: int) -> None:
    """An account that several workspaces get is read once, for the first."""
    asked: set[Link] = set()
    for roster in matches.rosters:
        references: dict[str, list[str]] = defaultdict(list)
        for row in roster.rows:
            for cell in row.cells:
                if isinstance(link := cell.account, Link) and link not in asked:
                    asked.add(link)
                    references[link.platform].append(link.reference)
        for platform, names in references.items():
            known = matches.known[platform]
            its_known = {name: known[name] for name in names if name in known}
            items.dispatch(rt, platform, ImportRun(run_id, roster.id, created_by), names, its_known)


def _settle(rt: Runtime, matches: Matches, changes: list[Changes]) -> None:
    """A stored profile is watched at once, even if its item waits for a fresh reading."""
    cells = [cell for roster in matches.rosters for row in roster.rows for cell in row.cells]
    stored = [cell.profile_id for cell in cells if cell.profile_id]
    watchers.resume_tracking(rt, stored)
    items.lock_settling(rt)
    creators.update(rt, [creator for each in changes for creator in each.updated])
    for roster in matches.rosters:
        joining.join(rt, roster)
    for platform, known in matches.known.items():
        items.settle_known(rt, platform, known)
    if stored:
        request_refresh(rt, "watchers_joined")
