"""What must be true after a trial with a liar, measured against the simulation's own truth."""

from datetime import timedelta
from itertools import count

from tests.soak.truth import EVENTS, LIES


def _held_true_readings(trial):
    query = "select job_id::text, state::text, taken_at, decided_at from set_aside_readings"
    return [
        (trial.true_jobs[job], *rest)
        for job, *rest in trial.rt.db.execute(query)
        if job in trial.true_jobs
    ]


def every_lie_was_told_and_every_event_happened(trial):
    assert set(+trial.told) == {None, *LIES}
    assert {account.event for account in trial.world.tracked} == {None, *EVENTS}


def no_false_reading_reaches_a_board_or_a_history(trial):
    assert trial.places_seen and not trial.false_places, trial.false_places
    stored = trial.rt.db.execute(
        "select external_id, date, followers_count from social_profile_daily_metrics"
        " join social_profiles on id = social_profile_id"
    )
    false = [reading for reading in stored if trial.is_false(*reading)]
    assert not false, false


def every_true_jump_is_accepted_within_a_day(trial):
    """A lone collector has until the end of its next day without lies."""
    jumped = {each for each in trial.world.tracked if each.event in ("viral jump", "purge")}
    held = [row for row in _held_true_readings(trial) if row[0] in jumped]
    assert {account for account, *_ in held} == jumped
    for account, state, taken_at, decided_at in held:
        assert state == "accepted", (account, state)
        if trial.is_alone:
            later_days = count(trial.day_of(taken_at.date()) + 1)
            last_day = next(day for day in later_days if trial.lie_on(day) is None)
            assert trial.day_of(decided_at.date()) <= last_day, (account, taken_at, decided_at)
        else:
            assert decided_at - taken_at <= timedelta(days=1), (account, taken_at, decided_at)


def only_a_lying_collector_is_suspended(trial):
    assert not trial.wrongly_suspended, trial.wrongly_suspended
    assert trial.count("alerts where key ^@ 'collector:' and level = 'critical'") > 0


def under_one_ordinary_reading_in_1000_is_held(trial):
    held = [row for row in _held_true_readings(trial) if row[0].event is None]
    ordinary = sum(account.event is None for account in trial.true_jobs.values())
    assert len(held) * 1000 < ordinary, (len(held), ordinary)


def each_account_is_one_profile_under_its_true_handle(trial):
    query = "select external_id, handle, missing_since is not null from social_profiles"
    stored = set(trial.rt.db.execute(query))
    true = {(each.id, each.handle, each.event == "takeover") for each in trial.world.tracked}
    assert stored == true, stored ^ true
    renames = sum(each.event == "rename" for each in trial.world.tracked)
    assert trial.count("watchers") == len(true) + renames


def nothing_is_left_undecided(trial):
    assert trial.count("set_aside_readings where state = 'held'") == 0


LIAR_CHECKS = (
    every_lie_was_told_and_every_event_happened,
    no_false_reading_reaches_a_board_or_a_history,
    every_true_jump_is_accepted_within_a_day,
    only_a_lying_collector_is_suspended,
    under_one_ordinary_reading_in_1000_is_held,
    each_account_is_one_profile_under_its_true_handle,
    nothing_is_left_undecided,
)
