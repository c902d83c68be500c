import csv
import io
import json
import random
from datetime import timedelta
from statistics import median
from typing import get_args

import pytest

from chalicelib.actions import content, erasure
from chalicelib.actions.scope import command_line, profiles_in_sight
from chalicelib.commands.scheduling import run_scheduled
from chalicelib.commands.table import COMMANDS
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from chalicelib.platforms.content import Kind
from tests.support import content_oracles, video_oracles
from tests.support.admin import Client, add_profile, all_stored_text
from tests.support.content_oracles import FIGURES
from tests.support.videos import COUNTS, add_channel, add_video, days_ago, insert, random_channels

CONTENT = "/api/v1/content"


@pytest.fixture
def admin(rt):
    return Client.of(rt)


def ragged_channels(rt, seed):
    """Readings start late, stop early, and have short gaps and ones too long to bridge."""
    rng, channels = random.Random(seed), []
    with rt.db.transaction():
        for size in (4, 9, 70, 30):
            channels.append(channel := add_channel(rt, subscribers={days_ago(rt, 9): 5000}))
            for _ in range(size):
                age, reach = (
                    rng.choice((0, 1, 3, 7, 8, 12, 44, rng.randint(0, 90))),
                    rng.randint(50, 10**6),
                )
                start, stop = rng.choice((0, 0, 0, 2, age - 4)), age - rng.choice((0, 0, 0, 6, 7))
                hole, share = rng.choice(((), (), range(3, 37), range(3, 38))), rng.choice((1, 0.6))
                readings = {
                    days_ago(rt, age - n): (
                        reach * abs(n + 1) // (abs(n) + 4),
                        rng.randint(0, 99),
                        None,
                    )
                    for n in range(start, stop + 1)
                    if n not in hole and rng.random() < share
                }
                newest = readings[max(readings)] if readings else (reach, 3, 4)
                published = (rt.now() - timedelta(days=age)).replace(hour=rng.choice((0, 11)))
                add_video(
                    rt,
                    channel,
                    readings,
                    published_at=published,
                    is_short=rng.random() < 0.25,
                    removed_at=rt.now() if rng.random() < 0.1 else None,
                    **dict(zip(COUNTS, newest, strict=True)),
                )
    return channels


def even_channel(rt, reaches, **columns):
    """A video a day up to today, each read daily. It has `reach` x (age + 1) views."""
    channel = add_channel(rt, **columns)
    for age, reach in enumerate(reaches):
        readings = {days_ago(rt, age - n): (reach * (n + 1), 1, 1) for n in range(age + 1)}
        published = rt.now() - timedelta(days=age)
        add_video(rt, channel, readings, published_at=published, view_count=reach * (age + 1))
    return channel


def add_post(rt, profile, code, kind="reel", **columns):
    times = {"published_at": rt.now(), "read_at": rt.now()}
    insert(
        rt,
        "instagram_posts",
        social_profile_id=profile,
        shortcode=code,
        kind=kind,
        **times | columns,
    )


def listed(client, **query):
    return {row["content_id"]: row for row in client.rows(CONTENT, **{"order": "newest"} | query)}


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_every_figure_equals_the_oracle(rt, command, admin, seed):
    channels = ragged_channels(rt, seed) + random_channels(rt, seed, 6)
    command("content:refresh")
    command("youtube:calculate-video-scores")
    command("content:refresh")
    scores, found = video_oracles.scores(channels, days_ago(rt, 1)), listed(admin, limit=500)
    videos = [(c, v) for c in channels for v in c.videos if v.removed_at is None]
    assert found.keys() == {video.video_id for _, video in videos}
    for channel, video in videos:
        expected = content_oracles.figures(channel, video, rt.today())
        row = found[video.video_id]
        assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-4)
        if video.id in scores:
            assert row["score"] == pytest.approx(scores[video.id]["score"])
    assert {row["outlier_basis"] for row in found.values()} == {"same_age", "lifetime", None}
    for figure in ("gain_estimated", "gain_partial", "score"):
        assert any(row[figure] for row in found.values()), figure


def test_each_curve_equals_the_oracle_and_each_page_opens(rt, command, admin):
    channel = ragged_channels(rt, 4)[2]
    command("content:refresh")
    browser, usual = Client(rt, admin.token).sign_in(), 0
    for video in channel.videos[:25]:
        points = admin.rows(f"/api/v1/videos/{video.video_id}/curve")
        read = {p["date"]: p["view_count"] for p in points if p["view_count"] is not None}
        assert read == {str(d): n for d, n in content_oracles.views_read(video).items()}
        for point in points:
            expected = content_oracles.usual_at(channel, video, point["age_days"])
            assert point["usual_views"] == pytest.approx(expected and float(expected))
            usual += expected is not None
        assert browser.get(f"/admin/videos/{video.video_id}").status == 200
    assert usual > 50


