"""Scrape cycles through the Lambda handler and through HTTP, beside two Postgres job queues."""

import http.client
import json
import multiprocessing
import os
import subprocess
import sys
import time
from contextlib import contextmanager

from chalicelib.access import tokens
from chalicelib.collectors.jobs import queue_profiles
from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.web.application import create_app
from tests.benchmarks.harness import POSTBOX, environment_of, medians, report, seconds
from tests.support.collector import JOBS, Collector, gateway_event, handle_of, result_for

SECONDS = 2
BACKLOG = 100_000
PEERS = ("pgqueuer", "procrastinate")
SETTINGS = {"collector_rate_limit_per_minute": 1_000_000_000}


def fill(rt, count):
    """Profiles whose picture is already copied, and a queued job for each."""
    rt.db.execute("truncate social_profiles, collector_jobs restart identity cascade")
    rt.db.execute(
        "insert into social_profiles (platform, handle, thumbnail_copied_url, created_at)"
        " select 'instagram', 'user' || n, replace(%s, '@', 'user' || n), now()"
        " from generate_series(1, %s) n",
        [result_for("@")["thumbnail_url"], count],
    )
    for remainder in range(4):
        queue_profiles(rt, range(remainder, count + 1, 4), remainder * 10)
    rt.db.execute("vacuum analyze")
    rt.db.execute("checkpoint")


def through_handler(settings, token):
    rt = Runtime(settings)
    app = create_app(lambda: rt)

    def post(route, body, **path):
        reply = app(gateway_event("POST", route, token, body, **path), None)
        assert reply["statusCode"] == 200, reply
        return json.loads(reply["body"])

    return post


def through_http(address, token):
    connection = http.client.HTTPConnection(address)
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def post(route, body, **path):
        connection.request("POST", route.format(**path), json.dumps(body).encode(), headers)
        reply = connection.getresponse()
        assert reply.status == 200, reply.read()
        return json.loads(reply.read())

    return post


def work(connect, target, token, lease_next, most):
    """Cycles a second of one collector."""
    post, job = connect(target, token), None

    def cycle():
        nonlocal job
        job = job or post(f"{JOBS}/lease", {"source": "instagram"})["job"]
        body = {"result": result_for(handle_of(job))} | ({"lease_next": True} if lease_next else {})
        job = post(JOBS + "/{job}/complete", body, job=job["id"]).get("next_job")

    for _ in range(20):
        cycle()
    done, start = 0, time.perf_counter()
    while time.perf_counter() - start < SECONDS and done < most:
        cycle()
        done += 1
    return done / (time.perf_counter() - start)


def rate(rt, workers, lease_next, backlog=None, address=None):
    """Cycles a second of all workers, each a process with a client of its own."""
    if backlog:
        fill(rt, backlog)
    queued = scalar(rt.db, "select count(*) from collector_jobs where status = 'queued'")
    way = (through_http, address) if address else (through_handler, rt.settings)
    arguments = [
        (*way, tokens.issue(rt, f"collector {n}", "collector"), lease_next, queued // workers - 30)
        for n in range(workers)
    ]
    with multiprocessing.get_context("spawn").Pool(workers) as pool:
        total = sum(pool.starmap(work, arguments, chunksize=1))
    completed, readings, tasks = rt.db.execute(
        "select (select count(*) from collector_jobs where status = 'completed'),"
        " (select count(*) from social_profile_daily_metrics), (select count(*) from tasks)"
    ).fetchone()
    assert completed == readings > 0 and tasks == 0
    return total


def peer_rate(bench, peer, workers):
    sizes = ["--backlog", BACKLOG, "--workers", workers, "--seconds", SECONDS]
    command = [sys.executable, bench.peers, peer, bench.server_url, *map(str, sizes)]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)[
        "cycles_per_s"
    ]


def against_peers(bench, rt, workers):
    peers = PEERS if bench.peers else ()
    rates = medians(
        11 if bench.full else 3,
        cycle=lambda: rate(rt, workers, False, BACKLOG),
        lease_next=lambda: rate(rt, workers, True, BACKLOG),
        **{peer: lambda peer=peer: peer_rate(bench, peer, workers) for peer in peers},
    )
    for name, value in rates.items():
        report(f"{workers} workers: {name}", value, "cycles/s")
    if peers:
        best = max(rates[peer] for peer in peers)
        label = f"{workers} workers: %s, against the faster peer"
        report(label % "lease + complete", rates["cycle"] / best, at_least=1.25)
        report(label % "complete with lease_next", rates["lease_next"] / best, at_least=2)


def at_size(bench, rt):
    large = 1_000_000 if bench.full else 200_000
    with bench.runtime(**SETTINGS) as long:
        fill(long, large)
        collector = Collector(long)
        # Every job is queued, so the narrowest count there is gives the same number.
        count = "select count(*) from collector_jobs where status = 'queued'"
        assert collector.stats()["total"] == scalar(long.db, count) == large
        times = medians(
            15,
            stats=lambda: seconds(collector.stats),
            bare=lambda: seconds(lambda: scalar(long.db, count)),
        )
        ratio = times["stats"] / times["bare"]
        report(f"stats at {large:,} jobs, against a bare count", ratio, at_most=1.5)
        rates = medians(
            5, short=lambda: rate(rt, 1, False, 10_000), long=lambda: rate(long, 1, False)
        )
    report(f"rate at {large:,} jobs, against 10,000", rates["long"] / rates["short"], at_least=0.8)


@contextmanager
def serving(rt):
    command = [POSTBOX, "serve", "--port", "0", "--no-schedule"]
    with subprocess.Popen(
        command, env=environment_of(rt), stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as server:
        try:
            yield os.fsdecode(server.stdout.readline()).split("http://")[1].split()[0]
        finally:
            server.terminate()


def over_http(rt):
    with serving(rt) as address:
        for workers in (1, 4):
            rates = medians(
                3,
                cycle=lambda n=workers: rate(rt, n, False, 20_000, address),
                lease_next=lambda n=workers: rate(rt, n, True, 20_000, address),
            )
            for name, value in rates.items():
                report(f"{workers} workers over HTTP keep-alive: {name}", value, "cycles/s")


def run(bench):
    if bench.peers is None:
        print("No peer script given (--peers), so the comparison is left out.")
    with bench.runtime(**SETTINGS) as rt:
        for workers in (1, 4):
            against_peers(bench, rt, workers)
        at_size(bench, rt)
        over_http(rt)
