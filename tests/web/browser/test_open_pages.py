"""A page that stays open."""

import pytest

from tests.support.live import Live
from tests.support.processes import eventually
from tests.support.youtube import read_today

pytestmark = pytest.mark.browser


def signed_in(new_page, live, **options):
    page = new_page(**options)
    page.goto(f"{live.url}/admin/sign-in#token={live.admin_token}")
    page.get_by_role("heading", name="Overview").wait_for()
    return page


def test_a_page_says_when_the_server_is_gone_and_when_it_is_back(tmp_path, new_page):
    live = Live(tmp_path, ADMIN_REFRESH_SECONDS="1")
    with live.serving():
        page = signed_in(new_page, live)
        page.locator("#heartbeats time", has_text="ago").or_(
            page.get_by_text("just now")
        ).first.wait_for()
    page.get_by_text("Postbox is not answering").wait_for()
    assert all(text.endswith("UTC") for text in page.locator("time").all_text_contents())
    assert "grayscale" in page.evaluate("getComputedStyle(document.querySelector('main')).filter")
    with live.serving("--port", live.url.rsplit(":", 1)[1]):
        page.get_by_text("Postbox is not answering").wait_for(state="detached")
        assert page.evaluate("getComputedStyle(document.querySelector('main')).filter") == "none"


def test_the_next_page_opens_at_its_table(tmp_path, new_page):
    live = Live(tmp_path)
    link = f"youtube.com/channel/{live.youtube.world.add_channel(25).id}"
    with live.serving("--no-schedule"):
        live.call("POST", "/api/admin/imports", json={"text": link, "sync_videos": True})
        eventually(lambda: len(read_today(live.rt)) == 25)
        page = signed_in(new_page, live, viewport={"width": 1200, "height": 500})
        page.goto(f"{live.url}/admin/social-profiles/1")
        page.get_by_role("link", name="Next page").click()
        page.get_by_role("link", name="First page").wait_for()
        page.wait_for_load_state()
        assert page.evaluate("scrollY") > 0
        assert -1 <= page.locator("#videos").bounding_box()["y"] < 100
