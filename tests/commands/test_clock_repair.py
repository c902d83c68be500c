import pytest

from chalicelib.commands.scheduling import run_scheduled
from chalicelib.commands.status import run_checks
from chalicelib.commands.table import COMMANDS
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from tests.support.collector import Collector, add_jobs, add_profiles

DAYS = "select array(select date from social_profile_daily_metrics order by 1)"


@pytest.fixture
def tick(rt, monkeypatch):
    """The schedule that witnesses the time, without the commands that it would make up."""
    monkeypatch.setattr("chalicelib.commands.scheduling.COMMANDS", {})
    return lambda name="schedule:catch-up": run_scheduled(rt, COMMANDS[name])


def read_ada(rt):
    add_jobs(rt, "ada")
    assert Collector(rt).drain() == ["ada"]


def clock_state(rt):
    return run_checks(rt, ["clock"])[0].state


def test_a_reading_moves_to_its_true_day_and_its_original_is_kept(rt, clock, tick):
    add_profiles(rt, "ada")
    tick()
    clock.advance(days=400)
    tick()
    read_ada(rt)
    clock.advance(days=-400, minutes=1)
    assert tick() is not None
    assert scalar(rt.db, DAYS) == [rt.today()]
    assert scalar(rt.db, "select state from set_aside_readings") == "voided"
    assert scalar(rt.db, "select last_scraped_at from social_profiles") == clock()
    assert clock_state(rt) == "warning"
    clock.advance(minutes=61)
    tick()
    assert clock_state(rt) == "ok"


@pytest.fixture
def set_back(rt, clock, tick):
    """Three days of work, and then a clock that says that the last two are yet to come."""
    add_profiles(rt, "ada")
    for _ in range(3):
        clock.advance(days=1)
        tick()
        read_ada(rt)
    clock.advance(days=-2, minutes=1)
    assert tick() is None
    assert (clock_state(rt), len(scalar(rt.db, DAYS))) == ("failing", 3)


def test_a_clock_that_may_be_behind_changes_nothing_until_it_is_right(rt, clock, tick, set_back):
    clock.advance(days=2)
    assert tick() is not None
    assert (clock_state(rt), len(scalar(rt.db, DAYS))) == ("ok", 3)
    assert scalar(rt.db, "select cleared_at from alerts where key = 'clock-behind'") == clock()


def test_an_operator_can_declare_such_a_clock_right(rt, tick, command, set_back):
    with pytest.raises(PostboxError, match="Not confirmed"):
        command("clock:accept")
    command("clock:accept", yes=True)
    assert tick() is not None
    assert max(scalar(rt.db, DAYS)) == rt.today()
    assert "nothing to take back" in command("clock:accept").out


def test_schedules_delete_by_a_leapt_time_only_once_it_has_held(rt, clock, tick):
    rt.settings.youtube_stats_retention_days = 30
    rt.db.execute(
        "insert into leaderboards (date, platform, metric, profile_ids, metric_values,"
        " reading_dates) select %s, unnest(enum_range(null::platform)), 'followers_count',"
        " '{}', '{}', '{}'",
        [rt.today()],
    )
    tick()
    clock.advance(days=1000)
    tick("db:prune"), tick("youtube:expire-stats")
    assert scalar(rt.db, "select count(*) from leaderboards") == 2
    clock.advance(hours=23)
    for _ in range(60):
        clock.advance(minutes=1)
        tick()
    tick("db:prune")
    assert scalar(rt.db, "select count(*) from leaderboards") == 0
