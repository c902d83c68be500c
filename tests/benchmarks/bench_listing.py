"""Sorted and filtered pages of the roster, and what keeping its figures costs a collector."""

import base64
import statistics
from functools import partial
from urllib.parse import parse_qsl

from chalicelib.actions.profiles import ProfileFilter, list_profiles
from chalicelib.actions.scope import command_line
from chalicelib.analytics.roster.figures import catch_up
from tests.benchmarks import bench_collector
from tests.benchmarks.harness import medians, report, seconds
from tests.support.admin import Client
from tests.support.collector import Collector

ROUNDS = 9

# Even ids are channels. The workspace "all" watches every profile, and "some" a tenth.
_DATA = """
insert into workspaces (name, created_at) values ('all', %(now)s), ('some', %(now)s);

insert into social_profiles (platform, handle, external_id, title, created_at, last_scraped_at,
    is_private, is_verified, profile_data)
select (array['youtube', 'instagram'])[n %% 2 + 1]::platform, left(md5(n::text), 14),
    case when n %% 2 = 0 then 'UC' || left(md5(n::text), 22) end, 'Créatrice ' || md5((-n)::text),
    %(now)s, %(now)s, n %% 50 = 1, n %% 7 = 0,
    jsonb_build_object('country', (array['DE', 'US', 'FR'])[n %% 3 + 1], 'text', repeat('x', 300))
from generate_series(1, %(size)s) n;

insert into roster_fields (workspace_id, name, kind)
values (1, 'Niche', 'text'), (1, 'Fee', 'number');

insert into creators (id, workspace_id, name, fields)
select id, 1, 'Name ' || id, jsonb_build_object('1', 'n' || id %% 5, '2', (id * 31 %% 9973)::text)
from social_profiles;

insert into watchers (workspace_id, social_profile_id, created_at, creator_id)
select 1, id, %(now)s, id from social_profiles
union all select 2, id, %(now)s, null from social_profiles where id / 2 %% 10 = 0;

insert into social_profile_daily_metrics (social_profile_id, date, taken_at, followers_count)
select id, %(now)s::date - age, %(now)s, (id * 7919 %% 1000003) * (1 - age * (id %% 97) / 30000.0)
from generate_series(%(days)s, 0, -3) age, social_profiles;

insert into youtube_videos (social_profile_id, video_id, published_at, created_at, stats_read_at,
    view_count, like_count)
select id, id || '-' || age, %(now)s - age * interval '3 days', %(now)s, %(now)s,
    1000 + id * age %% 99991, id %% 300
from generate_series(%(videos)s, 1, -1) age, social_profiles where platform = 'youtube'
"""

_SHORTLIST = "country=DE&min_followers=50000&max_followers=500000&min_growth_30d_percent=5"
QUERIES = (
    "sort=handle",
    "sort=-followers_count",
    "sort=followers_growth_30d_percent",
    "sort=-engagement_rate",
    "sort=-typical_views&workspace=some",
    f"{_SHORTLIST}&sort=-followers_growth_30d_percent",
    "verified=true&private=false",
    "min_followers=2000000",
    "min_engagement=0&platform=instagram&sort=-followers_count",
    "q=creatrice",
    "q=c4ca42",
    "q=instagram.com/c4ca4238a0b923",
    f"{_SHORTLIST}&field.Niche=n1&workspace=all",
    "min_field.Fee=9900&sort=-followers_count",
    "sort=-field.Fee&workspace=all",
)


def fill(bench, rt, size):
    values = {"size": size, "now": rt.now()}
    values |= {"days": 729, "videos": 200} if bench.full else {"days": 36, "videos": 4}
    rt.db.execute("set session_replication_role = replica")  # No checks of foreign keys.
    for statement in _DATA.split(";"):
        rt.db.execute(statement, values)
    rt.db.execute("reset session_replication_role")
    rt.db.execute("vacuum analyze")
    took = seconds(lambda: catch_up(rt))
    rt.db.execute("vacuum analyze roster_figures, roster_changes")
    return took


def listing_of(rt, query):
    return list_profiles(command_line(rt), ProfileFilter(**dict(parse_qsl(query))))


def timer(rt, client, path, query, deep):
    """A deep page starts after nine tenths of the rows, but early enough to be full."""
    listing = listing_of(rt, query)
    count, after = listing.count(), None
    if deep and (skipped := min(count * 9 // 10, count - 50)) > 0:
        keys = listing.order.replace(" desc", "").split(", ")
        last = listing.pick(keys, skipped)[-1]
        after = listing.only(sort_id=last[-1]).fetch(None, 1)[0][-1]
        after = base64.urlsafe_b64encode(after.encode()).decode().rstrip("=")

    def get():
        reply = client.get(f"{path}?{query}&after={after or ''}")
        assert reply.status == 200, reply.text[:500]

    return partial(seconds, get)


def run(bench):
    size = 50_000
    with bench.runtime() as small, bench.runtime() as large:
        fill(bench, small, size // 100)
        report(f"Working out the figures of {size:,} profiles", fill(bench, large, size), "s")
        for face, path in (("API", "/api/v1/profiles"), ("page", "/admin/social-profiles")):
            clients = [Client.of(rt) for rt in (small, large)]
            clients = [each.sign_in() if face == "page" else each for each in clients]
            for query in QUERIES:
                for deep in (False, True) if face == "API" and "sort" in query else (False,):
                    compare(face, path, query, deep, (small, large), clients)
    time_collector(bench)


def compare(face, path, query, deep, runtimes, clients):
    small, large = (
        timer(rt, client, path, query, deep) for rt, client in zip(runtimes, clients, strict=True)
    )
    measures = {"small": small, "large": large}
    if "field." in query:
        listing = listing_of(runtimes[1], query)
        measures["bare"] = partial(seconds, lambda: listing.pick(listing.fields, 51))
    times = medians(ROUNDS, **measures)
    label = f"{face}{' deep' * deep} {query[-45:]}, {times['large'] * 1000:.0f} ms"
    if "bare" in times and times["large"] > 3 * times["small"]:
        report(f"{label} / SQL", times["large"] / times["bare"], at_most=2)
    else:
        report(label, times["large"] / times["small"], at_most=3)


def time_collector(bench):
    """Two installations have the triggers, and their difference shows the noise."""
    settings = bench_collector.SETTINGS
    with (
        bench.runtime(**settings) as a,
        bench.runtime(**settings) as b,
        bench.runtime(**settings) as bare,
    ):
        triggers = "select name, table_name from installed_triggers where name like 'roster%'"
        for name, table in bare.db.execute(triggers).fetchall():
            bare.db.execute(f"drop trigger {name} on {table}")
        collectors = {}
        for rt in (a, bare, b):
            bench_collector.fill(rt, 5000)
            collectors[Collector(rt)] = []
        for _ in range(1500):
            for collector, times in collectors.items():
                times.append(seconds(lambda c=collector: c.complete(c.lease())))
    first, without, second = map(statistics.median, collectors.values())
    report("lease + complete", first * 1000, "ms")
    report("  against a second, equal installation", max(first / second, second / first))
    report("  against one that notes no changes", (first + second) / 2 / without, at_most=1.05)
