"""What the benchmarks share: scratch databases with durable commits, timing and reporting."""

import os
import statistics
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import psycopg
from psycopg.conninfo import make_conninfo

from chalicelib.core import schema
from chalicelib.core.runtime import Runtime
from chalicelib.core.settings import Settings

POSTBOX = Path(sys.executable).with_name("postbox")


@dataclass
class Bench:
    server_url: str
    folder: Path
    full: bool
    peers: Path | None

    @contextmanager
    def runtime(self, **settings):
        """A runtime on a new, migrated database."""
        name = f"bench_{uuid.uuid4().hex}"
        with psycopg.connect(self.server_url, autocommit=True) as server:
            server.execute(f"create database {name}")
            url = make_conninfo(self.server_url, dbname=name)
            rt = Runtime(Settings(database_url=url, postbox_home=self.folder, **settings))
            try:
                with closing(rt.database):
                    schema.migrate(rt.db)
                    yield rt
            finally:
                server.execute(f"drop database {name} with (force)")


def environment_of(rt):
    """The variables that make another process use this runtime's settings."""
    given = rt.settings.model_dump(exclude_unset=True, exclude_none=True)
    return os.environ | {
        name.upper(): ",".join(value) if isinstance(value, tuple) else str(value)
        for name, value in given.items()
    }


def run_cli(rt, *arguments):
    """Run `postbox` in a new process; return its seconds and its peak memory in MB."""
    # A child inherits its parent's peak, so a small launcher stands in between.
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL);"
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", launcher, POSTBOX, *map(str, arguments)]
    done = subprocess.run(command, env=environment_of(rt), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    elapsed, peak = map(float, done.stdout.split())
    return elapsed, peak / (1024**2 if sys.platform == "darwin" else 1024)


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(rounds, **measures):
    """Call the measures in turn, `rounds` times, so that noise hits all alike."""
    samples = [{name: measure() for name, measure in measures.items()} for _ in range(rounds)]
    return {name: statistics.median(sample[name] for sample in samples) for name in measures}


def report(label, value, unit="x", at_least=None, at_most=None):
    verdict = ""
    if at_least is not None:
        verdict = f"target >= {at_least}: {'met' if value >= at_least else 'MISSED'}"
    if at_most is not None:
        verdict = f"target <= {at_most}: {'met' if value <= at_most else 'MISSED'}"
    print(f"{label:<72}{value:>12,.2f} {unit:<9}{verdict}".rstrip(), flush=True)
