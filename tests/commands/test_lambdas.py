import time

import pytest

from chalicelib.commands import lambdas
from chalicelib.core import logs
from chalicelib.core.database import scalar
from tests.support.lambda_bootstrap import REQUEST_ID, context


@pytest.fixture(autouse=True)
def on_lambda(rt, monkeypatch):
    monkeypatch.setattr(lambdas, "lambda_runtime", lambda: rt)
    monkeypatch.setattr(logs, "configure", lambda: None)


def test_a_tick_runs_its_command_once_and_hangs_up(rt):
    for _ in range(2):
        connection = rt.db
        lambdas.command_db_prune({}, context(900))
        assert connection.closed
    assert scalar(rt.db, "select array_agg(command) from command_runs") == ["db:prune"]
    assert logs.request_id.get() == REQUEST_ID


@pytest.mark.parametrize(("seconds", "usable"), [(900, 810), (120, 90)])
def test_the_deadline_leaves_a_margin(monkeypatch, seconds, usable):
    monkeypatch.setattr(lambdas, "handle_messages", lambda rt, queue, records, deadline: deadline)
    deadline = lambdas.queue_thumbnails({"Records": []}, context(seconds))
    assert usable - 5 < deadline - time.monotonic() <= usable
