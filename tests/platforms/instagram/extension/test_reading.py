"""What the extension makes of each kind of page."""

from datetime import datetime

import pytest

from tests.platforms.instagram.extension import pages
from tests.platforms.instagram.extension.pages import (
    Reply,
    behind_strangers,
    by_fetch,
    by_xhr,
    data,
    edge_post,
    edge_user,
    feed,
    flat_post,
    flat_user,
    html,
)
from tests.platforms.instagram.extension.servers import COOKIE

pytestmark = pytest.mark.browser


def read_all(browser, postbox, *handles):
    postbox.track(*handles)
    browser.press("Start")
    browser.see("Waiting for work")


def test_a_list_of_public_handles_is_read_to_the_end(new_browser, postbox, instagram, token):
    def photos(handle):
        return feed(*(flat_post(handle, f"{handle}{n}", 3 + n) for n in range(12)))

    def reels(handle):
        return [edge_post(f"{handle}{n}", 3 + n) for n in range(12)]

    instagram.replies = {
        "/nasa/": html(behind_strangers(flat_user("nasa", 10_000, 4000)), photos("nasa")),
        "/natgeo/": html(script=by_xhr("/graphql/1") + by_xhr("/graphql/2")),
        "/graphql/1": data({"data": None}, behind_strangers(flat_user("natgeo", 20_000, 4000))),
        "/graphql/2": data(photos("natgeo")),
        "/esa/": html(behind_strangers(edge_user("esa", 25_000, reels("esa")))),
        "/unesco/": html(script=by_fetch("/api/profile")),
        "/api/profile": data(behind_strangers(edge_user("unesco", 50_000, reels("unesco")))),
    }
    handles = ["nasa", "natgeo", "esa", "unesco"]
    postbox.track(*handles)

    new_browser.enter(postbox.url, token)
    new_browser.set_limits()
    new_browser.start_for_the_first_time()
    new_browser.see("Waiting for work")

    exported = {row["handle"]: row for row in postbox.rows("profiles:export")}
    figures = ("followers_count", "following_count", "engagement_rate", "typical_views")
    assert {handle: [exported[handle][name] for name in figures] for handle in handles} == {
        "nasa": [10_000, 77, 2.0, None],
        "natgeo": [20_000, 77, 1.0, None],
        "esa": [25_000, 88, 2.0, 9000],
        "unesco": [50_000, 88, 1.0, 9000],
    }
    assert [exported[handle]["external_id"] for handle in handles] == [*map(pages.id_of, handles)]
    run = postbox.rows("imports:list")[0]
    assert (run["done"], run["total"]) == (4, 4)
    assert sorted(instagram.opened) == sorted(f"/{handle}/" for handle in handles)
    assert sorted(instagram.fetched) == ["/api/profile", "/graphql/1", "/graphql/2"]
    assert new_browser.instagram_tabs() == []
    new_browser.see("4 of 500")
    new_browser.see("50,000 followers")


def test_only_an_accounts_own_public_posts_are_sent(browser, postbox, instagram, road):
    shown = feed(
        flat_post("poster", "OldPin", 900, timeline_pinned_user_ids=[1]),
        flat_post("poster", "NewPin", 4, timeline_pinned_user_ids=[1], media_type=8),
        flat_post("someone_else", "NotTheirs", 1),
        flat_post("poster", "Hidden", 2, like_count=3, like_and_view_counts_disabled=True),
        flat_post("poster", "Reel", 3, media_type=2, play_count=5000),
        *(flat_post("poster", f"Plain{n}", 5 + n) for n in range(6)),
    )
    locked = edge_user("locked", 40, [edge_post("Secret", 3)], is_private=True)
    instagram.replies = {
        "/poster/": html(behind_strangers(flat_user("poster", 900, 300)), shown),
        "/locked/": html(behind_strangers(locked)),
    }
    read_all(browser, postbox, "poster", "locked")

    rows = postbox.rows("posts:export")
    posts = {row["shortcode"]: row for row in rows if row["handle"] in ("poster", "locked")}
    assert set(posts) == {"NewPin", "Hidden", "Reel", *(f"Plain{n}" for n in range(6))}
    assert (posts["Hidden"]["like_count"], posts["Hidden"]["comment_count"]) == (None, 10)
    assert (posts["Reel"]["kind"], posts["Reel"]["view_count"]) == ("reel", 5000)
    assert (posts["NewPin"]["kind"], posts["NewPin"]["like_count"]) == ("carousel", 190)
    assert posts["NewPin"]["caption"] == "Caption of NewPin"
    assert datetime.fromisoformat(posts["NewPin"]["published_at"]) == pages.days_ago(4)
    assert postbox.job("poster").result["profile_data"] == {
        "biography": "All about poster",
        "category": "Science",
        "website": "https://poster.invalid/",
    }
    assert postbox.followers()["locked"] == 40
    assert postbox.job("locked").result["profile_type"] == "private"
    sent = "".join(call.sent for call in road.calls)
    assert [word for word in ("viewer", "suggested", "Secret", COOKIE) if word in sent] == []


