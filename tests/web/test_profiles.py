import io

import pytest
from werkzeug.datastructures import FileStorage
from werkzeug.test import encode_multipart

from chalicelib.analytics.milestones import next_milestone
from tests.support.admin import Client, add_profile, add_video, all_stored_text
from tests.support.collector import Collector, add_jobs, handle_of

PROFILES = "/api/v1/profiles"


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ({}, ["ann", "anna", "anna", "b_b", "bob"]),
        ({"q": "@ANNA"}, ["anna", "anna"]),
        ({"q": "b_"}, ["b_b"]),
        ({"q": "%"}, []),
        ({"q": "https://www.instagram.com/Bob/?hl=de"}, ["bob"]),
        ({"q": "youtube.com/channel/UCanna__________________"}, ["anna"]),
        ({"name": "BUILDER"}, ["bob"]),
        ({"name": "B_b"}, []),
        ({"name": "\\"}, []),
        ({"q": "b", "state": "tracked"}, ["b_b", "bob"]),
        ({"q": "a", "platform": "instagram", "workspace": "ours"}, ["ann"]),
    ],
)
def test_profiles_are_searched(rt, admin, query, found):
    add_profile(rt, "bob", title="Bob the builder")
    add_profile(rt, "anna", platform="youtube")
    for handle in ("b_b", "anna"):
        add_profile(rt, handle)
    add_profile(rt, "ann", "Ours")
    assert [row["handle"] for row in admin.rows(PROFILES, limit=2, **query)] == found


def test_a_profile_has_its_growth_and_the_date_of_its_next_milestone(rt, admin):
    rising = add_profile(rt, "rising", followers={30: 15_000, 7: 17_300, 0: 18_000})
    shown = admin.get(f"{PROFILES}/{rising}").json
    assert [growth["followers"] for growth in shown["growth"]] == [100, 700, 3000]
    assert shown["next_milestone"] == {"followers_count": 20_000, "projected_date": "2027-03-30"}
    falling = add_profile(rt, "falling", followers={7: 900, 0: 850})
    assert admin.get(f"{PROFILES}/{falling}").json["next_milestone"]["projected_date"] is None
    assert admin.get(f"{PROFILES}/{add_profile(rt, 'unread')}").json["next_milestone"] is None
    assert [next_milestone(n) for n in (0, 100, 999, 1_500_000)] == [100, 200, 1000, 2_000_000]


def test_a_milestone_gets_no_date_that_is_already_past(rt, admin):
    stale = add_profile(rt, "stale", followers={51: 15_000, 21: 18_000})
    due_today = add_profile(rt, "due", followers={50: 15_000, 20: 18_000})
    shown = [admin.get(f"{PROFILES}/{id}").json["next_milestone"] for id in (stale, due_today)]
    assert [milestone["projected_date"] for milestone in shown] == [None, "2027-03-10"]


def test_a_rescrape_goes_before_everything(rt, admin):
    add_jobs(rt, "import", priority=30)
    admin.change(f"/profiles/{add_profile(rt, 'now')}/rescrape")
    assert Collector(rt).drain() == ["now", "import"]


@pytest.mark.parametrize(
    ("change", "field", "stop", "state"),
    [("tracking", "enabled", False, "untracked"), ("block", "blocked", True, "blocked")],
)
def test_stopping_or_blocking_ends_the_open_job(rt, admin, change, field, stop, state):
    profile = add_profile(rt, "a")
    add_jobs(rt, "a")
    collector = Collector(rt)
    job = collector.lease()
    admin.change(f"/profiles/{profile}/{change}", **{field: stop})
    assert collector.complete(job).status == 409
    assert [row["state"] for row in admin.rows(PROFILES, state=state)] == [state]
    assert len(Client.of(rt, "read").rows(PROFILES)) == (state != "blocked")
    assert admin.post(f"/api/admin/jobs/{job['id']}/retry").status == 409
    assert admin.post(f"/api/admin/profiles/{profile}/rescrape").status == 409
    admin.change(f"/profiles/{profile}/{change}", **{field: not stop})
    admin.change(f"/profiles/{profile}/rescrape")
    assert collector.drain() == ["a"]


