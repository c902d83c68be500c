"""An admin's way through a roster."""

import os
from pathlib import Path

import pytest

from tests.support.demo import running_demo

pytestmark = pytest.mark.browser


@pytest.mark.parametrize("width", [1360, 375])
def test_an_admin_edits_shares_and_deletes_a_roster(new_page, tmp_path, width):
    def look(name):
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"roster-{name}-{width}.png"), full_page=True)
        assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth"), name

    def save(label, value, button="Save"):
        form = page.locator("form", has=page.get_by_label(label))
        form.get_by_label(label).fill(value)
        form.get_by_role("button", name=button).click()

    with running_demo(tmp_path) as demo:
        ann, tube = (
            demo.rows(f"/api/v1/profiles?platform={platform}&state=tracked")[0]
            for platform in ("instagram", "youtube")
        )
        sheet = (
            "Creator,Instagram,YouTube,Manager,Fee,Signed\n"
            f"Ann Größe,{ann['url']},{tube['url']},Kim,1200.50,2026-05-01\n"
        )
        demo.http.post(f"{demo.url}/api/admin/imports", json={"text": sheet, "workspace": "Acme"})
        page = new_page(viewport={"width": width, "height": 800})
        page.goto(demo.admin_link)
        page.wait_for_url("**/admin")
        page.goto(f"{demo.url}/admin/creators?workspace=Acme")
        look("list")
        page.get_by_role("link", name="Ann Größe").click()
        page.get_by_label("Fee").fill("1500")
        save("Manager", "")
        page.get_by_text("Saved Fee, Manager.").wait_for()
        look("creator")
        (creator,) = demo.rows("/api/v1/creators?workspace=Acme")
        assert creator["fields"] == {"Fee": 1500, "Signed": "2026-05-01"}

        page.get_by_role("link", name="Add or share fields").click()
        page.get_by_role("button", name="Share").first.click()
        page.get_by_text("Read tokens see it.").wait_for()
        save("New name", "Apex", "Rename")
        page.get_by_role("heading", name="Apex").wait_for()
        look("workspace")
        workspace_page = page.url

        page.goto(f"{demo.url}/admin/social-profiles/{ann['id']}")
        page.locator(".setting", has_text="Apex").get_by_role("button", name="Read daily").click()
        page.get_by_role("button", name="End daily readings").wait_for()
        look("profile")

        page.goto(workspace_page)
        save("Type its name", "Apex", "Delete the workspace")
        page.wait_for_url("**/admin/workspaces")
        assert "Apex" not in [each["name"] for each in demo.rows("/api/v1/workspaces")]
