"""The built package, as far as it can be checked without AWS. Run by `make test-package`."""

import json
import re
import shutil
import subprocess
import sys
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import pytest

from chalicelib.access import tokens
from chalicelib.commands import lambdas
from chalicelib.core.clock import system_clock
from chalicelib.core.database import scalar
from chalicelib.web.application import ROUTES
from chalicelib.work.alerts import raise_alert
from chalicelib.work.queues import QUEUES
from chalicelib.work.tasks import enqueue
from tests.aws import policies
from tests.support import artefact
from tests.support.admin import Client
from tests.support.aws_account import PASSWORD, queue_arn
from tests.support.collector import JOBS, add_jobs, add_profiles, gateway_event
from tests.support.lambda_bootstrap import REQUEST_ID

pytestmark = pytest.mark.package

TICK = {
    "version": "0",
    "id": "53dc4d37-cffa-4f76-80c9-8b7d4a4d2eaa",
    "detail-type": "Scheduled Event",
    "source": "aws.events",
    "account": "123456789012",
    "time": "2027-03-10T12:00:00Z",
    "region": "us-east-1",
    "resources": ["arn:aws:events:us-east-1:123456789012:rule/tick"],
    "detail": {},
}


def sqs_event(queue, *bodies):
    record = {
        "receiptHandle": "AQEBwJnKyrHigUMZj6rYigCgxlaS3SLy0a",
        "attributes": {"ApproximateReceiveCount": "1", "SentTimestamp": "1804680000000"},
        "messageAttributes": {},
        "eventSource": "aws:sqs",
        "eventSourceARN": queue_arn(f"postbox-test-{queue}"),
        "awsRegion": "us-east-1",
    }
    messages = [{"messageId": f"m{n}", "body": json.dumps(b)} for n, b in enumerate(bodies)]
    return {"Records": [record | message for message in messages]}


@pytest.fixture
def clock():
    return system_clock  # The functions run in other processes, on the real time.


@pytest.fixture(scope="session")
def installed(tmp_path_factory):
    """Postbox installed from a wheel, away from the checkout, with a stray file in it."""
    folder = tmp_path_factory.mktemp("installed")
    artefact.python("-m", "pip", "install", "--no-deps", "--target", folder, artefact.ROOT)
    (folder / "chalicelib" / ".env").write_text("YOUTUBE_API_KEYS=hush")
    (folder / "chalicelib" / "from_the_wheel.txt").touch()
    return folder


@pytest.fixture(scope="session")
def code(installed, tmp_path_factory):
    return artefact.package(tmp_path_factory.mktemp("release"), PYTHONPATH=str(installed))


def read(code, stack):
    return json.loads((code.parent / "out" / f"{stack}.json").read_bytes())


@pytest.fixture
def invoke(code, account, rt):
    """Run a function of the template from the artefact, and check its AWS calls and its log."""

    def call(handler, *events, stack="application"):
        template = read(code, stack)
        functions = policies.functions_of(template).values()
        (function,) = (f for f in functions if f["Handler"].endswith(f".{handler}"))
        variables = account.variables(template, rt.settings.database_url)
        result = artefact.invoke(code, function["Handler"], variables, events, function["Timeout"])
        grants = account.resolve(policies.grants(template, function), template)
        result.actions = set()
        for service, operation, parameters in result.calls:
            action = policies.action_of(service, operation)
            assert policies.allows(grants, action, policies.resource_of(parameters)), action
            result.actions.add(action)
        assert all(json.loads(line)["request_id"] for line in result.log)
        assert PASSWORD not in "".join(result.log)
        return result

    return call