def test_a_page_without_exact_counts_is_a_named_failure(browser, postbox, instagram):
    zeros = flat_user("age_gated", 0, following_count=0)
    instagram.replies = {
        "/gone/": Reply(status=404),
        "/gone_in_words/": html(text="<h2>Sorry, this page isn't available.</h2>"),
        "/new_shape/": html(behind_strangers({"username": "new_shape", "fans": "1.2M"})),
        "/age_gated/": html(behind_strangers(zeros)),
        "/endless/": html(endless=True),
        "/broken/": Reply(status=500),
    }
    expected = {
        "gone": ("failed", "not_found"),
        "gone_in_words": ("failed", "not_found"),
        "new_shape": ("queued", "parse_error"),
        "age_gated": ("queued", "parse_error"),
        "endless": ("queued", "timeout"),
        "broken": ("queued", "scrape_error"),
    }
    browser.set_limits(page_seconds=5)
    read_all(browser, postbox, *expected)

    jobs = map(postbox.job, expected)
    assert {job.handle: (job.status, job.error_code) for job in jobs} == expected
    assert not set(postbox.followers()) & set(expected)
    assert browser.instagram_tabs() == []
    browser.see("The page shows no exact counts")


def test_a_page_that_never_finishes_counts_if_it_has_the_figures(browser, postbox, instagram):
    instagram.replies["/slow/"] = pages.profile("slow", 321)._replace(endless=True)
    read_all(browser, postbox, "slow")
    assert postbox.followers()["slow"] == 321


WALLS = {
    "login": (Reply(status=302, location="/accounts/login/?next=x"), "to log in"),
    "challenged": (Reply(status=302, location="/challenge/?next=x"), "a security check"),
    "empty_429": (Reply(status=429), "too many requests"),
    "fetched_429": (html(script=by_xhr("/graphql/throttled")), "too many requests"),
    "fetched_login": (html(script=by_fetch("/graphql/login")), "to log in"),
}


def test_at_a_wall_it_stops_and_tells_its_person_and_no_profile_is_blamed_or_lost(
    browser, postbox, instagram
):
    instagram.replies = {f"/{handle}/": reply for handle, (reply, _) in WALLS.items()} | {
        "/accounts/login/": html(text="Page not found? <input type=password>"),
        "/challenge/": html(text="Confirm that it is you"),
        "/graphql/throttled": Reply(status=429),
        "/graphql/login": data({"message": "Please wait", "require_login": True}, status=401),
    }
    postbox.track(*WALLS)

    def ended():
        return [job for job in map(postbox.job, WALLS) if job.finished_at]

    for count in range(1, len(WALLS) + 1):
        browser.press("Start")
        browser.until(lambda count=count: len(ended()) >= count and browser.badge() == "!")
        newest = max(ended(), key=lambda job: job.finished_at)
        assert newest.error_code == "rate_limited"
        assert WALLS[newest.handle][1] in newest.error_message
        assert newest.error_message in browser.page.locator("#status").inner_text()
        browser.wait(0.5)
        assert sum(postbox.job(handle).attempts for handle in WALLS) == count

    instagram.replies = {f"/{handle}/": pages.profile(handle, 555) for handle in WALLS}
    postbox.output("social:queue-daily-instagram")
    postbox.db.execute("delete from collector_jobs where handle <> all(%s)", [list(WALLS)])
    browser.press("Start")
    browser.see("Waiting for work")
    followers = postbox.followers()
    assert [followers.get(handle) for handle in WALLS] == [555] * len(WALLS)


def test_a_job_for_any_other_address_opens_nothing(browser, postbox, instagram):
    addresses = {
        "other_site": f"{postbox.url}/other_site/",
        "other_page": "https://www.instagram.com/accounts/logout/",
    }
    postbox.track(*addresses)
    for handle, address in addresses.items():
        postbox.db.execute(
            "update collector_jobs set payload = payload::jsonb"
            " || jsonb_build_object('input_url', %s::text) where handle = %s",
            [address, handle],
        )
    browser.press("Start")
    browser.see("Waiting for work")

    assert [postbox.job(handle).error_code for handle in addresses] == ["invalid_url"] * 2
    assert instagram.opened == []
    browser.see("0 of 500")


def test_the_persons_own_instagram_tabs_are_not_watched(browser, instagram):
    instagram.replies["/friend/"] = pages.profile("friend")
    is_watched = "'postboxReplies' in window"
    own, marked = browser.context.new_page(), browser.context.new_page()
    own.goto("https://www.instagram.com/friend/")
    marked.goto("https://www.instagram.com/friend/#postbox")
    assert (own.evaluate(is_watched), marked.evaluate(is_watched)) == (False, True)
