"""Commands that an admin starts from a browser. A worker runs them, since a request has 29 s."""

import io
import logging
import time
from datetime import date
from typing import Annotated, Any, Literal

from psycopg.types.json import Jsonb
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, create_model

from chalicelib.commands.definitions import Command, Option
from chalicelib.commands.runner import options_from_json, run_command
from chalicelib.commands.table import COMMANDS
from chalicelib.core.console import Console
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError, describe
from chalicelib.core.fields import ShortText, split_words
from chalicelib.core.runtime import Runtime
from chalicelib.work.queues import QUEUES
from chalicelib.work.tasks import enqueue

log = logging.getLogger(__name__)

QUEUE = QUEUES["admin"]

_KEPT_CHARACTERS = 200_000
_SECONDS_TO_WRAP_UP = 120

# A file has no way from the browser to a worker.
RUNNABLE: dict[str, Command] = {
    name: command
    for name, command in COMMANDS.items()
    if command.requestable and not any(option.is_file for option in command.options)
}


class _Transcript(io.StringIO):
    def write(self, text: str) -> int:
        room = _KEPT_CHARACTERS - self.tell()
        if room >= 0:
            cut = "\n[The rest is left out. The command line prints it all.]"
            super().write(text if len(text) <= room else text[:room] + cut)
        return len(text)


def _field(option: Option) -> Any:
    kind: Any = {
        str: ShortText,
        int: Annotated[int, Field(ge=option.minimum, lt=2**63)],
        bool: bool,
        date: date,
    }.get(option.type) or Literal[option.type]
    if option.multiple:
        kind = Annotated[tuple[kind, ...], BeforeValidator(split_words)]
    return kind, ... if option.required or option.is_argument else option.unset


def options_model(command: Command) -> type[BaseModel]:
    # An unknown option is refused: a misspelt dry_run must not start a real run.
    fields = {option.keyword: _field(option) for option in command.options}
    return create_model("Options", __config__=ConfigDict(extra="forbid"), **fields)


def request(rt: Runtime, command: Command, options: BaseModel, user_id: int) -> int:
    chosen = options.model_dump(mode="json", exclude_defaults=True)
    with rt.db.transaction():
        request_id: int = scalar(
            rt.db,
            "insert into command_requests (command, options, requested_by, created_at)"
            " values (%s, %s, %s, %s) returning id",
            [command.name, Jsonb(chosen), user_id, rt.now()],
        )
        enqueue(rt, QUEUE.name, "run_requested_command", [{"request_id": request_id}])
    return request_id


def run_requested_command(rt: Runtime, request_id: int) -> None:
    """Task. It starts at most once; the admin sees how it ended, so a failure is no dead task."""
    claimed = rt.db.execute(
        "update command_requests set started_at = %s where id = %s and started_at is null"
        " returning command, options",
        [rt.now(), request_id],
    ).fetchone()
    if claimed is None:
        return
    transcript, run_id, error = _Transcript(), None, None
    deadline = time.monotonic() + QUEUE.seconds - _SECONDS_TO_WRAP_UP
    try:
        command = RUNNABLE[claimed[0]]
        options = options_from_json(command, claimed[1])
        run_id = run_command(rt, command, options, Console(transcript, transcript), deadline).id
    except Exception as failure:
        if not isinstance(failure, PostboxError):
            log.exception("Command failed", extra={"fields": {"command": claimed[0]}})
        error = describe(failure)
    rt.db.execute(
        "update command_requests set ended_at = %s, run_id = %s, output = %s, error = %s"
        " where id = %s",
        [rt.now(), run_id, transcript.getvalue(), error, request_id],
    )
