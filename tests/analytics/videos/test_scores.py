import json
from datetime import date, timedelta

import pytest

from chalicelib.core.errors import UsageError
from tests.support import video_oracles
from tests.support.videos import add_channel, add_video, days_ago, random_channels, rows

SCORES = "youtube:calculate-video-scores"


def stored(rt):
    return rows(rt, "youtube_video_scores")


def steady_channel(rt, videos=20):
    """The nth video gains 100 n views a day; its likes per view fall with n."""
    channel = add_channel(rt, subscribers={days_ago(rt, 30): 5000})
    for n in range(1, videos + 1):
        readings = {days_ago(rt, ago): (100 * n * (11 - ago), 40, 5) for ago in range(5)}
        add_video(rt, channel, readings)
    return channel


@pytest.mark.parametrize(("seed", "size"), [(2, 4), (2, 8), (3, 14), (4, 45)])
def test_scores_equal_the_oracle_which_sees_nothing_after_the_day(rt, command, seed, size):
    channels = random_channels(rt, seed, size)
    command(SCORES, from_=days_ago(rt, 3))
    found = stored(rt)
    assert found
    for day in (days_ago(rt, n) for n in (1, 2, 3)):
        expected = video_oracles.scores(channels, day)
        of_day = {row["youtube_video_id"]: row for row in found if row["date"] == day}
        assert of_day.keys() == expected.keys()
        for id, row in expected.items():
            assert {name: of_day[id][name] for name in row} == pytest.approx(row)


def test_the_manuals_example_is_stored_and_exported(rt, command):
    steady_channel(rt)
    command(SCORES)
    row = stored(rt)[14]
    parts = ("velocity", "reach", "engagement")
    assert [row[part] for part in parts] == pytest.approx([0.3, 3, 0.003])
    assert [row[f"{part}_percentile"] for part in parts] == [72.5, 72.5, 27.5]
    exported = json.loads(command("videos:export", format="json").out)[14]
    assert exported["score"] == 61.25


def test_one_channel_gets_the_scores_of_a_full_run(rt, command):
    channel = max(random_channels(rt, 5, 12), key=lambda channel: len(channel.videos))
    command(SCORES, profile_id=channel.id)
    alone, own = stored(rt), {video.id for video in channel.videos}
    command(SCORES, force=True)
    assert alone == [row for row in stored(rt) if row["youtube_video_id"] in own] != []
    everyone = stored(rt)
    command(SCORES, profile_id=channel.id, force=True)
    assert stored(rt) == everyone != alone


def test_scores_are_kept_unless_forced_and_a_dry_run_only_counts(rt, command):
    steady_channel(rt)
    assert command(SCORES, dry_run=True).counts == {"scored": 20, "kept": 0}
    assert stored(rt) == []
    command(SCORES)
    rt.db.execute("update youtube_video_scores set score = -1")
    for dry_run in (True, False):
        assert command(SCORES, dry_run=dry_run).counts == {"scored": 0, "kept": 20}
    assert command(SCORES, force=True, dry_run=True).counts["scored"] == 20
    assert {row["score"] for row in stored(rt)} == {-1}
    command(SCORES, force=True)
    assert min(row["score"] for row in stored(rt)) > 0


def test_scores_of_an_unfinished_day_are_replaced_once_it_is_over(rt, command, clock):
    steady_channel(rt)
    command(SCORES, date=rt.today())
    clock.advance(days=1)
    assert command(SCORES).counts["scored"] == 20
    assert {row["is_final"] for row in stored(rt)} == {True}


def test_too_few_videos_get_no_score_and_a_reason(rt, command):
    steady_channel(rt, 19)
    assert "needs 20 videos with 3 readings" in command(SCORES).out
    assert stored(rt) == []


def test_a_backfill_that_runs_out_of_time_goes_on_with_the_next_day(rt, command, resume):
    steady_channel(rt)
    command(SCORES, backfill=True, deadline=0)
    calls = resume(SCORES)
    assert (len(calls), calls[-1].counts["scored"], calls[-1].counts["kept"]) == (4, 60, 0)
    assert {row["date"] for row in stored(rt)} == {days_ago(rt, n) for n in range(3)}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"backfill": True, "date": date(2027, 3, 1)}, "together"),
        ({"date": date(2027, 3, 1), "from_": date(2027, 3, 1)}, "together"),
        ({"from_": date(2027, 3, 2), "to": date(2027, 3, 1)}, "reversed"),
        ({"date": date(2027, 3, 10) + timedelta(days=1)}, "future"),
    ],
)
def test_wrong_options_are_refused(command, options, cause):
    with pytest.raises(UsageError, match=cause):
        command(SCORES, **options)
