"""The real `serve` names blocked work within a minute, and stops once the cause is gone."""

import os
import signal
from datetime import timedelta

import pytest

from chalicelib.access import tokens
from chalicelib.core.database import scalar
from chalicelib.platforms.youtube.related.search import request_related
from tests.support.collector import JOBS, add_jobs, drain_over_http
from tests.support.live import Live
from tests.support.processes import eventually
from tests.support.youtube import read_today


@pytest.fixture(scope="module")
def live(tmp_path_factory):
    """Profile 1 is a channel whose videos are synced."""
    live = Live(tmp_path_factory.mktemp("waiting"))
    live.channel = live.youtube.world.add_channel(3)
    with live.serving():
        change(live, "/imports", text=f"youtube.com/channel/{live.channel.id}", sync_videos=True)
        eventually(lambda: read_today(live.rt))
        live.settle()
        yield live


def change(live, path, **body):
    reply = live.call("POST", f"/api/admin{path}", json=body)
    assert reply.ok, reply.text
    return reply.json()


def test_youtube_answers_503(live):
    live.youtube.api_down = True
    change(live, "/profiles/1/rescrape")
    live.shows("Channel readings.*YouTube's API is not answering")
    assert "has to wait" in change(live, "/profiles/1/rescrape")["message"]
    live.youtube.api_down = False
    live.clock.advance(minutes=2)
    live.clears("not answering")


def test_a_playlist_is_refused(live):
    live.youtube.inject("playlistItems", "forbidden")
    sync = {"command": "youtube:sync-video-stats", "options": {"profile_id": 1}}
    change(live, "/command-requests", **sync)
    live.shows("refused the uploads playlist")
    change(live, "/command-requests", **sync)
    live.clears("refused the uploads playlist")


def test_a_related_search_fails(live):
    live.settle()
    live.rt.db.execute("delete from youtube_research_queries")
    live.youtube.inject("search", "forbidden")
    request_related(live.rt, [1])
    live.shows("The search failed")
    live.clock.advance(minutes=1)
    live.clears("The search failed")


def test_a_channel_is_deleted(live):
    del live.youtube.world.channels[live.channel.id]
    change(live, "/profiles/1/rescrape")
    live.shows("may have been deleted")
    live.youtube.world.channels[live.channel.id] = live.channel
    change(live, "/profiles/1/rescrape")
    live.clears("may have been deleted")


def test_the_quota_is_gone_before_the_video_sync(live):
    limits = live.youtube.api.limits
    live.youtube.api.limits = dict.fromkeys(limits, 0)
    live.clock.set((live.clock() + timedelta(days=1)).replace(hour=14, minute=0, second=1))
    live.shows("has read 0 of 1 channel.*quota is used up.*video readings are missing for 1")
    assert "Nothing needs your attention" not in live.page()
    live.youtube.api.limits = limits
    live.clock.advance(hours=18, minutes=1)
    live.clears("quota is used up|readings are missing")
    assert len(read_today(live.rt)) == 3


def test_a_collector_is_paused_falls_silent_and_expires(live):
    token = tokens.issue(
        live.rt, "laptop", "collector", expires_at=live.clock() + timedelta(hours=1)
    )
    client = scalar(live.rt.db, "select id from collector_clients where name = 'laptop'")
    drain_over_http(live.url, token)
    add_jobs(live.rt, "one", "two")
    change(live, f"/collectors/{client}/pause")
    live.shows("2 Instagram readings.*every collector in contact is paused")
    change(live, f"/collectors/{client}/reinstate")
    live.clears("paused")
    live.clock.advance(minutes=31)
    live.shows("laptop is silent")
    assert live.call("POST", f"{JOBS}/lease", token, json={"source": "instagram"}).ok
    live.clears("laptop is silent")
    live.clock.advance(minutes=30)
    live.shows("laptop has an expired token")
    drain_over_http(live.url, tokens.issue(live.rt, "laptop", "collector"), thumbnail_url=None)
    live.clears("expired token|Nothing reads Instagram")


def test_an_api_reader_without_schedules_and_a_command_cut_off_by_a_restart(tmp_path):
    live = Live(tmp_path, with_meta=True)
    with live.serving("--no-schedule"):
        change(live, "/imports", text="instagram.com/nasa")
        live.shows("its reader is not running")
        with live.rt.db.transaction():
            live.rt.db.execute("lock instagram_api_unseen")  # The command stops here.
            request = change(live, "/command-requests", command="instagram:read")["id"]
            running = "select true from command_runs where command = 'instagram:read'"
            eventually(lambda: scalar(live.rt.db, running))
            assert "Running" in live.page(f"/admin/command-requests/{request}")
            os.killpg(live.server.pid, signal.SIGKILL)
            live.server.wait()
    with live.serving():
        eventually(lambda: "Crashed" in live.page("/admin/commands/instagram:read"), pause=0.3)
        assert "Crashed" in live.page(f"/admin/command-requests/{request}")
        live.clears("its reader is not running")
