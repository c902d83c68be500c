"""Posts, engagement and the state of Instagram's readers, as users meet them."""

import base64
import html
import io
import json
import re
import zipfile

import pytest

from tests.support.admin import Client
from tests.support.collector import Collector, add_jobs
from tests.support.imports import import_handles
from tests.support.instagram import post
from tests.support.processes import Installation


@pytest.fixture
def admin(rt):
    client = Client.of(rt)
    client.sign_in()
    return client


@pytest.fixture
def api(rt):
    return Client.of(rt)


def readers_check(admin):
    reply = admin.request("GET", "/up_system", headers={"Authorization": f"Bearer {admin.token}"})
    (check,) = (check for check in reply.json["checks"] if check["name"] == "instagram_readers")
    return reply.status, check["state"]


def test_posts_and_engagement_are_the_same_everywhere(rt, admin, api, command):
    import_handles(rt, "nasa")
    caption = "=1+1 <script>alert(1)</script>"
    posts = [post(rt.now(), n, kind="reel", view_count=n * 100, caption=caption) for n in (3, 4, 5)]
    about = {"biography": "<b>Space</b>", "category": "Science"}
    Collector(rt).drain(followers_count=8800, posts=posts, profile_data=about)
    (exported,) = json.loads(command("profiles:export", format="json").out)
    (listed,) = api.rows("/api/v1/profiles")
    for row in (exported, listed):
        assert (row["engagement_rate"], row["typical_views"]) == (1.25, 400)
    page = admin.get("/admin/social-profiles/1").text
    assert all(text in page for text in ("1.25%", "&lt;b&gt;Space", "Science", "/p/Post-72/"))
    assert "<script>alert" not in page
    assert json.loads(command("posts:export", format="json").out) == api.rows("/api/v1/posts")
    assert [row["view_count"] for row in api.rows("/api/v1/posts", limit=1)] == [300, 400, 500]
    assert "\"'=1+1" in command("posts:export").out


def test_a_read_token_sees_only_its_workspaces_posts_and_erasure_takes_them(rt, api):
    import_handles(rt, "ours", workspace="one")
    import_handles(rt, "theirs", workspace="two")
    Collector(rt).drain(posts=[post(rt.now(), 1)])
    reader = Client.of(rt, "read", "one")
    assert [row["handle"] for row in reader.rows("/api/v1/posts")] == ["ours"]
    assert reader.rows("/api/v1/posts", profile_id=2) == []
    api.change("/profiles/1/erase", confirm="ours")
    assert [row["handle"] for row in api.rows("/api/v1/posts")] == ["theirs"]


def test_an_empty_overview_says_how_to_connect_both_platforms(admin):
    page = admin.get("/admin").text
    assert (
        page.index("Instagram, through Meta") < page.index("in a browser") < page.index("Data API")
    )


def test_jobs_without_a_reader_are_not_ok(rt, admin, command, clock):
    assert readers_check(admin) == (200, "ok")
    told = command("watchers:import", file=io.BytesIO(b"instagram.com/nasa")).err
    assert "Nothing reads Instagram" in told
    assert readers_check(admin) == (503, "failing")
    for page in ("/admin", "/admin/imports/1"):
        assert "nothing reads them" in admin.get(page).text
    Collector(rt).heartbeat()
    assert readers_check(admin) == (200, "ok")
    clock.advance(minutes=31)
    assert readers_check(admin)[1] == "failing"


def test_profiles_that_need_a_browser_are_named_with_the_reason(rt, admin, meta, command):
    import_handles(rt, "nasa", "personal_new")
    add_jobs(rt, "personal_known")
    command("instagram:read")
    why = "it is personal, private or age-gated"
    assert readers_check(admin) == (200, "warning")
    overview = admin.get("/admin").text
    assert "2 profiles need a browser" in overview and "195 <small>of 200 left" in overview
    queue = admin.get("/admin/queue", error="needs_browser").text
    assert "@personal_new" in queue and "@personal_known" in queue and why in queue
    assert why in admin.get("/admin/imports/1").text
    assert why in admin.get("/admin/social-profiles/1").text
    (row,) = json.loads(command("imports:show", id=1, format="json").out)
    assert (row["profile"], row["status"], row["error_code"]) == (
        "personal_new",
        "waiting",
        "needs_browser",
    )
    Collector(rt).drain()
    assert readers_check(admin) == (200, "ok") and "need a browser" not in admin.get("/admin").text


def test_the_download_and_the_command_give_the_same_extension(rt, admin, tmp_path):
    rt.settings.public_url = "https://postbox.example/live/"
    page = html.unescape(admin.get("/admin/api-management").text)
    assert "<code>https://postbox.example/live</code>" in page
    download = zipfile.ZipFile(io.BytesIO(base64.b64decode(re.search('base64,(.*?)"', page)[1])))
    postbox, folder = Installation(tmp_path), tmp_path / "new" / "extension"
    for _ in range(2):
        postbox.output("extension:package", "--out", folder)
    written = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*.*")}
    assert json.loads(written["manifest.json"].read_bytes())["manifest_version"] == 3
    assert all(download.read(name) == path.read_bytes() for name, path in written.items())
    assert "holds other files" in postbox.run("extension:package", "--out", tmp_path).stderr
