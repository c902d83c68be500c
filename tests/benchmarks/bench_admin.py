"""Every page and JSON route through the Lambda handler, on a small and on a large installation."""

import base64
import json
import sys
import time
from functools import partial

import psutil

from chalicelib.actions.collectors import Lookback, list_collectors
from chalicelib.actions.scope import command_line
from chalicelib.core.database import scalar
from chalicelib.planning.progress import platform_progress, workspace_progress
from chalicelib.web.application import ROUTES
from tests.benchmarks.admin_data import fill
from tests.benchmarks.harness import environment_of, medians, report, seconds
from tests.support.admin import Client

SMALL = 1000
ROUNDS = 9

# The key of a row near a list's end.
DEEP = {
    "/api/v1/profiles?": "select 'e', 0",
    "/admin/social-profiles?": "select 'e', 0",
    "/api/v1/videos?": "select max(id) - 100, 'infinity', 0 from social_profiles",
    "/api/v1/readings?": "select max(id) - 100, '2000-01-01' from social_profiles",
    "/api/admin/jobs?": "select 0, max(position) - 300 from collector_jobs",
    "/admin/queue?status=finished": "select min(finished_at) + '1 day', 0 from collector_jobs",
    "/api/admin/jobs?status=failed": "select min(finished_at) + '3 days', 0 from collector_jobs",
    "/api/admin/imports/1/items?": "select max(position) - 100 from import_items",
    "/api/admin/audit?": "select 100",
}
FILTERS = (
    "/admin/social-profiles?q=a",
    "/api/v1/profiles?q=c4ca",
    "/api/v1/profiles?state=missing",
    "/api/v1/profiles?state=blocked",
    "/api/v1/profiles?state=pro",
    "/api/v1/profiles?workspace=w1",
    "/api/v1/videos?profile_id=2&order=views",
    "/api/admin/jobs?status=cancelled",
    "/api/admin/jobs?status=leased",
    "/api/admin/jobs?platform=youtube",
    "/api/admin/jobs?status=finished&platform=youtube",
    "/api/admin/jobs?status=finished&collector={client}",
    "/api/admin/imports/1/items?status=failed",
    "/api/admin/runs?command=db:prune",
    "/admin/compare?ids=1,2,3,4",
    "/api/v1/profiles?name=nobody",
    "/api/admin/jobs?status=finished&error=timeout",
)
CHANGES = {
    "/jobs/{job}/boost": {},
    "/profiles/1/rescrape": {},
    "/profiles/3/block": {"blocked": True},
    "/profiles/5/tracking": {"enabled": False},
    "/profiles/2/video-sync": {"mode": "pro"},
    "/tokens": {"name": "new", "ability": "read"},
    "/imports": {"text": "instagram.com/new"},
    "/cancel-jobs": {"status": "queued", "dry_run": True},
}


class Site:
    def __init__(self, rt, size):
        fill(rt, size)
        self.rt = rt
        self.clients = {}
        for who in (Client.of(rt), Client.of(rt, "read", "w2")):
            name = "reader" if self.clients else "admin"
            self.clients |= {(name, False): who, (name, True): Client(rt, who.token).sign_in()}
        self.ids = {
            "job": scalar(rt.db, "select id from collector_jobs where status = 'queued' limit 1"),
            "client": scalar(rt.db, "select id from collector_clients limit 1"),
        }

    def time(self, who, link, body):
        if link.endswith("&deep"):
            key = json.dumps(self.rt.db.execute(DEEP[link[:-5]]).fetchone(), default=str)
            link = link.removesuffix("&deep")
            link += f"&after={base64.urlsafe_b64encode(key.encode()).decode().rstrip('=')}"
        client, link = self.clients[who, link.startswith("/admin")], link.format(**self.ids)
        start = time.perf_counter()
        reply = client.request("GET" if body is None else "POST", link, body)
        assert reply.status == 200, (link, reply.text[:500])
        return time.perf_counter() - start


