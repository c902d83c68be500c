"""Sorted, filtered and deep content pages through the handler, against a hundredth of the data."""

import base64
import json
import time
from datetime import timedelta

from chalicelib.core.database import scalar
from tests.benchmarks import bench_videos
from tests.benchmarks.harness import medians, report, run_cli
from tests.support.admin import Client
from tests.support.content_oracles import FIGURES

ROUNDS = 7

# An Instagram profile with 30 posts for each channel. The workspaces hold every profile, a fifth
# of them, and five.
_MORE = """
    insert into social_profiles (platform, handle, created_at)
    select 'instagram', 'user' || id, created_at from social_profiles;
    insert into social_profile_daily_metrics (social_profile_id, taken_at, date, followers_count)
    select id, created_at, created_at, 1000 + id * 7919 % 99991 from social_profiles
    where platform = 'instagram';
    insert into instagram_posts (
        social_profile_id, shortcode, published_at, read_at, kind, like_count, view_count)
    select id, id || '-' || n, created_at - n * interval '70 hours', created_at,
        (enum_range(null::post_kind))[n % 3 + 1], 1000 * random(),
        case when n % 3 = 2 then 10 ^ (2 + 4 * random()) end
    from social_profiles, generate_series(1, 30) n where platform = 'instagram';
    insert into workspaces (name, created_at)
    select unnest(array['all', 'fifth', 'five']), min(created_at) from social_profiles;
    insert into watchers (workspace_id, social_profile_id, created_at)
    select w.id, p.id, p.created_at from workspaces w, social_profiles p
    where name = 'all' or name = 'fifth' and p.id % 5 = 0 or name = 'five' and p.id <= 5;
    update youtube_videos set view_count = view_count / 10
    where published_at > (select max(published_at) - interval '7 days' from youtube_videos)
"""


class Site:
    def __init__(self, rt, channels):
        self.rt = rt
        bench_videos.fill(rt, channels, 8)
        rt.db.execute(_MORE)
        bench_videos.time_command(rt, bench_videos.SCORES)
        self.refresh = run_cli(rt, "content:refresh", "--force")
        rt.db.execute("vacuum analyze")
        self.api = Client.of(rt, "read")
        self.browser = Client(rt, self.api.token).sign_in()

    def deep(self, order):
        """The cursor of a row nine tenths down the list."""
        key = scalar(
            self.rt.db,
            f"select percentile_disc(0.1) within group (order by {FIGURES[order]})"
            " from content_figures",
        )
        return base64.urlsafe_b64encode(json.dumps([str(key), 0]).encode()).decode().rstrip("=")

    def timer(self, link):
        if link.endswith("&deep"):
            link = f"{link[:-5]}&after={self.deep(link.split('order=')[1].split('&')[0])}"
        client = self.browser if link.startswith("/admin") else self.api

        def measure():
            start = time.perf_counter()
            reply = client.get(link)
            assert reply.status == 200, (link, reply.text[:500])
            return time.perf_counter() - start

        return measure


def links(today):
    week, earlier = today - timedelta(days=7), today - timedelta(days=100)
    for order in FIGURES:
        for rest in ("", "&deep", f"&since={week}", "&workspace=fifth"):
            yield f"/api/v1/content?order={order}{rest}"
    for query in (
        f"order=views&since={earlier}&until={earlier + timedelta(days=30)}",
        f"order=views_gained&until={today - timedelta(days=300)}",
        f"order=views&workspace=fifth&since={week}",
        f"order=views&workspace=fifth&since={week}&until={today}",
        f"order=views&since={today - timedelta(days=29)}",
        f"order=outlier&workspace=fifth&kind=short&since={earlier}",
        "order=engagement&platform=instagram",
        "order=score&platform=instagram",
        "order=views&workspace=all",
        "order=views&workspace=five",
        "order=views&workspace=fifth&deep",
        "order=outlier&profile_id=3",
    ):
        yield f"/api/v1/content?{query}"
    yield from ("/admin/content", "/admin/content?order=outlier&workspace=fifth&deep")


def run(bench):
    channels = 15_000 if bench.full else 1000
    with bench.runtime() as few, bench.runtime() as many:
        small, large = Site(few, channels // 100), Site(many, channels)
        rows = scalar(many.db, "select count(*) from content_figures")
        report(f"First content:refresh of {rows:,} videos and posts", large.refresh[0], "s")
        report("Its memory", large.refresh[1], "MB", at_most=128)
        report(
            "A refresh that finds nothing changed",
            run_cli(many, "content:refresh", "--force")[0],
            "s",
        )
        for link in links(many.today()):
            times = medians(ROUNDS, small=small.timer(link), large=large.timer(link))
            label = f"{link.removeprefix('/api/v1/content?')} ({1000 * times['large']:.0f} ms)"
            report(label, times["large"] / times["small"], at_most=3)
        video = scalar(many.db, "select video_id from youtube_videos order by id desc limit 1")
        page = medians(ROUNDS, page=large.timer(f"/admin/videos/{video}"))["page"]
        report("A video's page", 1000 * page, "ms")
