"""Walks through the demo. With SCREENSHOTS set to a folder, it leaves a picture of every page."""

import os
import re
from pathlib import Path

import pytest

from chalicelib.web.application import ROUTES
from tests.support.demo import running_demo

pytestmark = pytest.mark.browser

LOOKS = {
    "light": {"viewport": {"width": 1360, "height": 860}},
    "dark": {"viewport": {"width": 1360, "height": 860}, "color_scheme": "dark"},
    "phone": {"viewport": {"width": 375, "height": 740}},
}

_UNLABELLED = """() => [...document.querySelectorAll("input:not([type=hidden]), select, textarea")]
    .filter((field) => !field.labels.length && !field.ariaLabel).length"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with running_demo(tmp_path_factory.mktemp("demo")) as running:
        yield running


def pages_of(demo):
    channel = demo.rows("/api/v1/profiles?state=pro")[0]["id"]
    video = demo.rows("/api/v1/content?order=outlier&platform=youtube")[0]["content_id"]
    job = demo.rows("/api/admin/jobs?status=finished")[-1]["id"]
    demo.http.post(f"{demo.url}/api/admin/command-requests", json={"command": "collectors:list"})
    plain = [r.path for r in ROUTES if r.function.startswith("web.browser.") and "{" not in r.path]
    details = (
        *("social-profiles/4", f"social-profiles/{channel}", "api-management/1000001", "imports/1"),
        *(f"queue/{job}", "queue?status=finished", "commands/youtube:calculate-video-scores"),
        *("command-requests/1", "compare?ids=1,2,3,4&scale=percent", "sign-in", "imports/999"),
        "workspaces/1",
        *("report?workspace=Food+and+travel", "events?workspace=Prospects"),
        "compare?ids=1,2,3,4&scale=count",
        *("content?order=outlier", f"videos/{video}"),
        "leaderboards?metric=followers_growth_7d_percent",
    )
    return [*plain, *(f"/admin/{path}" for path in details)]


@pytest.mark.parametrize("look", LOOKS)
def test_every_page_has_content_that_fits_the_window(demo, new_page, look):
    page = new_page(**LOOKS[look])
    page.goto(demo.admin_link)
    page.wait_for_url("**/admin")
    too_wide = []
    for path in pages_of(demo):
        page.goto(demo.url + path)
        if folder := os.environ.get("SCREENSHOTS"):
            name = re.sub(r"\W+", "-", f"{look} {path}")[:40]
            page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)
        assert page.evaluate(_UNLABELLED) == 0, path
        assert page.locator("td, input, pre, .problem, .empty, .chart").count(), path
        if page.evaluate("() => document.documentElement.scrollWidth > innerWidth"):
            too_wide.append(path)
    assert too_wide == []


def test_a_reader_on_a_phone_finds_its_way_by_the_menu(demo, new_page):
    page = new_page(**LOOKS["phone"])
    page.goto(demo.reader_link)
    page.get_by_text("Rising on Instagram").wait_for()
    page.get_by_role("button", name="Menu").click()
    assert page.get_by_role("link", name="Queue and logs").count() == 0
    page.get_by_role("link", name="Compare").click()
    for chosen in range(1, 5):
        page.get_by_role("link", name="Add", exact=True).first.click()
        page.locator(f"g.series{chosen}").wait_for()
    assert page.get_by_role("link", name="Add", exact=True).count() == 0