def test_the_artefact_holds_pinned_libraries_bytecode_and_no_stray_file(code):
    pins = re.findall(r"(?m)^(\S+)==(\S+)", (artefact.ROOT / "requirements.txt").read_text())
    shipped = {path.name.removesuffix(".dist-info").lower() for path in code.glob("*.dist-info")}
    assert shipped == {f"{name.replace('-', '_').lower()}-{version}" for name, version in pins}
    assert (code / "chalicelib" / "from_the_wheel.txt").exists()
    assert not list(code.rglob(".env"))
    minor = int(read(code, "application")["Globals"]["Function"]["Runtime"].split(".")[1])
    assert minor >= 12
    assert len(list(code.rglob(f"*.cpython-3{minor}.pyc"))) == len(list(code.rglob("*.py")))
    assert sum(path.stat().st_size for path in code.rglob("*")) < 250 * 1024**2


def test_a_second_build_needs_no_package_index_and_gives_the_same_zip(code, installed, tmp_path):
    artefact.package(tmp_path, PYTHONPATH=str(installed), PIP_NO_INDEX="1", PIP_FIND_LINKS="")
    first, second = (folder / "out" / "deployment.zip" for folder in (code.parent, tmp_path))
    assert hash(first.read_bytes()) == hash(second.read_bytes())


def test_every_module_that_lambda_may_load_imports_from_the_artefact_alone(code):
    modules = [
        ".".join(p.relative_to(code).with_suffix("").parts)
        for p in code.glob("chalicelib/*/**/*.py")
    ]
    wanted = [name for name in modules if name.split(".")[1] not in ("aws", "cli", "local")]
    script = "import sys; sys.path.insert(0, '.'); [*map(__import__, sys.argv[1:])]"
    assert len(wanted) > 50
    artefact.python("-I", "-S", "-B", "-c", script, *wanted, cwd=code)


def test_the_translated_templates_pass_cfn_lint_and_cloudformations_limits(code, tmp_path):
    from samtranslator.translator.transform import transform

    shutil.copy(code.parent / "out" / "foundation.json", tmp_path)
    for stack in ("migration", "application"):
        translated = transform(read(code, stack), {}, None)
        assert len(translated["Resources"]) <= 500 and len(json.dumps(translated)) <= 1_000_000
        (tmp_path / f"{stack}.json").write_text(json.dumps(translated))
    linter = Path(sys.executable).with_name("cfn-lint")
    done = subprocess.run([linter, *tmp_path.glob("*.json")], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "")


def test_the_api_leases_a_job_without_loading_what_collectors_do_not_need(invoke, rt):
    add_jobs(rt, "someone")
    token = tokens.issue(rt, "laptop", "collector")
    result = invoke("app", gateway_event("POST", f"{JOBS}/lease", token, {"source": "instagram"}))
    assert "someone" in json.loads(result.replies[0]["body"])["job"]["payload"]["input_url"]
    assert result.actions == {"secretsmanager:GetSecretValue"}
    assert not {"boto3", "jinja2", "requests", "rich"} & set(result.modules)


def test_every_route_answers_a_stranger_without_failing(invoke):
    events = [
        gateway_event(r.method, r.path, **dict.fromkeys(re.findall(r"\{(\w+)\}", r.path), "1"))
        for r in ROUTES
    ]
    statuses = [reply["statusCode"] for reply in invoke("app", *events).replies]
    assert 401 in statuses and 500 not in statuses


def test_the_api_serves_a_page_and_a_worker_writes_a_large_export(invoke, rt):
    add_profiles(rt, *(f"creator{number}" for number in range(20_001)))
    browser = Client.of(rt).sign_in()
    cookie = {"Cookie": browser.cookie}
    events = (
        gateway_event("GET", path, headers=cookie) for path in ("/admin", "/admin/csv/profiles")
    )
    page, export = invoke("app", *events).replies
    assert "Heartbeats" in page["body"] and export["statusCode"] == 303
    queue = QUEUES["admin"]
    written = invoke(lambdas.handler_name(queue), sqs_event(queue.name, {"task_id": 1}))
    assert "s3:PutObject" in written.actions
    assert scalar(rt.db, "select row_count from exports") == 20_001


