import pytest

from chalicelib.core.database import scalar
from tests.support.collector import Collector, add_jobs
from tests.support.instagram import post


@pytest.fixture
def send(rt):
    """Complete a new job for a handle, and return the result as it was stored."""
    collector = Collector(rt)

    def complete(handle="nasa", **changes):
        add_jobs(rt, handle)
        reply = collector.complete(collector.lease(), **changes)
        assert reply.status == 200, reply
        return reply.json["job"]["result"]

    return complete


def posts(rt, columns="shortcode"):
    return rt.db.execute(f"select {columns} from instagram_posts order by published_at").fetchall()


def engagement(rt):
    query = "select e.* from social_profiles, profile_engagement(platform, id) e"
    return rt.db.execute(query).fetchone()


def test_a_post_keeps_its_newest_counts_and_the_views_that_a_reader_last_saw(rt, send, clock):
    first, reel = clock(), post(clock(), 3, kind="reel", view_count=900)
    assert send(posts=[reel])["posts_stored"] == 1
    clock.advance(days=1)
    send(posts=[reel | {"like_count": None, "comment_count": 12, "view_count": None}])
    columns = "like_count, comment_count, read_at, view_count, views_read_at"
    assert posts(rt, columns) == [(None, 12, clock(), 900, first)]


@pytest.mark.parametrize(
    "flaw",
    [
        {"shortcode": "../x"},
        {"shortcode": None},
        {"published_at": "yesterday"},
        {"published_at": "2027-03-01T10:00:00"},
        {"published_at": 0},
        {"published_at": "2099-01-01T00:00:00Z"},
        {"kind": "story"},
        {"like_count": -1},
        {"like_count": True},
        {"like_count": "1.2K"},
        {"view_count": 2**63},
        {"caption": "a\0b"},
    ],
)
def test_a_malformed_post_is_counted_and_never_costs_the_reading(rt, send, clock, flaw):
    result = send(posts=[post(clock(), 1) | flaw, post(clock(), 2), "text", None])
    assert (result["posts_stored"], result["posts_skipped"]) == (1, 3)
    assert posts(rt) == [("Post-48",)]
    assert scalar(rt.db, "select followers_count from social_profile_daily_metrics") == 15420


@pytest.mark.parametrize(
    "time", ["2027-03-02T09:59:00+23:59", "2027-03-01T10:00:00+0000", 1803895200]
)
def test_a_time_may_be_in_any_zone_or_in_seconds(rt, send, clock, time):
    send(posts=[post(clock(), 1, published_at=time)])
    assert posts(rt, "published_at::text") == [("2027-03-01 10:00:00+00",)]


@pytest.mark.parametrize("sent", ["none", 12, {"edges": []}])
def test_posts_that_are_no_list_are_skipped(send, sent):
    assert send(posts=sent)["posts_skipped"] == 1


def test_a_post_that_a_later_reading_passes_over_is_marked_removed(rt, send, clock):
    def removed_after(sent, **changes):
        clock.advance(hours=1)
        send(posts=sent, **changes)
        return [code for code, removed in posts(rt, "shortcode, removed_at") if removed]

    newest = [post(clock(), days) for days in range(1, 9)]
    pinned = post(clock(), 300)
    assert removed_after([*newest, post(clock(), 100), pinned]) == []
    assert removed_after([pinned, *newest[1:], "malformed"]) == []
    assert removed_after([]) == []
    assert removed_after([pinned, *newest[1:]]) == ["Post-24"]
    assert removed_after(newest) == []
    assert len(removed_after([], post_count=0)) == 10 and engagement(rt) is None


def test_a_post_sent_twice_is_stored_once(rt, send, clock):
    send(posts=[post(clock(), 1)] * 2)
    assert len(posts(rt)) == 1


def test_a_private_profiles_posts_are_not_stored(rt, send, clock):
    assert send(is_private=True, posts=[post(clock(), 1)])["posts_skipped"] == 1
    assert posts(rt) == []


def test_a_result_without_the_new_fields_changes_none_of_them(rt, send, clock):
    details = {"biography": "Space", "category": "Science"}
    send(external_id=528817151, profile_data=details, posts=[post(clock(), 1)])
    assert not {"posts_stored", "external_id"} & send().keys()
    stored = rt.db.execute("select external_id, biography, category from social_profiles")
    assert stored.fetchall() == [("528817151", "Space", "Science")] and len(posts(rt)) == 1


@pytest.mark.parametrize("sent", ["", "abc", -5, 1.5, True, ["1"]])
def test_an_id_that_is_no_number_is_left_out(rt, send, sent):
    send(external_id=sent)
    assert scalar(rt.db, "select external_id from social_profiles") is None


def test_engagement_is_the_median_of_the_newest_twelve_settled_posts(rt, send, clock):
    too_young = post(clock(), 1.9, like_count=0)
    hidden_likes = post(clock(), 2.5, like_count=None, kind="reel", view_count=1)
    twelve = [
        post(clock(), 2 + n, like_count=100 * n, comment_count=50, kind="reel", view_count=1000 * n)
        for n in range(12)
    ]
    too_old = [post(clock(), 30 + n, like_count=10**6) for n in range(9)]
    twelve[0]["kind"] = "image"
    send(followers_count=20_000, posts=[*too_old, too_young, hidden_likes, *twelve])
    assert engagement(rt) == (3.0, 6000)
    clock.advance(days=5)  # A post does not settle without being read again.
    send(followers_count=24_000)
    assert engagement(rt) == (2.5, 6000)


def test_engagement_is_unknown_under_three_posts_or_without_followers(rt, send, clock):
    three = [post(clock(), days) for days in (3, 4, 5)]
    send(followers_count=50, posts=three[:2])
    assert engagement(rt) is None
    send(followers_count=0, posts=three)
    assert engagement(rt) == (None, None)
