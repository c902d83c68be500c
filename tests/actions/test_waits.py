"""Blocked work says what it waits for, wherever its result is awaited."""

import html
import io
import json
import re
from datetime import timedelta

import pytest

from chalicelib.access import tokens
from chalicelib.commands.status import run_checks
from chalicelib.planning.progress import platform_progress
from chalicelib.platforms.youtube.api import keys, quota
from chalicelib.platforms.youtube.related.search import request_related
from chalicelib.work.alerts import raise_alert
from tests.support.admin import Client
from tests.support.collector import Collector, add_jobs, add_profiles
from tests.support.imports import import_handles
from tests.support.tasks import drain_tasks
from tests.support.youtube import column, read_today, sync_new_channels, track

CALM = "Nothing needs your attention"
PROFILE = "/admin/social-profiles/1"
OPEN_ALERTS = "select message from alerts where cleared_at is null"


@pytest.fixture
def api(rt):
    return Client.of(rt)


@pytest.fixture
def page(rt):
    """The words on a page, for a browser that has just signed in."""

    def words(path="/admin", ability="admin"):
        client = Client.of(rt, ability)
        client.sign_in()
        reply = client.get(path)
        assert reply.status == 200
        return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", reply.text)).split())

    return words


def check(rt, name):
    return run_checks(rt, [name])[0][1:]


def use_up(rt, *buckets):
    for bucket in buckets:
        rt.db.execute(
            "insert into youtube_quota_days (project, bucket, day) values ('default', %s, %s)"
            " on conflict do nothing",
            [bucket, quota.quota_day(rt.now())],
        )
        quota.mark_exhausted(rt, "default", bucket, rt.now())


def test_a_sync_without_quota_is_judged_by_what_it_read(rt, youtube, command, clock, page):
    sync_new_channels(rt, youtube, 3, 3)
    clock.advance(days=1, hours=2)
    use_up(rt, "shared", "stats")
    command("youtube:sync-video-stats")
    drain_tasks(rt)
    state, message = check(rt, "video_sync")
    assert state == "failing" and not read_today(rt)
    assert "read 0 of 2 channels" in message and "missing for 2 of them" in message
    assert "next try is at 2027-03-12 08:00 UTC" in message
    assert message in page() and CALM not in page()
    assert "quota is used up" in page(PROFILE)
    clock.advance(hours=18)
    drain_tasks(rt)
    assert check(rt, "video_sync") == ("ok", "The sync of 2027-03-11 has read 2 of 2 channels.")
    assert check(rt, "waiting_work")[0] == "ok"


def test_a_sync_that_waits_but_has_its_counts_reports_no_loss(rt, youtube, command, clock):
    (channel,) = sync_new_channels(rt, youtube, 3)
    clock.advance(days=1, hours=2)
    youtube.world.upload(channel)
    use_up(rt, "shared")
    command("youtube:sync-video-stats")
    drain_tasks(rt)
    assert len(read_today(rt)) == 3 and check(rt, "video_sync")[0] == "warning"


@pytest.mark.parametrize("bucket", ["shared", "search", "stats"])
def test_each_of_the_three_buckets_is_shown(rt, youtube, page, bucket):
    use_up(rt, bucket)
    state, message = check(rt, "quota")
    assert state == "warning" and f"{bucket} 0 of" in message
    assert re.search(
        r" 0 of 10,000 left" if bucket == "shared" else f"{bucket.title()}: 0 ", page()
    )


def test_an_outage_shows_at_once_and_keeps_its_start(rt, youtube, api, clock, page, command):
    track(rt, youtube.world.add_channel(), youtube.world.add_channel())
    youtube.api_down, start = True, clock()
    api.change("/profiles/1/rescrape")
    for _ in range(2):
        drain_tasks(rt)
        assert "not answering" in check(rt, "waiting_work")[1]
        assert all("not answering" in page(p) for p in ("/admin", PROFILE, "/admin/waiting-tasks"))
        clock.advance(minutes=2)
    assert "not answering" not in page("/admin/social-profiles/2")
    (task,) = json.loads(command("tasks:waiting", put_off=True, format="json").out)
    assert (task["why"], task["since"]) == ("YouTube's API is not answering.", f"{start:%FT%TZ}")
    assert [row["id"] for row in api.rows("/api/admin/waiting-tasks")] == [task["id"]]
    youtube.api_down = False
    drain_tasks(rt)
    assert api.rows("/api/admin/waits") == [] and CALM in page()


