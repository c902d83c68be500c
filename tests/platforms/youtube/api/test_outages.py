from datetime import timedelta

import pytest

from chalicelib.core.database import scalar
from chalicelib.platforms.youtube.api.client import Api, ApiFailure
from chalicelib.platforms.youtube.api.outages import Outage
from tests.support.tasks import drain_tasks
from tests.support.youtube import column, ids, read_today, sync_new_channels

OPEN_ALERTS = "select key from alerts where cleared_at is null"


def ask(rt, times=1):
    return list(Api(rt).call_each("channels", [{"part": "id", "id": "x"}] * times))


def wait_minutes(rt, minutes):
    for _ in range(minutes):
        drain_tasks(rt)
        rt.clock.advance(minutes=1)


@pytest.mark.parametrize("feeds_down", [True, False])
def test_an_outage_during_the_sync_heals_by_itself_and_costs_little(
    rt, youtube, command, clock, feeds_down
):
    channels = sync_new_channels(rt, youtube, *[1] * 90)
    clock.advance(days=1)
    known = set(youtube.world.videos)
    youtube.world.upload(channels[0])
    youtube.api_down, youtube.feeds_down = True, feeds_down
    command("youtube:sync-video-stats")
    command("social:scrape-daily-followers")
    wait_minutes(rt, 12)
    assert column(rt, OPEN_ALERTS) == [] and not read_today(rt)
    youtube.api_down = youtube.feeds_down = False
    wait_minutes(rt, 4)
    assert read_today(rt) >= known and column(rt, "select error from tasks") == []
    assert scalar(rt.db, "select count(*) from social_profile_daily_metrics") == 90
    assert scalar(rt.db, "select max(fail_streak) from youtube_video_syncs") == 0
    query = "select used from youtube_quota_days where bucket = 'shared' order by day desc"
    assert scalar(rt.db, query) < 150


def test_an_outage_shows_after_three_waves_and_then_holds_everyone_back(rt, youtube, clock):
    youtube.api_down = True
    for _ in range(2):
        with pytest.raises(Outage) as outage:
            ask(rt, 100)
    assert outage.value.until == clock() + timedelta(minutes=1)
    assert youtube.requests["channels"] == 30 + 3


def test_a_long_outage_is_looked_at_less_often_and_has_an_alert_until_it_ends(rt, youtube, clock):
    youtube.api_down, start, waits = True, clock(), []
    while clock() < start + timedelta(hours=2):
        with pytest.raises(Outage) as outage:
            ask(rt)
        waits.append(outage.value.until - clock())
        assert bool(column(rt, OPEN_ALERTS)) == (clock() >= start + timedelta(minutes=30))
        clock.now = outage.value.until
    assert waits == sorted(waits) and waits[-1] == timedelta(minutes=10)
    youtube.api_down = False
    assert len(ask(rt, 3)) == 3 and column(rt, OPEN_ALERTS) == []


def test_an_outage_that_was_last_seen_days_ago_is_not_taken_to_have_lasted(rt, youtube, clock):
    youtube.api_down = True
    for _ in range(2):
        with pytest.raises(Outage):
            ask(rt)
        clock.advance(days=2)
    assert column(rt, OPEN_ALERTS) == []


def test_a_call_that_always_fails_is_no_outage_and_loses_no_other_answer(rt, youtube):
    rt.settings.youtube_http_concurrency = 1
    videos = youtube.world.add_channel(51).videos
    youtube.inject("videos", "backendError", times=3)
    calls = Api(rt).by_id("videos", [video.id for video in videos], {"part": "id"})
    assert set(next(calls)[0]) == ids(videos[50:])
    with pytest.raises(ApiFailure, match="HTTP 503 backendError"):
        next(calls)
    assert column(rt, "select method from youtube_outages") == []


def test_with_no_shared_quota_the_sync_waits_for_batch_stats_and_not_for_the_reset(
    rt, youtube, command, clock
):
    (channel,) = sync_new_channels(rt, youtube, 3)
    clock.advance(days=1)
    rt.settings.youtube_daily_quota = 0
    youtube.inject("videos:batchGetStats", "backendError", times=6)
    command("youtube:sync-video-stats")
    wait_minutes(rt, 2)
    assert read_today(rt) == ids(channel.videos)