def requests_to_time():
    ids = {"jobs": "{job}", "queue": "{job}", "tokens": "1000001", "api-management": "1000001"}
    ids |= {"commands": "tasks:dispatch", "profiles": "40", "social-profiles": "40"}
    ids["videos"] = "40-1"
    without_data = ("/csv/", "/exports/", "/picture", "/webhook", "/creators/{id}")
    for route in ROUTES:
        skipped = any(part in route.path for part in without_data)
        if route.function and route.method == "GET" and not skipped:
            link = route.path.replace(
                "{id}", ids.get(route.path.split("/{")[0].split("/")[-1], "1")
            )
            yield "admin", link, None
            if route.ability == "read" and "coverage" not in link:
                yield "reader", link, None
    yield from (("admin", link, None) for link in (*FILTERS, *(f"{link}&deep" for link in DEEP)))
    yield from (("admin", f"/api/admin{path}", body) for path, body in CHANGES.items())


def bare_sql(rt, who, link):
    """What an exact count or a text filter costs without Postbox around it; None for the rest."""

    def progress():
        for platform in ("instagram", "youtube"):
            whole = platform_progress(rt, platform)  # Each is one statement.
            if who == "reader":
                workspace_progress(rt, whole, 2)

    def query(sql, values=None):
        return lambda: rt.db.execute(sql, values, prepare=False).fetchall()

    listing = list_collectors(command_line(rt), Lookback())
    collectors = query(listing.source, listing.values)
    return {
        "/admin": progress,
        "/api/v1/progress": progress,
        "/admin/api-management": collectors,
        "/api/admin/collectors": collectors,
        "/api/admin/cancel-jobs": query(
            "select count(*) from collector_jobs where status = 'queued'"
        ),
        FILTERS[-2]: query("select id from social_profiles where title ilike '%nobody%'"),
        FILTERS[-1]: query(
            "select id from collector_jobs where error_code ilike '%timeout%'"
            " or error_message ilike '%timeout%'"
        ),
    }.get(link)


def export_videos(site):
    """The seconds and the peak MB of a worker that writes every video to storage."""
    export = (
        site.clients["admin", False].get("/api/v1/videos?format=csv&background=true").json["id"]
    )
    script = (
        "import sys; from chalicelib.core.runtime import lambda_runtime;"
        "from chalicelib.web.csv_files import write_export;"
        "write_export(lambda_runtime(), sys.argv[1])"
    )
    start, peak = time.perf_counter(), 0
    worker = psutil.Popen([sys.executable, "-c", script, export], env=environment_of(site.rt))
    while worker.poll() is None:
        peak = max(peak, worker.memory_info().rss)
        time.sleep(0.02)
    rows = site.clients["admin", False].get(f"/api/v1/exports/{export}").json["row_count"]
    site.rt.storage.delete([f"exports/{export}.csv"])
    return rows / (time.perf_counter() - start), peak / 2**20


def run(bench):
    size = 100_000 if bench.full else 10_000
    print(
        f"{size:,} profiles, {size * 10:,} jobs, {size * 50:,} videos, against {SMALL:,} profiles"
    )
    with bench.runtime() as small_rt, bench.runtime() as large_rt:
        small, large = Site(small_rt, SMALL), Site(large_rt, size)
        for who, link, body in requests_to_time():
            sites = {"small": small, "large": large}
            measures = {name: partial(site.time, who, link, body) for name, site in sites.items()}
            if bare := bare_sql(large_rt, who, link):
                measures["bare"] = partial(seconds, bare)
            times = medians(ROUNDS, **measures)
            label = f"{who} {link[:44]}, {times['large'] * 1000:.0f} ms"
            if bare and times["large"] > 3 * times["small"]:
                report(f"{label} / SQL", times["large"] / times["bare"], at_most=2)
            else:
                report(label, times["large"] / times["small"], at_most=3)
        (_, little), (speed, much) = export_videos(small), export_videos(large)
        report("export of all videos", speed, "rows/s")
        report(f"its peak memory, {much:.0f} MB / the small one's", much / little, at_most=1.2)
        admin = large.clients["admin", False]
        erase = partial(admin.change, "/profiles/7/erase", confirm="8f14e45fceea16")
        report("erase a profile", seconds(erase), "s")
        for change, status in (("cancel", "queued"), ("retry", "cancelled")):
            start = time.perf_counter()
            jobs = admin.change(f"/{change}-jobs", status=status)["jobs"]
            report(f"{change} {jobs:,} jobs", time.perf_counter() - start, "s")
