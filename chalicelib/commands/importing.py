"""The import commands: each reads a file, hands it to its importer and prints the outcome."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO

from chalicelib.actions import imports
from chalicelib.actions.scope import command_line
from chalicelib.commands.printing import looking_up, print_rows
from chalicelib.core.errors import PostboxError
from chalicelib.core.refusals import validated
from chalicelib.core.rows import write_rows
from chalicelib.imports import backfill, tokens
from chalicelib.imports.history import read_history
from chalicelib.imports.lists import read_list
from chalicelib.imports.sanctum import read_tokens
from chalicelib.imports.subscriptions import unpacked
from chalicelib.imports.tables import BadRow, text_lines
from chalicelib.work.run import Run

_LINES_A_STEP = 1000
_PROGRESS = ("workspace", "state", "total", "done", "failed", "waiting", "deferred")
_HAS_A_PROBLEM = """(status in ('failed', 'deferred')
    or status = 'waiting' and exists (select from browser_need(platform, reference)))"""
_NOTHING_USABLE = "The file has no usable row. Nothing was imported."


def import_watchers(
    run: Run, file: BinaryIO, workspace: str, platform: str | None, sync_videos: bool, dry_run: bool
) -> None:
    options = {"workspace": workspace, "sync_videos": sync_videos, "dry_run": dry_run}
    new = validated(imports.NewImport, options)
    with unpacked(file) as content, _reading(run, content) as lines:
        profiles = read_list(lines, platform)
    with run.console.progress(f"Queueing {len(profiles.lines):,} profiles"):
        outcome = imports.start_import(command_line(run.rt), profiles, new)
    for row in outcome.bad_rows:
        _report(run, row)
    if not outcome.is_usable:
        raise PostboxError(_NOTHING_USABLE)
    run.counts.update(queued=outcome.queued, watched=outcome.watched, duplicates=outcome.duplicates)
    run.console.result(outcome.summary)
    if outcome.queued and not dry_run:
        run.console.note(f"The rest runs in the background: postbox imports:show {outcome.run_id}")
    for reason in imports.reasons_to_wait(command_line(run.rt), profiles):
        run.console.note(f"{reason} Its profiles wait until that changes.")


def import_metrics(
    run: Run,
    file: BinaryIO,
    workspace: str,
    platform: str | None,
    date_order: str | None,
    replace: bool,
) -> None:
    with _reading(run, file) as lines:
        rows = read_history(lines, run.rt.today(), platform, date_order)
        outcome = backfill.import_history(run.rt, rows, workspace, partial(_report, run), replace)
    if not outcome.profiles:
        raise PostboxError(_NOTHING_USABLE)
    run.counts.update(vars(outcome))
    run.console.result(
        f"{outcome.stored} readings stored, {outcome.unchanged} already known,"
        f" {outcome.profiles} profiles watched, {run.counts['bad_rows']} bad rows."
    )
    if outcome.differing:
        fate = "They were replaced." if replace else "They were kept; --replace takes the file's."
        run.console.note(f"{outcome.differing} days were stored with other counts. {fate}")


def import_tokens(run: Run, file: BinaryIO, date_order: str | None) -> None:
    found = read_tokens(text_lines(file), date_order)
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
        f"Import {id} into {workspace} is {state}: {done} of {total} done, {failed} failed,"
        f" {waiting} waiting, {deferred} deferred."
    )
    if not all:
        items = items.where(_HAS_A_PROBLEM)
    outcome = ("status", "error_code", "error_message")
    rows = items.ordered_by("line, position").pick(("line", "platform", "reference", *outcome))
    write_rows(run.console.out, format, ("line", "platform", "profile", *outcome), rows)


@contextmanager
def _reading(run: Run, file: BinaryIO) -> Iterator[Iterator[str]]:
    """The file's lines, with a progress bar."""
    size = None
    if file.seekable():
        start = file.tell()
        size = file.seek(0, 2) - file.seek(start)
    with run.console.progress("Reading", size) as advance:

        def lines() -> Iterator[str]:
            characters = 0
            for number, line in enumerate(text_lines(file), 1):
                characters += len(line)
                if number % _LINES_A_STEP == 0:
                    advance(characters)
                    characters = 0
                yield line

        yield lines()


def _report(run: Run, row: BadRow) -> None:
    run.counts["bad_rows"] += 1
    run.console.note(f"Line {row.line}: {row.reason}: {row.text}")
