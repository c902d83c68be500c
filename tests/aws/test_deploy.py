import json
import sys

import pytest

from chalicelib.aws import package
from chalicelib.core import schema
from chalicelib.core.aws import read_secret
from chalicelib.core.database import Database
from chalicelib.core.errors import PostboxError, UsageError

FOUNDATION, MIGRATION, APPLICATION = (
    f"postbox-test-{part}" for part in ("foundation", "migration", "application")
)


@pytest.fixture
def deploy(postbox, lambda_api, stack_templates, monkeypatch):
    """`aws:deploy` with the real templates and, in place of the zip, the release's name."""

    def run(*arguments, release="one"):
        def build(out, *_):
            (out / package.ZIP).write_text(release)
            for name, template in stack_templates.items():
                (out / f"{name}.json").write_text(json.dumps(template))

        monkeypatch.setattr(package, "require_new_python", lambda: None)
        monkeypatch.setattr(package, "build", build)
        lambda_api.history.clear()
        return postbox("aws:deploy", "--stage", "test", *arguments)

    return run


def variables(cloudformation):
    return cloudformation.stacks[APPLICATION].template["Globals"]["Function"]["Environment"][
        "Variables"
    ]


def test_a_first_deployment_migrates_before_the_application_and_prints_only_the_url(
    deploy, cloudformation, lambda_api, new_database, account
):
    empty = lambda_api.runtime.database = Database(new_database("template0"))
    result = deploy()
    assert (result.exception, result.stdout) == (None, "https://api.invalid/live\n")
    assert cloudformation.history == [
        f"create {FOUNDATION}",
        f"update {FOUNDATION}",
        f"create {MIGRATION}",
        f"invoke {MIGRATION}",
        f"create {APPLICATION}",
    ]
    assert not schema.pending(empty.connection)
    assert cloudformation.stacks[FOUNDATION].parameters["DeletionProtection"] == "true"
    key = cloudformation.stacks[APPLICATION].parameters["CodeKey"]
    stored = account.client("s3").get_object(Bucket="stage-deployments", Key=key)
    assert stored["Body"].read() == b"one"


def test_the_same_release_changes_nothing_and_a_new_one_leaves_the_foundation(
    deploy, cloudformation
):
    deploy()
    assert deploy().exception is None
    assert cloudformation.history == [f"invoke {MIGRATION}"]
    deploy(release="two")
    assert cloudformation.history == [
        f"update {MIGRATION}",
        f"invoke {MIGRATION}",
        f"update {APPLICATION}",
    ]


def test_a_failed_migration_keeps_the_new_code_from_traffic(deploy, cloudformation, rt):
    deploy()
    rt.db.execute("delete from schema_migrations")  # Creating the tables again will fail.
    assert "already exists" in str(deploy(release="two").exception)
    assert f"update {APPLICATION}" not in cloudformation.history


@pytest.mark.parametrize("stack", [FOUNDATION, MIGRATION, APPLICATION])
def test_a_failed_creation_names_its_cause_and_can_be_run_again(deploy, cloudformation, stack):
    cloudformation.failing = {stack}
    error = deploy().exception
    assert type(error) is PostboxError and f"{stack} failed. Culprit: Quota exceeded." in str(error)
    cloudformation.failing = set()
    assert deploy().exception is None
    assert cloudformation.history[0] == f"delete {stack}"


@pytest.mark.parametrize(
    "statuses",
    [
        ["UPDATE_ROLLBACK_FAILED"],
        ["UPDATE_IN_PROGRESS", "UPDATE_ROLLBACK_IN_PROGRESS", "UPDATE_ROLLBACK_COMPLETE"],
    ],
)
def test_an_interrupted_update_is_taken_up_and_nothing_is_deleted(deploy, cloudformation, statuses):
    cloudformation.add(FOUNDATION, *statuses)
    assert deploy().exception is None
    assert cloudformation.history[:2] == [f"update {FOUNDATION}", f"create {MIGRATION}"]