def test_a_new_handle_keeps_the_history_and_leaves_no_job_for_the_old_one(rt, admin):
    profile = add_profile(rt, "old", followers={5: 15_000})
    add_profile(rt, "taken")
    add_jobs(rt, "old")
    path = f"/api/admin/profiles/{profile}/handle"
    assert [admin.post(path, handle=bad).status for bad in ("Taken", "no handle")] == [409, 422]
    collector = Collector(rt)
    assert handle_of(old_job := collector.lease()) == "old"
    assert admin.post(path, handle="https://instagram.com/New/").status == 200
    assert (collector.complete(old_job).status, collector.drain()) == (409, ["new"])
    assert admin.post(f"/api/admin/jobs/{old_job['id']}/retry").status == 409
    assert len(admin.rows("/api/v1/readings", profile_id=profile)) == 2


def test_an_erased_profile_leaves_nothing_and_cannot_come_back(rt, admin, command):
    admin.change("/imports", text="instagram.com/private")
    collector = Collector(rt)
    collector.drain(title="Private Name", followers_count=987_654_321, thumbnail_url=None)
    command("dashboard:refresh", force=True)
    (profile,) = admin.rows(PROFILES)
    admin.change(f"/profiles/{profile['id']}/rescrape")
    job = collector.lease()
    assert admin.post(f"/api/admin/profiles/{profile['id']}/erase", confirm="no").status == 422
    admin.change(f"/profiles/{profile['id']}/erase", confirm="Private")
    assert collector.complete(job, title="Private Name").status == 409
    stored = all_stored_text(rt)
    assert "Private Name" not in stored and "987654321" not in stored
    assert "was erased" in admin.post("/api/admin/imports", text="instagram.com/private").text
    assert "was erased" in admin.sign_in().get(f"/admin/social-profiles/{profile['id']}").text


def test_erasing_reaches_what_was_read_under_an_earlier_handle(rt, admin):
    admin.change("/imports", text="instagram.com/before")
    Collector(rt).drain(title="Private Name", followers_count=987_654_321, thumbnail_url=None)
    (profile,) = admin.rows(PROFILES)
    admin.change(f"/profiles/{profile['id']}/handle", handle="after")
    admin.change(f"/profiles/{profile['id']}/erase", confirm="after")
    stored = all_stored_text(rt)
    assert "Private Name" not in stored and "987654321" not in stored


def test_erasing_a_channel_deletes_its_videos_and_their_files(rt, admin):
    erased, kept = (add_profile(rt, name, platform="youtube") for name in ("erased", "kept"))
    for channel in (erased, kept):
        add_video(rt, channel, f"v{channel}", thumbnail=f"{channel}.png")
        rt.storage.put(f"{channel}.png", b"picture", "image/png")
    admin.change(f"/profiles/{erased}/erase", confirm="@erased")
    assert [video["profile_id"] for video in admin.rows("/api/v1/videos")] == [kept]
    assert [rt.storage.get(f"{channel}.png") for channel in (erased, kept)] == [None, b"picture"]


def test_video_tracking_is_switched_between_its_three_modes(rt, admin):
    channel = add_profile(rt, "channel", platform="youtube")
    for mode in ("standard", "pro", "standard", "off", "pro"):
        admin.change(f"/profiles/{channel}/video-sync", mode=mode)
        assert admin.get(f"{PROFILES}/{channel}").json["video_sync"] == mode
    assert (
        admin.post(f"/api/admin/profiles/{add_profile(rt, 'a')}/video-sync", mode="pro").status
        == 409
    )


