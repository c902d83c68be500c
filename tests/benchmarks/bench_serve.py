"""Whether `postbox serve` and its workers hold their memory while they run many tasks.

Each task asks for the picture of a profile that is gone, so the machinery is all that it costs.
"""

import time

import psutil

from chalicelib.core.database import scalar
from chalicelib.work.tasks import enqueue
from tests.benchmarks.harness import report
from tests.support.processes import Installation, eventually

WARM_UP = 2000


def run(bench):
    count = 100_000 if bench.full else 10_000
    with bench.runtime() as rt:
        # Tasks beyond the measured ones keep the same workers busy until the last measurement.
        payloads = [{"profile_id": n} for n in range(WARM_UP + count + 5000)]
        enqueue(rt, "thumbnails", "copy_profile_picture", payloads)

        def wait_for(task_id):
            query = "select not exists (select from tasks where id = %s)"
            eventually(lambda: scalar(rt.db, query, [task_id]), seconds=3600)

        installation = Installation(bench.folder, DATABASE_URL=rt.settings.database_url)
        with installation.serving("--no-schedule") as server:
            wait_for(WARM_UP)
            serve = psutil.Process(server.pid)
            workers = serve.children()
            before, start = megabytes(serve, *workers), time.perf_counter()
            wait_for(WARM_UP + count)
            after, elapsed = megabytes(serve, *workers), time.perf_counter() - start
            assert workers and serve.children() == workers, "a new worker would hide a leak"
        assert scalar(rt.db, "select count(*) from tasks where error is not null") == 0
    report(f"serve, {count:,} tasks on {len(workers)} workers", count / elapsed, "tasks/s")
    report("  memory of serve before", before[0], "MB")
    report("  memory of serve after", after[0], "MB")
    report("  memory of its workers before", sum(before[1:]), "MB")
    report("  memory of its workers after", sum(after[1:]), "MB")
    report("  growth of them all", sum(after) - sum(before), "MB", at_most=2)


def megabytes(*processes):
    return [process.memory_info().rss / 1024**2 for process in processes]
