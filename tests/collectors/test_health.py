import io
import itertools
import json

import pytest

from chalicelib.core.database import scalar
from tests.support.collector import JOBS, Collector, add_jobs, handle_of

EVALUATE = "collector:evaluate-token-health"
_numbers = itertools.count()


def work(rt, collector, successes=0, failures=0, code="scrape_error"):
    """Failures first, then successes, all on new jobs."""
    add_jobs(rt, *(f"p{next(_numbers)}" for _ in range(successes + failures)))
    for _ in range(failures):
        assert collector.fail(collector.lease(), code).status == 200
    for _ in range(successes):
        assert collector.complete(collector.lease()).status == 200


def try_lease(collector):
    return collector.call("POST", f"{JOBS}/lease", {"source": "instagram"})


def states(command):
    return {
        r["name"]: r["state"] for r in json.loads(command("collectors:list", format="json").out)
    }


def open_alerts(rt):
    query = "select level::text, message from alerts where cleared_at is null order by key"
    return rt.db.execute(query).fetchall()


def mails(rt):
    query = "select subject from alert_notices where channel = 'mail' order by id"
    return [subject.split(":")[0] for (subject,) in rt.db.execute(query)]


@pytest.fixture
def one(rt):
    return Collector(rt, "one")


@pytest.fixture
def suspended(rt, one, command):
    work(rt, one, failures=20, code="odd")
    command(EVALUATE)
    assert states(command) == {"one": "suspended"}
    return one


@pytest.mark.parametrize(
    ("successes", "failures", "state", "levels"),
    [
        (0, 19, "healthy", []),
        (17, 3, "healthy", []),
        (16, 4, "warning", ["warning"]),
        (12, 8, "warning", ["warning"]),
        (11, 9, "suspended", ["critical"]),
    ],
)
def test_the_three_levels_and_the_sample_size(rt, one, command, successes, failures, state, levels):
    work(rt, one, successes, failures, "odd")
    command(EVALUATE), command(EVALUATE)
    assert states(command) == {"one": state}
    assert [level for level, _ in open_alerts(rt)] == levels
    assert mails(rt) == ["ALERT collector"] * (state == "suspended")


def test_the_window_rolls_on_and_the_warning_clears(rt, one, command, clock):
    work(rt, one, 15, 5, "odd")
    command(EVALUATE)
    clock.advance(minutes=61)
    command(EVALUATE)
    assert (states(command), open_alerts(rt)) == ({"one": "silent"}, [])


def test_suspension_requeues_held_jobs_for_free_and_leaves_heartbeats(rt, one, command):
    work(rt, one, failures=20)
    add_jobs(rt, "held")
    held = one.lease()
    command(EVALUATE)
    refused = try_lease(one)
    assert (*refused.refusal, refused.headers["Retry-After"]) == (429, "collector_suspended", "900")
    assert one.complete(held).status == 409
    assert one.heartbeat().status == 200
    assert Collector(rt, "other").lease()["id"] == held["id"]
    assert scalar(rt.db, "select attempts from collector_jobs where handle = 'held'") == 1


def test_a_failed_retest_waits_again_and_a_passed_one_reinstates(rt, suspended, command, clock):
    clock.advance(seconds=899)
    assert try_lease(suspended).status == 429
    clock.advance(seconds=1)
    attempts = scalar(rt.db, "select sum(attempts) from collector_jobs")
    jobs = [suspended.lease() for _ in range(5)]
    assert try_lease(suspended).status == 429
    for job in jobs[:3]:
        assert suspended.complete(job, lease_next=True).json["next_job"] is None
    suspended.fail(jobs[3]), suspended.fail(jobs[4])
    assert scalar(rt.db, "select sum(attempts) from collector_jobs") == attempts
    assert try_lease(suspended).status == 429
    clock.advance(seconds=899)
    assert try_lease(suspended).status == 429

    clock.advance(seconds=1)
    suspended.fail(suspended.lease())
    for _ in range(3):  # Dead profiles use up no test.
        suspended.fail(suspended.lease(), "not_found")
    for _ in range(4):
        suspended.complete(suspended.lease())
    assert len(suspended.drain()) == 9
    command(EVALUATE)
    assert states(command) == {"one": "healthy"}
    assert mails(rt) == ["ALERT collector", "RECOVERED collector"]


def test_a_suspension_ends_after_a_day(suspended, command, clock):
    clock.advance(hours=23, minutes=59)
    command(EVALUATE)
    assert states(command) == {"one": "suspended"}
    clock.advance(minutes=1)
    command(EVALUATE)
    assert states(command) == {"one": "silent"}


def test_a_pause_lasts_until_it_is_lifted(rt, one, command, clock):
    add_jobs(rt, "a")
    one.lease()
    command("collectors:pause", name="one")
    assert one.stats()["queued"] == 1
    clock.advance(days=2)
    command(EVALUATE)
    assert try_lease(one).refusal == (429, "collector_suspended")
    command("collectors:reinstate", name="one")
    assert one.drain() == ["a"]


@pytest.mark.parametrize(
    ("code", "limit"),
    [("tab_closed", 6), ("parse_error", 2), ("profile_not_found", 1), ("scrape_error", 5)],
)
def test_a_code_past_its_share_warns_and_never_suspends(rt, one, command, code, limit):
    def warned():
        command(EVALUATE)
        return any(code.removeprefix("profile_") in message for _, message in open_alerts(rt))

    work(rt, one, 20 - limit, limit, code)
    assert not warned()
    work(rt, one, 0, 1, code)
    assert warned() and mails(rt) == []
    work(rt, one, 20)
    assert not warned()


