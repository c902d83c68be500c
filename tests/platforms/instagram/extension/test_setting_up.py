"""The set-up page, and the limits that it sets."""

import os
from itertools import pairwise
from pathlib import Path

import pytest

from tests.platforms.instagram.extension import pages

pytestmark = pytest.mark.browser


def keep_screenshots(browser, name):
    if folder := os.environ.get("SCREENSHOTS"):
        for scheme in ("light", "dark"):
            browser.page.emulate_media(color_scheme=scheme)
            path = Path(folder) / f"extension-{name}-{scheme}.png"
            browser.page.screenshot(path=path, full_page=True)


def offer(postbox, instagram, *handles):
    instagram.replies = {f"/{handle}/": pages.profile(handle) for handle in handles}
    postbox.track(*handles)


def test_a_new_installation_has_a_guests_pace_that_the_form_can_change(new_browser):
    new_browser.see("Not set up yet")
    assert new_browser.page.get_by_label("Seconds between profiles").input_value() == "60"
    assert new_browser.page.get_by_label("Profiles a day").input_value() == "500"
    keep_screenshots(new_browser, "new")

    new_browser.page.get_by_label("Seconds between profiles").fill("1")
    new_browser.press("Save pace")
    assert new_browser.stored("limits") is None
    new_browser.page.get_by_label("Seconds between profiles").fill("90")
    new_browser.press("Save pace")
    new_browser.see("Saved.")
    assert new_browser.stored("limits") == {"secondsApart": 90, "perDay": 500, "pageSeconds": 30}


def test_the_connection_test_names_what_is_wrong(new_browser, postbox, road, token):
    admin_token = postbox.output("admin:token", "Admin")
    for address, typed_token, message in [
        ("", token, "Enter the address of your Postbox"),
        (road.url, "two words", "Enter a collector token"),
        (road.url.removesuffix(road.PREFIX), token, "No Postbox answers"),
        (road.url, "1|wrong", "Postbox refuses the token: Unauthenticated"),
        (road.url, admin_token, "does not have the ability"),
    ]:
        new_browser.enter(address, typed_token)
        new_browser.press("Test connection")
        new_browser.see(message)
    assert new_browser.stored("connection") is None

    postbox.track("waiting")
    new_browser.enter(f" {road.url}/admin/api-management/ ", f" {token} ")
    new_browser.press("Test connection")
    new_browser.see("Connected and saved. Profiles waiting: 1.")
    assert new_browser.stored("connection") == {"address": road.url, "token": token}
    assert road.calls_to("lease") == []


def test_nothing_starts_until_the_terms_are_accepted(new_browser, postbox, instagram, road, token):
    offer(postbox, instagram, "after_terms")
    new_browser.enter(road.url, token)
    new_browser.press("Start")
    new_browser.see("Before you start")
    assert "forbid automated collection" in new_browser.page.get_by_role("dialog").inner_text()
    keep_screenshots(new_browser, "terms")
    new_browser.press("Accept and start")  # The box is not ticked.
    new_browser.press("Not now")
    new_browser.wait(1)
    assert road.calls_to("lease") == []

    new_browser.start_for_the_first_time()
    new_browser.see("1,000 followers")
    new_browser.see("The next profile is due at")
    new_browser.press("Pause")
    new_browser.press("Start")
    new_browser.see("The next profile is due at")
    assert len(road.calls_to("lease")) == 1


def test_the_pace_and_the_daily_cap_hold_across_a_restart(browser, postbox, instagram, road):
    offer(postbox, instagram, "first", "second", "third", "fourth")
    del instagram.replies["/second/"]
    browser.set_limits(seconds_apart=4, per_day=3)
    browser.press("Start")
    browser.see("Done for today")
    times = [call.at for call in road.calls_to("lease")]
    assert min(later - earlier for earlier, later in pairwise(times)) >= 4
    keep_screenshots(browser, "running")

    browser.close()
    browser.open()
    browser.set_limits(per_day=3)
    browser.see("3 of 3")
    browser.wait(2)
    assert len(instagram.opened) == len(road.calls_to("lease")) == 3

    browser.store(opened=browser.stored("opened") | {"day": "yesterday"})
    browser.press("Pause")
    browser.press("Start")
    browser.see("Waiting for work")
    browser.see("1 of 3")


def test_pause_finishes_the_open_profile_and_opens_no_other(browser, postbox, instagram, road):
    postbox.track("paused_a", "paused_b")
    instagram.replies = {f"/paused_{n}/": pages.html(endless=True) for n in "ab"}
    browser.press("Start")
    [tab] = browser.until(browser.instagram_tabs)
    assert not tab["active"]
    browser.press("Pause")
    browser.page.evaluate("(id) => chrome.tabs.remove(id)", tab["id"])
    browser.see("The tab was closed")
    browser.wait(1)
    assert len(instagram.opened) == len(road.calls_to("lease")) == 1
