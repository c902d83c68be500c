"""Keeps Lambda's scaling within what the database accepts. An instance holds one connection."""

from chalicelib.aws.templates import CONSOLE_CONCURRENCY
from chalicelib.commands.lambdas import SCHEDULED
from chalicelib.core.errors import UsageError
from chalicelib.work.queues import QUEUES

_KEPT_UNRESERVED = 100  # Lambda refuses a reservation that leaves the account less.
_SPARE = 10  # For RDS itself and the migration.


def most_connections(api_concurrency: int) -> int:
    # The API and the workers stay connected, so after a deployment the old instances count too.
    staying = 2 * (api_concurrency + sum(queue.concurrency for queue in QUEUES.values()))
    # A command has one run, and a second tick that finds it locked and hangs up.
    return staying + 2 * len(SCHEDULED) + CONSOLE_CONCURRENCY + _SPARE


def check(api_concurrency: int, database_connections: int) -> None:
    if (needed := most_connections(api_concurrency)) > database_connections:
        raise UsageError(
            f"With ApiConcurrency={api_concurrency} the functions can open {needed} connections,"
            f" and DatabaseConnections is {database_connections}. Change one of them."
        )


def can_reserve(api_concurrency: int, reserved_before: int | None, unreserved: int) -> bool:
    """A new account's quota is too small to reserve from. Then the quota itself is the bound."""
    own = 0 if reserved_before is None else reserved_before + CONSOLE_CONCURRENCY
    return unreserved + own - api_concurrency - CONSOLE_CONCURRENCY >= _KEPT_UNRESERVED
