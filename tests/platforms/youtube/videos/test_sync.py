import json
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from werkzeug import Response

from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from chalicelib.platforms.youtube.api.quota import next_reset
from chalicelib.platforms.youtube.videos import sync
from chalicelib.platforms.youtube.videos.sync import request_sync
from tests.support.processes import eventually
from tests.support.tasks import drain_tasks
from tests.support.youtube import (
    column,
    drain_video_tasks,
    ids,
    read_today,
    sync_new_channels,
    track,
)

STATS = "videos:batchGetStats"


@pytest.fixture
def next_day(rt, youtube, clock, command):
    """Run the next day's scheduled sync, and return the requests that it made."""

    def sync(**options):
        clock.advance(days=1)
        youtube.requests.clear()
        command("youtube:sync-video-stats", **options)
        drain_video_tasks(rt)
        return dict(youtube.requests)

    return sync


def test_the_first_sync_takes_fifty_videos_and_a_hundred_once_pro(rt, youtube, command):
    channel = youtube.world.add_channel(120)
    (profile,) = track(rt, channel)
    command("youtube:enable-sync", profile_id=profile)
    assert column(rt, "select queue from tasks") == ["imports-youtube-video-priority"]
    drain_video_tasks(rt)
    assert read_today(rt) == ids(channel.videos[:50])
    assert youtube.api.spent == {"shared": 2}
    command("youtube:enable-sync", profile_id=profile, pro=True)
    drain_video_tasks(rt)
    assert read_today(rt) == ids(channel.videos[:100])


def test_a_daily_sync_fills_its_calls_and_spends_nothing_shared(rt, youtube, next_day, clock):
    channels = sync_new_channels(rt, youtube, 30, 30, 30, 10)
    assert next_day() == {"feed": 4, STATS: 2}
    video = channels[0].videos[3]
    query = (
        "select m.view_count from youtube_video_daily_metrics m"
        " join youtube_videos on id = youtube_video_id where video_id = %s order by date"
    )
    yesterday = clock() - timedelta(days=1)
    assert column(rt, query, video.id) == [video.views(yesterday), video.views(clock())]
    marker = rt.db.execute("select * from youtube_video_sync_runs").fetchall()
    assert marker == [(rt.today(), 4, 1, clock())]


@pytest.mark.parametrize("count", [1, 20])
def test_new_uploads_push_the_oldest_out_even_if_the_feed_overflows(rt, youtube, next_day, count):
    (channel,) = sync_new_channels(rt, youtube, 60)
    for minutes in range(count):
        youtube.world.upload(channel, published_at=rt.now() + timedelta(minutes=minutes))
    assert next_day().get("playlistItems", 0) == (count > 15)
    assert read_today(rt) == ids(channel.videos[:50])


def test_a_video_that_vanishes_keeps_its_history_and_comes_back(rt, youtube, next_day):
    (channel,) = sync_new_channels(rt, youtube, 30)
    video = channel.videos[20]  # Too old for the feed.
    removed = "select video_id from youtube_videos where removed_at is not null"
    video.private = True
    next_day()
    assert column(rt, removed) == [video.id]
    assert "videos" not in next_day()
    video.private = False
    next_day()
    assert column(rt, removed) == []
    assert scalar(rt.db, "select count(*) from youtube_video_daily_metrics") == 4 * 30 - 2


@pytest.mark.parametrize(
    "fault", ["badRequest", "notFound", "backendError", "quotaExceeded", Response("{}")]
)
def test_videos_list_stands_in_for_batch_stats(rt, youtube, next_day, fault):
    (channel,) = sync_new_channels(rt, youtube, 5)
    youtube.inject(STATS, fault, times=3)
    assert next_day()["videos"] == 1
    assert read_today(rt) == ids(channel.videos)


@pytest.mark.parametrize(("percent", "shared_calls"), [(50, 1), (100, 0)])
def test_a_full_minute_spills_or_waits_and_nothing_is_read_twice(
    rt, youtube, next_day, clock, percent, shared_calls
):
    sync_new_channels(rt, youtube, 50, 50, 50)
    rt.settings.youtube_stats_quota_per_minute = youtube.api.stats_per_minute = 2
    rt.settings.youtube_spill_above_percent = percent
    next_day()
    clock.advance(minutes=1)
    drain_video_tasks(rt)
    assert (youtube.requests["videos"], youtube.requests[STATS]) == (shared_calls, 3 - shared_calls)
    assert len(read_today(rt)) == 150


