"""The stack's end of `postbox --stage`; chalicelib/aws/remote.py is the caller's.

Files come through the bucket. What the command prints goes back in the reply, which AWS neither
stores nor logs. Only output too long for a reply takes the bucket, and a token never is.
"""

import logging
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Any, TextIO

from chalicelib.commands.runner import options_from_json, run_command
from chalicelib.commands.table import COMMANDS
from chalicelib.core.console import Console
from chalicelib.core.errors import PostboxError, UsageError, describe
from chalicelib.core.runtime import Runtime

log = logging.getLogger(__name__)

# JSON makes six bytes of one at worst, and both streams must fit into Lambda's 6 MB.
_LONGEST_INLINE_BYTES = 400_000


def answer(rt: Runtime, call: dict[str, Any], deadline: float) -> dict[str, Any]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        out, err = (
            stack.enter_context((folder / name).open("w", encoding="utf-8", newline=""))
            for name in ("out", "err")
        )
        reply: dict[str, Any] = {}
        try:
            _run(rt, call, folder, Console(out, err), deadline)
        except Exception as error:
            if not isinstance(error, PostboxError):
                log.exception("Command failed", extra={"fields": {"command": call["command"]}})
            reply = {"error": describe(error), "wrong_usage": isinstance(error, UsageError)}
        return reply | {"out": _hand_over(rt, call, out), "err": _hand_over(rt, call, err)}


def _run(
    rt: Runtime, call: dict[str, Any], folder: Path, console: Console, deadline: float
) -> None:
    command = COMMANDS.get(call["command"])
    if command is None or set(call["options"]) - {option.keyword for option in command.options}:
        raise UsageError(
            f"The stage runs another release, whose {call['command']} differs or is missing."
            " Use that release, or deploy this one."
        )
    options = options_from_json(command, call["options"])
    with ExitStack() as files:
        for keyword, upload in call["files"].items():
            path = folder / "files" / keyword / Path(upload["name"]).name
            path.parent.mkdir(parents=True)
            stored = rt.aws("s3").get_object(Bucket=call["bucket"], Key=upload["key"])
            with path.open("wb") as copy:
                shutil.copyfileobj(stored["Body"], copy)
            options[keyword] = files.enter_context(path.open("rb"))
        run_command(rt, command, options, console, deadline)


def _hand_over(rt: Runtime, call: dict[str, Any], stream: TextIO) -> dict[str, str]:
    stream.close()
    path = Path(stream.name)
    if path.stat().st_size <= _LONGEST_INLINE_BYTES:
        return {"text": path.read_bytes().decode()}
    key = call["prefix"] + path.name
    with path.open("rb") as content:
        rt.aws("s3").put_object(Bucket=call["bucket"], Key=key, Body=content)
    return {"key": key}