def test_settings_and_parameters_are_remembered_until_emptied(deploy, cloudformation):
    deploy("--set", "instagram_rotation_days=5", "--parameter", "UseProxy=true")
    deploy("--set", "COLLECTOR_LEASE_SECONDS=60", release="two")
    assert variables(cloudformation)["INSTAGRAM_ROTATION_DAYS"] == "5"
    assert cloudformation.stacks[FOUNDATION].parameters["UseProxy"] == "true"
    deploy("--set", "INSTAGRAM_ROTATION_DAYS=", "--parameter", "UseProxy=")
    assert "INSTAGRAM_ROTATION_DAYS" not in variables(cloudformation)
    assert variables(cloudformation)["COLLECTOR_LEASE_SECONDS"] == "60"
    assert cloudformation.stacks[FOUNDATION].parameters["UseProxy"] == "false"


def test_a_mistake_is_refused_before_anything_is_created(deploy, cloudformation):
    for option, value, message in [
        ("--set", "YOUTUBE_API_KEYS=hush", "aws:secret"),
        ("--set", "DATABASE_URL=postgresql://me:hush@host/db", "set by the deployment"),
        ("--set", "ROTATION_DAYS=3", "no setting ROTATION_DAYS"),
        ("--set", "INSTAGRAM_ROTATION_DAYS=soon", "INSTAGRAM_ROTATION_DAYS"),
        ("--set", "THUMBNAIL_HOSTS=" + "a" * 4000, "room for"),
        ("--parameter", "DeletionProtection=false", "no parameter"),
        ("--parameter", "ApiConcurrency=many", "cannot be 'many'"),
        ("--parameter", "ApiConcurrency=100", "DatabaseConnections is 180"),
        ("--parameter", "AlertEmail=nobody", "AlertEmail"),
        ("--parameter", "DomainName=postbox.example", "CertificateArn"),
    ]:
        error = deploy(option, value).exception
        assert isinstance(error, UsageError) and message in str(error) and "hush" not in str(error)
        assert cloudformation.history == []


def test_concurrency_is_reserved_whenever_the_account_allows_it(deploy, cloudformation, lambda_api):
    # The last quota is what the reservation before it has left.
    for quota, reserves in (10, "false"), (124, "true"), (100, "true"):
        lambda_api.quota = quota
        deploy()
        assert cloudformation.stacks[APPLICATION].parameters["ReserveConcurrency"] == reserves


def test_a_secret_goes_to_secrets_manager_and_nowhere_else(deploy, postbox, account, rt):
    secrets = account.client("secretsmanager")
    arn = account.outputs["SettingsSecretArn"] = secrets.create_secret(Name="valueless")["ARN"]
    deploy()
    assert read_secret(secrets, arn) == {}
    stored = postbox("aws:secret", "--stage", "test", "youtube_api_keys", input="one,two\r\n")
    postbox("--stage", "test", "aws:secret", "ALERT_WEBHOOK_URL", input="http://127.0.0.1/hook")
    assert "one,two" not in stored.output + deploy(release="two").output
    rt.settings.settings_secret_arn, rt.clients["secretsmanager"] = arn, secrets
    assert rt.secrets.youtube_api_keys == ("one", "two")
    assert postbox("aws:secret", "--stage", "test", "ALERT_WEBHOOK_URL", input="").exit_code == 2
    postbox("aws:secret", "--stage", "test", "YOUTUBE_API_KEYS", "--remove")
    assert read_secret(secrets, arn) == {"ALERT_WEBHOOK_URL": "http://127.0.0.1/hook"}


def test_an_old_python_is_refused_before_any_work(postbox, monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "version_info", (3, 11, 7))
    for arguments in ("aws:package", "--out", str(tmp_path / "out")), ("aws:deploy", "--stage=a"):
        assert "needs Python 3.12 or newer" in str(postbox(*arguments).exception)
    assert not (tmp_path / "out").exists()
