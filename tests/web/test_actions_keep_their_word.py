"""An action does what its label and its answer say."""

import html
import re
from datetime import date, timedelta

import pytest
from psycopg.types.json import Jsonb
from werkzeug.test import Client as HttpClient

from chalicelib.access import tokens
from chalicelib.analytics.boards.metrics import METRICS
from chalicelib.collectors import suspension
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from chalicelib.core.plurals import counted
from chalicelib.local.gateway import Gateway
from chalicelib.web.browser import charts, formats
from tests.support.admin import STAGE, Client, add_profile, add_video
from tests.support.collector import Collector, add_jobs, handle_of
from tests.support.tasks import drain_tasks

JOBS = "/api/admin/jobs"
PRUNE = "youtube:prune-inactive-video-records"


def job_of(admin, handle, status="queued"):
    return next(job for job in admin.rows(JOBS, status=status) if job["handle"] == handle)


def put_first(rt, admin, how, handle):
    job = admin.get(f"{JOBS}/{job_of(admin, handle)['id']}").json
    paths = {"boost": f"/jobs/{job['id']}", "rescrape": f"/profiles/{job['profile_id']}"}
    admin.change(f"{paths[how]}/{how}")


def token_id(collector):
    return collector.token.partition("|")[0]


def kill_tasks(rt):
    rt.db.execute("update tasks set status = 'dead', started_at = %s, error = 'boom'", [rt.now()])


def add_dead_task(rt, kind, payload):
    rt.db.execute(
        "select enqueue_tasks('admin', %s, %s, %s, null)", [kind, Jsonb([payload]), rt.now()]
    )
    kill_tasks(rt)


def press(rt, admin, page, label):
    """Send the form of this button, let the worker run, and return the page that follows."""
    form = next(each for each in page.split("<form")[1:] if f">{label}</button>" in each)
    fields = re.findall(r'type="hidden" name="(.*?)" value="(.*?)"', form.partition("</form")[0])
    action = re.search(r'action="(.*?)"', form)[1]
    reply = admin.submit(action, **{name: html.unescape(value) for name, value in fields})
    drain_tasks(rt, "admin")
    return admin.get(reply.location).text


@pytest.mark.parametrize("how", ["boost", "rescrape"])
def test_a_job_put_first_passes_expired_leases_and_later_imports(rt, clock, admin, how):
    add_jobs(rt, "earlier", "daily", "wanted")
    collector = Collector(rt)
    put_first(rt, admin, how, "earlier")
    collector.lease()
    put_first(rt, admin, how, "wanted")
    admin.change("/imports", text="instagram.com/imported")
    clock.advance(minutes=6)
    assert collector.drain() == ["wanted", "earlier", "imported", "daily"]


@pytest.mark.parametrize("how", ["boost", "rescrape"])
def test_a_job_put_first_is_open_to_the_collector_that_failed_it(rt, admin, how):
    add_jobs(rt, "wanted", "other")
    collector = Collector(rt)
    collector.fail(collector.lease())
    put_first(rt, admin, how, "wanted")
    assert collector.drain() == ["wanted", "other"]


def test_revoking_a_collectors_last_token_frees_its_job_at_no_attempt(rt, admin):
    add_jobs(rt, "a")
    old, new = Collector(rt, "Laptop"), Collector(rt, "Laptop")
    old.lease()
    admin.change(f"/tokens/{token_id(old)}/revoke")
    assert job_of(admin, "a", "leased")
    assert "1 job is back" in admin.change(f"/tokens/{token_id(new)}/revoke")["message"]
    assert job_of(admin, "a")["attempts"] == 0
    assert handle_of(Collector(rt, "Other").lease()) == "a"


def test_a_lease_that_outlives_its_token_costs_no_attempt(rt, clock, admin):
    add_jobs(rt, "a")
    Collector(rt, expires_at=rt.now() + timedelta(minutes=1)).lease()
    clock.advance(minutes=6)
    Collector(rt, "Other").lease()
    assert job_of(admin, "a", "leased")["attempts"] == 1


def test_a_deleted_tokens_failures_keep_their_collector(rt, admin):
    add_jobs(rt, "a")
    collector = Collector(rt, "Laptop")
    collector.fail(job := collector.lease(), "not_found")
    admin.change(f"/tokens/{token_id(collector)}/revoke")
    admin.change(f"/tokens/{token_id(collector)}/delete")
    shown = admin.get(f"{JOBS}/{job['id']}").json
    assert [shown["collector"], shown["failures"][0]["collector"]] == ["Laptop", "Laptop"]


