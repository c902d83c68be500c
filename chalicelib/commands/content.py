"""content:list."""

from typing import Any

from chalicelib.actions import content
from chalicelib.actions.scope import command_line
from chalicelib.commands.exporting import export
from chalicelib.commands.printing import looking_up, print_rows
from chalicelib.core.refusals import validated
from chalicelib.core.rows import write_rows
from chalicelib.work.run import Run

_TABLE_ROWS = 50
_TITLE_WIDTH = 40
_TABLE = (
    *("handle", "view_count", "views_gained", "engagement_rate", "score"),
    *("outlier_multiple", "outlier_basis", "url", "title"),
)


def list_content(run: Run, format: str, limit: int | None, **options: Any) -> None:
    viewer, filters = command_line(run.rt), validated(content.ContentFilter, options)
    with looking_up(f"workspace {filters.workspace}", "workspaces:list"):
        listing = content.list_content(viewer, filters)
    if format == "table":
        rows = listing.pick(_TABLE, limit or _TABLE_ROWS)
        shortened = [(*row, title and title[:_TITLE_WIDTH]) for *row, title in rows]
        write_rows(run.console.out, format, _TABLE, shortened)
    elif limit:
        print_rows(run, format, listing, listing.fields, limit)
    else:
        export(run, format, listing, listing.fields, sized_like="content_figures")
    if content.is_behind(viewer, filters.workspace):
        run.console.note("Newer readings are not in this list yet. `content:refresh` adds them.")
