import io
import json
from contextlib import closing

import pytest

from chalicelib.actions import tracking
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from chalicelib.profiles.workspaces import find_workspace
from tests.support.admin import Client
from tests.support.collector import Collector, add_jobs
from tests.support.imports import import_handles, progress, watched
from tests.support.tasks import drain_tasks


def listed(command):
    rows = json.loads(command("workspaces:list", format="json").out)
    return [(row["name"], row["profiles"]) for row in rows]


@pytest.fixture
def collector(rt):
    import_handles(rt, "own", "shared", "wanted", workspace="Leaving")
    import_handles(rt, "shared", "other", workspace="staying")
    collector = Collector(rt)
    collector.drain()
    return collector


def test_deleting_a_workspace_stops_only_what_nobody_else_wants(rt, command, clock, collector):
    clock.advance(days=5)
    reader = Client.of(rt, "read", "Leaving")
    add_jobs(rt, "own", "shared", "other")
    import_handles(rt, "unread", "both", workspace="Leaving")
    import_handles(rt, "both", "wanted", workspace="staying")
    command("dashboard:refresh", force=True)
    out = command("workspaces:delete", name="leaving", yes=True).out
    assert "watches 3 profiles." in out and "(1) stop" in out and "1 read token " in out
    assert sorted(collector.drain()) == ["both", "other", "shared", "wanted"]
    assert watched(rt) == {("staying", name) for name in ("shared", "other", "both", "wanted")}
    untracked = "select array(select handle from social_profiles where not tracking_enabled)"
    assert scalar(rt.db, untracked) == ["own"]
    assert "instagram.com/own/" in command("metrics:export").out
    assert progress(rt) == [("finished", 2, 2, 0)] * 2
    assert reader.get("/api/v1/profiles").status == 401


def take_out(rt, command, handle, workspace):
    profile_id = scalar(rt.db, "select id from social_profiles where handle = %s", [handle])
    assert tracking.unwatch(rt, profile_id, find_workspace(rt, workspace))


def delete_whole(rt, command, handle, workspace):
    command("workspaces:delete", name=workspace, yes=True)


@pytest.mark.parametrize("leave", [take_out, delete_whole])
def test_a_waiting_import_gets_the_profile_that_its_last_watcher_leaves(rt, command, clock, leave):
    collector = Collector(rt)
    import_handles(rt, "x", workspace="a")
    collector.drain()
    clock.advance(days=5)
    import_handles(rt, "x", workspace="b")
    leave(rt, command, "x", "a")
    assert collector.drain() == ["x"]
    assert watched(rt) == {("b", "x")}
    assert set(progress(rt)) == {("finished", 1, 1, 0)}
    assert scalar(rt.db, "select tracking_enabled from social_profiles")


def test_taking_one_profile_out_cancels_only_its_job(rt, command, collector):
    add_jobs(rt, "own", "shared", "wanted")
    import_handles(rt, "unread", workspace="Leaving")
    take_out(rt, command, "own", "Leaving")
    take_out(rt, command, "shared", "Leaving")
    assert sorted(collector.drain()) == ["shared", "unread", "wanted"]
    untracked = "select array(select handle from social_profiles where not tracking_enabled)"
    assert scalar(rt.db, untracked) == ["own"]


def test_nothing_is_deleted_in_a_dry_run_or_without_confirmation(command, collector):
    command("workspaces:delete", name="Leaving", dry_run=True)
    with pytest.raises(PostboxError, match="Not confirmed"):
        command("workspaces:delete", name="Leaving")
    with pytest.raises(PostboxError, match="no workspace 'Living'"):
        command("workspaces:delete", name="Living", yes=True)
    assert listed(command) == [("Leaving", 3), ("staying", 2)]


def test_a_renamed_workspace_keeps_its_profiles_and_tokens(rt, command, collector):
    reader = Client.of(rt, "read", "staying")
    with pytest.raises(PostboxError, match="already a workspace"):
        command("workspaces:rename", name="staying", new_name="LEAVING")
    command("workspaces:rename", name="staying", new_name=" Acme ")
    assert listed(command) == [("Acme", 2), ("Leaving", 3)]
    assert len(reader.rows("/api/v1/profiles", workspace="acme")) == 2
    assert json.loads(command("tokens:list", format="json").out)[-1]["workspace"] == "Acme"


def test_a_channel_that_is_being_looked_up_is_not_left_tracked(rt, youtube, command):
    channel = youtube.world.add_channel()
    command("watchers:import", file=io.BytesIO(channel.id.encode()), workspace="Leaving")

    def delete_meanwhile(*call):
        with closing(rt.database):  # The stand-in's thread has a connection of its own.
            command("workspaces:delete", name="Leaving", yes=True)

    youtube.on_answer = delete_meanwhile
    drain_tasks(rt)
    assert (youtube.requests["channels"], listed(command)) == (1, [])
    assert scalar(rt.db, "select count(*) from social_profiles") == 0
