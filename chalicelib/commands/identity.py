"""`profiles:merge`."""

from chalicelib.actions import identity
from chalicelib.actions.scope import command_line
from chalicelib.work.run import Run


def merge_profiles(run: Run, from_: int, into: int, dry_run: bool, yes: bool) -> None:
    viewer = command_line(run.rt)
    run.console.result(identity.describe_merge(viewer, from_, into))
    if not dry_run:
        run.console.confirm("Merge them? This cannot be undone.", yes)
        run.console.result(identity.merge_profile(viewer, from_, identity.Merge(into=into)).message)
