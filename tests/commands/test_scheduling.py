import inspect
import io
import json
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, date, datetime

import pytest

from chalicelib.commands import runner, scheduling
from chalicelib.commands.definitions import DRY_RUN, Command, Option, load
from chalicelib.commands.scheduling import run_scheduled
from chalicelib.commands.table import COMMANDS, SECTIONS, TASKS
from chalicelib.core.console import Console
from chalicelib.core.database import scalar
from chalicelib.local import scheduler
from chalicelib.work.run import Run

DAILY = Command("daily", "", "", (Option("--date", "", date), DRY_RUN), "0 3 * * *")


class Body:
    """The function of DAILY."""

    def __init__(self):
        self.calls, self.action = [], lambda run: None

    def __call__(self, run, date, dry_run):
        self.calls.append(date)
        self.action(run)


@pytest.fixture
def body(monkeypatch):
    body = Body()
    monkeypatch.setattr(runner, "load", lambda path: body)
    monkeypatch.setattr(scheduling, "COMMANDS", {"daily": DAILY})
    monkeypatch.setattr(scheduler, "COMMANDS", {"daily": DAILY})
    return body


def quiet():
    return Console(io.StringIO(), io.StringIO())


def catch_up(rt, deadline=None):
    scheduling.catch_up(Run(rt, quiet(), deadline=deadline))


def elsewhere(rt, work):
    """Do the work on another connection."""
    with ThreadPoolExecutor(1) as pool:
        result = pool.submit(work)
        pool.submit(rt.database.close)
        return result.result()


def outcomes(rt):
    return [row[0] for row in rt.db.execute("select outcome::text from command_runs order by id")]


def mails(rt):
    query = "select subject from alert_notices where channel = 'mail' order by id"
    return [subject for (subject,) in rt.db.execute(query)]


@pytest.mark.parametrize("entry", COMMANDS.values(), ids=COMMANDS)
def test_an_entry_fits_its_function(entry):
    inspect.signature(load(entry.function)).bind("run", **entry.with_defaults({}))
    assert 0 < entry.seconds <= 900
    assert (entry.schedule is None) == (entry.heartbeat is None)
    if entry.schedule:
        assert entry.latest_slot(datetime(2027, 3, 10, tzinfo=UTC)).year == 2027


def test_no_name_is_taken_twice_and_every_task_has_a_handler():
    assert len(COMMANDS) == sum(len(section.COMMANDS) for section in SECTIONS)
    assert all(callable(load(handler)) for handler in TASKS.values())


def test_a_schedule_that_fires_twice_runs_once_and_is_recorded(rt, body, clock):
    body.action = lambda run: (run.counts.update(rows=7), clock.advance(seconds=9))
    run_scheduled(rt, DAILY), run_scheduled(rt, DAILY), catch_up(rt)
    query = "select slot, extract(epoch from ended_at - started_at), counts from command_runs"
    slot = datetime(2027, 3, 10, 3, tzinfo=UTC)
    assert rt.db.execute(query).fetchall() == [(slot, 9, {"rows": 7})]
    assert outcomes(rt) == ["succeeded"]


def test_a_tick_does_not_overlap_a_running_command_and_is_made_up_later(rt, body, clock):
    def meanwhile(run):
        body.action = lambda run: None
        clock.advance(days=1)
        assert elsewhere(rt, lambda: run_scheduled(rt, DAILY)) is None
        elsewhere(rt, lambda: catch_up(rt))
        assert outcomes(rt) == ["running"]

    body.action = meanwhile
    run_scheduled(rt, DAILY)
    catch_up(rt)
    assert outcomes(rt) == ["succeeded", "succeeded"]


def test_a_run_by_hand_waits_for_the_running_one(rt, body):
    console = quiet()
    with ThreadPoolExecutor(1) as pool:
        with runner.locked(rt, DAILY):
            waiting = pool.submit(runner.run_command, rt, DAILY, {}, console)
            while not console.err.getvalue() and not waiting.done():
                time.sleep(0.005)
            assert body.calls == []
        waiting.result(), pool.submit(rt.database.close)
    assert body.calls == [None]


