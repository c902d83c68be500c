import json
import re
from dataclasses import replace

import pytest

from chalicelib.aws import connections, parameters, templates
from chalicelib.aws.project import LIBRARY
from chalicelib.commands import lambdas
from chalicelib.commands.table import COMMANDS
from chalicelib.core.settings import Settings
from chalicelib.work.queues import QUEUES
from tests.aws.policies import functions_of


def of_type(template, kind):
    return [r["Properties"] for r in template["Resources"].values() if r["Type"] == kind]


@pytest.fixture
def application(stack_templates):
    return stack_templates["application"]


def test_each_schedule_and_queue_has_a_function_with_its_time_limit(application):
    handlers = {f["Handler"].rpartition(".")[2]: f for f in functions_of(application).values()}
    entries = [*(c for c in COMMANDS.values() if c.schedule), *QUEUES.values()]
    assert len(handlers) == len(entries) + len(["app", "console"])
    for entry in entries:
        assert callable(getattr(lambdas, lambdas.handler_name(entry)))
        assert handlers[lambdas.handler_name(entry)]["Timeout"] == entry.seconds <= 900


def test_a_worker_is_limited_reports_failed_messages_and_has_a_dead_letter_queue(application):
    resources = application["Resources"]
    assert resources["YoutubeRelatedChannelsWorker"]["Properties"]["Events"]["Messages"] == {
        "Type": "SQS",
        "Properties": {
            "Queue": {"Fn::GetAtt": ["YoutubeRelatedChannelsQueue", "Arn"]},
            "BatchSize": QUEUES["youtube-related-channels"].batch_size,
            "FunctionResponseTypes": ["ReportBatchItemFailures"],
            "ScalingConfig": {"MaximumConcurrency": 2},
        },
    }
    queue = resources["YoutubeRelatedChannelsQueue"]["Properties"]
    dead = resources[queue["RedrivePolicy"]["deadLetterTargetArn"]["Fn::GetAtt"][0]]["Properties"]
    assert (queue["VisibilityTimeout"], queue["RedrivePolicy"]["maxReceiveCount"]) == (1800, 2)
    # A dead letter lives long enough to raise its alarm, and no alarm lasts a day.
    assert queue["MessageRetentionPeriod"] < dead["MessageRetentionPeriod"] <= 12 * 3600


def test_lambda_lets_workers_and_only_them_keep_their_queues_going(application):
    functions = functions_of(application).values()
    allowed = {f["Description"] for f in functions if f.get("RecursiveLoop") == "Allow"}
    assert allowed == set(QUEUES)


def test_alarms_watch_dead_letters_and_metrics_that_the_code_emits(application):
    alarms = of_type(application, "AWS::CloudWatch::Alarm")
    own = {alarm["MetricName"]: alarm for alarm in alarms if alarm["Namespace"] == "Postbox"}
    source = "".join(path.read_text() for path in LIBRARY.rglob("*.py"))
    assert set(own) == {"DeadTasks", "ApiErrors", "SchedulerHeartbeat"}
    assert set(own) <= set(re.findall(r"emit_metrics\(rt, (\w+)=", source))
    assert own["SchedulerHeartbeat"]["TreatMissingData"] == "breaching"
    assert sum(alarm["Namespace"] == "AWS/SQS" for alarm in alarms) == len(QUEUES)


def test_the_database_and_buckets_are_private_and_outlive_the_stack():
    foundation = templates.foundation()
    database = foundation["Resources"]["Database"]
    settings = database["Properties"]
    assert database["DeletionPolicy"] == database["UpdateReplacePolicy"] == "Snapshot"
    assert settings["StorageEncrypted"] and not settings["PubliclyAccessible"]
    assert foundation["Parameters"]["DeletionProtection"]["Default"] == "true"
    assert settings["MasterUserPassword"]["Fn::Sub"].startswith("{{resolve:secretsmanager:")
    for bucket in of_type(foundation, "AWS::S3::Bucket"):
        assert list(bucket["PublicAccessBlockConfiguration"].values()) == [True] * 4


def test_functions_get_only_ordinary_settings_and_no_login(application):
    variables = application["Globals"]["Function"]["Environment"]["Variables"]
    assert {name.lower() for name in variables} <= set(Settings.model_fields)
    assert "@" not in json.dumps(variables["DATABASE_URL"])
    assert not any("Environment" in function for function in functions_of(application).values())


def test_the_url_leads_to_the_collector_routes_as_they_are(application, account):
    api = application["Resources"]["RestAPI"]["Properties"]
    url = account.resolve(application["Outputs"]["Url"]["Value"], application)
    assert url == f"https://abcdef1234.execute-api.us-east-1.amazonaws.com/{api['StageName']}"
    assert api["StageName"] != "api"
    assert "/api/collector/jobs/lease" in api["DefinitionBody"]["paths"]


def test_sibling_path_variables_share_a_name_as_the_gateway_demands(application):
    names = {}
    for path in application["Resources"]["RestAPI"]["Properties"]["DefinitionBody"]["paths"]:
        for variable in re.finditer(r"\{.+?\}", path):
            assert names.setdefault(path[: variable.start()], variable[0]) == variable[0], path


def test_forty_schedules_fit_the_stack_and_the_default_database(monkeypatch):
    prune = COMMANDS["db:prune"]
    more = [replace(prune, name=f"more:work-{n}") for n in range(40 - len(lambdas.SCHEDULED))]
    for module in (lambdas, connections):
        monkeypatch.setattr(module, "SCHEDULED", lambdas.SCHEDULED[: 40 - len(more)] + more)
    template = templates.application_additions("python3.13", "x86_64")
    # SAM adds at most a rule, a permission and a retry setting to a function.
    assert len(template["Resources"]) + 3 * 50 < 500
    assert len(json.dumps(template)) < 250_000
    chosen = parameters.choose({}, {})
    assert connections.most_connections(int(chosen["ApiConcurrency"])) <= int(
        chosen["DatabaseConnections"]
    )


def test_the_guide_lists_each_parameter_with_its_default():
    guide = (LIBRARY.parent / "docs" / "aws.md").read_text()
    rows = dict(re.findall(r"(?m)^\| `([A-Z]\w+)` \| `?(.*?)`? ?\|", guide))
    assert rows == {name: str(rule["Default"]) for name, rule in parameters.choosable().items()}
