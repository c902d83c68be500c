"""`make bench`: calls `run(bench)` in each bench_NAME.py, or in those named."""

import argparse
import importlib
import tempfile
from pathlib import Path

from chalicelib.local.postgres import EmbeddedPostgres
from tests.benchmarks.harness import Bench
from tests.support.isolation import isolate_environment


def main():
    files = sorted(Path(__file__).parent.glob("bench_*.py"))
    names = [path.stem.removeprefix("bench_") for path in files]
    parser = argparse.ArgumentParser(prog="make bench ARGS=...")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(names))
    parser.add_argument("--full", action="store_true", help="use the large sizes")
    parser.add_argument("--peers", type=Path, help="a script that measures other job queues")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(names):
        parser.error(f"no benchmark named {', '.join(unknown)}")
    isolate_environment()
    with tempfile.TemporaryDirectory() as home, EmbeddedPostgres(Path(home)).running() as server:
        bench = Bench(server.url, Path(home), arguments.full, arguments.peers)
        for name in arguments.names or names:
            print(f"\n== {name}", flush=True)
            importlib.import_module(f"tests.benchmarks.bench_{name}").run(bench)


if __name__ == "__main__":
    main()