def test_counts_are_read_even_when_a_new_video_must_wait_for_quota(rt, youtube, next_day, clock):
    (channel,) = sync_new_channels(rt, youtube, 5)
    old, new = ids(channel.videos), youtube.world.upload(channel)
    youtube.inject("videos", "quotaExceeded")
    next_day()
    assert read_today(rt) == old
    clock.now = next_reset(clock())
    drain_video_tasks(rt)
    assert new.id in read_today(rt)


def test_first_syncs_make_headway_on_a_small_quota(rt, youtube, clock):
    rt.settings.youtube_daily_quota = 6
    sync_new_channels(rt, youtube, *[50] * 6)
    done = "select count(first_sync_at) from youtube_video_syncs"
    assert scalar(rt.db, done) == 2
    for _ in range(2):
        clock.now = next_reset(clock())
        drain_video_tasks(rt)
    assert scalar(rt.db, done) == 6


def test_odd_videos_get_nulls_and_spoil_nothing(rt, youtube, next_day, command):
    (channel,) = sync_new_channels(rt, youtube, 1)
    odd = {"statistics": {"viewCount": "-1"}, "contentDetails": {"duration": "soon"}}
    upload = youtube.world.upload
    strange, hidden = upload(channel, parts=odd), upload(channel, likes_hidden=True)
    premiere, live = upload(channel, seconds=None), upload(channel, seconds=0, vertical=True)
    upload(channel, parts={"snippet": {}})

    def exported():
        next_day()
        return {v["video_id"]: v for v in json.loads(command("videos:export", format="json").out)}

    videos = exported()
    assert len(videos) == 5
    assert (videos[strange.id]["view_count"], videos[strange.id]["duration_seconds"]) == (
        None,
        None,
    )
    assert videos[hidden.id]["like_count"] is None and videos[hidden.id]["view_count"] > 0
    assert [videos[v.id]["duration_seconds"] for v in (premiere, live)] == [None, 0]
    assert not videos[live.id]["is_short"]
    premiere.seconds = 3700
    assert exported()[premiere.id]["duration_seconds"] == 3700


def test_shorts_come_from_shape_or_feed_link_and_an_admins_mark_outlasts_syncs(
    rt, youtube, next_day, command, clock
):
    (channel,) = sync_new_channels(rt, youtube, 1)
    linked = youtube.world.upload(channel, seconds=170, vertical=None)
    tall = youtube.world.upload(channel, seconds=170, vertical=True)
    wide = youtube.world.upload(channel, seconds=20, vertical=False)
    next_day()
    shorts = "select video_id from youtube_videos where is_effective_short"
    assert set(column(rt, shorts)) == {linked.id, tall.id}
    command("youtube:mark-short", video_id=wide.id)
    command("youtube:mark-short", video_id=tall.id, mark="regular")
    wide.title = "Renamed"
    clock.advance(days=30)
    next_day()
    assert set(column(rt, shorts)) == {linked.id, wide.id}
    assert "Renamed" in column(rt, "select title from youtube_videos")


def test_a_gone_channel_is_switched_off_after_five_days_and_an_empty_one_never(
    rt, youtube, next_day
):
    gone, _, healthy = sync_new_channels(rt, youtube, 2, 0, 2)
    for video in list(gone.videos):
        youtube.world.delete(video)
    del youtube.world.channels[gone.id]
    youtube.feeds_down = True
    state = "select (auto_sync_enabled, fail_streak)::text from youtube_video_syncs"
    state += " order by social_profile_id"
    for _ in range(4):
        next_day()
    assert column(rt, state) == ["(t,4)", "(t,0)", "(t,0)"]
    next_day()
    assert column(rt, state) == ["(f,5)", "(t,0)", "(t,0)"]
    assert column(rt, "select key from alerts") == ["youtube-sync:1"]
    assert read_today(rt) == ids(healthy.videos)


def test_max_profiles_rotates_through_the_channels(rt, youtube, next_day):
    channels = sync_new_channels(rt, youtube, 1, 1, 1)
    for channel in (*channels, channels[0]):
        next_day(max_profiles=1)
        assert read_today(rt) == ids(channel.videos)


def test_a_manual_sync_has_priority_walks_the_playlist_and_sets_no_marker(rt, youtube, command):
    channel, _ = sync_new_channels(rt, youtube, 1, 1)
    video = youtube.world.upload(channel)
    command("youtube:sync-video-stats", profile_id=1)
    assert column(rt, "select queue from tasks") == ["imports-youtube-video-priority"]
    drain_video_tasks(rt)
    assert video.id in read_today(rt) and "feed" not in youtube.requests
    assert column(rt, "select date from youtube_video_sync_runs") == []