def test_five_missed_days_are_made_up_once(rt, body, clock):
    run_scheduled(rt, DAILY)
    clock.advance(days=5)
    catch_up(rt), catch_up(rt)
    assert len(body.calls) == 2


def test_a_failing_command_is_tried_three_times_and_alerts_once(rt, body, clock):
    body.action = lambda run: 1 / 0
    with pytest.raises(ZeroDivisionError):
        run_scheduled(rt, DAILY)
    for _ in range(5):
        catch_up(rt)
    assert (len(body.calls), mails(rt)) == (3, ["ALERT command:daily"])
    body.action = lambda run: None
    clock.advance(days=1)
    run_scheduled(rt, DAILY)
    assert outcomes(rt) == ["failed", "succeeded"]
    assert mails(rt) == ["ALERT command:daily", "RECOVERED command:daily"]


def test_a_crashed_run_frees_its_lock_and_goes_on_from_its_cursor(rt, body):
    def crash(run):
        run.save_cursor(41)
        pid = rt.db.info.backend_pid
        elsewhere(rt, lambda: rt.db.execute("select pg_terminate_backend(%s, 5000)", [pid]))
        raise SystemExit

    body.action = crash
    with pytest.raises(SystemExit):
        run_scheduled(rt, DAILY)
    rt.database.discard_if_dead()
    assert outcomes(rt) == ["running"]
    body.action = lambda run: run.counts.update(cursor=run.cursor)
    catch_up(rt)
    assert rt.db.execute("select failures, counts from command_runs").fetchall() == [
        (1, {"cursor": 41})
    ]
    assert mails(rt) == ["ALERT command:daily", "RECOVERED command:daily"]


def test_work_longer_than_a_lambda_is_resumed_with_its_options_and_counts(rt, body):
    def batches(run):
        for batch in range(run.cursor or 0, 3):
            run.counts["batches"] += 1
            run.save_cursor(batch + 1)
            run.deadline = 0
            run.pause_if_out_of_time()

    run_scheduled(rt, DAILY)
    body.action = batches
    runner.run_command(rt, DAILY, {"date": date(2027, 1, 1)}, quiet())
    assert outcomes(rt) == ["succeeded", "paused"]
    for _ in range(5):
        catch_up(rt)
    assert body.calls[1:] == [date(2027, 1, 1)] * 4
    assert scalar(rt.db, "select counts from command_runs order by id desc") == {"batches": 3}
    assert outcomes(rt) == ["succeeded", "succeeded"]


def test_a_dry_run_is_not_recorded(rt, body):
    runner.run_command(rt, DAILY, {"dry_run": True}, quiet())
    assert (body.calls, outcomes(rt)) == ([None], [])


def test_the_local_scheduler_fires_at_start_and_at_each_tick(rt, body, clock):
    local, runs = scheduler.Scheduler(rt), []
    for hours in (0, 14, 1, 1):
        clock.advance(hours=hours)
        for thread in local.tick():
            thread.join()
        runs.append(len(body.calls))
    assert runs == [1, 1, 2, 2]


def test_every_scheduled_command_succeeds_on_an_empty_installation(rt, command):
    scheduled = [entry.name for entry in COMMANDS.values() if entry.schedule]
    for name in scheduled:
        run_scheduled(rt, COMMANDS[name])
    latest = json.loads(command("runs:list", format="json").out)
    assert {row["command"]: row["outcome"] for row in latest} == dict.fromkeys(
        scheduled, "succeeded"
    )
    assert scalar(rt.db, "select sum(failures) from command_runs") == 0
    assert mails(rt) == []


def test_catching_up_does_not_take_its_own_run_for_a_crashed_one(rt, body, monkeypatch):
    monkeypatch.setattr(runner, "load", lambda path: load(path) if path else body)
    body.action = lambda run: run.counts.update(running=outcomes(rt).count("running"))
    run_scheduled(rt, COMMANDS["schedule:catch-up"])
    query = "select counts from command_runs where command = 'daily'"
    assert (scalar(rt.db, query), mails(rt)) == ({"running": 2}, [])
