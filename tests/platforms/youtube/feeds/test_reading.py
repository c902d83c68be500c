from datetime import timedelta

import pytest
from werkzeug import Response

from chalicelib.core.database import scalar
from chalicelib.platforms.youtube.api.quota import next_reset
from tests.support.youtube import column, drain_video_tasks, ids, read_today, sync_new_channels


@pytest.fixture
def poll(rt, clock, command):
    def run(**options):
        clock.advance(minutes=30)
        counts = command("youtube:poll-rss-feeds", **options).counts
        drain_video_tasks(rt)
        return counts

    return run


def test_the_new_videos_of_all_feeds_are_fetched_in_one_call(rt, youtube, poll):
    new = [youtube.world.upload(channel) for channel in sync_new_channels(rt, youtube, 3, 3, 0)]
    assert poll() == {"polled": 3, "new": 3, "failed": 0}
    assert poll()["new"] == 0
    assert youtube.requests == {"feed": 6, "videos": 1}
    assert ids(new) <= read_today(rt)


def test_batches_take_the_longest_unpolled_first(rt, youtube, poll):
    sync_new_channels(rt, youtube, 1, 1, 1)
    poll(profile_id=1)
    poll(batch_size=1)
    poll(batch_size=1)
    query = "select social_profile_id from youtube_video_syncs order by rss_last_poll_at, 1 desc"
    assert column(rt, query) == [1, 2, 3]


def test_an_etag_is_sent_back_and_304_means_nothing_new(rt, youtube, poll):
    (channel,) = sync_new_channels(rt, youtube, 1)
    youtube.feeds_have_etags = True
    poll()
    rt.db.execute("delete from youtube_videos")  # Only a full reply would bring it back.
    assert poll() == {"polled": 1, "new": 0, "failed": 0}
    youtube.world.upload(channel)
    assert poll()["new"] == 2


def test_in_an_outage_the_playlist_stands_in_once_a_day(rt, youtube, poll, clock):
    (channel,) = sync_new_channels(rt, youtube, 120, pro=True)
    youtube.feeds_down, video = True, youtube.world.upload(channel)
    assert [poll()["new"] for _ in range(3)] == [1, 0, 0]
    assert video.id in read_today(rt) and youtube.requests["playlistItems"] == 1
    clock.advance(days=1)
    poll()
    assert youtube.requests["playlistItems"] == 2
    assert scalar(rt.db, "select auto_sync_enabled and fail_streak = 0 from youtube_video_syncs")


def test_the_fallback_leaves_the_reserve_alone(rt, youtube, poll):
    sync_new_channels(rt, youtube, 1)
    rt.settings.youtube_daily_quota, youtube.feeds_down = 3, True
    assert poll()["failed"] == 1
    assert youtube.requests == {"feed": 1}


@pytest.mark.parametrize("fault", [Response("<feed"), Response(status=500), Response("x" * 2**21)])
def test_one_bad_feed_does_not_fail_its_batch(rt, youtube, poll, fault):
    new = [youtube.world.upload(channel) for channel in sync_new_channels(rt, youtube, 1, 1)]
    youtube.inject("feed", fault)
    assert poll()["failed"] == 1
    assert ids(new) <= read_today(rt)


def test_an_overflowing_feed_loses_no_video_while_quota_is_out(rt, youtube, poll, clock):
    (channel,) = sync_new_channels(rt, youtube, 1)
    for seconds in range(20):
        youtube.world.upload(channel, published_at=clock() + timedelta(seconds=seconds))
    youtube.inject("playlistItems", "quotaExceeded")
    poll()
    clock.now = next_reset(clock())
    assert poll()["new"] == 20


def test_a_video_that_many_polls_named_while_quota_was_out_is_paid_for_once(
    rt, youtube, poll, clock
):
    (channel,) = sync_new_channels(rt, youtube, 1)
    video = youtube.world.upload(channel)
    youtube.inject("videos", "quotaExceeded")
    for _ in range(5):
        poll()
    clock.now = next_reset(clock())
    drain_video_tasks(rt)
    assert read_today(rt) == {video.id} and youtube.requests["videos"] == 2
