from chalicelib.profiles.file_deletion import delete_files
from tests.support.videos import add_channel, add_video
from tests.support.youtube import column


def test_refused_files_are_tried_until_gone_unless_in_use_again(rt, command, monkeypatch):
    keys = ["avatar", "orphan", "thumbnail"]
    for key in keys:
        rt.storage.put(key, b"picture", "image/jpeg")

    def refuse(keys):
        raise ConnectionError

    open_alerts = "select count(*) from alerts where cleared_at is null"
    with monkeypatch.context() as outage:
        outage.setattr(rt.storage, "delete", refuse)
        assert delete_files(rt, keys) == keys
        assert "3 are left" in command("storage:retry-deletions").out
        assert column(rt, open_alerts) == [1]
    add_video(rt, add_channel(rt, thumbnail_path="avatar"), thumbnail_path_large="thumbnail")
    assert command("storage:retry-deletions").out == "Deleted 1 files; 0 are left.\n"
    assert [key for key in keys if rt.storage.get(key)] == ["avatar", "thumbnail"]
    assert column(rt, open_alerts) == [0]
