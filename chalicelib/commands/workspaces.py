"""The `workspaces:` commands."""

from chalicelib.actions import workspaces
from chalicelib.actions.scope import command_line
from chalicelib.commands.printing import print_rows
from chalicelib.core.plurals import counted
from chalicelib.profiles.workspaces import existing_workspace
from chalicelib.work.run import Run


def list_workspaces(run: Run, format: str) -> None:
    listing = workspaces.list_workspaces(command_line(run.rt))
    print_rows(run, format, listing, ("name", "profiles", "created_at"))


def rename_workspace(run: Run, name: str, new_name: str) -> None:
    run.console.result(f"{name} is now {workspaces.rename(run.rt, name, new_name)}.")


def delete_workspace(run: Run, name: str, dry_run: bool, yes: bool) -> None:
    workspace_id = existing_workspace(run.rt, name)
    watched, alone, tokens = workspaces.at_stake(run.rt, workspace_id)
    run.console.result(
        f"{name} watches {counted(watched, 'profile')}. Those that no other workspace watches"
        f" ({alone:,}) stop being tracked and keep their history. Its creators, fields, boards,"
        f" imports and {counted(tokens, 'read token')} go."
    )
    if dry_run:
        return
    run.console.confirm(f"Delete {name} for good?", yes)
    run.counts["untracked"] = workspaces.delete(run.rt, workspace_id)
    run.console.result(f"Deleted {name}.")