def test_a_refused_playlist_is_shown(rt, youtube, command, page):
    sync_new_channels(rt, youtube, 2)
    youtube.inject("playlistItems", "forbidden")
    for is_refused in (True, False):
        command("youtube:sync-video-stats", profile_id=1)
        drain_tasks(rt)
        said = (check(rt, "youtube_channels")[1], page(), page(PROFILE))
        assert {"refused the uploads playlist" in text for text in said} == {is_refused}


def test_a_failed_related_search_is_shown_and_its_error_only_to_admins(rt, youtube, page, clock):
    track(rt, youtube.world.add_channel())
    youtube.inject("search", "forbidden")
    request_related(rt, [1])
    drain_tasks(rt)
    said = (check(rt, "youtube_channels")[1], page(), page(PROFILE))
    for text in said:
        assert "refused search with HTTP 403 forbidden" in text
    read = page(PROFILE, "read")
    assert "The search failed" in read and "forbidden" not in read
    clock.advance(minutes=1)
    drain_tasks(rt)
    assert check(rt, "youtube_channels")[0] == "ok"


def test_a_deleted_channel_is_shown_from_the_first_day(rt, youtube, api, page):
    track(rt, youtube.world.add_channel())
    gone = youtube.world.channels.popitem()
    for is_gone in (True, False):
        api.change("/profiles/1/rescrape")
        drain_tasks(rt)
        said = (check(rt, "youtube_channels")[1], page(), page(PROFILE))
        assert {"may have been deleted" in text for text in said} == {is_gone}
        youtube.world.channels.update([gone])


def test_a_rescrape_says_that_it_waits_and_adds_no_second_task(rt, youtube, api, clock):
    track(rt, youtube.world.add_channel())
    use_up(rt, "shared")
    for _ in range(3):
        told = api.post("/api/admin/profiles/1/rescrape").json["message"]
        assert "quota is used up. The next try is at 2027-03-11 08:00 UTC" in told
        drain_tasks(rt)
    assert column(rt, "select kind from tasks") == ["update_channels"]
    rt.db.execute("delete from youtube_quota_days")
    assert "first in line" in api.post("/api/admin/profiles/1/rescrape").json["message"]
    drain_tasks(rt)
    assert column(rt, "select last_scraped_at from social_profiles") == [clock()]


def test_a_first_import_is_not_nothing_and_says_what_it_waits_for(rt, youtube, command, page):
    link = f"youtube.com/channel/{youtube.world.add_channel().id}".encode()
    keys.disable_key(rt, keys.configured_keys(rt)[0], "keyInvalid")
    assert "No YouTube key is usable" in command("watchers:import", file=io.BytesIO(link)).err
    for ability in ("admin", "read"):
        text = page("/admin", ability)
        assert "first import is under way" in text and "Nothing is tracked" not in text
    drain_tasks(rt)
    for path in ("/admin", "/admin/imports/1"):
        assert "Look-ups of imported channels (1 task) No YouTube key is usable" in page(path)


def test_the_estimate_counts_the_imports_ahead(rt, clock):
    add_jobs(rt, "duty1", "duty2")
    collector = Collector(rt)
    collector.complete(collector.lease())
    clock.advance(minutes=1)
    assert platform_progress(rt, "instagram").estimated_finish == clock() + timedelta(minutes=1)
    import_handles(rt, *(f"new{n}" for n in range(5000)))
    assert platform_progress(rt, "instagram").estimated_finish == clock() + timedelta(minutes=5001)
    collector.complete(collector.lease())
    assert platform_progress(rt, "instagram").estimated_finish == clock() + timedelta(minutes=2500)


def test_cancelled_jobs_have_not_failed(rt, api, page):
    add_jobs(rt, "duty")
    import_handles(rt, "imported")
    for job in column(rt, "select id from collector_jobs"):
        api.change(f"/jobs/{job}/cancel")
    progress = platform_progress(rt, "instagram")
    assert (progress.failed, progress.cancelled, progress.waiting) == (0, 1, 0)
    assert "1 cancelled" in page() and "1 failed" not in page()
    assert "0 failed · 1 cancelled" in page("/admin/imports/1")


def test_with_every_collector_paused_nothing_is_ok_or_estimated(rt, api, page, command):
    add_jobs(rt, *(f"p{n}" for n in range(5001)))
    collector = Collector(rt, "laptop")
    collector.complete(collector.lease())
    assert "Done at about" in page()
    (client,) = column(rt, "select id from collector_clients")
    api.change(f"/collectors/{client}/pause")
    state, message = check(rt, "instagram_readers")
    assert state == "failing" and message.startswith("5,000 Instagram readings, waiting since")
    assert check(rt, "collectors") == ("warning", "laptop is paused.")
    assert "5,000 cannot be read now" in page() and "Done at about" not in page()
    assert CALM not in page() and "paused or suspended" in page("/admin/social-profiles/2")
    assert "paused or suspended" not in page(PROFILE)
    assert "has to wait" in api.post("/api/admin/profiles/1/rescrape").json["message"]