def test_an_ordinary_video_is_usual_at_every_age_from_its_first_day(rt, command, admin):
    channel = even_channel(rt, [100] * 20)
    command("content:refresh")
    rows = [listed(admin)[video.video_id] for video in channel.videos]
    assert [(r["outlier_multiple"], r["outlier_age_days"]) for r in rows[:15]] == [
        (1, age) for age in range(15)
    ]
    assert {row["outlier_basis"] for row in rows[15:]} == {"lifetime"}
    browser = Client(rt, admin.token).sign_in()
    assert "Compares lifetime views" in browser.get(f"/admin/videos/{rows[-1]['content_id']}").text
    assert "Usual on day 0" in browser.get(f"/admin/videos/{rows[0]['content_id']}").text


def test_posts_are_measured_against_followers_and_reels_against_other_reels(rt, command, admin):
    profile = add_profile(rt, "cook", followers={1: 2000, 0: 4000})
    views = [10, 20, 30, 40, 50, 600]
    for count in views:
        add_post(rt, profile, f"r{count}", view_count=count, like_count=30, comment_count=10)
    add_post(rt, profile, "hidden", "image", comment_count=4, caption="Soup")
    command("content:refresh")
    found = listed(admin)
    for count in views:
        row, usual = found[f"r{count}"], median(set(views) - {count})
        assert row["outlier_multiple"] == pytest.approx(count / usual, abs=1e-4)
        assert (row["outlier_basis"], row["engagement_rate"]) == ("lifetime", 1)
    assert [found["hidden"][name] for name in ("engagement_rate", "title", "url", "handle")] == [
        *(None, "Soup", "https://www.instagram.com/p/hidden/", "cook")
    ]
    admin.change(
        "/void-readings",
        profile_id=profile,
        since=str(rt.today()),
        until=str(rt.today()),
        reason="Wrong",
    )
    command("content:refresh")
    assert listed(admin)["r10"]["engagement_rate"] == 2


def test_each_order_and_filter_pages_through_exactly_its_rows(rt, command, admin):
    ragged_channels(rt, 5)
    profile = add_profile(rt, "cook", "Food", {0: 500})
    for n, kind in enumerate(("reel", "image", "carousel") * 3):
        add_post(
            rt, profile, f"p{n}", kind, like_count=n % 2, view_count=5 if kind == "reel" else None
        )
    command("youtube:calculate-video-scores")
    command("content:refresh")
    everything = listed(admin).values()
    since, until = str(days_ago(rt, 7)), str(days_ago(rt, 1))
    for query, matches in (
        ({}, lambda row: True),
        ({"since": since, "until": until}, lambda row: since <= row["published_at"][:10] <= until),
        ({"platform": "youtube"}, lambda row: row["platform"] == "youtube"),
        ({"kind": "short"}, lambda row: row["kind"] == "short"),
        ({"workspace": "Food"}, lambda row: row["handle"] == "cook"),
        ({"profile_id": 3}, lambda row: row["profile_id"] == 3),
    ):
        assert any(map(matches, everything))
        for order, figure in FIGURES.items():
            rows = admin.rows(CONTENT, order=order, limit=7, **query)
            wanted = [row for row in everything if matches(row) and row[figure] is not None]
            assert [r[figure] for r in rows] == sorted((r[figure] for r in wanted), reverse=True)
            assert {r["content_id"] for r in rows} == {r["content_id"] for r in wanted}


def test_the_api_the_files_and_the_commands_agree(rt, command, admin):
    even_channel(rt, [100, 250, 70, 90, 100, 110, 130, 100], handle="cook", external_id="UC1")
    command("content:refresh")
    rows = admin.rows(CONTENT, order="outlier")
    assert json.loads(command("content:list", order="outlier", format="json").out) == rows
    text = admin.get(CONTENT, order="outlier", format="csv").text
    assert command("content:list", order="outlier", format="csv").out == text
    assert len(list(csv.DictReader(io.StringIO(text)))) == len(rows) == 8
    assert len(command("content:list", limit=3).out.splitlines()) == 4
    shared = ("outlier_multiple", "outlier_basis", "url", "handle", "profile_url", "view_count")
    for videos in (
        admin.rows("/api/v1/videos"),
        json.loads(command("videos:export", format="json").out),
    ):
        assert {v["video_id"]: [v[name] for name in shared] for v in videos} == {
            row["content_id"]: [row[name] for name in shared] for row in rows
        }
    best = next(row for row in rows if row["content_id"] == "1-1")
    assert [best[name] for name in shared] == [
        *(2.5, "same_age", "https://www.youtube.com/watch?v=1-1", "cook"),
        *("https://www.youtube.com/channel/UC1", 500),
    ]


def test_the_command_offers_the_actions_choices():
    choices = {option.name: option.type for option in COMMANDS["content:list"].options}
    assert (choices["--kind"], choices["--order"]) == (get_args(Kind), get_args(content.Order))


def test_reports_get_the_best_of_a_period_and_the_hits(rt, command):
    even_channel(rt, [900, 100, 300, 290, *[100] * 10])
    command("content:refresh")
    everyone = profiles_in_sight(command_line(rt))
    best = content.best_content(rt, everyone, days_ago(rt, 3), days_ago(rt, 1)).first(9)
    assert [row.view_count for row in best] == [1160, 900, 200]
    assert [row.content_id for row in content.hits(rt, everyone).first(9)] == ["1-2"]


