from datetime import UTC, datetime, timedelta

import pytest

from tests.web.browser.test_flows import follow, page, press, see, sign_in, site  # noqa: F401

pytestmark = pytest.mark.browser


def import_history(site, handle, *counts):  # noqa: F811
    today = datetime.now(UTC).date()
    rows = [
        f"instagram.com/{handle},{today - timedelta(days=len(counts) - place)},{count}"
        for place, count in enumerate(counts)
    ]
    site.output("metrics:import", "-", input="\n".join(["url,date,followers_count", *rows]))


def test_a_held_reading_is_accepted_voided_and_restored(site, page):  # noqa: F811
    import_history(site, "spiky", 309_000, 0, 309_100, 3_091_000, 309_200)
    follow(page, "Held readings")
    see(page, "stand alone")
    press(page.get_by_role("row").filter(has_text="3,091,000"), "Accept")
    see(page, "Accepted the reading")
    follow(page, "@spiky")
    follow(page, "Stored readings")
    see(page, "Would void 4")
    press(page, "Void 4 readings")
    see(page, "No stored reading matches")
    follow(page, "Voided readings")
    see(page, "Would restore")
    press(page, "Restore 4 readings")
    see(page, "Restored 4 readings")


def test_open_pages_drop_an_erased_creator(site, page, new_page):  # noqa: F811
    import_history(site, "jane", 87_650, 87_654)
    follow(page, "Profiles")
    follow(page, "@jane")
    see(page, "87,654")
    watching = []
    for command in ("admin:token", "read:token"):
        other = new_page()
        other.goto(f"{site.url}/admin/sign-in#token={site.output(command, 'Other').strip()}")
        see(other, "Sign out")
        other.goto(page.url)
        see(other, "87,654")
        watching.append(other)
    page.get_by_label("to confirm").fill("jane")
    press(page, "Erase")
    for other in watching:
        other.get_by_text("87,654").first.wait_for(state="detached")
    see(watching[0], "This profile was erased")
    see(watching[1], "There is no such profile")
    press(page, "Lift the bar")
    see(page, "It can be imported again")
