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


@pytest.mark.parametrize(("width", "scheme"), [(1360, "light"), (375, "dark")])
def test_an_admin_makes_a_shortlist_and_changes_it(new_page, tmp_path, width, scheme):
    def look(name):
        if folder := os.environ.get("SCREENSHOTS"):
            page.screenshot(path=Path(folder, f"shortlist-{name}-{width}.png"))
        assert page.evaluate("() => document.documentElement.scrollWidth <= innerWidth"), name

    with running_demo(tmp_path) as demo:
        largest = demo.rows("/api/v1/profiles?sort=-followers_count&state=tracked")[:8]
        lines = [f'{each["url"]},Beauty,"{n},500"' for n, each in enumerate(largest, 1)]
        sheet = {"text": "\n".join(["Link,Niche,Fee", *lines]), "workspace": "Acme"}
        demo.http.post(f"{demo.url}/api/admin/imports", json=sheet)
        page = new_page(viewport={"width": width, "height": 900}, color_scheme=scheme)
        page.goto(demo.admin_link)
        page.wait_for_url("**/admin")
        page.goto(f"{demo.url}/admin/social-profiles?workspace=acme&sort=-field.Fee")
        look("list")
        page.get_by_text("Figures, country and fields").click()
        page.get_by_label("Fee from").fill("6000")
        page.get_by_role("button", name="Apply").click()
        page.wait_for_url("**?workspace=Acme&sort=-field.Fee&min_field.Fee=6000")
        page.get_by_label("Tick every row").check()
        assert page.locator("[name=ids]:checked").count() == 3
        page.get_by_label("Change several").select_option("set_field")
        look("filtered")
        page.get_by_role("button", name="Ticked rows").click()
        page.locator("select[name=field]").select_option("Niche")
        page.get_by_label("Value").fill("Luxury")
        page.get_by_role("button", name="Continue").click()
        page.get_by_text("Would set Niche").wait_for()
        look("question")
        page.get_by_role("button", name="Confirm").click()
        page.get_by_text("Set Niche for the creators of 3 profiles in Acme.", exact=True).wait_for()
        assert page.get_by_role("cell", name="Luxury").count() == 3
