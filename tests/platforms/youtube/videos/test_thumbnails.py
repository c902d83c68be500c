import struct

import pytest
from werkzeug import Response

from chalicelib.platforms.youtube.api.client import Api
from chalicelib.platforms.youtube.videos import thumbnails
from chalicelib.platforms.youtube.videos.storing import fetch_videos, read_details
from tests.support.tasks import drain_tasks
from tests.support.youtube import column, sync_new_channels

KEYS = """select unnest(array[thumbnail_path, thumbnail_path_large, thumbnail_path_medium,
    thumbnail_path_thumbnail]) from youtube_videos"""


@pytest.fixture
def video(rt, youtube):
    (channel,) = sync_new_channels(rt, youtube, 0)
    video = youtube.world.upload(channel)
    fetch_videos(rt, [video.id])
    return video


def test_four_sizes_are_copied_once_and_again_after_a_push(rt, youtube, video):
    drain_tasks(rt)
    widths = [struct.unpack(">I", rt.storage.get(key)[16:20])[0] for key in column(rt, KEYS)]
    assert widths == [1280, 480, 320, 120]
    read_details(Api(rt), [video.id])
    drain_tasks(rt)
    assert youtube.requests["picture"] == 4
    fetch_videos(rt, [video.id], pushed=True)
    drain_tasks(rt)
    assert youtube.requests["picture"] == 8


def test_only_the_size_that_failed_is_tried_again(rt, youtube, video, clock):
    youtube.inject("picture", Response(status=503))
    drain_tasks(rt)
    assert column(rt, KEYS).count(None) == 1
    clock.advance(minutes=1)
    drain_tasks(rt)
    assert all(column(rt, KEYS)) and youtube.requests["picture"] == 5


def test_a_host_that_is_not_listed_is_not_asked(rt, youtube, video):
    rt.settings.thumbnail_hosts = ()
    drain_tasks(rt)
    assert youtube.requests["picture"] == 0 and column(rt, "select id from tasks") == []


def test_a_video_deleted_during_the_copy_leaves_no_files(rt, video, monkeypatch, tmp_path):
    in_parallel = thumbnails.in_parallel

    def delete_first(*work):
        rt.db.execute("delete from youtube_videos")
        return in_parallel(*work)

    monkeypatch.setattr(thumbnails, "in_parallel", delete_first)
    drain_tasks(rt)
    assert list(tmp_path.rglob("videos/*")) and not list(tmp_path.rglob("*.png"))
