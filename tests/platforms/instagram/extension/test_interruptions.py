"""Whatever interrupts the work, no result is lost or doubled."""

from itertools import pairwise

import pytest

from tests.platforms.instagram.extension import pages

pytestmark = pytest.mark.browser


@pytest.fixture
def handle(request, postbox, instagram):
    """A profile that waits to be read."""
    name = f"profile{pages.id_of(request.node.name)}"
    instagram.replies[f"/{name}/"] = pages.profile(name, 1234)
    postbox.track(name)
    return name


@pytest.fixture
def in_mid_page(browser, instagram, handle):
    """The profile's tab is open and loading. A second visit would get the whole page."""
    path = f"/{handle}/"
    whole, instagram.replies[path] = instagram.replies[path], pages.html(endless=True)
    browser.press("Start")
    browser.until(browser.instagram_tabs)
    instagram.replies[path] = whole


@pytest.fixture
def unsent(browser, road, handle):
    """The profile is read, and Postbox is out of reach."""
    road.faults["complete"] = road.DOWN
    browser.press("Start")
    browser.see("Cannot reach Postbox")
    browser.see("One report is kept")


@pytest.fixture
def stored_once(browser, postbox, road, handle):
    def check():
        browser.see("1,234 followers")
        assert postbox.followers()[handle] == 1234
        assert [call.status for call in road.calls_to("complete")].count(200) == 1
        assert browser.page.get_by_role("row").filter(has_text="followers").count() == 1

    return check


def test_a_killed_service_worker_comes_back_by_itself(
    browser, postbox, instagram, handle, in_mid_page, stored_once
):
    browser.kill_service_worker()
    stored_once()
    assert postbox.job(handle).attempts == 1
    assert len(instagram.opened) == 2
    assert browser.instagram_tabs() == []
    browser.see("2 of 500")


def test_a_restart_in_mid_page_takes_up_the_same_job(
    browser, postbox, handle, in_mid_page, stored_once
):
    browser.close()
    browser.open()
    stored_once()
    assert postbox.job(handle).attempts == 1


def test_a_closed_tab_gives_its_job_back(browser, postbox, handle, in_mid_page):
    browser.page.evaluate("(id) => chrome.tabs.remove(id)", browser.instagram_tabs()[0]["id"])
    browser.see("The tab was closed")
    assert (postbox.job(handle).status, postbox.job(handle).error_code) == ("queued", "tab_closed")
    browser.see("Waiting for work")


def test_a_result_outlasts_a_dead_server_a_killed_worker_and_a_restart(
    browser, instagram, road, unsent, stored_once
):
    browser.kill_service_worker()
    browser.close()
    road.faults.clear()
    browser.open()
    stored_once()
    assert len(instagram.opened) == 1


def test_a_result_whose_reply_was_lost_is_not_stored_again(browser, instagram, road, stored_once):
    road.faults["complete"] = road.REPLY_LOST
    browser.press("Start")
    browser.see("Cannot reach Postbox")
    road.faults.clear()
    stored_once()
    assert road.calls_to("complete")[-1].status == 409
    assert len(instagram.opened) == 1


def test_a_result_that_outlived_its_lease_serves_the_next_lease(
    postbox, instagram, road, handle, unsent, stored_once
):
    postbox.db.execute("update collector_jobs set lease_expires_at = now() - interval '1 second'")
    road.faults.clear()
    stored_once()
    assert [call.status for call in road.calls_to("complete")][-2:] == [409, 200]
    assert (postbox.job(handle).attempts, len(instagram.opened)) == (2, 1)


def test_a_401_stops_it_and_a_new_token_hands_in_the_kept_result(
    browser, postbox, instagram, road, collector_name, token, unsent, stored_once
):
    postbox.output("tokens:revoke", token.partition("|")[0])
    road.faults.clear()
    browser.see("This token has been revoked")
    browser.until(lambda: browser.badge() == "!")

    browser.enter(road.url, postbox.output("collector:token", collector_name))
    browser.press("Start")
    stored_once()
    assert [call.status for call in road.calls].count(401) == 1
    assert len(instagram.opened) == 1


def test_a_503_is_waited_out_for_as_long_as_it_asks(browser, road, stored_once):
    road.faults["complete"] = road.BUSY
    browser.press("Start")
    browser.see("Postbox asked to wait")
    road.faults.clear()
    stored_once()
    times = [call.at for call in road.calls_to("complete")]
    assert min(later - earlier for earlier, later in pairwise(times)) >= road.BUSY_SECONDS


def test_a_429_is_obeyed_whatever_its_person_presses(
    browser, postbox, instagram, road, collector_name, handle
):
    postbox.output("collectors:pause", collector_name)
    browser.press("Start")
    browser.see("Postbox asked to wait")
    browser.press("Pause")
    browser.press("Test connection")
    browser.until(lambda: len(road.calls_to("stats")) == 2)
    browser.see("Connected")
    browser.press("Start")
    browser.see("Postbox asked to wait")
    browser.wait(1)

    [lease] = road.calls_to("lease")
    assert lease.status == 429
    assert browser.stored("wait")["until"] / 1000 >= lease.at + 900
    assert instagram.opened == []