@pytest.mark.parametrize(
    ("hours", "failures", "warns"), [(6, 2, True), (6, 1, False), (5, 2, False)]
)
def test_the_z_score_needs_six_hours_and_has_a_floor(
    rt, one, command, clock, hours, failures, warns
):
    for _ in range(hours):
        work(rt, one, 3)
        clock.advance(minutes=61)
    work(rt, one, 30 - failures, failures, "odd")
    command(EVALUATE)
    assert ["z-score 3.3" in message for _, message in open_alerts(rt)] == [True] * warns


def run_fleet(command, clock, collectors, minutes, fails):
    """Each collector tries two jobs a minute; health is evaluated every five."""
    for minute in range(minutes):
        for name, collector in [*collectors.items()] * 2:
            if job := try_lease(collector).json.get("job"):
                collector.fail(job) if fails(name, handle_of(job)) else collector.complete(job)
            clock.advance(seconds=30 / len(collectors))
        if minute % 5 == 4:
            command(EVALUATE)


def test_one_broken_collector_is_suspended_and_comes_back(rt, command, clock):
    fleet = {name: Collector(rt, name) for name in ("a", "b", "broken")}
    add_jobs(rt, *(f"p{n}" for n in range(400)))
    run_fleet(command, clock, fleet, 40, lambda name, handle: name == "broken")
    assert states(command) == {"a": "healthy", "b": "healthy", "broken": "suspended"}
    run_fleet(command, clock, fleet, 50, lambda name, handle: False)
    assert set(states(command).values()) == {"healthy"}
    assert scalar(rt.db, "select count(*) from social_profile_daily_metrics") == 400


def import_links(command, count):
    links = "\n".join(f"instagram.com/new{n}" for n in range(count))
    command("watchers:import", file=io.BytesIO(links.encode()))


def test_a_platform_outage_suspends_nobody_and_loses_no_import(rt, command, clock):
    fleet = {name: Collector(rt, name) for name in "abc"}
    work(rt, fleet["a"], 300)  # So the three hourly rates rise at different speeds.
    import_links(command, 70)
    run_fleet(command, clock, fleet, 150, lambda name, handle: True)
    assert mails(rt) == ["ALERT platform"]
    run_fleet(command, clock, fleet, 45, lambda name, handle: False)
    assert mails(rt) == ["ALERT platform", "RECOVERED platform"]
    assert set(states(command).values()) == {"healthy"}
    assert scalar(rt.db, "select count(*) from watchers") == 70


def test_an_outage_loses_no_import_even_before_the_first_evaluation(rt, command, clock):
    fleet = [Collector(rt, name) for name in "abc"]
    import_links(command, 30)
    while [c.fail(job) for c in fleet if (job := c.lease())]:
        clock.advance(seconds=1)
    clock.advance(minutes=15)
    assert len(fleet[0].drain()) == 30


def test_a_broken_collector_loses_no_import_before_it_is_suspended(rt, one, command, clock):
    sound = Collector(rt, "sound")
    work(rt, sound, 1)
    import_links(command, 10)
    for _ in range(2):  # Its exclusion ends, and then it has the retries to itself.
        while job := one.lease():
            one.fail(job)
        clock.advance(minutes=10)
    assert len(sound.drain()) == 10


@pytest.mark.parametrize("names", ["a", "ab"])
def test_a_few_dead_profiles_suspend_nobody_and_are_no_outage(rt, command, clock, names):
    fleet = {name: Collector(rt, name) for name in names}
    add_jobs(rt, *(f"dead{n}" if n < 4 else f"p{n}" for n in range(30)))
    run_fleet(command, clock, fleet, 70, lambda name, handle: handle.startswith("dead"))
    assert mails(rt) == []
    assert scalar(rt.db, "select count(*) from collector_jobs where status = 'failed'") == 4


@pytest.mark.parametrize("names", ["a", "ab"])
def test_the_days_retries_at_the_back_of_the_line_are_no_new_failures(rt, command, clock, names):
    fleet = {name: Collector(rt, name) for name in names}
    # One profile in 13 is dead, and for the last hours there is nothing to do but retry those.
    add_jobs(rt, *(f"dead{n}" if n % 13 == 0 else f"p{n}" for n in range(312)))
    run_fleet(command, clock, fleet, 240 // len(names), lambda _, handle: handle.startswith("dead"))
    assert mails(rt) == []
    assert scalar(rt.db, "select count(*) from collector_jobs where status = 'failed'") == 24


def test_an_outage_of_invalid_results_loses_no_import(rt, command, clock):
    fleet = [Collector(rt, name) for name in "ab"]
    import_links(command, 12)
    for _ in range(7):  # A 422 leaves the lease to run out.
        while [c.complete(job, followers_count=None) for c in fleet if (job := c.lease())]:
            pass
        clock.advance(minutes=5)
        command(EVALUATE)
    assert mails(rt) == ["ALERT platform"]
    assert len(fleet[0].drain()) == 12


def test_a_platform_problem_stands_while_most_collectors_fail_however_slowly(rt, command, clock):
    quick, *slow = (Collector(rt, name) for name in "abc")
    for _ in range(4):
        clock.advance(minutes=5)
        for collector in slow:
            work(rt, collector, failures=5, code="rate_limited")
        work(rt, quick, successes=30)
        command(EVALUATE)
    assert mails(rt) == ["ALERT platform"]


def test_a_last_attempt_looks_at_each_collectors_tokens_once(rt, one):
    work(rt, one, 30)
    rt.settings.collector_max_attempts = 1
    rt.db.execute("create sequence looks")
    rt.db.execute("""
        create or replace function is_active_client(p_client uuid, p_now timestamptz)
        returns boolean language plpgsql stable as $$
        begin
            return nextval('looks') > 0;
        end $$""")
    work(rt, one, failures=1)
    assert scalar(rt.db, "select currval('looks')") == 1
