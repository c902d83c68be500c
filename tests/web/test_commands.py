import re

import pytest

from chalicelib.commands import requested
from chalicelib.commands.table import COMMANDS
from tests.support.admin import Client, add_profile
from tests.support.tasks import drain_tasks

REQUESTS = "/api/admin/command-requests"


def result_of(rt, admin, command, **options):
    request = admin.change("/command-requests", command=command, options=options)["id"]
    assert admin.get(f"{REQUESTS}/{request}").json["outcome"] == "waiting"
    drain_tasks(rt, "admin")
    return admin.get(f"{REQUESTS}/{request}").json


def test_a_worker_runs_the_command_or_its_dry_run(rt, admin):
    add_profile(rt, "a")
    dry = result_of(rt, admin, "social:queue-daily-instagram", dry_run=True)
    assert (dry["outcome"], dry["output"]) == ("succeeded", "Would queue 1 Instagram jobs.\n")
    assert admin.rows("/api/admin/jobs") == []
    assert result_of(rt, admin, "social:queue-daily-instagram")["output"].startswith("Queued 1")
    (run,) = admin.rows("/api/admin/runs", command="social:queue-daily-instagram")
    assert run["counts"]["queued"] == 1
    states = {
        row["name"]: row["last_outcome"] for row in admin.rows("/api/admin/commands", limit=9)
    }
    assert states == dict.fromkeys(COMMANDS) | {"social:queue-daily-instagram": "succeeded"}


def test_a_failure_is_shown_and_is_no_dead_task(rt, admin):
    failed = result_of(rt, admin, "tokens:revoke", id=5)
    assert failed["outcome"] == "failed" and "no token 5" in failed["error"]
    assert admin.rows("/api/admin/dead-tasks") == []


def test_a_form_sends_dates_numbers_lists_and_switches(rt, admin):
    browser = Client(rt, admin.token).sign_in()
    for command, fields, options in (
        (
            "tasks:dead",
            {"id": "1, 2", "queue": "", "format": "csv"},
            {"id": [1, 2], "format": "csv"},
        ),
        (
            "dashboard:rollup-leaderboards",
            {"from_": "2027-03-09", "dry_run": "on"},
            {"from_": "2027-03-09", "dry_run": True},
        ),
    ):
        form = {f"options.{name}": value for name, value in fields.items()}
        browser.submit("/admin/do/command-requests", command=command, **form)
        drain_tasks(rt, "admin")
        latest = admin.rows(REQUESTS)[0]
        assert (latest["options"], latest["outcome"]) == (options, "succeeded")


@pytest.mark.parametrize("body", [{"options": {"dry-run": True}}, {"dry_run": True}])
def test_a_misplaced_dry_run_starts_no_real_run(admin, body):
    assert admin.post(REQUESTS, command="social:queue-daily-instagram", **body).status == 422


def test_no_command_that_prints_a_token_can_be_started(admin):
    issuing = [name for name, c in COMMANDS.items() if re.search(r"new (\w+ )?token", c.help)]
    assert len(issuing) == 3
    for name in issuing:
        assert admin.post(REQUESTS, command=name, options={"name": "A"}).status == 404


def test_long_output_is_cut_and_says_so(rt, admin, monkeypatch):
    monkeypatch.setattr(requested, "_KEPT_CHARACTERS", 20)
    output = result_of(rt, admin, "tokens:list", format="csv")["output"]
    assert len(output) < 100 and output.count("left out") == 1
