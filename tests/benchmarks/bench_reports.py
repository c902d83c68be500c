"""A year's report through the handler, beside a plain GROUP BY in Postgres and in DuckDB."""

from datetime import timedelta
from functools import partial

import duckdb

from chalicelib.commands.runner import run_command
from chalicelib.commands.table import COMMANDS
from chalicelib.core.console import Console
from tests.benchmarks.harness import medians, report, seconds
from tests.support.admin import Client

# Each profile is read every third day, and the days lie on disk in order.
_FILL = (
    "insert into workspaces (name, created_at) values ('tenth', %(now)s)",
    """insert into social_profiles (platform, handle, external_id, last_scraped_at, created_at)
    select case when mod(n, 7) = 0 then 'youtube' else 'instagram' end::platform,
        'profile' || n, n, %(now)s, %(now)s from generate_series(1, %(profiles)s::integer) n""",
    """insert into watchers (workspace_id, social_profile_id, created_at)
    select (select max(id) from workspaces), id, %(now)s
    from social_profiles where mod(id, 10) = 0""",
    """insert into social_profile_daily_metrics (
        social_profile_id, date, taken_at, followers_count, post_count, video_count, view_count)
    select id, %(now)s::date - age, %(now)s - make_interval(days => age),
        10000 + id * 9 + (730 - age) * mod(id, 50), (730 - age) / 4, (730 - age) / 9,
        (730 - age) * id
    from generate_series(0, 729) age, social_profiles where mod(id + age, 3) = 0
    order by age desc, id""",
)

_GROUP_BY = """
    select social_profile_id, {ends} from social_profile_daily_metrics
    where date between '{first}' and '{last}' {only} group by social_profile_id
"""
_ENDS = "(array_agg({0} order by date))[1], (array_agg({0} order by date desc))[1]"
_DUCK_ENDS = "arg_min({0}, date), arg_max({0}, date)"
_WATCHED = "and social_profile_id in (select social_profile_id from watchers)"


def run(bench):
    profiles = 50_000 if bench.full else 5_000
    with bench.runtime() as rt, duckdb.connect() as duck:
        for statement in _FILL:
            rt.db.execute(statement, {"now": rt.now(), "profiles": profiles})
        rt.db.execute("vacuum analyze")
        load_copy(rt, duck, bench.folder / "copy.csv")
        rt.settings.export_inline_rows = profiles
        time_reports(rt, duck, f"{profiles // 10:,} profiles", "tenth", _WATCHED)
        time_reports(rt, duck, f"all {profiles:,}", "", "")
        with (bench.folder / "output").open("w") as out:
            detect = partial(run_command, rt, COMMANDS["events:detect"], {}, Console(out, out))
            report(
                "events:detect, if every profile is new",
                1000 * seconds(detect) / profiles,
                "ms each",
            )
            report("events:detect, if nothing has changed", 1000 * seconds(detect), "ms")


def load_copy(rt, duck, path):
    for table, columns in (
        ("social_profile_daily_metrics", "social_profile_id, date, followers_count"),
        ("watchers", "social_profile_id"),
    ):
        statement = f"copy {table} ({columns}) to stdout (format csv, header)"
        with path.open("wb") as file, rt.db.cursor().copy(statement) as copy:
            file.writelines(copy)
        duck.execute(f"create table {table} as from read_csv(?)", [str(path)])


def time_reports(rt, duck, label, workspace, only):
    api, browser = Client.of(rt), Client.of(rt).sign_in()
    last = rt.today() - timedelta(days=10)

    def get(client, path, days=365, **query):
        query |= {"from": last - timedelta(days=days), "to": last}
        reply = client.get(path, **query, **{"workspace": workspace} if workspace else {})
        assert reply.status == 200, reply.text

    def group_by(db, ends):
        days = {"first": last - timedelta(days=365), "last": last}
        query = _GROUP_BY.format(ends=ends.format("followers_count"), only=only, **days)
        assert db.execute(query).fetchall()

    work = {
        "Postgres": partial(group_by, rt.db, _ENDS),
        "DuckDB": partial(group_by, duck, _DUCK_ENDS),
        "the first 50 rows": partial(get, api, "/api/v1/report"),
        "the 50 largest gains": partial(get, api, "/api/v1/report", order="change"),
        "the totals of both periods": partial(get, api, "/api/v1/report/totals"),
        "every row as CSV": partial(get, browser, "/admin/csv/report"),
        "the whole page": partial(get, browser, "/admin/report"),
        "longer": partial(get, api, "/api/v1/report", 700, order="change"),
    }
    took = medians(3, **{name: partial(seconds, each) for name, each in work.items()})
    plain, longer = took.pop("Postgres"), took.pop("longer")
    report(f"A year of {label}: GROUP BY in Postgres, followers only", 1000 * plain, "ms")
    report("  the same in DuckDB, on a loaded copy", 1000 * took.pop("DuckDB"), "ms")
    for name, spent in took.items():
        report(f"  {name}, in {1000 * spent:,.0f} ms", plain / spent, at_least=10)
    report("  700 days over a year", longer / took["the 50 largest gains"], at_most=1.2)
