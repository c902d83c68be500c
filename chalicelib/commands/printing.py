"""What the commands share that call an action and print its data."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from chalicelib.actions.listing import Query
from chalicelib.core.errors import PostboxError
from chalicelib.core.refusals import NotFound
from chalicelib.core.rows import write_rows
from chalicelib.work.run import Run


def print_rows(
    run: Run, format: str, listing: Query[Any], columns: Sequence[str], limit: int | None = None
) -> None:
    write_rows(run.console.out, format, columns, listing.pick(columns, limit))


@contextmanager
def looking_up(what: str, listed_by: str) -> Iterator[None]:
    """If an action does not find `what`, name it and the command that lists its kind."""
    try:
        yield
    except NotFound:
        raise PostboxError(f"There is no {what}. See `postbox {listed_by}`.") from None
