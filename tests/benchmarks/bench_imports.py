"""Imports and exports through the `postbox` command, beside bare COPY of the same rows."""

import csv
import io
import json
import random
import string
from datetime import UTC, date, datetime, timedelta

import xlsxwriter

from tests.benchmarks.harness import medians, report, run_cli, seconds

LINKS = 100_000
ROUNDS = 3
ROSTER_TABLES = ("workspaces", "roster_fields", "creators", "import_runs", "import_items")
ROSTER_TABLES += ("collector_jobs", "tasks")
NOW = datetime(2027, 1, 1, tzinfo=UTC)


def run(bench):
    time_list(bench)
    time_rosters(bench)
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


def write_roster(folder, count):
    """The same rows as CSV and as a workbook."""
    rows = [
        ["Creator", "Instagram", "YouTube", "Manager", "Niche", "Fee", "Country", "Since", "Note"]
    ]
    rows += [
        [
            f"Creator {n}",
            f"@{handle}",
            f"https://www.youtube.com/@{handle}",
            f"Manager {n % 40}",
            f"Niche {n % 12}",
            100 + n % 5000,
            "DE",
            f"2026-01-{1 + n % 28:02}",
            f"Note {n}",
        ]
        for n, handle in enumerate(make_handles(count))
    ]
    with (folder / "roster.csv").open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    with xlsxwriter.Workbook(folder / "roster.xlsx", {"strings_to_urls": False}) as book:
        sheet = book.add_worksheet()
        for number, cells in enumerate(rows):
            sheet.write_row(number, 0, cells)


def stored_rows(rt):
    """What a roster's import wrote, as COPY's text by its target."""
    columns = """select string_agg(quote_ident(attname), ', ') from pg_attribute
        where attrelid = %s::regclass and attnum > 0 and not attisdropped and attgenerated = ''"""
    stored = {}
    for table in ROSTER_TABLES:
        (names,) = rt.db.execute(columns, [table]).fetchone()
        with rt.db.cursor().copy(f"copy (select {names} from {table}) to stdout") as copy:
            stored[f"{table} ({names})"] = b"".join(copy)
    return stored


def time_roster(bench, count, rounds):
    write_roster(bench.folder, count)
    stored = {}

    def postbox(name):
        with bench.runtime() as rt:
            elapsed, _ = run_cli(rt, "watchers:import", bench.folder / name)
            counts = "select (select count(*) from creators), count(*) from import_items"
            assert rt.db.execute(counts).fetchone() == (count, 2 * count)
            stored.update(stored or stored_rows(rt))
            return elapsed

    def bare():
        with bench.runtime() as rt:
            return seconds(lambda: [copy_in(rt, *each) for each in stored.items()])

    took = medians(
        rounds, csv=lambda: postbox("roster.csv"), bare=bare, xlsx=lambda: postbox("roster.xlsx")
    )
    report(f"watchers:import, {count:,} rows of two accounts and six fields", took["csv"], "s")
    report("  over a bare COPY of the rows stored", took["csv"] / took["bare"], at_most=5)
    report("  as .xlsx, over the CSV", took["xlsx"] / took["csv"], at_most=2)
    return took["csv"]


def time_rosters(bench):
    sizes = (100_000, 1_000_000) if bench.full else (10_000, 100_000)
    small, large = time_roster(bench, sizes[0], ROUNDS), time_roster(bench, sizes[1], 1)
    report("  time per row, at ten times the size", large / small / 10, at_most=1.5)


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
