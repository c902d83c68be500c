"""`make soak`: a simulated month under faults, and weeks with a collector that lies."""

import argparse
import logging
import sys
import tempfile
import time
from contextlib import closing
from logging import NullHandler
from pathlib import Path
from unittest import mock

from chalicelib.core import schema
from chalicelib.core.runtime import Runtime
from chalicelib.core.settings import Settings
from chalicelib.local.postgres import EmbeddedPostgres
from tests.soak.checks import CHECKS
from tests.soak.liar_checks import LIAR_CHECKS
from tests.soak.liars import Trial
from tests.soak.simulation import Size, Soak
from tests.support.clock import FakeClock
from tests.support.isolation import isolate_environment


def main():
    parser = argparse.ArgumentParser(prog="make soak ARGS=...")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--days", type=int, default=30, choices=range(7, 91), metavar="7..90")
    parser.add_argument("--only", choices=("faults", "liars"))
    arguments = parser.parse_args()
    isolate_environment()
    parts = {"faults": under_faults, "liars": with_liars}
    sys.exit(sum(part(arguments) for name, part in parts.items() if arguments.only in (None, name)))


def with_liars(arguments):
    failures = 0
    for is_alone in (False, True):
        print(f"A liar {'alone' if is_alone else 'in a fleet'}", flush=True)
        with (
            tempfile.TemporaryDirectory() as home,
            EmbeddedPostgres(Path(home)).running() as server,
        ):
            clock = FakeClock()
            rt = Runtime(Settings(database_url=server.url, postbox_home=Path(home)), clock)
            with closing(rt.database), mock.patch.object(logging.root, "handlers", [NullHandler()]):
                schema.migrate(rt.db)
                trial = Trial(rt, clock, 1500, is_alone, arguments.seed).run()
                for lie, times in trial.told.items():
                    print(f"{times:>7,}  {lie or 'the truth'}")
                failures += sum(not passes(check, trial) for check in LIAR_CHECKS)
    return failures


def under_faults(arguments):
    size = Size(arguments.days, profiles=5000, synced=40, collectors=20, step_minutes=30, quota=400)
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as home, Soak(size, arguments.seed, Path(home)) as soak:
        for day in range(size.days):
            soak.run_day(day)
            results, seconds = len(soak.record.completed), time.monotonic() - start
            print(f"day {day + 1}: {results:,} results so far, {seconds:.0f} s", flush=True)
        for fault, times in sorted((+soak.injected).items()):
            print(f"{times:>7,}  {fault}")
        return sum(not passes(check, soak) for check in CHECKS)


def passes(check, soak):
    name = check.__name__.replace("_", " ")
    try:
        check(soak)
    except AssertionError as failure:
        print(f"FAILED: {name}: {str(failure)[:3000]}", flush=True)
        return False
    print(f"ok: {name}", flush=True)
    return True


if __name__ == "__main__":
    main()
