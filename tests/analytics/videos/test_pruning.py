import itertools
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

from chalicelib.commands.remote_calls import answer
from chalicelib.commands.scheduling import run_scheduled
from chalicelib.commands.table import COMMANDS
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.platforms.youtube.channels.switches import enable_sync
from chalicelib.work import runs
from tests.benchmarks.harness import environment_of
from tests.support.processes import POSTBOX, eventually
from tests.support.videos import add_channel, add_video, days_ago
from tests.support.youtube import column

METRICS = "youtube:prune-inactive-video-metrics"
RECORDS = "youtube:prune-inactive-video-records"
GO = {"min_active_profiles": 0, "yes": True}
both = pytest.mark.parametrize("prune", [METRICS, RECORDS])


def channel_with_videos(rt, **switches):
    """Two videos, each with a thumbnail and with readings in two months."""
    channel = add_channel(rt, **switches)
    for n in range(2):
        key = f"thumbnails/{channel.id}/{n}"
        rt.storage.put(key, b"picture", "image/jpeg")
        readings = {days_ago(rt, ago): (1, 1, 1) for ago in (1, 20)}
        add_video(rt, channel, readings, thumbnail_path_medium=key)
    return channel


def readings_by_channel(rt):
    query = """select social_profile_id, count(*) from youtube_videos
               join youtube_video_daily_metrics on youtube_video_id = id group by 1"""
    return dict(rt.db.execute(query).fetchall())


def files(rt):
    paths = rt.settings.postbox_home.glob("**/thumbnails/*/*")
    return sorted("/".join(path.parts[-3:]) for path in paths)


def named_files(rt):
    return sorted(column(rt, "select thumbnail_path_medium from youtube_videos"))


def wait_until_blocked(rt):
    eventually(lambda: scalar(rt.db, "select count(*) from pg_locks where not granted"), 30)


@both
def test_only_a_channel_that_meets_all_four_conditions_keeps_its_rows(rt, command, prune):
    # The schema forbids these nulls. The rule must not depend on that.
    rt.db.execute(
        "alter table social_profiles alter tracking_enabled drop not null,"
        " alter pro_enabled drop not null, alter platform drop not null;"
        " alter table youtube_video_syncs alter auto_sync_enabled drop not null"
    )
    flags, channels = (True, False, None), {}
    for case in itertools.product(("youtube", "instagram", None), flags, flags, (*flags, "null")):
        switches = dict(zip(("platform", "tracking_enabled", "pro_enabled"), case[:3], strict=True))
        channels[case] = channel_with_videos(rt, syncs=case[3] and True, **switches).id
    rt.db.execute(
        "update youtube_video_syncs set auto_sync_enabled = null where social_profile_id = any(%s)",
        [[id for case, id in channels.items() if case[3] == "null"]],
    )
    unit, doomed = ("readings", 107 * 4) if prune == METRICS else ("videos", 107 * 2)
    preview = command(prune, dry_run=True, min_active_profiles=1).out
    assert f"To delete: {doomed} {unit}" in preview
    assert "Standard channels that still sync and lose data: 2." in preview
    assert (len(readings_by_channel(rt)), len(files(rt))) == (108, 216)

    assert command(prune, batch_size=7, **GO).counts[unit] == doomed
    assert readings_by_channel(rt) == {channels["youtube", True, True, True]: 4}
    assert files(rt) == named_files(rt)
    assert len(files(rt)) == (216 if prune == METRICS else 2)
    assert "Nothing was deleted." in command(prune, **GO).out


@both
def test_the_brake_and_the_confirmation_come_before_any_deletion(rt, command, prune):
    for pro in (True, True, False):
        channel_with_videos(rt, pro_enabled=pro)
    for options, error, cause in [
        ({"yes": True}, PostboxError, "2 channels .* 800 to 3,000 .*--min-active-profiles"),
        ({**GO, "max_active_profiles": 1}, PostboxError, "brake.*--max-active-profiles"),
        ({"yes": True, "max_active_profiles": 5}, UsageError, "is above"),
        ({"min_active_profiles": 2, "max_active_profiles": 2}, PostboxError, "Not confirmed"),
    ]:
        with pytest.raises(error, match=cause):
            command(prune, **options)
    assert readings_by_channel(rt) == {1: 4, 2: 4, 3: 4}
    assert runs.resumable_commands(rt) == set()


