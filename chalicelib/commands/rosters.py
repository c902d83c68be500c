"""The commands for rosters, their fields and daily watchers."""

from datetime import date

from chalicelib.actions import fields, roster_changes, rosters
from chalicelib.actions.fields import WorkspaceFilter
from chalicelib.actions.scope import command_line
from chalicelib.commands.exporting import export
from chalicelib.commands.printing import looking_up, print_rows
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.profiles.fields import fields_of
from chalicelib.profiles.workspaces import existing_workspace
from chalicelib.work.run import Run


def _filter(run: Run, workspace: str | None) -> WorkspaceFilter:
    if workspace is not None:
        existing_workspace(run.rt, workspace)
    return WorkspaceFilter(workspace=workspace and workspace.strip())


def export_roster(run: Run, workspace: str | None, format: str) -> None:
    sheet = rosters.list_roster(command_line(run.rt), _filter(run, workspace))
    export(run, format, sheet, sheet.fields, sized_like="creators")


def list_waiting(run: Run, workspace: str | None, format: str) -> None:
    listing = rosters.list_waiting(command_line(run.rt), _filter(run, workspace))
    print_rows(run, format, listing, ("workspace", "url", "creator", "since", "reason"))


def list_fields(run: Run, workspace: str | None, format: str) -> None:
    listing = fields.list_fields(command_line(run.rt), _filter(run, workspace))
    print_rows(run, format, listing, ("workspace", "name", "kind", "shared"))


def share_field(run: Run, name: str, workspace: str, undo: bool) -> None:
    field = fields_of(run.rt, existing_workspace(run.rt, workspace)).get(name.lower())
    if field is None:
        raise PostboxError(f"{workspace} has no field {name!r}. See `postbox fields:list`.")
    change = fields.FieldChange(shared=not undo)
    run.console.result(fields.change_field(command_line(run.rt), field.id, change).message)


def set_daily(run: Run, profile_id: int, workspace: str, until: date | None, undo: bool) -> None:
    if until and undo:
        raise UsageError("Give --until or --undo, not both.")
    existing_workspace(run.rt, workspace)
    change = roster_changes.Daily(workspace=workspace.strip(), daily=not undo, until=until)
    with looking_up(f"profile {profile_id}", "profiles:export"):
        done = roster_changes.set_daily(command_line(run.rt), profile_id, change)
    run.console.result(done.message)
