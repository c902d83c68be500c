"""Forms act once and keep their input, and long names stay inside their tables."""

import os
import re
from pathlib import Path

import pytest

from tests.support.collector import JOBS
from tests.support.demo import running_demo
from tests.web.browser.test_demo_pages import LOOKS, pages_of

pytestmark = pytest.mark.browser

LONG_NAME = "Marketing_Department_Second_Floor_Window_Desk_Chrome_2027"

_BUTTONS = """() => [...document.querySelectorAll("main form[method=post] button")].map((button) =>
    button.checkVisibility() ? [button.form.getAttribute("action"), button.textContent] : null)"""

_FILL_IN = """(button) => button.form.querySelectorAll(":is(input, textarea):invalid").forEach(
    (field) => (field.value =
        {number: "1", date: "2026-01-01", url: "https://127.0.0.1:9/"}[field.type] ?? "typed"))"""

# The two rosters have a column for each field, so they are meant to scroll inside their cards.
_OVERFLOWING = """() => [...document.querySelectorAll("html, .scroll")]
    .filter((box) => !box.closest("#profiles, #roster"))
    .filter((box) => box.scrollWidth > box.clientWidth + 1).map((box) => box.closest("[id]")?.id)"""


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with running_demo(tmp_path_factory.mktemp("demo")) as running:
        # The demo's collectors would empty the queue under the tests.
        for collector in running.rows("/api/admin/collectors"):
            change(running, f"/collectors/{collector['id']}/pause")
        change(running, "/imports", text="\n".join(f"instagram.com/waits{n}" for n in range(12)))
        yield running


def change(demo, path, **body):
    reply = demo.http.post(f"{demo.url}/api/admin{path}", json=body)
    assert reply.ok, reply.text
    return reply.json()


def signed_in(demo, new_page, **options):
    page = new_page(**options)
    page.goto(demo.admin_link)
    page.wait_for_url("**/admin")
    return page


def posts_of(page):
    posts = []
    page.on("request", lambda sent: sent.method == "POST" and posts.append(sent.url))
    return posts


def middle_of(button):
    button.evaluate("(button) => button.scrollIntoView({block: 'center'})")
    box = button.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def await_answer(page):
    page.locator("form[aria-busy]").wait_for(state="detached")


@pytest.mark.parametrize("look", ["light", "phone"])
def test_a_long_name_does_not_push_a_table_out_of_its_card(demo, new_page, look):
    page, handle = signed_in(demo, new_page, **LOOKS[look]), f"{look:w<30}"
    token = change(demo, "/tokens", name=LONG_NAME, ability="collector")["token"]
    change(demo, "/tokens", name=LONG_NAME, ability="read")
    change(demo, "/imports", text=f"instagram.com/{handle}", workspace=LONG_NAME)
    bearer = {"Authorization": f"Bearer {token}"}
    leased = demo.http.post(f"{demo.url}{JOBS}/lease", json={"source": "instagram"}, headers=bearer)
    job = leased.json()["job"]["id"]
    failure = {"error_code": "not_found", "error_message": LONG_NAME}
    assert demo.http.post(f"{demo.url}{JOBS}/{job}/fail", json=failure, headers=bearer).ok
    collector = demo.http.get(f"{demo.url}/api/admin/jobs/{job}").json()["collector_id"]
    own = (f"/admin/queue/{job}", f"/admin/queue?status=finished&collector={collector}")
    overflowing = {}
    for path in (*pages_of(demo), *own):
        page.goto(demo.url + path)
        if LONG_NAME in page.content():
            overflowing[path] = page.evaluate(_OVERFLOWING)
            if folder := os.environ.get("SCREENSHOTS"):
                name = re.sub(r"\W+", "-", f"long {look} {path}")[:50]
                page.screenshot(path=Path(folder, f"{name}.png"), full_page=True)
    assert len(overflowing) > 5
    assert {path: boxes for path, boxes in overflowing.items() if boxes} == {}


def test_a_phone_shows_a_dead_tasks_subject_and_time_and_keeps_its_buttons_apart(demo, new_page):
    page = signed_in(demo, new_page, **LOOKS["phone"])
    page.goto(f"{demo.url}/admin/dead-tasks")
    row = page.locator("tbody tr").first
    assert demo.rows("/api/admin/dead-tasks")[0]["subjects"][0] in row.inner_text()
    assert row.locator("time:visible").count() == 1
    retry, discard = (button.bounding_box() for button in row.get_by_role("button").all())
    assert discard["y"] - retry["y"] - retry["height"] >= 12


def test_a_form_sent_after_the_sign_in_ended_comes_back_filled_in(demo, new_page):
    page = signed_in(demo, new_page)
    page.goto(f"{demo.url}/admin/imports")
    page.get_by_label("Paste links").fill("instagram.com/kept")
    page.context.clear_cookies()
    page.get_by_role("button", name="Import", exact=True).click()
    page.get_by_text("nothing was changed").wait_for()
    for token in ("mistyped", demo.http.headers["Authorization"].removeprefix("Bearer ")):
        page.get_by_label("Admin or read token").fill(token)
        with page.expect_navigation():
            page.keyboard.press("Enter")
    assert page.get_by_label("Paste links").input_value() == "instagram.com/kept"
    page.reload()
    assert page.evaluate("sessionStorage.length") == 0


def test_enter_pressed_twice_acts_once(demo, new_page):
    page = signed_in(demo, new_page)
    page.clock.install(time=0)
    page.goto(f"{demo.url}/admin/social-profiles/4")
    page.clock.pause_at(3600)
    posts = posts_of(page)
    page.get_by_role("button", name="Stop tracking").press("Enter")
    await_answer(page)
    page.keyboard.press("Enter")
    assert len(posts) == 1
    page.clock.run_for(600)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Stop tracking").wait_for()
    assert len(posts) == 2


def test_a_double_click_on_any_action_button_acts_once(demo, new_page):
    page = signed_in(demo, new_page)
    change(demo, f"/jobs/{demo.rows('/api/admin/jobs')[-1]['id']}/cancel")
    # The page's clock stands still, so a slow machine cannot make two clicks of a double one.
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    posts, pressed = posts_of(page), {}

    def press_next(path):
        page.goto(demo.url + path)
        kinds = [
            found and (re.sub(r"/[^/]*\d[^/]*", "", found[0]), found[1])
            for found in page.evaluate(_BUTTONS)
        ]
        new = [place for place, kind in enumerate(kinds) if kind and kind not in pressed]
        if not new:
            return False
        # A row's buttons come before those that would empty the table.
        place = min(new, key=lambda each: " all " in kinds[each][1])
        button = page.locator("main form[method=post] button").nth(place)
        button.evaluate(_FILL_IN)
        spot = middle_of(button)
        posts.clear()
        page.mouse.click(*spot)
        page.wait_for_timeout(150)
        page.mouse.click(*spot)
        await_answer(page)
        page.mouse.click(*spot)  # As it lands when the server is quicker than the finger.
        await_answer(page)
        pressed[kinds[place]] = len(posts)
        return True

    first = ("/admin/queue", "/admin/queue?status=cancelled")
    for path in (*first, *reversed(pages_of(demo))):
        # This page's Revoke would end the session.
        while "api-management/1000001" not in path and press_next(path):
            pass
    assert {kind: count for kind, count in pressed.items() if count != 1} == {}
    labels = {label for _, label in pressed}
    assert labels >= {"Boost", "Cancel", "Retry", "Pause", "Reinstate", "Revoke", "Block", "Run"}
