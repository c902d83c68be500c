import json
import threading
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import requests
from click.testing import CliRunner

from chalicelib import cli
from chalicelib.aws import package, stacks
from chalicelib.aws.stage import Stage
from chalicelib.commands import lambdas
from chalicelib.core import logs
from chalicelib.core.runtime import Runtime
from tests.aws.cloudformation import FakeCloudFormation
from tests.support import lambda_bootstrap
from tests.support.aws_account import STAGE, Account, moto_server


@pytest.fixture(scope="session")
def moto_url():
    with moto_server() as url:
        yield url


@pytest.fixture
def account(moto_url, server_url, monkeypatch):
    monkeypatch.setenv("AWS_ENDPOINT_URL", moto_url)
    yield Account(moto_url, server_url)
    requests.post(f"{moto_url}/moto-api/reset")


@pytest.fixture(scope="session")
def stack_templates(tmp_path_factory):
    """The real templates, through `chalice package`, which without libraries takes any Python."""
    scratch = tmp_path_factory.mktemp("templates")
    return package.package_application(scratch, scratch / "code", "x86_64")


class _LambdaApi(BaseHTTPRequestHandler):
    def do_GET(self):
        self._reply(200, {"AccountLimit": {"UnreservedConcurrentExecutions": self.server.quota}})

    def do_POST(self):
        event = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.history.append(f"invoke {self.path.split('/')[3]}")
        if self.server.fault == "throttled":
            return self._reply(429, {}, {"x-amzn-ErrorType": "TooManyRequestsException"})
        if self.server.fault == "timeout":
            error = {"errorMessage": "Task timed out after 900.00 seconds"}
            return self._reply(200, error, {"X-Amz-Function-Error": "Unhandled"})
        reply = lambdas.console(event, lambda_bootstrap.context(900))
        return None if self.server.fault == "lost reply" else self._reply(200, reply)

    def _reply(self, status, content, headers=()):
        body = json.dumps(content).encode()
        assert len(body) < 6 * 1024 * 1024
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@pytest.fixture
def lambda_api(rt, account, cloudformation, monkeypatch):
    """Lambda's API over HTTP, with the real console handler behind it."""
    runtime = Runtime(rt.settings, rt.clock)
    runtime.clients["s3"] = account.client("s3")
    monkeypatch.setattr(lambdas, "lambda_runtime", lambda: runtime)
    monkeypatch.setattr(logs, "configure", lambda: None)  # Leaves the log to pytest.
    with closing(runtime.database), ThreadingHTTPServer(("127.0.0.1", 0), _LambdaApi) as server:
        server.history, server.fault, server.quota = cloudformation.history, None, 1000
        server.runtime = runtime
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("AWS_ENDPOINT_URL_LAMBDA", f"http://127.0.0.1:{server.server_port}")
        yield server
        server.shutdown()


@pytest.fixture
def cloudformation(account, monkeypatch):
    fake, real_client = FakeCloudFormation(account), Stage.client
    monkeypatch.setattr(stacks, "POLL_SECONDS", 0)
    monkeypatch.setattr(
        Stage,
        "client",
        lambda stage, name: fake.client if name == "cloudformation" else real_client(stage, name),
    )
    return fake


@pytest.fixture
def deployed(cloudformation, lambda_api):
    cloudformation.add(f"postbox-{STAGE}-foundation", "UPDATE_COMPLETE")


@pytest.fixture
def postbox():
    """Run the command line. A PostboxError, which main() prints, is the result's `exception`."""
    return lambda *arguments, input=None: CliRunner().invoke(cli.postbox, arguments, input)