def test_switching_off_stops_queued_work_and_wrong_ids_are_explained(rt, youtube, command):
    sync_new_channels(rt, youtube, 1)
    command("youtube:sync-video-stats")
    command("youtube:disable-sync", profile_id=1)
    drain_video_tasks(rt)
    assert not youtube.requests
    with pytest.raises(PostboxError, match="youtube:enable-sync"):
        command("youtube:sync-video-stats", profile_id=1)
    with pytest.raises(PostboxError, match="no YouTube profile 9"):
        command("youtube:enable-sync", profile_id=9)


def test_going_pro_during_the_first_sync_still_takes_a_hundred(rt, youtube, command, monkeypatch):
    track(rt, youtube.world.add_channel(120))
    command("youtube:enable-sync", profile_id=1)
    walk = sync.walk_playlists

    def go_pro_first(*arguments):
        monkeypatch.setattr(sync, "walk_playlists", walk)
        rt.clock.advance(seconds=1)
        command("youtube:enable-sync", profile_id=1, pro=True)
        walk(*arguments)

    monkeypatch.setattr(sync, "walk_playlists", go_pro_first)
    drain_video_tasks(rt)
    assert len(read_today(rt)) == 100


def test_waiting_first_syncs_do_not_reserve_the_quota_against_themselves(rt, youtube):
    rt.settings.youtube_daily_quota, rt.settings.youtube_stats_daily_quota = 10, 0
    sync_new_channels(rt, youtube, *[50] * 10)
    assert read_today(rt)


def test_a_new_pro_channel_keeps_its_readings_while_its_first_sync_waits(
    rt, youtube, command, next_day
):
    (channel,) = sync_new_channels(rt, youtube, 60)
    rt.settings.youtube_upload_reserve_percent = 100
    command("youtube:enable-sync", profile_id=1, pro=True)
    assert next_day() == {STATS: 1}
    assert read_today(rt) == ids(channel.videos[:50])


def test_a_playlist_that_youtube_always_fails_on_spoils_only_its_channel(rt, youtube, next_day):
    rt.settings.youtube_http_concurrency = 1
    youtube.inject("playlistItems", "backendError", times=3)
    sync_new_channels(rt, youtube, 2, 2, 2)
    assert len(read_today(rt)) == 4
    next_day()
    assert len(read_today(rt)) == 6


def test_a_broken_feed_and_playlist_do_not_count_against_a_channel(rt, youtube, next_day):
    (channel,) = sync_new_channels(rt, youtube, 2)
    youtube.feeds_down = True
    youtube.inject("playlistItems", "forbidden")
    next_day()
    assert read_today(rt) == ids(channel.videos)
    assert column(rt, "select fail_streak from youtube_video_syncs") == [0]


def test_counts_are_read_even_when_a_new_video_is_refused(rt, youtube, command, clock):
    (channel,) = sync_new_channels(rt, youtube, 5)
    old = ids(channel.videos)
    clock.advance(days=31)  # Their details are due, too.
    youtube.world.upload(channel)
    youtube.inject("videos", "forbidden", times=2)
    command("youtube:sync-video-stats")
    drain_tasks(rt)
    assert read_today(rt) == old


def test_starting_the_sync_cannot_deadlock_with_the_feed_poll(rt, youtube):
    sync_new_channels(rt, youtube, *[0] * 3)
    rt.db.execute("create index newest_first on youtube_video_syncs ((-social_profile_id))")
    rt.db.execute("cluster youtube_video_syncs using newest_first")
    lock = "select from youtube_video_syncs where social_profile_id = %s for update nowait"
    blocked = "select count(*) from pg_stat_activity where %s = any(pg_blocking_pids(pid))"

    def start():
        rt.db.execute("set enable_indexscan = off")
        request_sync(rt, [3, 2, 1])
        rt.database.close()

    with ThreadPoolExecutor(1) as thread, rt.database.connect() as poll:
        with poll.transaction():
            poll.execute(lock, [1])
            started = thread.submit(start)
            eventually(lambda: scalar(rt.db, blocked, [poll.info.backend_pid]))
            poll.execute(lock, [3])
        started.result()
    assert scalar(rt.db, "select count(sync_requested_at) from youtube_video_syncs") == 3
