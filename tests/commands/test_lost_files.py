import time

from chalicelib.core.database import scalar
from tests.support.tasks import drain_tasks
from tests.support.youtube import drain_video_tasks, sync_new_channels


def test_only_what_is_lost_is_fetched_again_and_only_once(rt, youtube, command, tmp_path):
    sync_new_channels(rt, youtube, 3)
    key = "'thumbnails/' || id"
    rt.db.execute(f"update youtube_videos set thumbnail_path = {key}")
    rt.storage.put("thumbnails/1", b"kept", "image/png")
    assert command("storage:repair").counts == {"lost": 2}
    assert command("storage:repair").counts == {"lost": 0}
    drain_video_tasks(rt)
    drain_tasks(rt, "thumbnails")
    assert (youtube.requests["videos"], youtube.requests["picture"]) == (1, 8)
    assert len(list(tmp_path.glob("files/thumbnails/videos/*/*"))) == 8


def test_a_repair_that_runs_out_of_time_keeps_its_place(rt, youtube, command):
    sync_new_channels(rt, youtube, 3)
    command("storage:repair", deadline=time.monotonic())
    assert scalar(rt.db, "select cursor from command_runs where outcome = 'paused'") == [1, 3]
