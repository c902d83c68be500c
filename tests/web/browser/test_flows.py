import re

import pytest
import requests

from tests.support.collector import JOBS, handle_of, result_for
from tests.support.processes import Installation

pytestmark = pytest.mark.browser


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    installation = Installation(folder, ADMIN_REFRESH_SECONDS="1", EXPORT_INLINE_ROWS="2")
    with installation.serving("--no-schedule") as server:
        installation.url = server.url
        yield installation


def sign_in(page, site, token):
    page.goto(f"{site.url}/admin/api-management")
    page.get_by_label("Admin or read token").fill(token)
    page.keyboard.press("Enter")
    see(page, "Tokens and collectors")
    return page


@pytest.fixture
def page(site, new_page):
    return sign_in(new_page(), site, site.output("admin:token", "Admin").strip())


def see(page, text):
    page.get_by_text(text).locator("visible=true").first.wait_for()


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).first.click()


def follow(page, name):
    page.get_by_role("link", name=name, exact=True).first.click()


def import_links(page, *handles):
    follow(page, "Imports")
    page.get_by_label("Paste links").fill("\n".join(f"instagram.com/{name}" for name in handles))
    press(page, "Import")
    see(page, f"0 of {len(handles)} done")


def test_from_a_new_token_to_a_read_profile(site, page):
    page.get_by_label("Name").fill("Laptop")
    page.get_by_label("Allowed addresses").fill("the office")
    press(page, "Create token")
    see(page, "is not an IP address")
    assert page.get_by_label("Name").input_value() == "Laptop"
    page.get_by_label("Allowed addresses").fill("127.0.0.1")
    press(page, "Create token")
    bearer = {"Authorization": f"Bearer {page.get_by_label('Copy it now').input_value()}"}

    import_links(page, "first", "second")
    follow(page, "Queue and logs")
    press(page.get_by_role("row").filter(has_text="@second"), "Boost")
    see(page, "@second is next")
    page.go_back()
    lease = requests.post(f"{site.url}{JOBS}/lease", json={"source": "instagram"}, headers=bearer)
    job = lease.json()["job"]
    assert handle_of(job) == "second"
    title = "<img src=x onerror=alert(1)>"
    result = {"result": result_for("second", title=title, thumbnail_url=None)}
    requests.post(f"{site.url}{JOBS}/{job['id']}/complete", json=result, headers=bearer)
    see(page, "1 of 2 done")  # Without a reload.

    follow(page, "Profiles")
    page.locator("main input[name=q]").fill("@sec")
    page.keyboard.press("Enter")
    page.wait_for_url("**q=*")
    follow(page, title)
    see(page, "15,420")
    press(page, "Block")
    see(page, "Blocked @second")
    page.get_by_label("to confirm").fill("second")
    press(page, "Erase")
    see(page, "This profile was erased")
    follow(page, "Audit log")
    see(page, "Erase profile")


def test_an_upload_is_previewed_imported_cancelled_and_retried(page):
    follow(page, "Imports")
    text = "Name;Link\r\nA;instagram.com/up1\r\nB;instagram.com/p/post\r\n"
    file = {"name": "list.csv", "mimeType": "text/csv", "buffer": text.encode("utf-16")}
    page.get_by_label("Or choose a file").set_input_files(file)
    press(page, "Preview")
    see(page, "this link names no profile")
    press(page, "Import")
    see(page, "0 of 2 done")
    follow(page, "Queue and logs")
    press(page, "Cancel all matching")
    see(page, "There is no queued job")
    follow(page, "Cancelled")
    press(page, "Retry all matching")
    page.get_by_text(re.compile(r"Queued \d+ jobs? again")).first.wait_for()
    follow(page, "Queued")
    see(page, "@up1")


def test_a_dry_run_shows_its_result(page):
    follow(page, "Commands")
    follow(page, "social:queue-daily-instagram")
    press(page, "Dry run")
    see(page, "Would queue")


def test_a_large_csv_file_is_prepared_and_downloaded(page):
    import_links(page, "csv1", "csv2", "csv3")
    follow(page, "CSV")
    with page.expect_download() as download:
        follow(page, "Download")
    assert download.value.path().read_text().count("csv") == 3


def test_revoking_a_token_signs_its_browser_out(site, page, new_page):
    other = sign_in(new_page(), site, site.output("admin:token", "Leaver").strip())
    press(page.get_by_role("row").filter(has_text="Leaver"), "Revoke")
    other.wait_for_url("**/sign-in*")
    press(page.get_by_role("row").filter(has_text="Leaver"), "Delete")
    see(page, "Deleted the token of Leaver")
    press(page, "Sign out")
    page.wait_for_url("**/sign-in")


@pytest.mark.parametrize("scripts", [True, False])
def test_a_change_needs_only_the_keyboard(site, new_page, scripts):
    page = sign_in(
        new_page(java_script_enabled=scripts), site, site.output("admin:token", "K").strip()
    )
    page.goto(f"{site.url}/admin/imports")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")  # Skips the menu.
    for _ in range(30):
        page.keyboard.press("Tab")
        if page.locator("[name=name]:focus").count():
            break
    page.keyboard.type(f"Typed {scripts}\n")
    see(page, f"Created the workspace Typed {scripts}")
