"""The roster's figures, order and filters, against plain Python on the same histories."""

import csv
import io
import json
import random
import re
from datetime import timedelta
from fractions import Fraction
from statistics import median
from urllib.parse import urlencode

import pytest

from chalicelib.actions import profile_matching
from chalicelib.actions.profile_filters import RANGES
from chalicelib.analytics.roster import figures
from chalicelib.core.database import scalar
from tests.support.admin import Client, add_profile
from tests.support.collector import Collector, add_jobs
from tests.support.rosters import row, store

PROFILES = "/api/v1/profiles"


def handles(client, **query):
    return [each["handle"] for each in client.rows(PROFILES, **query)]


def growth(history, days):
    """`history` has counts by age in days. Return the change and its percentage."""
    end = min(history, default=99)
    older = min((age for age in history if age >= end + days), default=999)
    if end >= 7 or older > end + days + 7:
        return None, None
    start = Fraction(history[older])
    if older > end + days:
        newer = max(age for age in history if age < end + days)
        start += (history[newer] - start) * Fraction(older - end - days, older - newer)
    change = history[end] - start
    return float(change), float(100 * change / start) if start >= 100 else None


def expected_figures(history, posts):
    followers = history[min(history)] if history else None
    week, month = growth(history, 7), growth(history, 30)
    enough = len(posts) >= 3
    engagement = 100 * median(posts) / followers if enough and followers else None
    views = median(10 * likes for likes in posts) if enough else None
    return dict(zip(RANGES.values(), (followers, *week, *month, engagement, views), strict=True))


@pytest.fixture
def world(rt):
    """Histories with gaps, late starts, early ends and ties, and posts' likes, by handle."""
    rng, world = random.Random(7), {}
    for number in range(24):
        size, step = rng.choice([50, 5000, 5000, 80_000]), rng.choice([0, -0.002, 0.001, 0.01])
        ages = range(rng.choice([0, 0, 2, 5, 9]), rng.choice([0, 5, 20, 45, 45, 45]))
        history = {age: round(size * (1 - step * age)) for age in ages if rng.random() < 0.5}
        posts = [rng.randrange(500) for _ in range(rng.choice([0, 2, 5, 6]))]
        id = add_profile(rt, f"p{number:02}", "Ours", history)
        for place, likes in enumerate(posts):
            rt.db.execute(
                "insert into instagram_posts values (%(id)s, %(now)s - interval '9 days', %(now)s,"
                " %(now)s, %(likes)s, null, 10 * %(likes)s, 'reel', %(code)s)",
                {"id": id, "now": rt.now(), "likes": likes, "code": str(place)},
            )
        world[f"p{number:02}"] = history, posts
    return world


