"""The import commands: each reads a file, hands it to its importer and prints the outcome."""

import gc
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, BinaryIO

from chalicelib.actions import importing, imports
from chalicelib.actions.scope import command_line
from chalicelib.commands.printing import looking_up, print_rows
from chalicelib.core.errors import PostboxError
from chalicelib.core.refusals import validated
from chalicelib.core.rows import write_rows
from chalicelib.imports import backfill, tokens
from chalicelib.imports.choices import parse_columns
from chalicelib.imports.files import open_table
from chalicelib.imports.history import history_columns, read_history
from chalicelib.imports.lists import Layout, Unclear, read_list
from chalicelib.imports.outcomes import Outcome
from chalicelib.imports.sanctum import read_tokens
from chalicelib.imports.tables import BadRow
from chalicelib.work.run import Run

_PROGRESS = ("workspace", "state", "total", "done", "failed", "waiting", "deferred")
_HAS_A_PROBLEM = """(status in ('failed', 'deferred')
    or status = 'waiting' and exists (select from browser_need(platform, reference)))"""
_NOTHING_USABLE = "The file has no usable row. Nothing was imported."


def import_watchers(
    run: Run, file: BinaryIO, column: tuple[str, ...], yes: bool, **options: Any
) -> None:
    new = validated(importing.NewImport, options | {"columns": parse_columns(column)})
    viewer = command_line(run.rt)
    try:
        with run.console.progress("Reading"), _without_collecting():
            profiles, layout = read_list(file.read(), new.choices())
    except Unclear as doubt:
        _tell(run, _samples(doubt.layout))
        raise PostboxError(f"{doubt} For example: --column HEADING=instagram") from None
    _tell(run, layout.describe())

    def store() -> Outcome:
        with run.console.progress(f"Storing {len(profiles.entries):,} rows"), _without_collecting():
            return importing.start_import(viewer, profiles, layout, new)

    outcome = store()
    run.counts["bad_rows"] += len(outcome.bad_rows)
    _tell(run, map(_about, sorted(outcome.bad_rows + outcome.repeated, key=lambda row: row.line)))
    if not outcome.is_usable:
        raise PostboxError(_NOTHING_USABLE)
    _tell(run, outcome.notes)
    if outcome.leaving:
        write_rows(run.console.out, "table", ("workspace", "leaves"), outcome.leaving)
        if not new.dry_run:
            run.console.confirm(f"{importing.about_leaving(outcome)} Go ahead?", yes)
            new.confirm = outcome.leaving_digest
            outcome = store()
        run.counts["leaving"] = len(outcome.leaving)
        run.console.result(importing.about_leaving(outcome))
    run.counts.update(queued=outcome.queued, watched=outcome.watched, duplicates=outcome.duplicates)
    run.console.result(outcome.summary)
    if outcome.queued and outcome.run_id:
        run.console.note(f"The rest runs in the background: postbox imports:show {outcome.run_id}")
    _tell(run, importing.reasons_to_wait(viewer, profiles))


def import_metrics(
    run: Run,
    file: BinaryIO,
    workspace: str,
    platform: str | None,
    column: tuple[str, ...],
    sheet: str | None,
    encoding: str | None,
    date_order: str | None,
    replace: bool,
    dry_run: bool,
) -> None:
    table = open_table(file.read(), sheet, encoding)
    try:
        columns = history_columns(table, parse_columns(column))
        run.console.note(columns.describe())
        rows = read_history(columns, run.rt.today(), platform, date_order)
        with run.console.progress("Storing"):
            outcome = backfill.import_history(
                run.rt,
                rows,
                workspace,
                partial(_report, run),
                replace,
                dry_run,
                report_held=lambda row: run.console.note(_about(row)),
            )
    finally:
        _tell(run, table.notes)
    if not outcome.profiles:
        raise PostboxError(_NOTHING_USABLE)
    run.counts.update(vars(outcome))
    run.console.result(
        f"{'Dry run: ' if dry_run else ''}{outcome.stored} readings stored,"
        f" {outcome.unchanged} already known, {outcome.watched} profiles watched,"
        f" {run.counts['bad_rows']} bad rows."
    )
    if outcome.held:
        fate = "would be" if dry_run else "are"
        run.console.note(f"{outcome.held} readings {fate} set aside: postbox readings:held")
    if outcome.differing:
        fate = "They were replaced." if replace else "They were kept; --replace takes the file's."
        fate = fate.replace("were", "would be") if dry_run else fate
        run.console.note(f"{outcome.differing} days were stored with other counts. {fate}")


def import_tokens(run: Run, file: BinaryIO, encoding: str | None, date_order: str | None) -> None:
    table = open_table(file.read(), None, encoding)
    found = read_tokens(table, date_order)
    _tell(run, table.notes)
    outcome = tokens.import_tokens(run.rt, found.tokens)
    for row in sorted(found.bad_rows + outcome.bad_rows):
        _report(run, row)
    if not outcome.added and not outcome.present:
        raise PostboxError(_NOTHING_USABLE)
    for token in outcome.added:
        if token.foreign_owner:
            run.console.note(
                f"Token {token.id} belonged to {token.foreign_owner}. It is now a collector token."
            )
    for column in found.absent_limits:
        run.console.note(f"The file has no column {column}, so no token got one.")
    run.counts.update(added=len(outcome.added), present=outcome.present)
    run.console.result(
        f"{len(outcome.added)} tokens imported, {outcome.present} already here,"
        f" {run.counts['bad_rows']} bad rows."
    )


def list_imports(run: Run, format: str) -> None:
    columns = ("id", *_PROGRESS, "created_at", "finished_at")
    print_rows(run, format, imports.list_imports(command_line(run.rt)), columns, limit=100)


def show_import(run: Run, id: int, all: bool, format: str) -> None:
    viewer = command_line(run.rt)
    with looking_up(f"import {id}", "imports:list"):
        items = imports.list_import_items(viewer, id, imports.ItemFilter())
    (progress,) = imports.list_imports(viewer).only(id=id).pick(_PROGRESS)
    workspace, state, total, done, failed, waiting, deferred = progress
    run.console.note(
        f"Import {id} into {workspace or 'several workspaces'} is {state}:"
        f" {done} of {total} done, {failed} failed, {waiting} waiting, {deferred} deferred."
    )
    if all:
        _tell(run, imports.show_import(viewer, id).notes)
    else:
        items = items.where(_HAS_A_PROBLEM)
    outcome = ("status", "error_code", "error_message")
    rows = items.ordered_by("line, position").pick(("line", "platform", "reference", *outcome))
    write_rows(run.console.out, format, ("line", "platform", "profile", *outcome), rows)


@contextmanager
def _without_collecting() -> Iterator[None]:
    """A large list makes millions of objects, none of them garbage, which Python would rescan."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def _samples(layout: Layout) -> Iterator[str]:
    for _, columns in layout.blocks[:5]:
        for column in columns:
            yield f"Column {column.label}: {', '.join(cell[:40] for cell in column.cells[:3])}"
    yield from layout.remarks()


def _tell(run: Run, notes: Iterable[str]) -> None:
    for note in notes:
        run.console.note(note)


def _about(row: BadRow) -> str:
    return f"Line {row.line}: {row.reason}: {row.text}"


def _report(run: Run, row: BadRow) -> None:
    run.counts["bad_rows"] += 1
    run.console.note(_about(row))
