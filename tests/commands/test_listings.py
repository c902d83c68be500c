"""The columns, order and messages of the commands that print an action's data."""

import io
import json

import pytest

from chalicelib.analytics.boards.refresh import refresh_is_queued
from chalicelib.commands.requested import RUNNABLE
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.imports import backfill
from chalicelib.work.alerts import clear_alert, raise_alert


def rows(command, name, /, **options):
    return json.loads(command(name, format="json", **options).out)


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("tokens:list", "id,name,abilities,state,expires_at,allowed_ips,requests_24h,workspace"),
        ("collectors:list", "name,state,error_rate,last_seen_at,successes,errors,error_codes,id"),
        (
            "imports:list",
            "id,workspace,state,total,done,failed,waiting,deferred,created_at,finished_at",
        ),
        ("tasks:dead", "id,queue,kind,payload,tries,started_at,error,subjects"),
        ("alerts:list", "key,level,started_at,cleared_at,message"),
        ("runs:list", "command,outcome,started_at,ended_at,counts,error,options"),
        ("workspaces:list", "name,profiles,created_at"),
    ],
)
def test_a_listing_has_its_columns(command, name, header):
    assert command(name, format="csv").out.splitlines()[0] == header


def test_tokens_come_oldest_first_with_their_lists_as_words(command):
    command("admin:token", name="first", allow_ip=["192.0.2.1,198.51.100.0/24"])
    command("collector:token", name="second")
    assert [(row["abilities"], row["allowed_ips"]) for row in rows(command, "tokens:list")] == [
        ("admin", "192.0.2.1 198.51.100.0/24"),
        ("collector", None),
    ]


def test_open_alerts_come_before_newer_cleared_ones(rt, command):
    for key in ("open", "cleared"):
        raise_alert(rt, key, "warning", "Something.")
    clear_alert(rt, "cleared")
    assert [row["key"] for row in rows(command, "alerts:list")] == ["open", "cleared"]


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("tokens:revoke", {"id": 5}, "no token 5. See `postbox tokens:list`"),
        ("imports:show", {"id": 5}, "no import 5. See `postbox imports:list`"),
        ("social:daily-progress", {"workspace": "x"}, "no workspace 'x'. See `postbox workspaces"),
    ],
)
def test_what_is_not_found_is_named_with_the_command_that_lists_it(command, name, options, message):
    with pytest.raises(PostboxError, match=message):
        command(name, **options)


def test_a_value_that_an_action_refuses_is_wrong_usage(command):
    with pytest.raises(UsageError, match="workspace"):
        command("read:token", name="client", workspace="")


def test_no_page_can_start_a_command_whose_output_must_not_be_stored():
    secret_or_huge = {
        "collector:token",
        "admin:token",
        "read:token",
        "profiles:export",
        "metrics:export",
        "videos:export",
    }
    assert not secret_or_huge & set(RUNNABLE)


def test_an_import_that_is_cut_short_has_outdated_the_rollups(rt, command, monkeypatch):
    command(
        "metrics:import", file=io.BytesIO(b"url,date,followers_count\ninstagram.com/a,2027-01-01,1")
    )
    command("dashboard:refresh", force=True)
    assert scalar(rt.db, "select count(*) from dashboard_rollup_builds")
    store = backfill._Writer.store
    monkeypatch.setattr(backfill._Writer, "store", lambda *arguments: (store(*arguments), 1 / 0))
    with pytest.raises(ZeroDivisionError):
        command(
            "metrics:import",
            file=io.BytesIO(b"url,date,followers_count\ninstagram.com/a,2027-01-02,2"),
        )
    assert refresh_is_queued(rt)
    assert not scalar(rt.db, "select count(*) from dashboard_rollup_builds")