def check(admin, world):
    truth = {handle: expected_figures(*own) for handle, own in world.items()}
    shown = {each["handle"]: each for each in admin.rows(PROFILES)}
    for handle, expected in truth.items():
        for name, value in expected.items():
            assert shown[handle][name] == pytest.approx(value, abs=0.006), (handle, name)
    for parameter, name in RANGES.items():
        known = sorted(
            (h for h in truth if truth[h][name] is not None), key=lambda h: (shown[h][name], h)
        )
        unknown = sorted(truth.keys() - set(known))
        assert len(known) > 3 and unknown
        assert handles(admin, sort=name, limit=7) == known + unknown
        assert handles(admin, sort=f"-{name}", limit=7) == known[::-1] + unknown[::-1]
        middle = shown[known[len(known) // 2]][name]
        above = [h for h in known if shown[h][name] >= middle]
        below = [h for h in known if shown[h][name] <= middle]
        assert handles(admin, **{f"min_{parameter}": middle}) == sorted(above)
        assert handles(admin, sort=f"-{name}", **{f"max_{parameter}": middle}) == below[::-1]


def test_figures_order_and_ranges_follow_every_change_at_once(rt, clock, admin, command, world):
    check(admin, world)
    handle = next(h for h, (history, _) in world.items() if 0 in history and len(history) > 15)
    history, id = world[handle][0], int(handle[1:]) + 1
    newest = {"profile_id": id, "from_": rt.today(), "to": rt.today(), "yes": True}
    command("readings:void", **newest)
    voided = history.pop(0)
    check(admin, world)
    command("readings:restore", **newest)
    history[0] = voided
    check(admin, world)

    add_jobs(rt, handle)
    Collector(rt).drain(followers_count=90_000_000)
    assert scalar(rt.db, "select count(*) from set_aside_readings where state = 'held'") == 1
    check(admin, world)
    command("readings:accept", **newest)
    history[0] = 90_000_000
    check(admin, world)

    unread = next(h for h, (history, _) in world.items() if not history)
    world[unread][0].update({1: 1300, 8: 1200, 33: 1000})
    lines = [
        f"instagram.com/{unread},{rt.today() - timedelta(age)},{count}"
        for age, count in world[unread][0].items()
    ]
    command(
        "metrics:import", file=io.BytesIO("\n".join(["url,date,followers_count", *lines]).encode())
    )
    check(admin, world)

    clock.advance(days=4)  # Some growth becomes too old, though nothing is written.
    check(
        admin,
        {h: ({age + 4: n for age, n in own.items()}, posts) for h, (own, posts) in world.items()},
    )


def test_the_page_the_api_the_csv_and_the_command_agree(rt, admin, command, world):
    query = {"min_followers": 1000, "sort": "-followers_growth_30d_percent", "workspace": "Ours"}
    rows = admin.rows(PROFILES, **query)
    printed = json.loads(command("profiles:export", filter=urlencode(query), format="json").out)
    assert len(rows) > 5 and printed == [{name: each[name] for name in printed[0]} for each in rows]
    page = admin.sign_in().get("/admin/social-profiles", **query).text
    assert re.findall(r'name="ids" value="(\d+)"', page) == [str(each["id"]) for each in rows]
    assert f"{rows[0]['followers_growth_30d_percent']:+.2f}%" in page and "<polyline" in page
    reply = admin.get(re.search(r'href="([^"]+)">CSV', page)[1].replace("&amp;", "&"))
    assert "profiles_Ours_min_followers-1000_sort" in reply.headers["Content-Disposition"]
    lines = csv.DictReader(io.StringIO(reply.text))
    for line, each in zip(lines, rows, strict=True):
        assert all(
            line[name] == ("" if each[name] is None else str(each[name]))
            for name in RANGES.values()
        )


def test_a_changed_setting_changes_the_order(rt, admin):
    add_profile(rt, "small", followers={0: 20, 7: 10})
    assert handles(admin, min_growth_7d_percent=0) == []
    rt.settings.leaderboard_percent_min_followers = 10
    assert handles(admin, min_growth_7d_percent=0) == ["small"]


def test_a_long_backlog_is_refused_and_the_schedule_ends_it(rt, admin, command, world, monkeypatch):
    monkeypatch.setattr(figures, "BATCH_SIZE", 20)
    monkeypatch.setattr(profile_matching, "_PATIENCE_SECONDS", -1)
    assert admin.get(PROFILES, sort="followers_count").json["code"] == "figures_not_ready"
    assert len(handles(admin)) == 24
    command("dashboard:refresh")
    assert len(handles(admin, sort="followers_count")) == 24


def test_country_private_and_verified_follow_the_profile(rt, admin):
    for handle in "abc":
        add_profile(rt, handle)
    assert handles(admin, private="false", verified="false") == ["a", "b", "c"]
    rt.db.execute("""update social_profiles set profile_data = '{"country": "DE"}' where id = 1""")
    rt.db.execute("update social_profiles set is_private = id = 2, is_verified = id = 3")
    assert handles(admin, country="at, de") == ["a"]
    assert (handles(admin, private="true"), handles(admin, verified="true")) == (["b"], ["c"])
    assert handles(admin, private="false", verified="false") == ["a"]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        *((text, "zoe") for text in ("zoe muller", "MÜLLER Zoë", "mu\u0308ll", "@Zo", "@old.z")),
        *((text, "lukasz") for text in ("gross", "Łuk", "soren", "100%", "o'neil")),
        ("美妆", "mei"),
        ("иван", "mei"),
        ("nat", "nat nat natgeo"),
        ("https://www.instagram.com/NAT/?hl=de", "nat"),
        ("instagram.com/old.zoe", "zoe"),
        ("youtube.com/@nat", "nat"),
        *((text, "") for text in ("youtube.com/@natgeo", "instagram.com/na", "@muller", "_", "%s")),
        ("\u0301", ""),
    ],
)
def test_one_box_finds_handles_links_and_names(rt, admin, text, found):
    zoe = add_profile(rt, "old.zoe", title="Zoë Müller")
    add_profile(rt, "lukasz", title="Łukasz Søren Groß O\u2019Neil 100%")
    add_profile(rt, "mei", title="小美妆容 Иван")
    for handle, platform in (("nat", "instagram"), ("nat", "youtube"), ("natgeo", "instagram")):
        add_profile(rt, handle, platform=platform)
    admin.change(f"/profiles/{zoe}/handle", handle="zoe")
    rows = admin.rows(PROFILES, q=text)
    assert [each["handle"] for each in rows] == found.split()
    assert all(each["platform"] in text for each in rows if ".com" in text)


