"""The caller's end of `postbox --stage`; chalicelib/commands/remote_calls.py is the stack's."""

import io
import json
import shutil
import socket
import uuid
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from botocore.config import Config
from botocore.exceptions import HTTPClientError

from chalicelib.aws.roles import TRANSFERS
from chalicelib.aws.stage import Stage
from chalicelib.commands.definitions import LAMBDA_SECONDS, Command
from chalicelib.core.errors import PostboxError, UsageError

_KEEPALIVE_SECONDS = 60


def run_remotely(
    stage: Stage, command: Command, options: dict[str, Any], out: TextIO, function: str = "console"
) -> None:
    s3, bucket = stage.client("s3"), stage.bucket
    prefix = f"{TRANSFERS}{uuid.uuid4()}/"
    # Options left alone are not sent, so that a stage on a neighbouring release understands.
    given = {o: options[o.keyword] for o in command.options if options[o.keyword] != o.unset}
    files = {
        option.keyword: {"key": f"{prefix}file-{option.keyword}", "name": _name_of(file)}
        for option, file in given.items()
        if option.is_file
    }
    call = {
        "command": command.name,
        "options": {o.keyword: value for o, value in given.items() if not o.is_file},
        "files": files,
        "bucket": bucket,
        "prefix": prefix,
    }
    in_bucket = [upload["key"] for upload in files.values()]
    try:
        for keyword, upload in files.items():
            s3.upload_fileobj(options[keyword], bucket, upload["key"])
        reply = _invoke_once(stage, function, call)
        in_bucket += [reply[name]["key"] for name in ("err", "out") if "key" in reply[name]]
        for printed, stream in (reply["err"], stage.console.err), (reply["out"], out):
            if "key" in printed:
                body = s3.get_object(Bucket=bucket, Key=printed["key"])["Body"]
                shutil.copyfileobj(io.TextIOWrapper(body, "utf-8", newline=""), stream)
            else:
                stream.write(printed["text"])
    finally:
        for key in in_bucket:
            s3.delete_object(Bucket=bucket, Key=key)
    if "error" in reply:
        raise (UsageError if reply["wrong_usage"] else PostboxError)(reply["error"])


def _name_of(file: BinaryIO) -> str:
    return Path(getattr(file, "name", "<stdin>")).name


def _invoke_once(stage: Stage, function: str, call: dict[str, Any]) -> dict[str, Any]:
    client = _patient_client(stage)
    see_runs = f"See: postbox --stage {stage.name} runs:list"
    try:
        response = client.invoke(
            FunctionName=f"postbox-{stage.name}-{function}", Payload=json.dumps(call, default=str)
        )
        reply: dict[str, Any] = json.load(response["Payload"])
    except client.exceptions.TooManyRequestsException:
        raise PostboxError("Lambda is at its limit, so nothing was run. Try again.") from None
    except HTTPClientError as error:
        raise PostboxError(
            f"The connection to Lambda broke ({type(error).__name__}). The command may still be"
            f" running and was not sent again. {see_runs}"
        ) from None
    if "FunctionError" in response:
        raise PostboxError(f"The function was stopped: {reply.get('errorMessage')}. {see_runs}")
    return reply


def _patient_client(stage: Stage) -> Any:
    """It waits out the longest run, and never retries: that would run the command twice."""
    config = Config(
        read_timeout=LAMBDA_SECONDS + 30, retries={"total_max_attempts": 1}, tcp_keepalive=True
    )
    client = stage.session.client("lambda", config=config)
    # Routers forget a silent connection after some minutes, and systems send their first probe
    # after two hours. botocore has no setting for that time.
    idle = getattr(socket, "TCP_KEEPIDLE", None) or vars(socket)["TCP_KEEPALIVE"]  # On macOS.
    sockets = client._endpoint.http_session._socket_options
    sockets.append((socket.IPPROTO_TCP, idle, _KEEPALIVE_SECONDS))
    return client
