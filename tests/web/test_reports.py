"""Reports and comparisons, against a plain model of the rule for periods."""

import csv
import io
import math
import random
import re
from datetime import timedelta
from fractions import Fraction
from urllib.parse import urlencode

import pytest

from chalicelib.actions import exports, reports
from chalicelib.actions.erasure import erase
from chalicelib.actions.scope import command_line
from tests.support.admin import Client, add_profile
from tests.support.boards import Profile, store
from tests.support.corrections import ago, rows_of
from tests.support.tasks import drain_tasks

PERIODS = [(30, 0), (100, 40), (7, 7), (61, 60), (400, -5), (300, 250)]


def on_line(counts, day):
    before = max((read for read in counts if read <= day), default=None)
    after = min((read for read in counts if read >= day), default=None)
    if not before or not after or (after - before).days > 35:
        return None
    share = Fraction((day - before).days, (after - before).days or 1)
    return math.floor(counts[before] + share * (counts[after] - counts[before]) + Fraction(1, 2))


def counts_of(profile, name):
    return {day: each[name] for day, each in profile.readings.items() if each.get(name) is not None}


def span(counts, first, last):
    days = [first + timedelta(n) for n in range((last - first).days + 1)]
    known = [d for d in days if d in counts or (d in (first, last) and on_line(counts, d))]
    if not known:
        return None, None, None, None, None, False, False
    start, end = on_line(counts, known[0]), on_line(counts, known[-1])
    change = end - start if len(known) > 1 or first == last else None
    estimated = known[0] not in counts or known[-1] not in counts
    return (
        start,
        end,
        known[0],
        known[-1],
        change,
        estimated,
        (known[0], known[-1]) != (first, last),
    )


def expected_row(profile, first, last):
    is_channel = profile.platform == "youtube"
    start, end, since, until, change, *doubts = span(
        counts_of(profile, "followers_count"), first, last
    )
    largest = max(start or 0, end or 0)
    step = 10 ** (len(str(largest)) - 3) if is_channel and largest >= 1000 else None
    views = span(counts_of(profile, "view_count") if is_channel else {}, first, last)
    posts = span(counts_of(profile, "video_count" if is_channel else "post_count"), first, last)
    percent = None if change is None else pytest.approx(100 * change / start, abs=0.00501)
    return {
        "followers_start": start,
        "followers_end": end,
        "followers_change": change,
        "followers_change_percent": percent,
        "start_date": since and str(since),
        "end_date": until and str(until),
        "rounding": step,
        "within_rounding": bool(step and change is not None and abs(change) <= step),
        **dict(zip(("estimated", "partial"), doubts, strict=True)),
        **dict(zip(("views_gained", "views_estimated", "views_partial"), views[4:], strict=True)),
        **dict(
            zip(("posts_published", "posts_estimated", "posts_partial"), posts[4:], strict=True)
        ),
    }


def expected_totals(profiles, first, last):
    rows = [expected_row(profile, first, last) for profile in profiles]
    totals = {"first_day": str(first), "last_day": str(last), "profiles": len(rows)}
    for figure, others in {
        "followers_change": (
            "followers_start",
            "followers_end",
            "estimated",
            "partial",
            "within_rounding",
        ),
        "views_gained": ("views_estimated", "views_partial"),
        "posts_published": ("posts_estimated", "posts_partial"),
    }.items():
        covered = [row for row in rows if row[figure] is not None]
        totals[figure.split("_")[0] + "_covered"] = len(covered)
        for name in (figure, *others):
            is_count = name != figure and not name.startswith("followers")
            totals[name] = sum(row[name] for row in covered) if covered or is_count else None
    return totals


