import pytest

from chalicelib.access import tokens
from chalicelib.core.database import scalar
from chalicelib.work.alerts import raise_alert
from tests.support.admin import Client, add_profile, add_video
from tests.support.collector import Collector
from tests.support.tasks import drain_tasks

MARKUP = "\"'><script>alert(1)</script><img src=x onerror=alert(1)>"


@pytest.fixture
def admin(rt):
    return Client.of(rt)


@pytest.fixture
def filled(rt, admin, command):
    """Something for every page, with markup wherever outsiders write. Returns ids by route."""
    history = {age: 5000 - 10 * age for age in range(35)}
    channel = add_profile(rt, "ours", "Ours", history, "youtube", MARKUP)
    other = add_profile(rt, "theirs", "Theirs", history, "youtube", "Theirs")
    add_profile(rt, "plain", MARKUP, history, title=MARKUP)
    add_video(rt, channel, "video-ours", MARKUP)
    add_video(rt, other, "video-theirs")
    rt.db.execute(
        "insert into youtube_related_channels values (%s, %s, 1, 'featured', 0.5, 10, %s)",
        [other, channel, rt.now()],
    )
    rt.storage.put("picture.png", b"\x89PNG", "image/png")
    rt.db.execute(
        "update social_profiles set thumbnail_path = 'picture.png' where id = %s", [channel]
    )
    links = [f"instagram.com/{name}" for name in ("read", "gone", "waiting")]
    run = admin.change("/imports", text="\n".join([*links, MARKUP]), workspace=MARKUP)["id"]
    collector = Collector(rt, MARKUP)
    collector.complete(
        collector.lease(), title=MARKUP, canonical_url="javascript:alert(1)", thumbnail_url=None
    )
    failed = collector.lease()
    collector.fail(failed, "not_found", MARKUP)
    raise_alert(rt, "markup", "warning", MARKUP)
    rt.db.execute(
        "insert into tasks (queue, kind, payload, status, created_at, run_at, started_at, error)"
        " values ('thumbnails', 'copy_profile_picture', '{\"profile_id\": 0}', 'dead',"
        " %(now)s, %(now)s, %(now)s, %(error)s)",
        {"now": rt.now(), "error": MARKUP},
    )
    command("youtube:enable-sync", profile_id=channel)
    command("dashboard:refresh", force=True)
    command("content:refresh")
    command("youtube:aggregate-publishing-stats")
    command("youtube:aggregate-video-stats-tracking")
    request = admin.change("/command-requests", command="collectors:list")["id"]
    export = admin.get("/api/v1/readings", format="csv", background=True).json["id"]
    drain_tasks(rt, "admin")
    spare = tokens.issue(rt, MARKUP, "read").partition("|")[0]
    ours = scalar(rt.db, "select id from workspaces where name = 'Ours'")
    admin.change(f"/workspaces/{ours}/fields", name=MARKUP, shared=True)
    admin.change(
        f"/profiles/{channel}/fields", workspace="Ours", name=MARKUP, fields={MARKUP: MARKUP}
    )
    ids = {
        ("workspaces",): ours,
        ("creators",): scalar(rt.db, "select id from creators"),
        ("fields",): scalar(rt.db, "select id from roster_fields"),
        ("profiles", "social-profiles"): channel,
        ("tokens", "api-management"): spare,
        ("collectors",): scalar(rt.db, "select id from collector_clients"),
        ("jobs", "queue"): failed["id"],
        ("imports",): run,
        ("videos",): "video-ours",
        ("commands",): "tasks:retry",
        ("command-requests",): request,
        ("exports",): export,
        ("static",): "admin.css",
    }
    return {name: str(value) for names, value in ids.items() for name in names}


@pytest.fixture
def link_of(filled):
    """A route's path, with the id of something that exists."""

    def link(route):
        before, variable, after = route.path.partition("/{")
        found = filled.get(before.rpartition("/")[2], "unknown")
        return f"{before}/{found}{after.partition('}')[2]}" if variable else route.path

    return link