@both
@pytest.mark.parametrize("switches", [{}, {"pro_enabled": True, "syncs": None}])
def test_a_channel_reactivated_while_its_batch_starts_is_spared(rt, command, prune, switches):
    for _ in range(3):
        channel_with_videos(rt, **switches)

    def run_prune():
        try:
            command(prune, batch_size=1, **GO)
        finally:
            rt.database.close()  # This thread's connection.

    with ThreadPoolExecutor() as pool:
        with rt.db.transaction():
            enable_sync(rt, [2], None, pro=True)
            pruning = pool.submit(run_prune)
            wait_until_blocked(rt)
        pruning.result()
    assert readings_by_channel(rt) == {2: 4}
    assert files(rt) == named_files(rt)


@both
def test_a_remote_prune_resumes_unasked_for_confirmed_channels_only(rt, resume, prune):
    for pro in (False, False, False, True):
        channel_with_videos(rt, pro_enabled=pro)
    call = {"command": prune, "options": GO | {"batch_size": 1}, "files": {}}
    assert "Out of time" in answer(rt, call, deadline=0)["err"]["text"]
    assert readings_by_channel(rt) == {1: 2, 2: 4, 3: 4, 4: 4}
    rt.db.execute("update social_profiles set pro_enabled = id = 1")
    unit, deleted = ("readings", 10) if prune == METRICS else ("videos", 5)
    assert resume(prune)[-1].counts[unit] == deleted
    assert readings_by_channel(rt) == {1: 2, 4: 4}


@both
def test_a_prune_confirmed_at_the_terminal_and_killed_is_finished_unasked(rt, prune):
    for _ in range(3):
        channel_with_videos(rt)
    arguments = [POSTBOX, prune, "--batch-size=1", "--min-active-profiles=0"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    with rt.db.transaction(), subprocess.Popen(arguments, env=environment_of(rt), **pipes) as run:
        try:
            rt.db.execute("select from social_profiles where id = 2 for update")
            run.stdin.write(b"y\n")
            run.stdin.flush()
            wait_until_blocked(rt)
        finally:
            run.kill()
    assert readings_by_channel(rt) == {2: 4, 3: 4}
    finished = eventually(lambda: run_scheduled(rt, COMMANDS[prune]), 30)
    assert readings_by_channel(rt) == {}
    unit, deleted = ("readings", 12) if prune == METRICS else ("videos", 6)
    assert finished.counts[unit] == deleted
    assert files(rt) == named_files(rt)


def test_a_video_stays_stored_until_its_files_are_gone(rt, command, monkeypatch):
    channel_with_videos(rt)
    seen = []
    with rt.database.connect() as onlooker:

        def delete(keys):
            seen.append(scalar(onlooker, "select count(*) from youtube_videos"))
            return []

        monkeypatch.setattr(rt.storage, "delete", delete)
        command(RECORDS, batch_size=1, **GO)
    assert seen == [2, 1]
    assert column(rt, "select first_sync_at from youtube_video_syncs") == [None]


def test_files_that_storage_refuses_are_deleted_later(rt, command, monkeypatch):
    channel_with_videos(rt)
    with monkeypatch.context() as outage:
        outage.setattr(rt.storage, "delete", list)
        assert "2 files could not be deleted" in command(RECORDS, **GO).out
    assert (named_files(rt), len(files(rt))) == ([], 2)
    assert "Deleted 2 thumbnail files." in command(RECORDS, **GO).out
    assert files(rt) == []


def test_the_log_gets_a_line_every_twenty_batches(rt, command, caplog):
    for _ in range(21):
        channel_with_videos(rt)
    with caplog.at_level("INFO", "chalicelib.analytics.videos.deletion"):
        command(METRICS, batch_size=2, **GO)
    assert caplog.messages == ["40 of 84 readings done", "80 of 84 readings done"]
