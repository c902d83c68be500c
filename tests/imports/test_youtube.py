import io

import pytest

from chalicelib.core.database import scalar
from chalicelib.local.youtube.data_api import KEY
from chalicelib.platforms.youtube.api.quota import next_reset
from chalicelib.platforms.youtube.api.resources import Channel
from chalicelib.platforms.youtube.channels.updates import store_channels
from tests.support.imports import progress, watched
from tests.support.tasks import drain_tasks
from tests.support.youtube import column, drain_video_tasks, ids, read_today


@pytest.fixture
def bring(rt, command):
    def run(*lines, **options):
        output = command("watchers:import", file=io.BytesIO("\n".join(lines).encode()), **options)
        drain_tasks(rt, "imports-youtube")
        return output

    return run


def test_every_form_ends_as_a_watched_channel_with_a_reading(rt, youtube, bring):
    add = youtube.world.add_channel
    by_id, by_handle, by_user, by_video = add(), add(handle="हिंदी"), add(username="old"), add(1)
    bring(
        by_id.id,
        f"youtube.com/@{by_id.handle}",
        "youtube.com/@हिंदी",
        "youtube.com/user/Old",
        f"youtu.be/{by_video.videos[0].id}",
        "youtube.com/@nobody youtu.be/aaaaaaaaaaa youtube.com/channel/UC" + "x" * 22,
        "instagram.com/ann",
    )
    assert watched(rt) == {("default", c.id) for c in (by_id, by_handle, by_user, by_video)}
    assert progress(rt) == [("running", 9, 5, 3)]
    assert set(column(rt, "select error_code from import_items where line = 6")) == {"not_found"}
    assert scalar(rt.db, "select count(followers_count) from social_profile_daily_metrics") == 4
    assert column(rt, "select handle from collector_jobs") == ["ann"]
    assert column(rt, "select 1 from youtube_video_syncs") == []


def test_ids_go_fifty_to_a_call_and_a_dry_run_asks_nothing(rt, youtube, bring):
    channels = [youtube.world.add_channel().id for _ in range(100)]
    dry = bring(*channels, dry_run=True)
    assert not youtube.requests
    assert bring(*channels).counts == dry.counts
    assert youtube.requests == {"channels": 2} and len(watched(rt)) == 100


def test_a_fresh_channel_is_watched_and_synced_without_a_look_up(rt, youtube, bring):
    one, two = youtube.world.add_channel(3), youtube.world.add_channel(2)
    bring(one.id, two.id)
    again = bring(one.id, f"youtube.com/@{two.handle}", workspace="other", sync_videos=True)
    assert again.counts["watched"] == 2 and youtube.requests["channels"] == 1
    drain_video_tasks(rt)
    assert read_today(rt) == ids(one.videos + two.videos)


def test_a_run_pauses_without_quota_and_resumes_after_the_reset(rt, youtube, bring, command, clock):
    rt.settings.youtube_daily_quota = 4
    bring(*(f"youtube.com/@{youtube.world.add_channel().handle}" for _ in range(6)))
    assert "4 of 6 done, 0 failed, 0 waiting, 2 deferred" in command("imports:show", id=1).err
    clock.now = next_reset(clock())
    drain_tasks(rt, "imports-youtube")
    assert progress(rt) == [("finished", 6, 6, 0)] and youtube.requests["channels"] == 6


def test_without_a_key_channels_wait_for_one(rt, youtube, bring, monkeypatch, clock):
    monkeypatch.delenv("YOUTUBE_API_KEYS")
    assert "YOUTUBE_API_KEYS" in bring(youtube.world.add_channel().id, "instagram.com/ann").err
    assert not youtube.requests and column(rt, "select handle from collector_jobs") == ["ann"]
    monkeypatch.setenv("YOUTUBE_API_KEYS", KEY)
    clock.advance(minutes=5)
    drain_tasks(rt, "imports-youtube")
    assert len(watched(rt)) == 1


def test_a_discovered_channel_becomes_tracked_and_a_blocked_one_does_not(rt, youtube, bring):
    found, blocked = youtube.world.add_channel(), youtube.world.add_channel()
    stored = store_channels(rt, [Channel(id=found.id), Channel(id=blocked.id)])
    block = "update social_profiles set blocked_at = created_at where id = %s"
    rt.db.execute(block, [stored[blocked.id]])
    bring(found.id, f"youtube.com/@{blocked.handle}", sync_videos=True)
    assert watched(rt) == {("default", found.id)}
    assert column(rt, "select error_code from import_items order by line") == [None, "blocked"]
    for table in ("social_profile_daily_metrics", "youtube_video_syncs"):
        assert column(rt, f"select social_profile_id from {table}") == [stored[found.id]]


def test_a_name_that_youtube_rejects_fails_alone(rt, youtube, bring):
    youtube.inject("channels", "badRequest")
    bring(*(f"youtube.com/@{youtube.world.add_channel().handle}" for _ in range(3)))
    assert progress(rt) == [("finished", 3, 2, 1)]


def test_history_needs_the_channels_id(command):
    rows = f"url,date,followers\nyoutube.com/@a,2027-01-01,5\nUC{'a' * 22},2027-01-01,5"
    output = command("metrics:import", file=io.BytesIO(rows.encode()))
    assert "Line 2: a YouTube channel needs" in output.err and output.counts["profiles"] == 1


@pytest.mark.parametrize(("fault", "times"), [("forbidden", 1), ("backendError", 3)])
def test_a_name_that_youtube_always_fails_on_fails_alone(rt, youtube, bring, fault, times):
    rt.settings.youtube_http_concurrency = 1
    youtube.inject("channels", fault, times)
    bring(*(f"youtube.com/@{youtube.world.add_channel().handle}" for _ in range(3)))
    assert progress(rt) == [("finished", 3, 2, 1)]
    assert column(rt, "select error_code from import_items where status = 'failed'") == ["refused"]


def test_a_run_waits_out_an_outage(rt, youtube, bring, clock):
    youtube.api_down = True
    bring(youtube.world.add_channel().id)
    assert column(rt, "select error_code from import_items") == ["outage"]
    youtube.api_down = False
    clock.advance(minutes=1)
    drain_tasks(rt, "imports-youtube")
    assert progress(rt) == [("finished", 1, 1, 0)]


def test_an_import_goes_on_within_minutes_of_a_refused_keys_replacement(
    rt, youtube, command, clock, monkeypatch
):
    channel = youtube.world.add_channel()
    with monkeypatch.context() as mistyped:
        mistyped.setenv("YOUTUBE_API_KEYS", "mistyped")
        command("watchers:import", file=io.BytesIO(channel.id.encode()))
        drain_tasks(rt)
    assert watched(rt) == set()
    clock.advance(minutes=5)
    drain_tasks(rt)
    assert watched(rt) == {("default", channel.id)}
    assert rt.db.execute("select key from alerts where cleared_at is null").fetchall() == []
