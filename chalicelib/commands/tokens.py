"""The commands for tokens and collectors."""

from collections.abc import Sequence
from datetime import date
from functools import partial
from uuid import UUID

from chalicelib.access.tokens import Ability
from chalicelib.actions import collectors, tokens
from chalicelib.actions.scope import command_line
from chalicelib.commands.printing import looking_up, print_rows
from chalicelib.core.errors import PostboxError
from chalicelib.core.refusals import validated
from chalicelib.core.rows import write_rows
from chalicelib.work.run import Run


def _print_new_token(
    ability: Ability,
    run: Run,
    name: str,
    expires: date | None,
    allow_ip: Sequence[str],
    workspace: str | None = None,
) -> None:
    addresses = [address for entry in allow_ip for address in entry.split(",")]
    limits = {"expires": expires, "allowed_ips": addresses, "workspace": workspace}
    new = validated(tokens.NewToken, {"name": name, "ability": ability} | limits)
    with looking_up(f"workspace {workspace!r}", "workspaces:list"):
        run.console.result(tokens.create_token(command_line(run.rt), new).token)


collector_token = partial(_print_new_token, "collector")
admin_token = partial(_print_new_token, "admin")
read_token = partial(_print_new_token, "read")


def list_tokens(run: Run, format: str) -> None:
    columns = (
        "id",
        "name",
        "abilities",
        "state",
        "expires_at",
        "allowed_ips",
        "requests_24h",
        "workspace",
    )
    listing = tokens.list_tokens(command_line(run.rt)).ordered_by("id")
    rows = [
        [(" ".join(value) or None) if isinstance(value, list) else value for value in row]
        for row in listing.pick(columns)
    ]
    write_rows(run.console.out, format, columns, rows)


def revoke_token(run: Run, id: int) -> None:
    with looking_up(f"token {id}", "tokens:list"):
        run.console.result(tokens.revoke_token(command_line(run.rt), id).message)


def list_collectors(run: Run, hours: int, format: str) -> None:
    lookback = validated(collectors.Lookback, {"hours": hours})
    listing = collectors.list_collectors(command_line(run.rt), lookback)
    columns = (
        "name",
        "state",
        "error_rate",
        "last_seen_at",
        "successes",
        "errors",
        "error_codes",
        "id",
    )
    print_rows(run, format, listing.ordered_by("name, created_at"), columns)


def pause_collector(run: Run, name: str) -> None:
    for id in _collectors_named(run, name):
        run.console.result(collectors.pause_collector(command_line(run.rt), id).message)


def reinstate_collector(run: Run, name: str) -> None:
    for id in _collectors_named(run, name):
        run.console.result(collectors.reinstate_collector(command_line(run.rt), id).message)


def _collectors_named(run: Run, name: str) -> list[UUID]:
    """Imported collectors may share a name."""
    named = collectors.collector_names(command_line(run.rt)).only(name=name).pick(["id"])
    if not named:
        raise PostboxError(f"There is no collector {name!r}. See `postbox collectors:list`.")
    return [id for (id,) in named]
