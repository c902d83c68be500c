import re

import pytest

from chalicelib.actions import erasure, exports
from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from chalicelib.platforms.instagram.api import unseen
from tests.support.admin import Client, add_profile, add_video, all_stored_text
from tests.support.collector import Collector, add_jobs
from tests.support.doubts import answer, read
from tests.support.tasks import drain_tasks

PROFILES = "/api/v1/profiles"


@pytest.fixture
def admin(rt):
    return Client.of(rt)


def tables_with(rt, pattern):
    tables = rt.db.execute("select tablename from pg_tables where schemaname = 'public'").fetchall()
    query = "select exists (select from {} t where t::text ~* %s)"
    return {name for (name,) in tables if scalar(rt.db, query.format(name), [pattern])}


def stored_export(rt, admin):
    rt.settings.export_inline_rows = 1
    return admin.get("/api/v1/readings", format="csv", background="true").json["id"]


def test_only_the_bars_name_an_erased_creator(rt, admin, clock):
    collector, details = Collector(rt), {"title": "Jane Private", "thumbnail_url": None}
    admin.change("/imports", text="instagram.com/jane.old")
    collector.drain(**details, followers_count=87_654_321)
    admin.change("/profiles/1/handle", handle="jane.new")
    collector.fail(collector.lease(), message="No @jane.new on this page")
    clock.advance(hours=1)
    collector.complete(collector.lease(), **details, followers_count=7_654_321)
    assert admin.rows("/api/admin/held-readings")
    admin.change("/command-requests", command="readings:held")
    drain_tasks(rt, "admin")
    assert {"command_requests", "audit_entries", "import_items"} <= tables_with(rt, "jane")

    admin.change("/profiles/1/erase", confirm="jane.new")
    assert tables_with(rt, "jane") == {"social_profiles", "earlier_handles"}
    assert not re.search("Jane Private|7,?654,?321", all_stored_text(rt))
    assert admin.change("/retry-jobs", status="cancelled")["jobs"] == 0
    for handle in ("jane.old", "jane.new"):
        assert "was erased" in admin.post("/api/admin/imports", text=f"instagram.com/{handle}").text
    assert collector.lease() is None


def test_her_details_go_also_where_they_were_sent_for_another_profile(rt, admin):
    jane = add_profile(rt, "jane")
    add_profile(rt, "other", "default", {1: 15_000})
    add_jobs(rt, "other")
    collector, link = Collector(rt), "https://www.instagram.com/jane/"
    collector.complete(collector.lease(), canonical_url=link, title="Jane Private")
    assert admin.rows("/api/admin/held-readings")
    admin.change(f"/profiles/{jane}/erase", confirm="jane")
    assert tables_with(rt, "Jane Private") == set()


def test_similar_names_stay(rt, admin):
    for handle in ("ann", "anna", "ann.b", "joann"):
        admin.change(f"/profiles/{add_profile(rt, handle)}/block", blocked=True)
    admin.change("/profiles/1/erase", confirm="ann")
    outcomes = [entry["outcome"] for entry in admin.rows("/api/admin/audit")][:0:-1]
    assert outcomes == [f"Blocked {name}." for name in ("(erased)", "@anna", "@ann.b", "@joann")]


def test_an_import_that_waits_for_the_profile_ends(rt, admin):
    profile = add_profile(rt, "jane")
    run = admin.change("/imports", text="instagram.com/jane")["id"]
    admin.change(f"/profiles/{profile}/erase", confirm="jane")
    assert scalar(rt.db, "select finished_at from import_runs where id = %s", [run])
    assert tables_with(rt, "jane") == {"social_profiles"}


def test_an_erased_profile_is_listed_only_when_asked_for(rt, admin, command):
    profile = add_profile(rt, "jane", "default", {0: 5})
    admin.change(f"/profiles/{profile}/erase", confirm="jane")
    assert admin.rows(PROFILES) == admin.rows(PROFILES, q="jane") == []
    assert "jane" not in command("profiles:export").out
    assert [row["id"] for row in admin.rows(PROFILES, state="erased")] == [profile]
    admin.sign_in()
    assert "jane" not in admin.get("/admin/social-profiles").text
    assert "Lift the bar" in admin.get(f"/admin/social-profiles/{profile}").text


def test_exports_from_before_an_erasure_are_withdrawn(rt, admin):
    profile = add_profile(rt, "jane", followers={1: 4, 0: 5})
    add_profile(rt, "other", followers={1: 4, 0: 5})
    ready = stored_export(rt, admin)
    drain_tasks(rt, "admin")
    waiting = stored_export(rt, admin)
    assert b"jane" in rt.storage.get(exports.storage_key(ready))
    admin.change(f"/profiles/{profile}/erase", confirm="jane")
    later = stored_export(rt, admin)
    drain_tasks(rt, "admin")
    for export in (ready, waiting):
        assert admin.get(f"/api/v1/exports/{export}").json["state"] == "withdrawn"
        assert "withdrawn" in admin.get(f"/api/v1/exports/{export}/file").json["message"]
        assert rt.storage.get(exports.storage_key(export)) is None
    assert admin.get(f"/api/v1/exports/{later}").json["row_count"] == 2