def test_an_exhausted_job_is_found_and_retried_by_the_code_it_failed_with(rt, clock, admin):
    add_jobs(rt, "a", "b")
    collector = Collector(rt)
    while job := collector.lease():
        collector.fail(job, "tab_closed" if handle_of(job) == "a" else "parse_error")
        clock.advance(minutes=11)
    (found,) = admin.rows(JOBS, status="failed", error="tab_closed")
    assert (found["error_code"], found["failed_with"]) == ("attempts_exhausted", ["tab_closed"])
    done = admin.change("/retry-jobs", status="failed", error="tab_closed")
    assert (done["message"], collector.drain()) == ("Queued 1 job again.", ["a"])


def test_a_suspended_collectors_link_shows_its_failures_and_its_retest(rt, admin):
    add_jobs(rt, "a", "b")
    collector, other = Collector(rt, "Laptop"), Collector(rt, "Other")
    collector.fail(collector.lease(), "tab_closed")
    other.fail(other.lease(), "parse_error")
    client = scalar(rt.db, "select id from collector_clients where name = 'Laptop'")
    suspension.suspend(rt, client, "It fails.")
    assert [row["handle"] for row in admin.rows("/api/admin/failures", collector=client)] == ["a"]
    link = re.search(rf'href="([^"]*{client})"', admin.sign_in().get("/admin/api-management").text)
    page = admin.get(html.unescape(link[1])).text
    assert "tab_closed" in page and "parse_error" not in page
    assert f"re-tested from {formats.moment(rt.now() + timedelta(seconds=900))}" in page


def test_a_retry_counts_only_the_jobs_that_it_queues(rt, admin):
    add_jobs(rt, "open", "ended")
    admin.change("/cancel-jobs", status="queued")
    add_jobs(rt, "open", priority=0)
    assert admin.post(f"{JOBS}/{job_of(admin, 'open', 'cancelled')['id']}/retry").status == 409
    done = admin.change("/retry-jobs", status="cancelled")
    assert done["jobs"] == 1 and "Queued 1 job again. Left out 1" in done["message"]
    assert len(admin.rows(JOBS)) == 2


def test_a_retried_import_waits_for_the_job_that_is_open(rt, admin):
    profile = add_profile(rt, "a")
    run = admin.change("/imports", text="instagram.com/a")["id"]
    admin.change("/cancel-jobs", status="queued")
    admin.change(f"/profiles/{profile}/rescrape")
    done = admin.change(f"/jobs/{job_of(admin, 'a', 'cancelled')['id']}/retry")
    assert "already queued" in done["message"]
    Collector(rt).drain()
    assert admin.get(f"/api/admin/imports/{run}").json["done"] == 1


def test_discarding_an_imports_task_ends_the_rows_that_no_other_task_reads(rt, admin, youtube):
    first = admin.change("/imports", text="youtube.com/@one\nyoutube.com/@two")["id"]
    kill_tasks(rt)
    admin.change("/imports", text="youtube.com/@two", workspace="Other")
    (task,) = admin.rows(
        "/api/admin/dead-tasks",
        queue=scalar(rt.db, "select queue from tasks where kind = 'import_channels'"),
    )
    assert task["subjects"] == ["@one", "@two"]
    done = admin.change("/dead-tasks/discard", id=task["id"])
    assert done["message"] == "Deleted 1 dead task. 1 import row has failed as a result."
    kill_tasks(rt)
    admin.change("/dead-tasks/discard")
    run = admin.get(f"/api/admin/imports/{first}").json
    assert run["failed"] == 2 and run["finished_at"]


def test_discarding_an_exports_task_fails_the_export(rt, admin):
    add_profile(rt, "a", followers={1: 5, 2: 4, 3: 3})
    rt.settings.export_inline_rows = 1
    export = admin.get("/api/v1/readings", format="csv", background="true").json["id"]
    kill_tasks(rt)
    assert ["readings.csv"] in [task["subjects"] for task in admin.rows("/api/admin/dead-tasks")]
    admin.change("/dead-tasks/discard")
    assert admin.get(f"/api/v1/exports/{export}").json["state"] == "failed"


def test_dead_tasks_name_their_subjects(rt, admin):
    channel = add_profile(rt, "cook", platform="youtube", title="The Cook")
    add_dead_task(rt, "update_channels", {"profile_ids": [channel, 999]})
    add_dead_task(rt, "find_related_channels", {"profile_id": channel})
    add_dead_task(rt, "fetch_videos", {"video_ids": ["abc"], "shorts": []})
    add_dead_task(rt, "copy_video_thumbnails", {"videos": {"xyz": {}}, "again": False})
    assert [task["subjects"] for task in admin.rows("/api/admin/dead-tasks", queue="admin")] == [
        ["Video xyz"],
        ["Video abc"],
        ["The Cook (@cook)"],
        ["The Cook (@cook)", "Profile 999"],
    ]