@pytest.fixture
def rosters(rt, admin):
    for handle in ("ann", "bob", "cy", "dee"):
        add_profile(rt, handle, followers={0: 10, 3: 5})
    rt.db.execute("update social_profiles set last_scraped_at = %s", [rt.now()])
    store(
        rt,
        row("ann", "Änne", Fee="900", Niche="Beauty", Signed="2026-05-01"),
        row("bob", Fee="15,000", Niche="100% food" + "x" * 2000),
        row("cy", Fee="1,200.50", Niche="beauty", Signed="2025-12-31"),
        row("dee"),
        workspace="Acme",
    )
    store(rt, row("ann", "Codename", Fee="20000"), workspace="Beta")


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("field.niche=BEAUTY", "ann cy"),
        ("field.Niche=100%25", ""),
        ("field.Fee=1200.5", "cy"),
        ("min_field.Fee=1000&workspace=Acme", "bob cy"),
        ("min_field.Fee=16000", "ann"),
        ("max_field.Signed=2026-01-01", "cy"),
        ("sort=field.Fee&workspace=Acme", "ann cy bob dee"),
        ("sort=-field.Fee&workspace=Acme", "bob cy ann dee"),
        ("sort=-field.Fee", "ann bob cy dee"),
        ("sort=field.Niche", "bob ann cy dee"),
        ("sort=-field.Signed&min_followers=10", "ann cy dee bob"),
        ("sort=-handle", "dee cy bob ann"),
        ("q=anne", "ann"),
        ("q=codename&workspace=Acme", ""),
    ],
)
def test_fields_filter_and_sort_by_their_kind(admin, rosters, query, found):
    asked = dict(pair.replace("%25", "%").split("=") for pair in query.split("&"))
    assert handles(admin, limit=1, **asked) == found.split()
    assert admin.sign_in().get("/admin/social-profiles", **asked).status == 200


@pytest.mark.parametrize(
    "query",
    [
        "field.Fee=lots",
        "min_field.Niche=a",
        "field.Fee=",
        "sort=title",
        "min_engagement=nan",
        "field.Fee=%00",
        "min_followers=15.000",
        "field.=1",
    ],
)
def test_a_filter_that_cannot_be_applied_is_refused(admin, rosters, query):
    assert admin.get(f"{PROFILES}?{query}").status == 422


def test_a_read_token_cannot_tell_a_private_field_from_none(rt, admin, command, rosters):
    reader = Client.of(rt, "read", "Acme")
    browser = Client(rt, reader.token).sign_in()
    links = [(reader, f"/api/v1/{name}?") for name in ("profiles", "readings", "videos", "posts")]
    links += [(reader, f"{PROFILES}?format=csv&background=true&")]
    links += [(browser, "/admin/social-profiles?"), (browser, "/admin/csv/profiles?")]
    for client, link in links:
        for query in ("field.{}=900", "min_field.{}=1", "max_field.{}=x", "sort=-field.{}"):
            private, absent = (client.get(link + query.format(name)) for name in ("Fee", "Foo"))
            assert (private.status, private.text.replace("Fee", "Foo")) == (422, absent.text)
    assert "Fee" not in browser.get("/admin/social-profiles").text
    command("fields:share", field="Fee", workspace="Acme")
    everywhere = Client.of(rt, "read")
    for client in (reader, everywhere):  # Beta's fee stays private.
        assert handles(client, sort="-field.Fee") == ["bob", "cy", "ann", "dee"]
        assert handles(client, **{"min_field.Fee": 16000}) == []
    assert (handles(reader, q="codename"), handles(everywhere, q="codename")) == ([], ["ann"])


