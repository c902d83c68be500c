"""Every command, route and task on an awkward installation, and on one ten times its size."""

import io
import logging
import statistics
from contextlib import contextmanager
from unittest import mock

from chalicelib.commands.runner import run_command
from chalicelib.commands.table import COMMANDS, TASKS
from chalicelib.commands.worker import run_task
from chalicelib.core.console import Console
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError, Refusal
from chalicelib.local.gateway import Gateway
from chalicelib.local.http_server import listen, serve_in_background, url_of
from chalicelib.local.youtube.server import StandIn
from chalicelib.web.application import ROUTES, create_app
from chalicelib.work.queues import QUEUES
from chalicelib.work.tasks import enqueue
from tests.benchmarks.awkward_data import awkward_installation
from tests.benchmarks.harness import report, seconds
from tests.support.admin import Client
from tests.support.collector import Collector

WORKSPACE = "Agência 東京 1"
NEW_CHANNEL = "UC" + "n" * 22

NOTHING_THERE = ("/picture", "/up_system", "/websub/1")  # These may answer with an error.

# These go last.
PRUNING = ("youtube:prune-inactive-video-metrics", "youtube:prune-inactive-video-records")
DELETING = (*PRUNING, "workspaces:delete")


def file_of(*lines):
    return io.BytesIO("\n".join(lines).encode())


def options_by_command(ids):
    channel, name = {"profile_id": ids["profiles"]}, {"name": "earlier"}
    links = [f"instagram.com/new{n}" for n in range(1000)]
    return {
        **dict.fromkeys(("collector:token", "admin:token", "read:token"), name),
        **dict.fromkeys(("collectors:pause", "collectors:reinstate"), name),
        **dict.fromkeys(("youtube:enable-sync", "youtube:list-related"), channel),
        **{name: {"min_active_profiles": 1, "yes": True} for name in PRUNING},
        "workspaces:rename": {"name": "Agência 東京 2", "new_name": "Renamed"},
        "workspaces:delete": {"name": WORKSPACE, "yes": True},
        "youtube:disable-sync": {"profile_id": 100},
        "youtube:manage-websub": {"all": True},
        "youtube:mark-short": {"video_id": ids["videos"]},
        "tokens:revoke": {"id": ids["revoke"]},
        "tokens:import": {"file": file_of("id,token,abilities", f"7,{'a' * 64},*")},
        "watchers:import": {"file": file_of(*links, NEW_CHANNEL), "sync_videos": True},
        "imports:show": {"id": 1},
        "health:check-daily-scrapes": {"alert_only": True},
        "metrics:import": {
            "file": file_of("url,date,followers_count", *(f"{u},2024-01-01,5" for u in links))
        },
        "leaderboards:show": {"platform": "youtube", "metric": "followers_count"},
    }


BODIES = {
    "/tokens": {"name": "new", "ability": "read"},
    "/tokens/{id}/allow-list": {"allowed_ips": ["203.0.113.0/24"]},
    "/cancel-jobs": {"status": "queued", "error": "no such text"},
    "/retry-jobs": {"status": "failed", "error": "no such text"},
    "/workspaces": {"name": "new"},
    "/imports": {"text": "instagram.com/one"},
    "/profiles/{id}/tracking": {"enabled": True},
    "/profiles/{id}/block": {"blocked": False},
    "/profiles/{id}/video-sync": {"mode": "pro"},
    "/profiles/{id}/handle": {"handle": "renamed"},
    "/profiles/{id}/unwatch": {"workspace": WORKSPACE},
    "/videos/{id}/short": {"mark": "auto"},
    "/command-requests": {"command": "tasks:dead"},
}


class Timings(dict):
    def __init__(self):
        self.untimed = {}  # What refused the input that it was given here, and why.

    def add(self, name, work, rounds=1):
        try:
            self[name] = statistics.median(seconds(work) for _ in range(rounds))
        except (PostboxError, Refusal) as refusal:
            self.untimed[name] = str(refusal)


def time_commands(rt, times, names, ids):
    options = options_by_command(ids)
    with open("/dev/null", "w") as nowhere:  # noqa: PTH123
        for name in names:
            needs_input = any(each.required or each.is_argument for each in COMMANDS[name].options)
            if needs_input and name not in options:
                times.untimed[f"command {name}"] = "It has no input here."
                continue
            call = (rt, COMMANDS[name], options.get(name, {}), Console(nowhere, nowhere))
            times.add(f"command {name}", lambda call=call: run_command(*call))


def time_collectors(rt, times):
    collector = Collector(rt)
    times.add("lease + complete", lambda: collector.complete(collector.lease()), 200)
    times.add("lease + fail", lambda: collector.fail(collector.lease(), "not_found"), 50)
    times.add("stats", collector.stats, 9)
    times.add("heartbeat", collector.heartbeat, 50)


