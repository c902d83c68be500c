"""The commands that print every profile or reading."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from chalicelib.actions import profiles
from chalicelib.actions.listing import Listing
from chalicelib.actions.scope import command_line
from chalicelib.core.database import scalar
from chalicelib.core.rows import write_rows
from chalicelib.profiles.columns import COUNTS
from chalicelib.work.run import Run


def export_profiles(run: Run, format: str) -> None:
    listing = profiles.list_profiles(command_line(run.rt), profiles.ProfileFilter())
    columns = (
        "id",
        "platform",
        "handle",
        "external_id",
        "title",
        *COUNTS,
        "engagement_rate",
        "typical_views",
        "fields",
    )
    export(run, format, listing.ordered_by("id"), columns, sized_like="social_profiles")


def export_readings(run: Run, format: str) -> None:
    listing = profiles.list_readings(command_line(run.rt), profiles.ReadingFilter())
    columns = ("url", "date", *COUNTS)
    export(run, format, listing, columns, sized_like="social_profile_daily_metrics")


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