def test_readings_follow_the_filter_and_period_and_are_named_for_them(rt, admin, command, rosters):
    day = rt.today() - timedelta(3)
    query = {"workspace": "Acme", "field.Niche": "beauty", "since": day, "until": day}
    reply = admin.get("/api/v1/readings", format="csv", **query)
    name = f"readings_Acme_field.Niche-beauty_from-{day}_to-{day}.csv"
    assert reply.headers["Content-Disposition"] == f'attachment; filename="{name}"'
    printed = command(
        "metrics:export", workspace="Acme", filter="field.Niche=beauty", from_=day, to=day
    )
    for text in (reply.text, printed.out):
        lines = [
            (each["url"].split("/")[3], each["followers_count"])
            for each in csv.DictReader(io.StringIO(text))
        ]
        assert lines == [("ann", "5"), ("cy", "5")]
    assert admin.get("/api/v1/readings", since=rt.today(), until=day).status == 422


def test_a_file_name_is_safe_whatever_the_filter_holds(rt, admin):
    add_profile(rt, "a", 'Кафе/"x"')
    reply = admin.get(PROFILES, format="csv", workspace='Кафе/"x"', q="../\r\n" + "é" * 500)
    shape = r"""attachment; filename="[\w.-]{9,130}"; filename\*=UTF-8''profiles_%D0%9A[\w%.-]+"""
    assert re.fullmatch(shape, reply.headers["Content-Disposition"], re.ASCII)


def test_the_export_commands_take_a_workspace_and_the_days_of_publishing(rt, command, filled):
    def exported(name, **options):
        return json.loads(command(name, format="json", **options).out)

    today = rt.today()
    (video,) = exported("videos:export", workspace="Ours", from_=today, to=today)
    assert video["video_id"] == "video-ours"
    assert exported("videos:export", to=today - timedelta(1)) == []
    assert [each["handle"] for each in exported("profiles:export", workspace="Ours")] == ["ours"]


def test_posts_are_exported_by_period(rt, command, world):
    day = rt.today() - timedelta(9)
    inside, after = (
        json.loads(command("posts:export", format="json", workspace="Ours", from_=first).out)
        for first in (day, day + timedelta(1))
    )
    assert (len(inside), after) == (sum(len(posts) for _, posts in world.values()), [])


def test_one_save_keeps_every_box_and_what_others_changed_meanwhile(rt, admin, rosters):
    admin.change("/creators/1", fields={"Niche": "Travel"})
    boxes = {
        "name": "Änne",
        "field.Fee": "900",
        "field.Niche": "Beauty",
        "field.Signed": "2026-05-01",
    }
    form = {f"was.{name}": value for name, value in boxes.items()} | boxes
    form |= {"name": "Anna", "field.Fee": "950", "field.Signed": "", "whole_form": "true"}
    assert Client(rt, admin.token).sign_in().submit("/admin/do/creators/1", **form).status == 303
    saved = admin.get("/api/v1/creators/1").json
    assert (saved["name"], saved["fields"]) == ("Anna", {"Fee": 950, "Niche": "Travel"})


@pytest.mark.parametrize(
    ("cells", "beside", "values"),
    [
        (["1,200", "15,000"], "", [1200, 15000]),
        (["-1,200,300.50", "7"], "Hi, you", [-1200300.5, 7]),
        *((["1,200", other], "", None) for other in ("1,20", "15.000", "0,125", "TBD")),
        *((["1,200", "15,000"], beside, None) for beside in ("4,5", "1.200,50", "0,125", "3,5 %")),
    ],
)
def test_grouped_numbers_are_numbers_unless_the_sheet_casts_doubt(rt, admin, cells, beside, values):
    rows = [row(name, Fee=cell, Other=beside) for name, cell in zip("ab", cells, strict=True)]
    for _ in "12":  # Importing again changes nothing.
        notes = store(rt, *rows).notes
        assert [each["fields"]["Fee"] for each in admin.rows("/api/v1/creators")] == (
            values or cells
        )
        assert any("is read as" in note for note in notes) == bool(values)
    if beside and not values:
        admin.change("/fields/1", kind="number")
        assert [each["fields"]["Fee"] for each in admin.rows("/api/v1/creators")] == [1200, 15000]
