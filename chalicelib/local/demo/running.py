"""Starts the demo and keeps it moving."""

import io
import logging
import os
import random
import sys
import tempfile
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Any

from chalicelib.access import tokens
from chalicelib.actions import tracking
from chalicelib.collectors.jobs import Priority
from chalicelib.commands.runner import run_command
from chalicelib.commands.table import COMMANDS
from chalicelib.core.console import Console
from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime
from chalicelib.core.settings import Settings, from_environment
from chalicelib.local.demo import creators, past, stories
from chalicelib.local.demo.collectors import SimulatedCollector
from chalicelib.local.instagram.server import StandIn as InstagramStandIn
from chalicelib.local.isolation import forget_own_settings
from chalicelib.local.serve import serve
from chalicelib.local.youtube.server import StandIn as YouTubeStandIn
from chalicelib.local.youtube.world import World
from chalicelib.platforms.youtube.queues import CHANNEL_QUEUE
from chalicelib.work import claims, tasks

log = logging.getLogger(__name__)

# By name: the seconds for a job, and the share of jobs that fail.
_COLLECTORS = {
    "Studio desktop": (3, 0.0),
    "Office laptop": (4, 0.03),
    "Spare tablet": (6, 0.0),
    "Faulty laptop": (1.2, 0.8),
}

# Far above Meta's real limit, since the demo asks for a day's work every few minutes.
_CALLS_PER_HOUR = 5000

_STALEST = """
    select id from social_profiles profile where platform = 'instagram' and is_plannable(profile)
    order by last_scraped_at limit 25
"""

_READY = """The demo is running at {url} (Ctrl-C stops it and deletes its data).

  Sign in as an admin   {url}/admin/sign-in#token={admin}
  Sign in as a reader   {url}/admin/sign-in#token={reader}
"""


def run_demo(port: int) -> None:
    print("Making up 90 days of history ...", file=sys.stderr)
    clock = past.DemoClock()
    youtube, instagram = YouTubeStandIn.start(clock), InstagramStandIn.start(clock)
    instagram.hourly_limit = 2 * _CALLS_PER_HOUR
    youtube.world.invents_channels = True
    with tempfile.TemporaryDirectory(prefix="postbox-demo-") as home:
        forget_own_settings()
        os.environ.update(
            youtube.environment | instagram.environment,
            INSTAGRAM_CALLS_PER_HOUR=str(_CALLS_PER_HOUR),
            POSTBOX_HOME=home,
            ADMIN_REFRESH_SECONDS="3",
            TOKEN_HEALTH_RETEST_WAIT_SECONDS="120",
            no_proxy="*",
        )
        prepare = partial(_prepare, clock, youtube.world)
        serve(from_environment(Settings), "127.0.0.1", port, schedule=True, prepare=prepare)


def _prepare(clock: past.DemoClock, world: World, rt: Runtime, url: str) -> str:
    # The links stay in view, and the pages show the alerts.
    logging.getLogger("chalicelib").setLevel(logging.ERROR)
    logging.getLogger("chalicelib.work").setLevel(logging.CRITICAL)
    rt.settings.public_url = url
    issued = {name: tokens.issue(rt, name, "collector") for name in _COLLECTORS}
    past.invent(rt, clock, world, list(issued.values()))
    two_days_ago = rt.today() - timedelta(days=2)
    _run(rt, "dashboard:rollup-leaderboards", from_=two_days_ago)
    _run(rt, "dashboard:rollup-global-leaderboards", from_=two_days_ago)
    _run(rt, "youtube:calculate-video-scores")
    _run(rt, "content:refresh")
    _run(rt, "youtube:aggregate-publishing-stats")
    _run(rt, "youtube:aggregate-video-stats-tracking", backfill=True)
    _run(rt, "content:refresh")
    _run(rt, "events:detect")
    _run(rt, "social:queue-daily-instagram")
    spare = creators.SPARE_HANDLES
    _import(rt, [*spare[:8], "personal_diary.synthetic", "gone_away.synthetic", "p/not-a-profile"])
    for place, workspace in enumerate(past.WORKSPACES[:2]):
        sheet = stories.roster_sheet(creators.INSTAGRAM_HANDLES[place::2])
        _run(rt, "watchers:import", file=sheet, workspace=workspace)
    _leave_a_dead_task(rt)
    for name, habits in _COLLECTORS.items():
        _repeat(SimulatedCollector(url, issued[name], *habits).work, 0)
    _repeat(partial(_stir, rt, world, spare[8:]), 15)
    links = {
        "admin": tokens.issue(rt, "Demo admin", "admin"),
        "reader": tokens.issue(rt, "Demo reader", "read", workspace_id=1),
    }
    return _READY.format(url=url, **{who: t.replace("|", "%7C") for who, t in links.items()})


def _run(rt: Runtime, command: str, **options: Any) -> None:
    run_command(rt, COMMANDS[command], options, Console(io.StringIO(), io.StringIO()))


def _import(rt: Runtime, handles: list[str]) -> None:
    links = "".join(f"https://www.instagram.com/{handle}/\n" for handle in handles)
    _run(rt, "watchers:import", file=io.BytesIO(links.encode()), workspace=past.WORKSPACES[-1])


def _leave_a_dead_task(rt: Runtime) -> None:
    channel = scalar(rt.db, "select max(id) from social_profiles where platform = 'youtube'")
    tasks.enqueue(rt, CHANNEL_QUEUE, "update_channels", [{"profile_ids": [channel]}])
    newest = scalar(rt.db, "select max(id) from tasks where queue = %s", [CHANNEL_QUEUE])
    task = claims.claim(rt, CHANNEL_QUEUE, seconds=60, max_tries=1, task_id=newest)
    assert task is not None
    claims.fail(rt, task, max_tries=1, error="A synthetic failure. Retrying this task mends it.")


def _stir(rt: Runtime, world: World, spare: list[str]) -> None:
    """What takes an installation hours: an upload, a verdict on the collectors, more work."""
    world.upload(random.choice(list(world.channels.values())))
    _run(rt, "collector:evaluate-token-health")
    waiting = "select count(*) from collector_jobs where status = 'queued' and priority >= %s"
    if scalar(rt.db, waiting, [Priority.RETRY.value]) >= 25:
        return
    if spare:
        _import(rt, [spare.pop()])
    for (profile_id,) in rt.db.execute(_STALEST).fetchall():
        tracking.rescrape(rt, profile_id)


def _repeat(step: Callable[[], None], pause: float) -> None:
    def loop() -> None:
        while True:
            time.sleep(pause)
            try:
                step()
            except Exception as error:
                log.error("A simulation step failed and goes on: %s", error)
                time.sleep(2)

    threading.Thread(target=loop, daemon=True).start()