@pytest.mark.parametrize("entry", lambdas.SCHEDULED, ids=lambda entry: entry.name)
def test_a_scheduled_function_runs_its_command_and_sends_new_tasks(invoke, rt, entry):
    enqueue(rt, "thumbnails", "copy_profile_picture", [{"profile_id": 1}])
    raise_alert(rt, "trial", "critical", "A trial")
    result = invoke(lambdas.handler_name(entry), TICK, TICK)
    outcomes = "select array_agg(distinct outcome::text) from command_runs where command = %s"
    assert scalar(rt.db, outcomes, [entry.name]) == ["succeeded"]
    assert "sqs:SendMessage" in result.actions
    assert "sns:Publish" in result.actions or entry.name != "alerts:send"


@pytest.mark.parametrize("queue", QUEUES.values(), ids=lambda queue: queue.name)
def test_a_worker_runs_a_task_and_reports_the_message_that_it_cannot_read(invoke, rt, queue):
    enqueue(rt, queue.name, "copy_profile_picture", [{"profile_id": 1}, {"profile_id": 2}])
    result = invoke(lambdas.handler_name(queue), sqs_event(queue.name, {"task_id": 1}, "rubbish"))
    assert result.replies == [{"batchItemFailures": [{"itemIdentifier": "m1"}]}]
    assert scalar(rt.db, "select array_agg(id) from tasks where resend_at is not null") == [2]
    assert scalar(rt.db, "select count(*) from tasks") == 1
    assert json.loads(result.log[0])["request_id"] == REQUEST_ID


def test_the_thumbnail_worker_stores_a_picture(invoke, rt, account, tmp_path):
    (tmp_path / "a.jpg").write_bytes(b"\xff\xd8\xff\xe0" + bytes(100))
    files = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), files) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        (profile,) = add_profiles(rt, "someone")
        url = f"http://127.0.0.1:{server.server_port}/a.jpg"
        rt.db.execute("update social_profiles set thumbnail_url = %s", [url])
        enqueue(rt, "thumbnails", "copy_profile_picture", [{"profile_id": profile}])
        task = scalar(rt.db, "select min(id) from tasks")
        result = invoke("queue_thumbnails", sqs_event("thumbnails", {"task_id": task}))
    assert "s3:PutObject" in result.actions
    key = scalar(rt.db, "select thumbnail_path from social_profiles")
    assert account.client("s3").head_object(Bucket="stage-files", Key=key)["ContentLength"] == 104


def call(command, files=(), **options):
    place = {"bucket": "stage-deployments", "prefix": "transfers/1/"}
    return {"command": command, "options": options, "files": dict(files), **place}


def test_the_migration_function_sets_up_an_empty_database(invoke, rt, new_database):
    rt.settings.database_url = new_database("template0")
    first, second = invoke("console", *[call("db:migrate")] * 2, stack="migration").replies
    assert first["out"]["text"].startswith("Applied 0001")
    assert second["out"]["text"] == "Already up to date.\n"


def test_the_console_prints_a_token_that_no_log_holds_and_stores_long_output(invoke, rt):
    rt.db.execute(
        "insert into tasks (queue, kind, payload, status, run_at, created_at, error)"
        " values ('thumbnails', 'a', '{}', 'dead', now(), now(), repeat('e', 500000))"
    )
    result = invoke("console", call("admin:token", name="me"), call("tasks:dead", format="json"))
    token, dead = (reply["out"] for reply in result.replies)
    assert token["text"].split("|")[1].strip() not in json.dumps([result.log, result.calls])
    assert dead == {"key": "transfers/1/out"}


def test_the_console_imports_an_uploaded_file(invoke, rt, account):
    links = "https://www.instagram.com/one/\r\nhttps://www.instagram.com/two/\r\n"
    upload = {"key": "transfers/1/file-file", "name": "creators.csv"}
    account.client("s3").put_object(
        Bucket="stage-deployments", Key=upload["key"], Body=links.encode("utf-16")
    )
    result = invoke("console", call("watchers:import", {"file": upload}))
    assert "error" not in result.replies[0] and "s3:GetObject" in result.actions
    assert scalar(rt.db, "select count(*) from collector_jobs") == 2
