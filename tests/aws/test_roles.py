import pytest

from chalicelib.aws import roles
from chalicelib.commands import lambdas, remote_calls
from chalicelib.commands.definitions import load
from chalicelib.commands.scheduling import run_scheduled
from chalicelib.commands.table import COMMANDS, TASKS
from chalicelib.commands.worker import handle_messages
from chalicelib.web import admin_routes, csv_files
from chalicelib.web.application import ROUTES
from chalicelib.work.queues import QUEUES
from tests.aws.policies import allows, functions_of, grants, possible_actions


@pytest.fixture
def template(stack_templates):
    return stack_templates["application"]


@pytest.fixture
def allowed(template):
    """The actions of the function with this handler."""
    by_handler = {f["Handler"].rpartition(".")[2]: f for f in functions_of(template).values()}
    return lambda name: {a for s in grants(template, by_handler[name]) for a in s["Action"]}


def test_the_search_for_calls_finds_them_and_no_others():
    def found(name):
        return possible_actions(load(COMMANDS[name].function)) - {"secretsmanager:GetSecretValue"}

    assert found("alerts:send") == {"sns:Publish"}
    assert found("tasks:dispatch") == {"sqs:SendMessage"}
    assert found("tokens:list") == set()
    assert {"s3:PutObject"} < possible_actions(load(TASKS["copy_profile_picture"]))


def test_each_scheduled_function_may_make_the_calls_in_its_code(allowed):
    for command in lambdas.SCHEDULED:
        needed = possible_actions(run_scheduled, load(command.function))
        assert needed <= allowed(lambdas.handler_name(command)), f"{command.name}: see aws_access"


def test_the_console_and_the_catch_up_may_run_any_command(allowed):
    needed = possible_actions(*(load(command.function) for command in COMMANDS.values()))
    assert needed <= allowed("command_schedule_catch_up")
    assert needed | possible_actions(remote_calls.answer) <= allowed("console")


def test_the_api_may_make_the_calls_in_its_routes(allowed):
    named = [admin_routes.load(route.function) for route in ROUTES if route.function]
    exporting = (csv_files.direct_export, csv_files.stored_export)
    needed = possible_actions(*(route.view for route in ROUTES), *exporting, *named)
    assert {"s3:GetObject", "sqs:SendMessage"} <= needed <= allowed("app")


def test_each_task_has_a_worker_that_may_make_its_calls(allowed):
    """The table does not tie a task to a queue, so this cannot tell which worker must."""
    workers = [allowed(lambdas.handler_name(queue)) for queue in QUEUES.values()]
    assert all(possible_actions(handle_messages) <= worker for worker in workers)
    for kind, handler in TASKS.items():
        assert any(possible_actions(load(handler)) <= worker for worker in workers), kind


def test_a_function_gets_nothing_that_the_table_does_not_give_it(template, account):
    def may(function, action, resource):
        statements = grants(template, functions_of(template)[function])
        return allows(account.resolve(statements, template), action, resource)

    queue = "arn:aws:sqs:us-east-1:123456789012:postbox-"
    assert may("ThumbnailsWorker", "sqs:ReceiveMessage", f"{queue}test-thumbnails")
    assert not may("ThumbnailsWorker", "sqs:ReceiveMessage", f"{queue}test-imports-youtube")
    assert not may("ThumbnailsWorker", "sqs:SendMessage", f"{queue}test2-thumbnails")
    assert not may("TasksDispatchCommand", "s3:GetObject", "arn:aws:s3:::stage-files/a")
    assert not may("APIHandler", "sns:Publish", account.outputs["AlertTopicArn"])
    assert not may("Console", "s3:PutObject", "arn:aws:s3:::stage-deployments/releases/a.zip")


def test_only_network_interfaces_are_granted_on_every_resource(template):
    for function in functions_of(template).values():
        for statement in grants(template, function):
            services = {action.split(":")[0] for action in statement["Action"]}
            assert not any("*" in action for action in statement["Action"])
            assert ("*" in statement["Resource"]) == (services == {"ec2"})
            assert services <= roles.SERVICES | {"ec2", "logs"}