def test_a_token_sees_only_its_workspace_and_no_blocked_profile(rt, command):
    for name in ("ours", "theirs", "blocked"):
        workspace = "Theirs" if name == "theirs" else "Ours"
        add_post(rt, add_profile(rt, name, workspace), f"post-{name}", view_count=5)
        channel = add_profile(rt, name, workspace, platform="youtube")
        times = {"published_at": rt.now(), "created_at": rt.now(), "view_count": 5}
        insert(rt, "youtube_videos", social_profile_id=channel, video_id=f"video-{name}", **times)
    command("content:refresh")
    rt.db.execute("update social_profiles set blocked_at = %s where handle = 'blocked'", [rt.now()])
    assert len(listed(Client.of(rt))) == 6
    assert len(listed(Client.of(rt, "read"))) == 4
    reader = Client.of(rt, "read", "Ours")
    browser = Client(rt, reader.token).sign_in()
    assert listed(reader).keys() == {"post-ours", "video-ours"}
    assert listed(reader, profile_id=3) == {}
    for client, link in (
        (reader, CONTENT),
        (browser, "/admin/content"),
        (browser, "/admin/csv/content"),
    ):
        text = client.get(link).text
        assert "post-ours" in text and "theirs" not in text and "-blocked" not in text
        assert client.get(link, workspace="Theirs").status == 404
    for name, status in (("ours", 200), ("theirs", 404), ("blocked", 404), ("none", 404)):
        for client, link in (
            *((reader, "/api/v1/videos/{}"), (reader, "/api/v1/videos/{}/curve")),
            *((browser, "/admin/videos/{}"), (browser, "/admin/csv/videos/{}/curve")),
        ):
            assert client.get(link.format(f"video-{name}")).status == status


def test_changes_are_announced_and_then_taken_in(rt, command, admin, clock):
    even_channel(rt, [100] * 8)
    assert "not in this list yet" in command("content:list").err
    assert command("content:refresh").counts == {"profiles": 1, "changed": 8}
    assert command("content:list").err == ""
    assert command("content:refresh").counts == {}
    assert command("content:refresh", force=True).counts == {"profiles": 1, "changed": 0}
    admin.change("/videos/1-0/short", mark="short")
    rt.db.execute("update youtube_videos set removed_at = %s where video_id = '1-1'", [rt.now()])
    command("content:refresh")
    assert listed(admin, kind="short").keys() == {"1-0"}
    rt.db.execute("delete from youtube_videos where video_id = '1-2'")
    for days, gains in ((6, 6), (1, 0)):
        clock.advance(days=days)
        command("content:refresh")
        assert (len(listed(admin)), len(listed(admin, order="views_gained"))) == (6, gains)


@pytest.mark.parametrize("is_refreshed", [False, True])
def test_a_period_finds_its_rows_as_they_age(rt, command, admin, clock, is_refreshed):
    channel = add_channel(rt)
    for age in range(-1, 34):
        add_video(rt, channel, published_at=rt.now() - timedelta(days=age))
    command("content:refresh")
    clock.advance(days=2)
    if is_refreshed:
        assert command("content:refresh").counts["changed"] == 4
    for age in range(37):
        assert len(listed(admin, since=days_ago(rt, age))) == min(age, 35)


def test_expired_and_erased_counts_leave_the_rankings(rt, command, admin, clock):
    even_channel(rt, [100] * 8)
    rt.db.execute("update youtube_videos set stats_read_at = %s", [rt.now()])
    add_post(rt, profile := add_profile(rt, "cook"), "secretcode", view_count=1)
    command("content:refresh")
    erasure.erase(rt, profile)
    assert "secretcode" not in all_stored_text(rt)
    clock.advance(days=40)
    rt.settings.youtube_stats_retention_days = 30
    command("youtube:expire-stats")
    command("content:refresh")
    left = "select sum(num_nonnulls(view_count, usual_views, views_gained)) from content_figures"
    assert scalar(rt.db, left) == 0


def test_a_refresh_that_runs_out_of_time_goes_on(rt, command, admin):
    for _ in range(2):
        even_channel(rt, [100])
    command("content:refresh", deadline=0)
    assert len(listed(admin)) == 1
    run_scheduled(rt, COMMANDS["content:refresh"], deadline=None)
    assert len(listed(admin)) == 2


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ({"since": "2027-02-02", "until": "2027-02-01"}, "ends before it starts"),
        ({"platform": "instagram", "kind": "short"}, "no short on instagram"),
        ({"order": "likes"}, "order"),
        ({"after": "WyJ4IiwgMV0"}, "after"),
    ],
)
def test_a_wrong_request_is_refused_with_its_cause(admin, query, cause):
    reply = admin.get(CONTENT, **query)
    assert reply.status == 422 and cause in reply.json["message"]


def test_an_unknown_workspace_is_named(command):
    with pytest.raises(PostboxError, match="no workspace Nowhere"):
        command("content:list", workspace="Nowhere")
