"""Each fault is caused under the real `serve`. The status must name it, and it must heal."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import psycopg
import pytest

from chalicelib.access import tokens
from chalicelib.core.database import scalar
from chalicelib.core.disk import MEGABYTE
from chalicelib.local.http_server import listen, serve_in_background
from tests.support.collector import drain_over_http
from tests.support.live import Live
from tests.support.processes import eventually
from tests.support.trickling import trickling_host

HEARTBEAT = "/api/collectors/heartbeat"


@pytest.fixture
def new_live(tmp_path, new_database):
    return lambda **variables: Live(tmp_path, DATABASE_URL=new_database(), **variables)


def ask(live, query, *parameters):
    return scalar(live.rt.db, query, parameters or None)


def import_channel(live):
    channel = live.youtube.world.add_channel(2)
    link = f"youtube.com/channel/{channel.id}"
    live.postbox("watchers:import", "-", "--sync-videos", input=link)


def pictures(live):
    folder = live.installation.home / "files/thumbnails"
    return {file for file in folder.rglob("*") if file.is_file()}


def test_a_row_lock_stops_only_the_requests_that_need_the_row(new_live):
    with new_live().serving() as live, ThreadPoolExecutor(10) as pool:
        held, free = (tokens.issue(live.rt, name, "collector") for name in ("held", "free"))
        url = live.rt.settings.database_url
        with psycopg.connect(url, application_name="psql") as psql:
            psql.execute("select from collector_clients where name = 'held' for update")
            # More of them than the API has threads.
            stuck = [pool.submit(live.call, "POST", HEARTBEAT, held) for _ in range(10)]
            assert live.call("POST", HEARTBEAT, free).status_code == 200
            for reply in (request.result() for request in stuck):
                assert (reply.status_code, reply.headers["Retry-After"]) == (503, "5")
            live.shows(rf"holds a lock.* process {psql.info.backend_pid} \(psql\)")
            assert live.call("GET", "/up_system").status_code == 503
        assert live.call("POST", HEARTBEAT, held).status_code == 200
        live.clock.advance(minutes=1)
        live.clears("holds a lock")


def test_writes_that_fail_turn_the_status_red(new_live):
    with new_live().serving() as live:
        token = tokens.issue(live.rt, "a", "collector")
        live.rt.db.execute("""
            create function no_room() returns trigger language plpgsql as
                $$ begin raise disk_full; end $$;
            create trigger no_room before update on collector_clients execute function no_room()""")
        assert [live.call("POST", HEARTBEAT, token).status_code for _ in range(3)] == [503] * 3
        live.shows("cannot write")
        assert "failing database" in live.troubles()
        live.rt.db.execute("drop function no_room cascade")
        assert live.call("POST", HEARTBEAT, token).status_code == 200
        live.clock.advance(minutes=1)
        live.clears("cannot write")


def test_a_filling_disk_keeps_its_reserve_and_work_goes_on_when_there_is_room(new_live):
    quota = {"FILES_QUOTA_BYTES": str(3 * MEGABYTE), "DISK_RESERVE_MB": "2"}
    with new_live(EXPORT_INLINE_ROWS="1", **quota).serving() as live:
        files = live.installation.home / "files"
        live.rt.db.execute("""
            insert into social_profiles (platform, handle, title, created_at, tracking_enabled)
            select 'instagram', 'user' || n, repeat('x', 1000), '2027-01-01', false
            from generate_series(1, 2000) n""")
        export = live.call("GET", "/api/v1/profiles?format=csv&background=true").json()["id"]
        error = eventually(lambda: live.call("GET", f"/api/v1/exports/{export}").json()["error"])
        assert "no room" in error
        assert not [file for file in files.rglob("*") if file.is_file()]

        draft = files / "drafts/tmp-of-a-killed-worker"
        draft.write_bytes(bytes(3 * MEGABYTE))
        live.shows("disk is nearly full")
        assert "failing disk" in live.troubles()
        import_channel(live)
        live.settle()
        assert not pictures(live)
        assert ask(live, "select max(tries) from tasks where queue = 'thumbnails'") == 0

        os.utime(draft, (0, 0))
        eventually(lambda: not draft.exists())
        live.clock.advance(minutes=5)
        live.clears("disk is nearly full")
        eventually(lambda: len(pictures(live)) == 9)


def test_lost_pictures_are_fetched_again(new_live):
    with new_live().serving() as live:
        import_channel(live)
        live.settle()
        before = pictures(live)
        assert len(before) == 9
        live.youtube.inject("picture", "backendError", times=1000)  # So that there is time to look.
        shutil.rmtree(live.installation.home / "files")
        live.shows("pictures were lost")
        live.settle()
        live.youtube.withdraw_faults()
        live.clock.advance(minutes=3)
        live.clears("pictures were lost")
        eventually(lambda: pictures(live) == before)


def test_a_clock_that_was_ahead_costs_no_board_and_stops_nothing(new_live):
    with new_live().serving() as live:
        token, today = tokens.issue(live.rt, "a", "collector"), live.clock().date()
        import_channel(live)
        live.postbox("watchers:import", "-", input="instagram.com/ada")
        drain_over_http(live.url, token)
        live.clock.advance(minutes=1)
        live.settle()
        days = "select array(select distinct date from leaderboards order by 1)"
        boards, true_time = ask(live, days), live.clock()
        assert today in boards

        live.clock.advance(days=1000)
        live.settle()
        drain_over_http(live.url, token)
        eventually(lambda: ask(live, "select count(*) from social_profile_daily_metrics") == 4)
        eventually(lambda: set(boards) < set(ask(live, days)))
        live.settle()
        live.clock.set(true_time + timedelta(minutes=1))
        live.shows("clock was ahead")
        live.settle()
        assert ask(live, days) == boards
        for table in ("social_profile_daily_metrics", "youtube_video_daily_metrics"):
            assert ask(live, f"select max(date) from {table}") == today
        assert ask(live, "select max(window_ends_at)::date from collector_clients") == today

        live.clock.advance(days=1)
        live.settle()
        live.clears("clock was ahead")
        live.clock.advance(hours=1)
        live.settle()
        drain_over_http(live.url, token)
        read = "select count(*) from social_profile_daily_metrics where date > %s"
        eventually(lambda: ask(live, read, today) == 2)


def test_an_outage_of_the_search_alone_kills_no_task(new_live):
    with new_live().serving() as live:
        live.youtube.inject("search", "backendError", times=1000)
        import_channel(live)
        live.settle()
        live.clock.advance(minutes=5)
        live.shows("search has been failing")
        for _ in range(3):
            live.clock.advance(minutes=11)
            live.settle()
        assert ask(live, "select tries from tasks where kind = 'find_related_channels'") == 0
        live.youtube.withdraw_faults()
        live.clock.advance(minutes=11)
        live.clears("search has been failing")
        live.settle()
        assert ask(live, "select related_channels_status from social_profiles") == "completed"


def test_a_host_that_trickles_its_headers_is_an_outage_like_any_other(new_live):
    with listen("127.0.0.1", 0) as free:
        port = free.getsockname()[1]
    address = f"http://127.0.0.1:{port}/youtube/v3"
    with new_live(YOUTUBE_API_URL=address, YOUTUBE_TIMEOUT_SECONDS="1").serving() as live:
        with trickling_host(port=port):
            import_channel(live)
            live.shows("channels has been failing")
        serve_in_background(live.youtube, listen("127.0.0.1", port), threads=4)
        live.clock.advance(minutes=2)
        live.clears("channels has been failing")
        eventually(lambda: ask(live, "select count(*) from social_profile_daily_metrics"))
