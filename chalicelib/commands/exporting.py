"""The commands that print profiles or readings, and what all exports share."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from typing import Any, TypeVar

from chalicelib.access.viewers import Viewer
from chalicelib.actions import profiles
from chalicelib.actions.listing import Listing, Query
from chalicelib.actions.parameters import from_query
from chalicelib.actions.profile_rows import RowFilter
from chalicelib.actions.scope import command_line
from chalicelib.commands.printing import looking_up
from chalicelib.core.database import scalar
from chalicelib.core.rows import write_rows
from chalicelib.profiles.columns import COUNTS
from chalicelib.work.run import Run

_F = TypeVar("_F", bound=RowFilter)


def export_profiles(run: Run, workspace: str | None, filter: str | None, format: str) -> None:
    filters = from_query(profiles.ProfileFilter, filter, workspace=workspace)
    with looking_up(f"workspace {filters.workspace}", "workspaces:list"):
        listing = profiles.list_profiles(command_line(run.rt), filters)
    columns = (
        "id",
        "platform",
        "handle",
        "external_id",
        "title",
        *COUNTS,
        "engagement_rate",
        "typical_views",
        "country",
        *(name for name in listing.fields if "growth_" in name),
        "fields",
    )
    listing = listing if filters.sort else listing.ordered_by("id")
    export(run, format, listing, columns, sized_like="social_profiles")


def export_readings(run: Run, format: str, **options: Any) -> None:
    listing = chosen_rows(run, profiles.list_readings, profiles.ReadingFilter, **options)
    columns = ("url", "date", *COUNTS)
    export(run, format, listing, columns, sized_like="social_profile_daily_metrics")


def chosen_rows(
    run: Run,
    action: Callable[[Viewer, _F], Query[Any]],
    model: type[_F],
    filter: str | None,
    workspace: str | None,
    from_: date | None,
    to: date | None,
) -> Query[Any]:
    """The action's rows for the options that the export commands share."""
    since, until = (day.isoformat() if day else None for day in (from_, to))
    filters = from_query(model, filter, workspace=workspace, since=since, until=until)
    with looking_up(f"workspace {filters.workspace}", "workspaces:list"):
        return action(command_line(run.rt), filters)


def export(
    run: Run, format: str, listing: Listing[Any], columns: Sequence[str], sized_like: str
) -> None:
    """Stream the rows. The table `sized_like` gives the progress bar its length."""
    size = "select reltuples from pg_class where oid = %s::regclass"
    estimate = scalar(run.rt.db, size, [sized_like])

    def rows(advance: Callable[[int], None]) -> Iterator[tuple[Any, ...]]:
        for batch in listing.batches(columns):
            yield from batch
            run.counts["rows"] += len(batch)
            advance(len(batch))

    if run.console.out.isatty():  # A bar would be drawn over the rows.
        write_rows(run.console.out, format, columns, rows(lambda steps: None))
        return
    with run.console.progress("Exporting", int(estimate) if estimate > 0 else None) as advance:
        write_rows(run.console.out, format, columns, rows(advance))
