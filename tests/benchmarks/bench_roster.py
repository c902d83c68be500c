"""Storing a roster that has been read, beside a bare COPY of the rows that it stores."""

import io

from chalicelib.actions.fields import WorkspaceFilter
from chalicelib.actions.rosters import list_roster, list_waiting
from chalicelib.actions.scope import command_line
from chalicelib.imports.entries import Entry, ProfileList
from chalicelib.imports.runs import import_profiles
from chalicelib.platforms.links import Link
from tests.benchmarks.harness import report, run_cli, seconds

FIELDS = ["Manager", "Niche", "Fee", "Country", "Signed", "Notes"]
# In the order of their foreign keys.
TABLES = ("workspaces", "import_runs", "creators", "import_items", "collector_jobs", "tasks")

_MARK_READ = """
    insert into social_profiles (platform, handle, external_id, title, last_scraped_at, created_at)
    select platform, ltrim(reference, '@'), reference, reference, %(now)s, %(now)s
    from import_items where run_id = 1
"""


def run(bench):
    small, large = (100_000, 1_000_000) if bench.full else (10_000, 100_000)
    took = {rows: time_storing(bench, rows) for rows in (small, large)}
    report("  ten times the rows take", took[large] / took[small], at_most=13)
    time_using(bench, small)


def make_list(rows, fee=0):
    entries = [
        Entry(
            n + 2,
            [Link("instagram", f"ig{n * 7919 % rows}"), Link("youtube", f"@yt{n * 7919 % rows}")],
            f"Creator {n}",
            "",
            (
                f"M{n % 20}",
                f"N{n % 50}",
                str(n + fee),
                "DE",
                f"2026-01-{n % 28 + 1:02}",
                f"Note {n}",
            ),
        )
        for n in range(rows)
    ]
    return ProfileList(entries, FIELDS, names_creators=True)


def time_storing(bench, rows):
    profiles, stored = make_list(rows), {}
    with bench.runtime() as rt:
        took = seconds(lambda: import_profiles(rt, profiles, "default"))
        assert rt.db.execute("select count(*) from import_items").fetchone() == (2 * rows,)
        for table in TABLES:
            stored[table] = io.BytesIO()
            with rt.db.cursor().copy(f"copy {table} to stdout") as copy:
                stored[table].writelines(copy)
    with bench.runtime() as rt:

        def bare():
            with rt.db.transaction():
                for table, content in stored.items():
                    with rt.db.cursor().copy(f"copy {table} from stdin") as copy:
                        copy.write(content.getbuffer())

        bare_took = seconds(bare)
    report(f"Storing {rows:,} rows with two accounts and six fields", took, "s")
    report("  over a bare COPY of the rows stored", took / bare_took, at_most=5)
    return took


def time_using(bench, rows):
    with bench.runtime() as rt:

        def store(label, profiles, **options):
            took = seconds(lambda: import_profiles(rt, profiles, "default", **options))
            report(f"{rows:,} rows: {label}", took, "s")

        def time_page(label, listing):
            rt.db.execute("analyze")
            page = listing(command_line(rt), WorkspaceFilter(workspace="default")).page
            report(f"{rows:,} rows: a page of {label}", 1000 * seconds(page), "ms")

        import_profiles(rt, make_list(rows), "default")
        time_page("waiting accounts", list_waiting)
        rt.db.execute(_MARK_READ, {"now": rt.now()})
        store("known profiles join", make_list(rows))
        store("every creator has a new value", make_list(rows, fee=1))
        time_page("creators", list_roster)
        report(f"{rows:,} rows: roster:export", run_cli(rt, "roster:export")[0], "s")
        store("a sync takes out half", make_list(rows // 2), sync=True)
        assert rt.db.execute("select count(*) from watchers").fetchone() == (rows,)
