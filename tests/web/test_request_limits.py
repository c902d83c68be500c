import re
from pathlib import Path

import pytest

from chalicelib.commands.status import run_checks
from chalicelib.core import database
from chalicelib.core.database import REQUEST_LIMITS, scalar
from chalicelib.core.runtime import Runtime
from tests.support.collector import Collector

SET_BY_SESSION = "select array(select name from pg_settings where source = 'session')"


@pytest.fixture
def api(rt, clock, monkeypatch):
    monkeypatch.setitem(database.REQUEST_LIMITS, "statement_timeout", "900ms")
    runtime = Runtime(rt.settings, clock, for_requests=True)
    yield runtime
    runtime.database.close()


def test_a_statement_that_runs_too_long_is_answered_with_503(rt, api):
    collector = Collector(api)
    rt.db.execute("""
        create function dawdle() returns trigger language plpgsql as
            $$ begin perform pg_sleep(60); return null; end $$;
        create trigger dawdle before update on collector_clients execute function dawdle()""")
    reply = collector.heartbeat()
    assert reply.refusal == (503, "database_unavailable")
    (check,) = run_checks(rt, ["database"])
    assert check.state == "warning" and "took too long" in check.message


def test_a_read_only_database_fails_the_status(rt):
    rt.db.execute("set default_transaction_read_only = on")
    assert run_checks(rt, ["database"])[0].state == "failing"


def test_behind_the_proxy_a_request_sets_no_limit_and_other_work_lifts_them(rt, clock):
    template = (Path(__file__).parents[2] / "infra/database.yaml").read_text()
    for setting in re.search(r'InitQuery: "(.*)"', template)[1].split(";"):
        rt.db.execute(f"alter database {rt.db.info.dbname} {setting}")
    with Runtime(rt.settings, clock, for_requests=True).database.connect() as db:
        assert {name: scalar(db, f"show {name}") for name in REQUEST_LIMITS} == REQUEST_LIMITS
        assert not set(scalar(db, SET_BY_SESSION)) & set(REQUEST_LIMITS)
    with rt.database.connect() as db:
        assert {scalar(db, f"show {name}") for name in REQUEST_LIMITS} == {"0"}
