"""The API reader is doubted, and gives second opinions, like any collector."""

from chalicelib.core.database import scalar
from tests.support import doubts
from tests.support.collector import Collector, add_jobs
from tests.support.doubts import history, set_aside


def show(meta, handle, followers):
    account = {"id": "178411", "ig_id": 11, "username": handle, "followers_count": followers}
    meta.accounts[handle] = account | {"follows_count": 5, "media_count": 0}


def test_alone_it_confirms_a_jump_on_the_next_day(rt, clock, started, read):
    for followers, expected in ((10_000, [10_000]), (90_000, [10_000]), (91_000, None)):
        show(started, "nasa", followers)
        add_jobs(rt, "nasa")
        read()
        assert history(rt, "nasa") == (expected or [10_000, 90_000, 91_000])
        clock.advance(days=1)


def test_it_refutes_a_browsers_zero(rt, clock, started, read):
    browser = Collector(rt)
    doubts.read(rt, browser, "nasa", 10_000)
    clock.advance(days=1)
    doubts.read(rt, browser, "nasa", 0)
    show(started, "nasa", 10_050)
    read()
    assert history(rt, "nasa") == [10_000, 10_050] and set_aside(rt) == [("rejected", "zero")]


def test_a_browser_confirms_its_own_jump_where_the_api_cannot_see(rt, clock, started, read):
    browser = Collector(rt)
    doubts.read(rt, browser, "personal_one", 10_000)
    clock.advance(days=1)
    read()
    doubts.read(rt, browser, "personal_one", 90_000)
    read()
    assert browser.lease() is None
    clock.advance(days=1)
    read()
    doubts.answer(browser, "personal_one", 91_000)
    assert history(rt, "personal_one") == [10_000, 90_000, 91_000]


def test_a_rename_that_it_sees_is_confirmed_by_a_browser(rt, clock, started, read):
    browser = Collector(rt)
    doubts.read(rt, browser, "old", 10_000, external_id="11")
    clock.advance(days=1)
    show(started, "new", 10_001)
    add_jobs(rt, "new")
    read()
    doubts.answer(browser, "new", 10_002, external_id="11")
    assert scalar(rt.db, "select array_agg(handle) from social_profiles") == ["new"]
    assert history(rt, "new") == [10_000, 10_002]