def time_routes(rt, times, ids, method, api):
    """Forms are left out: each calls the same function as its twin under /api/admin."""
    browser = Client(rt, api.token).sign_in()
    for route in ROUTES:
        form = method == "POST" and not route.path.startswith("/api/admin")
        if route.method != method or form or route.path.startswith(("/api/collector", "/api/web")):
            continue
        before, variable, after = route.path.partition("/{")
        link, body = before, BODIES.get(route.path.removeprefix("/api/admin"), {})
        if variable:
            kind = after.partition("}/")[2]
            name = kind if kind in ids else before.rpartition("/")[2]
            link = f"{before}/{ids.get(name, 1)}{after.partition('}')[2]}"
        if route.path.endswith("/erase"):
            body = {"confirm": "renamed"}
        client = browser if route.by_cookie else api
        if route.path.startswith("/admin/csv"):  # A token may have only three exports under way.
            client = Client.of(rt).sign_in()

        def call(client=client, link=link, body=body):
            reply = client.request(method, link, body if method == "POST" else None)
            if reply.status >= 400 and not link.endswith(NOTHING_THERE):
                assert reply.status < 500, (link, reply.text[-300:])
                raise PostboxError(f"HTTP {reply.status}")

        times.add(f"{method} {route.path}", call, 3 if method == "GET" else 1)


def time_tasks(rt, times):
    """One task of each kind that is waiting, and of those that these call for."""
    waiting = (
        "select id, queue, kind from tasks where status = 'waiting' and run_at <= now()"
        " and kind <> all(%s) order by id limit 1"
    )
    enqueue(rt, "imports-youtube-video-priority", "fetch_videos", [{"video_ids": ["x" * 11]}])
    failed = {"selection": {"status": "failed"}, "asked_at": rt.now().isoformat()}
    enqueue(rt, "admin", "change_selected_jobs", [failed])
    timed = []
    while task := rt.db.execute(waiting, [timed]).fetchone():
        task_id, queue, kind = task
        times.add(f"task {kind}", lambda q=queue, i=task_id: run_task(rt, QUEUES[q], i))
        assert scalar(rt.db, "select error from tasks where id = %s", [task_id]) is None, kind
        timed.append(kind)


@contextmanager
def with_stand_in(bench):
    youtube, listener = StandIn.start(), listen("127.0.0.1", 0)
    youtube.world.invents_channels = True
    settings = {"public_url": url_of(listener), "collector_rate_limit_per_minute": 10**9}
    # The reserve for 250,000 channels would take all of one project's quota.
    settings["youtube_daily_quota"] = youtube.api.limits["shared"] = 100_000
    with (
        mock.patch.object(logging.root, "handlers", [logging.NullHandler()]),
        mock.patch.dict("os.environ", youtube.environment),
        bench.runtime(**settings, **youtube.settings) as rt,
    ):
        serve_in_background(Gateway(create_app(lambda: rt)), listener, 4)
        yield rt
        youtube.hub.finish_verifications()


def measure(bench, profiles):
    times = Timings()
    with with_stand_in(bench) as rt, awkward_installation(rt, profiles):
        api = Client.of(rt)
        one = "select id from collector_jobs where status = %s order by position desc limit 1"
        ids = {
            **dict.fromkeys(("profiles", "social-profiles"), 2000),
            **dict.fromkeys(("handle", "erase", "rescrape"), 1999),
            **dict.fromkeys(("jobs", "queue"), scalar(rt.db, one, ["queued"])),
            **dict.fromkeys(("tokens", "api-management"), api.token_id),
            **dict.fromkeys(("revoke", "delete"), Client.of(rt, "read").token_id),
            "collectors": scalar(rt.db, "select id from collector_clients"),
            "videos": scalar(rt.db, "select video_id from youtube_videos limit 1"),
            "commands": "tasks:retry",
            "static": "admin.css",
        }
        rt.db.execute("update watchers set workspace_id = 1 where social_profile_id = 2000")
        time_collectors(rt, times)
        time_commands(rt, times, [name for name in COMMANDS if name not in DELETING], ids)
        time_routes(rt, times, ids, "POST", api)
        ids["exports"] = api.get("/api/v1/readings", format="csv", background="true").json["id"]
        time_tasks(rt, times)
        time_routes(rt, times, ids, "GET", api)
        time_commands(rt, times, DELETING, ids)
    return times


def run(bench):
    size = 50_000 if bench.full else 5_000
    small, large = measure(bench, size), measure(bench, 10 * size)
    print(f"{'milliseconds, by profiles':<60}{size:>12,}{10 * size:>12,}   growth")
    growth = {name: large[name] / small[name] for name in small if name in large}
    for name in sorted(growth, key=large.get, reverse=True):
        print(
            f"{name:<60}{small[name] * 1e3:>12,.1f}{large[name] * 1e3:>12,.1f}{growth[name]:>9.1f}"
        )
    untimed = large.untimed | {
        f"task {kind}": "None was queued." for kind in TASKS if f"task {kind}" not in growth
    }
    for name, reason in untimed.items():
        print(f"Not timed: {name}: {reason}")
    report("commands, routes and tasks that were not timed", len(untimed), "", at_most=0)
    slowest_reply = max(large[name] for name in large if name.startswith(("GET", "POST")))
    report("slowest request at the larger size", slowest_reply, "s", at_most=29)
    slowest = max(large[name] for name in large if name.startswith("command"))
    report("slowest command at the larger size", slowest, "s", at_most=900)
