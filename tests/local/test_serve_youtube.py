import json

import pytest

from chalicelib.local.http_server import listen, url_of
from chalicelib.local.youtube.server import StandIn
from tests.support.processes import Installation, eventually


def test_a_takeout_file_becomes_videos_and_a_pushed_one_follows(tmp_path):
    youtube = StandIn.start()
    channels = [youtube.world.add_channel(3) for _ in range(2)]
    takeout = "Channel Id,Channel Url,Channel Title\n" + "".join(
        f"{c.id},http://www.youtube.com/channel/{c.id},{c.title}\n" for c in channels
    )
    with listen("127.0.0.1", 0) as free:
        url = url_of(free)
    installation = Installation(tmp_path, PUBLIC_URL=url, **youtube.environment)

    def counted():
        videos = json.loads(installation.output("videos:export", "--format", "json"))
        return {video["video_id"] for video in videos if video["view_count"] is not None}

    with installation.serving("--port", url.rpartition(":")[2]):
        installation.output("watchers:import", "-", "--sync-videos", input=takeout)
        eventually(lambda: all(youtube.hub.leases.get(channel.id) for channel in channels))
        eventually(lambda: counted() == set(youtube.world.videos))
        youtube.feeds_down = True
        youtube.inject("playlistItems", "backendError", times=100)  # Only the push can tell.
        video = youtube.world.upload(channels[0])
        eventually(lambda: video.id in counted(), seconds=20)
        profiles = json.loads(installation.output("profiles:export", "--format", "json"))
    assert {channel.title for channel in channels} == {profile["title"] for profile in profiles}
    assert youtube.environment["YOUTUBE_API_KEYS"] not in installation.log.read_text()


def test_serve_refuses_a_malformed_key_at_its_start(tmp_path, new_database):
    variables = StandIn("http://127.0.0.1:9").environment | {"YOUTUBE_API_KEYS": "one;hunter2"}
    installation = Installation(tmp_path, DATABASE_URL=new_database(), **variables)
    with (
        pytest.raises(AssertionError, match="Entry 1 of YOUTUBE_API_KEYS"),
        installation.serving("--no-schedule"),
    ):
        pass
    log = installation.log.read_text()
    assert log.count("\n") == 1 and "hunter2" not in log