def test_discarding_every_dead_task_asks_first(rt, admin, command):
    add_dead_task(rt, "update_channels", {"profile_ids": [1]})
    with pytest.raises(PostboxError, match="Not confirmed"):
        command("tasks:discard")
    link = admin.sign_in().submit("/admin/do/command-requests", command="tasks:discard").location
    drain_tasks(rt, "admin")
    page = admin.get(link).text
    assert "To delete: 1 dead task of the kind update_channels" in page
    assert scalar(rt.db, "select count(*) from tasks where status = 'dead'") == 1
    assert "Deleted 1 dead task." in press(rt, admin, page, "Run for real")


@pytest.mark.parametrize(
    ("addresses", "status"), [(["10.0.0.1", "::/0"], 422), (["203.0.113.0/24"], 200), ([], 200)]
)
def test_an_allow_list_cannot_lock_its_author_out(admin, addresses, status):
    path = f"/api/admin/tokens/{admin.token_id}"
    assert admin.post(f"{path}/allow-list", allowed_ips=addresses).status == status
    assert admin.get(path).json["allowed_ips"] == (addresses if status == 200 else [])


def test_a_prunes_dry_run_names_its_channels_and_is_repeated_for_real(rt, admin):
    add_video(rt, add_profile(rt, "cook", platform="youtube", title="The Cook"), "video")
    options = {"options.min_active_profiles": 0, "options.dry_run": "true"}
    link = admin.sign_in().submit("/admin/do/command-requests", command=PRUNE, **options).location
    drain_tasks(rt, "admin")
    page = admin.get(link).text
    assert "To delete: 1 video of 1 channel." in page and "The Cook (@cook)" in page
    form = admin.get(re.search(r'href="([^"]*)">Back to the command', page)[1]).text
    assert re.search(r'name="options.min_active_profiles"[^>]* value="0"', form)
    assert "Do not ask" not in form and "I confirm" in form
    assert scalar(rt.db, "select count(*) from youtube_videos") == 1
    result = press(rt, admin, page, "Run for real")
    assert "Deleted 1 video." in result and "Run for real" not in result
    assert scalar(rt.db, "select count(*) from youtube_videos") == 0


def test_counting_coverage_now_counts_a_channel_that_was_switched_on_today(rt, admin, command):
    channel = add_profile(rt, "cook", "Ours", platform="youtube")
    add_video(rt, channel, "video")
    command("youtube:enable-sync", profile_id=channel)
    press(rt, admin, admin.sign_in().get("/admin/coverage").text, "Count today")
    (day,) = Client(rt, admin.token).rows("/api/v1/coverage")
    assert (day["date"], day["auto_sync_profiles"]) == (str(rt.today()), 1)
    assert "so far" in admin.get("/admin/coverage").text


@pytest.mark.parametrize("path", ["/admin/typo", "/admin/queue/a/b", "/admin/do/tokens"])
def test_an_unknown_address_among_the_pages_is_a_page(admin, path):
    server, sender = HttpClient(Gateway(admin.app)), {"REMOTE_ADDR": "127.0.0.1"}
    reply = server.get(path, environ_base=sender)
    assert reply.status_code == 404
    assert "There is no such page" in reply.text and 'href="/admin"' in reply.text
    assert server.get("/api/admin/typo", environ_base=sender).json["code"] == "not_found"


def test_a_form_sent_after_the_sign_in_ended_says_so(rt, admin):
    admin.sign_in()
    tokens.revoke(rt, admin.token_id)
    link = admin.submit("/admin/do/workspaces", name="New", back=f"{STAGE}/admin/imports").location
    page = admin.get(link).text
    assert "nothing was changed" in page and f'value="{STAGE}/admin/imports"' in page
    assert "nothing was changed" not in admin.get(admin.get("/admin/imports").location).text


@pytest.mark.parametrize(
    ("counts", "top"), [([1_230_000] * 2, "1,230,000"), ([1_200_000, 1_500_000], "1.5M")]
)
def test_an_axis_is_short_only_where_that_is_easier_to_read(counts, top):
    points = [(date(2027, 1, day), count) for day, count in enumerate(counts, 1)]
    labels = [
        text for _, text in charts.line_chart([charts.Series("a", points)], points[-1][0]).y_ticks
    ]
    assert labels[-1] == top and not re.search(r"\.\d{4}", " ".join(labels))


def test_every_metric_has_a_name_of_its_own():
    assert len({formats.metric_name(metric) for metric in METRICS}) == len(METRICS)
    assert formats.metric_name("followers_growth_1d_percent_flop") == "Flop, 1 day (%)"


def test_a_noun_follows_its_number():
    assert [counted(count, "job") for count in (0, 1, 1000)] == ["0 jobs", "1 job", "1,000 jobs"]
    assert [counted(count, "query", "queries") for count in (1, 2)] == ["1 query", "2 queries"]