def test_an_api_reader_that_nothing_starts_does_not_count(rt, meta, command, clock, page):
    import_handles(rt, "nasa")
    state, message = check(rt, "instagram_readers")
    assert state == "failing" and "reader is not running" in message
    assert "reader is not running" in page("/admin/imports/1") and "Not running" in page()
    command("instagram:read")
    add_jobs(rt, "later")
    assert check(rt, "instagram_readers")[0] == "ok"
    clock.advance(minutes=4)
    assert check(rt, "instagram_readers")[0] == "failing"


def test_a_held_first_reading_is_waiting_work(rt, page):
    import_handles(rt, "huge")
    collector = Collector(rt)
    collector.complete(collector.lease(), followers_count=3_000_000_000)
    state, message = check(rt, "waiting_work")
    assert state == "warning" and "1 held first reading" in message
    assert all("1 held first reading" in page(p) for p in ("/admin", "/admin/imports/1", PROFILE))


def test_a_collector_is_healthy_only_while_it_calls(rt, clock, page, command):
    def state():
        return [row["state"] for row in json.loads(command("collectors:list", format="json").out)]

    collector = Collector(rt, "laptop", expires_at=clock() + timedelta(days=5))
    assert state() == ["unused"]
    collector.heartbeat()
    assert state() == ["healthy"]
    clock.advance(days=3)
    assert state() == ["silent"] and "Silent" in page() and "Healthy" not in page()
    clock.advance(days=3)
    assert state() == ["expired"] and "Token expired" in page()
    assert check(rt, "collectors") == ("warning", "laptop has an expired token.")
    tokens.revoke(rt, int(collector.token.split("|")[0]))
    assert state() == []


def test_warnings_do_not_push_a_critical_alert_out_of_sight(rt, api):
    def toasts():
        return re.findall(r'class="toast (\w+)"><span>(.*?)<', api.get("/admin/audit").text)

    api.sign_in()
    raise_alert(rt, "grave", "critical", "Grave")
    for n in range(9):
        raise_alert(rt, f"slight{n}", "warning", f"Slight {n}")
    shown = toasts()
    assert shown[0] == ("critical", "Grave") and "7 more" in shown[-1][1]
    assert "Grave" in api.get("/admin").text
    raise_alert(rt, "slight0", "critical", "Worse")
    assert toasts() == [("critical", "Worse")]


def test_an_alert_follows_its_figure_and_is_announced_once(rt):
    for figure in (3, 40):
        raise_alert(rt, "stale", "critical", f"{figure} are stale")
    assert column(rt, OPEN_ALERTS) == ["40 are stale"]
    assert column(rt, "select body from alert_notices where channel = 'mail'") == ["3 are stale"]


def test_a_status_alert_is_brought_up_to_date_every_minute(rt, command, clock):
    add_profiles(rt, "a")
    clock.advance(days=2)
    command("health:check-daily-scrapes", alert_only=True)
    add_profiles(rt, "b", last_scraped_at=clock())
    command("alerts:send")
    assert "1 of 2 profiles" in column(rt, OPEN_ALERTS)[0]
    rt.db.execute("update social_profiles set last_scraped_at = %s", [clock()])
    command("alerts:send")
    assert column(rt, OPEN_ALERTS) == []


@pytest.mark.parametrize("failures", [6, 20])
def test_alerts_end_with_their_collectors_token(rt, command, failures):
    add_jobs(rt, *(f"p{n}" for n in range(20)))
    collector = Collector(rt)
    for n in range(20):
        job = collector.lease()
        collector.fail(job) if n < failures else collector.complete(job)
    command("collector:evaluate-token-health")
    assert column(rt, OPEN_ALERTS)
    tokens.revoke(rt, int(collector.token.split("|")[0]))
    for name in ("alerts:send", "collector:evaluate-token-health"):
        command(name)
        assert column(rt, OPEN_ALERTS) == []


def test_empty_scores_and_publishing_times_give_their_reason(rt, youtube, page, command):
    sync_new_channels(rt, youtube, 20, 2)
    track(rt, youtube.world.add_channel())
    assert "The newest videos have 1 so far" in page(PROFILE)
    assert "has not had its turn yet" in page(PROFILE)
    assert "and the channel has 2." in page("/admin/social-profiles/2")
    assert "Video tracking is off for this channel" in page("/admin/social-profiles/3")
    command("youtube:enable-sync", profile_id=3)
    assert "first video sync has not finished" in page("/admin/social-profiles/3")
