import hashlib
import io
import socket
import sys
from datetime import date
from typing import BinaryIO

import pytest

from chalicelib import cli
from chalicelib.aws import remote
from chalicelib.aws.stage import Stage
from chalicelib.commands import tokens as token_commands
from chalicelib.commands.definitions import Command, Option
from chalicelib.commands.table import COMMANDS
from chalicelib.core.console import Console
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError, UsageError

pytestmark = pytest.mark.usefixtures("deployed")


def in_bucket(account):
    return account.client("s3").list_objects_v2(Bucket="stage-deployments").get("Contents", [])


@pytest.fixture
def echo(monkeypatch):
    """Add a command that prints its file."""

    def function(run, file, day):
        run.console.note(f"{file.name.rpartition('/')[2]} {day!r}")
        run.console.out.write(file.read().decode())

    options = (Option("FILE", "", BinaryIO), Option("--day", "", date))
    command = Command("echo", "commands.tokens:echo", "", options)
    monkeypatch.setattr(token_commands, "echo", function, raising=False)
    monkeypatch.setitem(COMMANDS, "echo", command)
    monkeypatch.setitem(cli.postbox.commands, "echo", cli.click_command(command))


def test_a_token_is_printed_alone_and_touches_neither_bucket_nor_log(
    postbox, lambda_api, rt, account, caplog
):
    caplog.set_level("DEBUG", "chalicelib")
    lambda_api.runtime.clients["s3"] = None  # Any use would fail.
    result = postbox("--stage", "test", "admin:token", "Zoë", "--allow-ip", "10.0.0.0/8")
    secret = result.stdout.removesuffix("\n").split("|")[1]
    stored = rt.db.execute("select token, allowed_ips::text from personal_access_tokens").fetchall()
    assert stored == [(hashlib.sha256(secret.encode()).hexdigest(), "{10.0.0.0/8}")]
    assert secret not in caplog.text + result.stderr
    assert in_bucket(account) == []


def test_a_file_and_output_beyond_lambdas_limit_arrive_unchanged(postbox, echo, account, tmp_path):
    content = "größer,\x01\r\n".encode() * 800_000
    (tmp_path / "list.csv").write_bytes(content)
    result = postbox("--stage", "test", "echo", str(tmp_path / "list.csv"), "--day", "2027-03-01")
    assert result.stderr == "list.csv datetime.date(2027, 3, 1)\n"
    assert hashlib.sha256(result.stdout_bytes).digest() == hashlib.sha256(content).digest()
    assert in_bucket(account) == []


def test_standard_input_serves_as_a_file(postbox, echo):
    assert postbox("--stage", "test", "echo", "-", input="a\r\nb").stdout_bytes == b"a\r\nb"


def test_a_failure_keeps_its_message_and_kind(postbox):
    error = postbox("--stage", "test", "tokens:revoke", "7").exception
    assert type(error) is PostboxError and "There is no token 7" in str(error)
    error = postbox("--stage", "test", "admin:token", "a", "--allow-ip", "x").exception
    assert type(error) is UsageError


@pytest.mark.parametrize(
    ("fault", "message", "tokens"),
    [
        ("lost reply", "was not sent again", 1),
        ("throttled", "nothing was run", 0),
        ("timeout", "timed out after 900", 0),
    ],
)
def test_a_call_is_never_repeated(postbox, lambda_api, rt, fault, message, tokens):
    lambda_api.fault = fault
    assert message in str(postbox("--stage", "test", "admin:token", "a").exception)
    assert lambda_api.history == ["invoke postbox-test-console"]
    assert scalar(rt.db, "select count(*) from personal_access_tokens") == tokens


def test_a_file_is_removed_after_a_failed_call(postbox, echo, lambda_api, account):
    lambda_api.fault = "timeout"
    assert postbox("--stage", "test", "echo", "-", input="a").exit_code == 1
    assert in_bucket(account) == []


def test_a_long_call_keeps_its_connection_alive(postbox, monkeypatch):
    options, real = [], socket.socket.setsockopt
    monkeypatch.setattr(
        socket.socket, "setsockopt", lambda s, *option: (options.append(option), real(s, *option))
    )
    assert postbox("--stage", "test", "tokens:list").exit_code == 0
    assert (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1) in options
    assert any(level == socket.IPPROTO_TCP and value == 60 for level, _, value in options)


def test_a_stage_on_another_release_says_so():
    stage = Stage("test", Console(sys.stdout, sys.stderr))
    with pytest.raises(UsageError, match="another release"):
        remote.run_remotely(stage, Command("from:the-future", "", ""), {}, io.StringIO())


def test_a_wrong_stage_or_a_local_command_is_refused(postbox):
    assert "There is no stage other" in str(postbox("--stage", "other", "runs:list").exception)
    assert "small letters" in postbox("--stage", "Pre-Prod", "runs:list").stderr
    assert "small letters" in postbox("--stage", "", "runs:list").stderr
    assert "this machine only" in postbox("--stage", "test", "serve").stderr
