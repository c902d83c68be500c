"""Where YouTube work is queued, and what the settings and flags that bound it do."""

import json

import pytest
from werkzeug import Response

from chalicelib.core.errors import PostboxError
from chalicelib.local.youtube.server import THREADS
from tests.support.admin import Client
from tests.support.tasks import drain_tasks
from tests.support.youtube import column, switchboard, sync_new_channels, track

QUEUED = "select queue from tasks"


def test_the_scheduled_sync_leaves_the_priority_queue_free(rt, youtube, command):
    sync_new_channels(rt, youtube, 1)
    command("youtube:sync-video-stats")
    assert column(rt, QUEUED) == ["imports-youtube-video"]


def test_a_video_found_in_a_feed_is_fetched_with_priority(rt, youtube, command):
    youtube.world.upload(*sync_new_channels(rt, youtube, 1))
    command("youtube:poll-rss-feeds")
    assert column(rt, QUEUED) == ["imports-youtube-video-priority"]


def test_a_channels_rescrape_has_priority_and_replaces_todays_reading(rt, youtube, command):
    channel = youtube.world.add_channel(subscribers=100)
    (profile,) = track(rt, channel)
    command("social:scrape-daily-followers")
    drain_tasks(rt)
    channel.subscribers = 200
    Client.of(rt).change(f"/profiles/{profile}/rescrape")
    assert drain_tasks(rt, "imports-youtube-priority") == 1
    assert column(rt, "select followers_count from social_profile_daily_metrics") == [200]


def test_settings_bound_a_sync_and_a_poll_unless_a_flag_says_otherwise(rt, youtube, command):
    sync_new_channels(rt, youtube, 0, 0, 0)
    rt.settings.youtube_max_profiles_per_run = rt.settings.youtube_rss_batch_size = 1
    syncs = [command("youtube:sync-video-stats", max_profiles=n) for n in (None, 2, 0)]
    assert [sync.counts["channels"] for sync in syncs] == [1, 2, 3]
    polls = [command("youtube:poll-rss-feeds", batch_size=n) for n in (None, 2)]
    assert [poll.counts["polled"] for poll in polls] == [1, 2]


def test_the_repair_can_be_switched_off(rt, youtube, command):
    track(rt, youtube.world.add_channel(), pro=True)
    rt.settings.youtube_pro_repair_enabled = False
    assert "disabled" in command("youtube:repair-pro-sync").out
    assert column(rt, "select auto_sync_enabled from youtube_video_syncs") == []


def test_a_feeds_last_modified_is_sent_back(rt, youtube, command):
    sync_new_channels(rt, youtube, 1)
    modified = "Wed, 10 Mar 2027 11:00:00 GMT"
    empty = '<feed xmlns="http://www.w3.org/2005/Atom"/>'
    youtube.inject("feed", Response(empty, headers={"Last-Modified": modified}))
    command("youtube:poll-rss-feeds")
    assert column(rt, "select rss_last_modified from youtube_video_syncs") == [modified]
    sent = []

    def listening(environ, start_response):
        sent.append(environ.get("HTTP_IF_MODIFIED_SINCE"))
        return youtube(environ, start_response)

    switchboard("youtube", THREADS).application = listening
    command("youtube:poll-rss-feeds")
    assert sent == [modified]


@pytest.mark.parametrize("status", ["pending", "running", "pending_imports"])
def test_a_search_under_way_is_not_queued_again_and_is_stuck_after_an_hour(
    rt, youtube, command, clock, status
):
    track(rt, youtube.world.add_channel())
    assert command("youtube:auto-fill-related-channels").counts == {"queued": 1}
    rt.db.execute("update social_profiles set related_channels_status = %s", [status])
    clock.advance(minutes=59)
    assert command("youtube:auto-fill-related-channels").counts == {}
    assert command("youtube:find-stuck-related").counts == {"stuck": 0}
    clock.advance(minutes=2)
    assert command("youtube:find-stuck-related").counts == {"stuck": 1}


def test_auto_fill_passes_over_a_channel_that_nobody_watches(rt, youtube, command):
    track(rt, youtube.world.add_channel())
    rt.db.execute("delete from watchers")
    assert command("youtube:auto-fill-related-channels").counts == {}


def test_the_daily_check_fails_until_the_video_sync_has_run(rt, youtube, command, clock):
    sync_new_channels(rt, youtube, 1)
    clock.advance(hours=3)
    with pytest.raises(PostboxError, match="video_sync"):
        command("health:check-daily-scrapes")
    command("youtube:sync-video-stats")
    assert command("health:check-daily-scrapes").counts == {"failing": 0}


def test_an_exported_video_has_the_columns_that_scripts_read(rt, youtube, command):
    (channel,) = sync_new_channels(rt, youtube, 1)
    (video,), (row,) = channel.videos, json.loads(command("videos:export", format="json").out)
    assert row.keys() >= {"published_at", "is_short", "like_count", "comment_count", "score"}
    expected = (video.id, video.title, video.seconds, video.views(rt.now()))
    assert (row["video_id"], row["title"], row["duration_seconds"], row["view_count"]) == expected