def test_an_export_that_is_being_written_during_an_erasure_is_deleted(rt, admin, monkeypatch):
    profile = add_profile(rt, "jane", followers={1: 4, 0: 5})
    export, writing = stored_export(rt, admin), rt.storage.writing

    def erase_then_write(*file):
        erasure.erase(rt, profile)
        return writing(*file)

    monkeypatch.setattr(rt.storage, "writing", erase_then_write)
    drain_tasks(rt, "admin")
    assert admin.get(f"/api/v1/exports/{export}").json["state"] == "withdrawn"
    assert rt.storage.get(exports.storage_key(export)) is None


@pytest.mark.parametrize("name", ["@Old", "new", "https://instagram.com/old/"])
def test_a_lifted_bar_frees_every_handle_and_brings_no_data_back(rt, admin, command, name):
    profile, real = add_profile(rt, "old", followers={0: 5}), add_profile(rt, "real")
    admin.change(f"/profiles/{profile}/handle", handle="new")
    assert admin.post(f"/api/admin/profiles/{profile}/lift-bar").status == 409
    admin.change(f"/profiles/{profile}/erase", confirm="new")
    with pytest.raises(PostboxError, match="Not confirmed"):
        command("profiles:lift-bar", profile=name)
    command("profiles:lift-bar", profile=name, yes=True)
    with pytest.raises(PostboxError, match="No erased profile"):
        command("profiles:lift-bar", profile=name, yes=True)
    admin.change(f"/profiles/{real}/handle", handle="new")
    admin.change("/imports", text="instagram.com/old")
    assert admin.rows("/api/v1/readings") == []
    assert sorted(Collector(rt).drain()) == ["new", "old"]


def test_a_channels_bar_is_lifted_by_its_id(rt, admin, command):
    channel = add_profile(rt, "jane", platform="youtube")
    admin.change(f"/profiles/{channel}/erase", confirm="jane")
    command("profiles:lift-bar", profile=f"UC{'jane':_<22}", yes=True)
    assert admin.rows(PROFILES, state="erased") == []


def test_a_creators_name_and_fields_go_with_their_last_account(rt, admin):
    first, second = add_profile(rt, "one"), add_profile(rt, "two")
    sheet = "Name,Instagram,Instagram 2,Fee\nJane Private,instagram.com/one,instagram.com/two,4321"
    admin.change("/imports", text=sheet)
    admin.change(f"/profiles/{first}/erase", confirm="one")
    assert tables_with(rt, "Jane Private") == {"creators"}
    admin.change(f"/profiles/{second}/erase", confirm="two")
    assert tables_with(rt, "Jane Private") == set()


def test_options_errors_notices_and_the_api_readers_memory_forget_her(rt, admin, command):
    profile = add_profile(rt, "jane", followers={0: 5})
    command("readings:void", profile_id=profile, reason="Asked by @jane.", yes=True)
    admin.change("/command-requests", command="profiles:lift-bar", options={"profile": "@jane"})
    drain_tasks(rt, "admin")
    unseen.remember(rt, "jane")
    rt.db.execute(
        "insert into alert_notices (channel, subject, body, created_at)"
        " values ('mail', 'About @jane', '@jane is gone.', now())"
    )
    assert {"command_runs", "command_requests", "audit_entries"} <= tables_with(rt, "jane")
    admin.change(f"/profiles/{profile}/erase", confirm="jane")
    assert tables_with(rt, "jane") == {"social_profiles"}


def test_import_rows_that_named_a_channel_by_a_video_or_user_name_forget_it(rt, admin):
    channel = add_profile(rt, "jane", "default", platform="youtube")
    add_video(rt, channel, "secretvideo")
    admin.change("/imports", text="instagram.com/one\ninstagram.com/two")
    # As a finished import of these two links leaves them.
    rt.db.execute("""
        update import_items set platform = 'youtube', status = 'done',
            reference = case reference when 'one' then 'user/secretname'
                else 'video/secretvideo' end;
        update watchers set listed_as = '{user/secretname}'
    """)
    admin.change(f"/profiles/{channel}/erase", confirm="jane")
    assert tables_with(rt, "secretname|secretvideo") == set()


def test_a_profile_that_lost_its_handle_is_forgotten_under_it(rt, admin):
    one, two = Collector(rt, "one"), Collector(rt, "two")
    admin.change("/imports", text="instagram.com/jane")
    answer(one, "jane", external_id="4711")
    read(rt, one, "jane", 12, external_id="22")
    answer(two, "jane", 12, external_id="22")
    admin.change("/profiles/1/erase", confirm="4711")
    assert tables_with(rt, "jane") == set()
