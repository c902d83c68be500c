"""`make soak`: a simulated month under faults."""

import argparse
import sys
import tempfile
import time
from pathlib import Path

from tests.soak.checks import CHECKS
from tests.soak.simulation import Size, Soak
from tests.support.isolation import isolate_environment


def main():
    parser = argparse.ArgumentParser(prog="make soak ARGS=...")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--days", type=int, default=30, choices=range(7, 91), metavar="7..90")
    arguments = parser.parse_args()
    isolate_environment()
    size = Size(arguments.days, profiles=5000, synced=40, collectors=20, step_minutes=30, quota=400)
    start = time.monotonic()
    with tempfile.TemporaryDirectory() as home, Soak(size, arguments.seed, Path(home)) as soak:
        for day in range(size.days):
            soak.run_day(day)
            results, seconds = len(soak.record.completed), time.monotonic() - start
            print(f"day {day + 1}: {results:,} results so far, {seconds:.0f} s", flush=True)
        for fault, times in sorted((+soak.injected).items()):
            print(f"{times:>7,}  {fault}")
        sys.exit(sum(not passes(check, soak) for check in CHECKS))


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