def test_videos_are_paged_across_channels_ordered_by_views_and_marked(rt, admin):
    channels = [add_profile(rt, name, "Ours", platform="youtube") for name in "ab"]
    for number, views in enumerate((5, None, 9, 7, 1, 3)):
        add_video(rt, channels[number % 2], f"v{number}", views=views)
    admin.change("/videos/v4/short", mark="short")
    for client in (admin, Client.of(rt, "read", "Ours")):
        videos = client.rows("/api/v1/videos", limit=2)
        assert [video["video_id"] for video in videos] == ["v4", "v2", "v0", "v5", "v3", "v1"]
        assert [video["is_short"] for video in videos] == [True] + [False] * 5
        most_viewed = client.rows("/api/v1/videos", profile_id=channels[1], order="views", limit=1)
        assert [video["view_count"] for video in most_viewed] == [7, 3, None]


def test_a_profile_is_tracked_until_it_leaves_its_last_workspace(rt, admin):
    for workspace in ("One", "Two"):
        admin.change("/workspaces", name=workspace)
        admin.change("/imports", text="instagram.com/a", workspace=workspace)
    assert admin.post("/api/admin/workspaces", name="ONE").status == 409
    Collector(rt).drain()
    for workspace, state in (("One", "tracked"), ("Two", "untracked")):
        admin.change("/profiles/1/unwatch", workspace=workspace)
        assert admin.get(f"{PROFILES}/1").json["state"] == state


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_an_upload_gives_each_rows_result(rt, admin, encoding):
    text = "Name;Link\r\nJürgen;instagram.com/a\r\n\r\nPost;instagram.com/p/x\r\n"
    browser = Client(rt, admin.token).sign_in()
    file = FileStorage(io.BytesIO(text.encode(encoding)), "list.csv")
    boundary, body = encode_multipart({"csrf": browser.csrf, "text": "", "file": file})
    kind = {"Content-Type": f'multipart/form-data; boundary="{boundary}"'}
    assert browser.request("POST", "/admin/do/imports", body, kind).location.endswith("/imports/1")
    rows = admin.rows("/api/admin/imports/1/items")
    assert [(row["line"], row["status"]) for row in rows] == [(2, "waiting"), (4, "failed")]
    assert browser.request("POST", "/admin/do/imports", b"x" * 5_000_000, kind).status == 413


def test_the_csv_of_readings_is_imported_back(rt, admin, command):
    add_profile(rt, "a", followers={2: 10, 1: 11})
    exported = admin.get("/api/v1/readings", format="csv").text
    rt.db.execute("delete from social_profile_daily_metrics")
    command("metrics:import", file=io.BytesIO(exported.encode()))
    assert admin.get("/api/v1/readings", format="csv").text == exported


def test_progress_and_boards_are_the_workspaces_own(rt, admin, command):
    add_profile(rt, "ours", "Ours", {1: 100, 0: 300})
    add_profile(rt, "theirs", "Theirs", {1: 200, 0: 200})
    command("dashboard:rollup-global-leaderboards")
    command("dashboard:refresh", force=True)
    reader = Client.of(rt, "read", "Ours")
    board = [(row["handle"], row["movement"]) for row in admin.rows("/api/v1/leaderboard")]
    assert board == [("ours", 1), ("theirs", -1)]
    assert [row["handle"] for row in reader.rows("/api/v1/leaderboard")] == ["ours"]
    assert [row["due"] for row in admin.rows("/api/v1/progress")] == [2, 0]
    assert [row["due"] for row in reader.rows("/api/v1/progress")] == [1, 0]


def test_a_dry_run_of_an_import_changes_nothing(admin):
    preview = admin.change("/imports", text="instagram.com/a\ninstagram.com/p/x", dry_run=True)
    assert (preview["queued"], [row["line"] for row in preview["bad_rows"]]) == (1, [2])
    assert admin.rows("/api/admin/jobs") == admin.rows("/api/admin/audit") == []
