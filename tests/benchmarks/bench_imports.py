"""Imports and exports through the `postbox` command, beside bare COPY of the same rows."""

import io
import json
import random
import string
from datetime import UTC, date, datetime, timedelta

from tests.benchmarks.harness import medians, report, run_cli, seconds

LINKS = 100_000
ROUNDS = 3
NOW = datetime(2027, 1, 1, tzinfo=UTC)


def run(bench):
    time_list(bench)
    for profiles in (1000, 10_000) if bench.full else (200, 2000):
        time_history(bench, profiles, days=100)


def make_handles(count):
    rng = random.Random(count)
    letters = string.ascii_lowercase + "_"
    return ["".join(rng.choices(letters, k=rng.randint(4, 14))) + str(n) for n in range(count)]


def copy_in(rt, target, text):
    with rt.db.cursor().copy(f"copy {target} from stdin") as copy:
        copy.write(text)


def copy_out(rt, query):
    with rt.db.cursor().copy(f"copy ({query}) to stdout (format csv)") as copy:
        io.BytesIO().writelines(copy)


def time_list(bench):
    urls = {handle: f"https://www.instagram.com/{handle}/" for handle in make_handles(LINKS)}
    path = bench.folder / "links.txt"
    path.write_text("\n".join(urls.values()))
    payload = {"job_type": "watcher_import", "run_id": 1, "workspace_id": 1, "created_by": 1}
    jobs = "".join(
        f"{NOW}\tinstagram\twatcher_import\t30\tt\t{handle}\t"
        f"{json.dumps(payload | {'input_url': url, 'dedupe_key': f'handle:{handle}'})}\n"
        for handle, url in urls.items()
    )

    def bare():
        columns = "created_at, source, job_type, priority, awaited, handle, payload"
        with bench.runtime() as rt:
            return seconds(lambda: copy_in(rt, f"collector_jobs ({columns})", jobs))

    def postbox():
        with bench.runtime() as rt:
            elapsed, _ = run_cli(rt, "watchers:import", path)
            assert rt.db.execute("select count(*) from collector_jobs").fetchone() == (LINKS,)
            return elapsed

    took = medians(ROUNDS, bare=bare, postbox=postbox)
    report(f"watchers:import, {LINKS:,} links", took["postbox"], "s")
    report("  over a bare COPY of the job rows", took["postbox"] / took["bare"], at_most=5)


def time_history(bench, profiles, days):
    handles, total = make_handles(profiles), profiles * days
    dates = [date(2024, 1, 1) + timedelta(days=n) for n in range(days)]
    rows = [(n, day, 1000 + 7 * n + day.day) for day in dates for n in range(profiles)]
    path = bench.folder / "history.csv"
    path.write_text(
        "url,date,followers_count,post_count\n"
        + "".join(f"https://www.instagram.com/{handles[n]}/,{d},{c},{n}\n" for n, d, c in rows)
    )
    readings = "".join(f"{n + 1}\t{d}\t{d}\t{c}\t{n}\n" for n, d, c in rows)
    table = "social_profile_daily_metrics"
    with bench.runtime() as rt:
        known = "".join(f"instagram\t{handle}\t{NOW}\n" for handle in handles)
        copy_in(rt, "social_profiles (platform, handle, created_at)", known)
        target = f"{table} (social_profile_id, date, taken_at, followers_count, post_count)"
        bare_in = seconds(lambda: copy_in(rt, target, readings))
    with bench.runtime() as rt:
        measured = {"metrics:import": run_cli(rt, "metrics:import", path)}
        assert rt.db.execute(f"select count(*) from {table}").fetchone() == (total,)
        bare_out = seconds(lambda: copy_out(rt, f"select * from {table}"))
        measured |= {name: run_cli(rt, name) for name in ("metrics:export", "profiles:export")}
    bare = {"metrics:import": bare_in, "metrics:export": bare_out}
    for name, (elapsed, peak) in measured.items():
        report(f"{name}, {profiles:,} profiles, {total:,} readings", elapsed, "s")
        if name in bare:
            report("  over a bare COPY of the readings", elapsed / bare[name])
        report("  peak memory", peak, "MB")
