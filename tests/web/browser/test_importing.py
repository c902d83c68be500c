import os

import pytest

from tests.support.lists import workbook
from tests.support.processes import Installation

pytestmark = pytest.mark.browser

HEADINGS = ["name", "instagram name", "YouTube", "Client", "Fee"]
ROWS = [["uma.k", "Uma", "@umatv", "Acme", 900], ["vic_r", "Vic Reed", "TBD", "Acme", 1200.5]]


def upload(page, **sheets):
    file = {"name": "roster.xlsx", "mimeType": "application/zip", "buffer": workbook(**sheets)}
    page.get_by_label("Or choose a file").set_input_files(file)


def photograph(page, name):
    if folder := os.environ.get("SCREENSHOTS"):
        for width in (390, 1280):
            page.set_viewport_size({"width": width, "height": 900})
            page.screenshot(path=f"{folder}/import-{name}-{width}.png", full_page=True)


def test_an_unclear_workbook_is_settled_in_the_preview_and_later_synced(tmp_path, new_page):
    from playwright.sync_api import expect  # `make test` does not install it.

    site, page = Installation(tmp_path), new_page()
    with site.serving("--no-schedule") as server:
        page.goto(f"{server.url}/admin/imports")
        page.get_by_label("Admin or read token").fill(site.output("admin:token", "Admin").strip())
        page.keyboard.press("Enter")
        upload(page, Cover=[["Spring roster"]], Roster=[HEADINGS, *ROWS])
        page.get_by_role("button", name="Import", exact=True).click()
        preview = page.locator("#preview")
        preview.locator("[name=sheet]").select_option("Roster")
        expect(preview).to_contain_text("looks more like handles")
        photograph(page, "unclear")
        page.get_by_label("Take name as").select_option(label="Instagram accounts")
        expect(preview).to_contain_text("3 queued")
        page.get_by_label("Take Client as").select_option(label="The workspace")
        expect(preview).to_contain_text("The workspace Acme is new")
        photograph(page, "preview")
        page.get_by_role("button", name="Import as shown").click()
        expect(page.locator("main")).to_contain_text('D "Client" = the workspace')
        photograph(page, "run")

        page.goto(f"{server.url}/admin/imports")
        upload(page, Roster=[["Instagram", "YouTube", "Workspace"], ["uma.k", "@umatv", "Acme"]])
        page.get_by_label("Take out whoever").check()
        page.get_by_role("button", name="Import", exact=True).click()
        expect(preview).to_contain_text("instagram.com/vic_r")
        photograph(page, "sync")
        assert "vic_r" in site.output("roster:export")
        page.get_by_role("button", name="Import, and take these out").click()
        expect(page.locator("main")).to_contain_text("Taken out: 1 accounts")
        assert "vic_r" not in site.output("roster:export")