@pytest.fixture
def ours(rt, command):
    """Histories with gaps, late starts, early ends, hidden counts, and held and voided readings."""
    chance, profiles = random.Random(1), []
    for number in range(60):
        age, end, readings = chance.choice((200, 200, 80, 20)), chance.choice((0, 0, 15, 70)), {}
        size = 10 ** chance.randint(2, 7)
        while age >= end:
            readings[ago(rt, age)] = {
                name: size + chance.randint(0, size // 50) if chance.random() < 0.9 else None
                for name in ("followers_count", "view_count", "post_count", "video_count")
            }
            age -= chance.choice((1, 1, 1, 2, 3, 3, 7, 35, 36))
        workspace = "Ours" if number % 5 else "Theirs"
        platform = chance.choice(("instagram", "youtube"))
        profiles.append(Profile(f"p{number:02}", readings, platform, (workspace,)))
    store(rt, *profiles)
    for profile in profiles[::3]:
        rt.db.execute(
            """select hold_reading(%s, %s, '{"followers_count": 1}', 'jump', 'A jump.', %s)""",
            [profile.id, rt.now() - timedelta(days=30), rt.now()],
        )
        for day in chance.sample(sorted(profile.readings), min(2, len(profile.readings))):
            command("readings:void", profile_id=profile.id, from_=day, to=day, yes=True)
            del profile.readings[day]
    return [profile for profile in profiles if profile.workspaces == ("Ours",)]


def test_every_figure_follows_the_rule_and_is_the_same_everywhere(rt, command, ours):
    client = Client.of(rt, "read", "Ours")
    browser = Client(rt, client.token).sign_in()
    for ages in PERIODS:
        first, last = (ago(rt, age) for age in ages)
        days = {"from": first, "to": last}
        rows = client.rows("/api/v1/report", limit=20, **days)
        for row, profile in zip(rows, ours, strict=True):
            assert row == row | expected_row(profile, first, last) | {"handle": profile.handle}
        assert rows_of(command, "reports:show", workspace="Ours", from_=first, to=last) == rows
        file = csv.DictReader(io.StringIO(client.get("/api/v1/report", format="csv", **days).text))
        changes = [row["followers_change"] for row in rows]
        assert [int(c) if (c := row["followers_change"]) else None for row in file] == changes
        ranked = client.rows("/api/v1/report", order="change", limit=7, **days)
        by_gain = sorted(changes, key=lambda change: math.inf if change is None else -change)
        assert [row["followers_change"] for row in ranked] == by_gain
        totals = expected_totals(ours, first, last)
        assert client.get("/api/v1/report/totals", **days).json == {
            "period": totals,
            "before": expected_totals(ours, first - (last - first), first),
        }
        page = browser.get("/admin/report", **days).text
        assert f"Covers {totals['followers_covered']} of {len(ours)}" in page
        assert totals["followers_end"] is None or f"{totals['followers_end']:,}" in page


def test_the_chart_runs_from_the_total_start_to_the_total_end(rt, ours):
    first, last = ago(rt, 100), ago(rt, 10)
    filters = reports.ReportFilter(workspace="Ours", to=last, **{"from": first})
    points = reports.report_on(command_line(rt), filters).followers_by_day()
    for day, total in points:
        expected = 0
        for counts in (counts_of(profile, "followers_count") for profile in ours):
            _, _, since, until, change, *_ = span(counts, first, last)
            if change is not None:
                at = min(max(day, since), until)
                expected += on_line(counts, at) or counts[max(d for d in counts if d <= at)]
        assert total == expected
    totals = expected_totals(ours, first, last)
    assert points[0] == (first, totals["followers_start"])
    assert points[-1] == (last, totals["followers_end"])


def test_a_report_follows_the_rosters_filter_and_leaves_blocked_profiles_out(
    rt, admin, command, ours
):
    blocked, *channels = (profile for profile in ours if profile.platform == "youtube")
    admin.change(f"/profiles/{blocked.id}/block", blocked=True)
    rows = admin.rows("/api/v1/report", workspace="Ours", platform="youtube")
    assert [row["handle"] for row in rows] == [profile.handle for profile in channels]
    niche = {"workspace": "Ours", "field.Niche": "100%"}
    admin.change("/workspaces/2/fields", name="Niche")
    admin.change(f"/profiles/{channels[0].id}/fields", workspace="Ours", fields={"Niche": "100%"})
    assert admin.rows("/api/v1/report", **niche) == rows[:1]
    assert rows_of(command, "reports:show", filter=urlencode(niche)) == rows[:1]
    assert Client.of(rt, "read", "Ours").get("/api/v1/report", **niche).status == 422
    page = admin.sign_in().get("/admin/report", **niche).text
    assert "1 profile chosen by" in page
    assert "/csv/report?field.Niche=100%25&amp;workspace=Ours" in page


def test_a_workspaces_token_gets_no_other_report_nor_a_wider_stored_file(rt, ours):
    client = Client.of(rt, "read", "Ours")
    browser = Client(rt, client.token).sign_in()
    for path in ("/api/v1/report", "/api/v1/report/totals", "/admin/report", "/admin/csv/report"):
        caller = client if path.startswith("/api") else browser
        assert caller.get(path, workspace="Theirs").status == 404
    query = {"format": "csv", "from": ago(rt, 90), "to": ago(rt, 50), "platform": "youtube"}
    export = client.get("/api/v1/report", background="true", **query).json["id"]
    drain_tasks(rt, "admin")
    stored = rt.storage.get(exports.storage_key(export)).decode()
    assert stored == client.get("/api/v1/report", **query).text


@pytest.mark.parametrize(
    "query", ["from=2027-03-02&to=2027-03-01", "from=0001-01-01", "to=soon", "from=2028-01-01"]
)
def test_a_period_that_makes_no_sense_is_refused(admin, query):
    for path in ("report", "report/totals", "events"):
        assert admin.get(f"/api/v1/{path}?{query}").status == 422


def lines_of(page):
    return [
        re.findall(r"<title>[^,]*, ([^<]*)</title>", line)
        for line in page.split('<g class="series ')[1:]
    ]


def test_compared_lines_start_together_whatever_their_size(rt, admin):
    add_profile(rt, "huge", "Ours", {20: 47_000_000, 0: 49_000_000})
    add_profile(rt, "tiny", "Ours", {10: 900, 0: 990})
    add_profile(rt, "ended", "Ours", {60: 5, 50: 6})
    page = admin.sign_in().get("/admin/compare", ids="1,2,3").text
    assert lines_of(page) == [
        ["28 Feb 2027: 0.00%", "10 Mar 2027: 2.08%"],
        ["28 Feb 2027: 0.00%", "10 Mar 2027: 10.00%"],
        [],
    ]
    assert "has no count on 28 Feb 2027" in page
    apart = admin.get("/admin/compare", ids="1,2", scale="count", to=ago(rt, 5)).text
    assert apart.count('<figure class="chart">') == 2
    assert lines_of(apart)[1] == ["28 Feb 2027: 900", "5 Mar 2027: 945"]


def test_a_comparison_finds_by_name_and_survives_profiles_that_are_gone(rt):
    add_profile(rt, "kept", "Ours", {5: 100, 0: 110})
    erase(rt, add_profile(rt, "erased", "Ours", {5: 100, 0: 110}))
    add_profile(rt, "foreign", "Theirs", {5: 100, 0: 110})
    add_profile(rt, "xyz", "Ours", title="Ada Lovelace")
    page = Client.of(rt, "read", "Ours").sign_in().get("/admin/compare", ids="1,2,3,99", q="lovel")
    assert len(lines_of(page.text)) == 1
    assert "3 of the chosen profiles" in page.text
    assert "@xyz" in page.text
    assert "foreign" not in page.text
