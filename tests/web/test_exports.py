import csv
import io
from importlib.resources import files

import pytest
import requests
from werkzeug.test import Client as WsgiClient

from chalicelib.core import aws
from chalicelib.core.storage import BucketStorage
from chalicelib.local.gateway import Gateway
from chalicelib.web.application import ROUTES
from chalicelib.web.calling import action_at
from tests.support.admin import Client, add_profile
from tests.support.aws_account import moto_server
from tests.support.tasks import drain_tasks

READINGS = "/api/v1/readings"
STORED = {"format": "csv", "background": "true"}


def test_every_list_has_the_same_rows_in_small_pages_and_as_csv(admin, link_of):
    changing = ("/api/admin/usage", "/api/admin/tokens")  # Each request is counted in these.
    for route in (r for r in ROUTES if r.csv_name and not r.by_cookie):
        rows = admin.rows(link_of(route))
        paged = admin.rows(link_of(route), limit=max(1, len(rows) // 4))
        assert paged == rows or (route.path in changing and len(paged) == len(rows))
        header, *lines = csv.reader(io.StringIO(admin.get(link_of(route), format="csv").text))
        assert len(lines) == len(rows), route.path
        if route.csv_name != "roster":  # That one is a sheet, with a column for each field.
            assert all(list(row) == header for row in rows), route.path


def test_csv_is_safe_in_a_spreadsheet(rt, admin):
    add_profile(rt, "a", title="=1+1")
    (row,) = csv.DictReader(io.StringIO(admin.get("/api/v1/profiles", format="csv").text))
    assert (row["title"], row["followers_count"]) == ("'=1+1", "")
    assert admin.sign_in().get("/admin/csv/profiles").text.startswith("\ufeffid,")


@pytest.fixture
def reader(rt):
    add_profile(rt, "ours", "Ours", dict.fromkeys(range(5), 10))
    add_profile(rt, "theirs", "Theirs", {1: 10})
    return Client.of(rt, "read", "Ours")


def stored_export(rt, reader):
    """The link to a stored file, and what a direct reply would have held."""
    direct = reader.get(READINGS, format="csv", since="2027-03-07").text
    rt.settings.export_inline_rows = 3
    refused = reader.get(READINGS, format="csv", since="2027-03-07")
    assert (refused.status, refused.json["code"]) == (422, "export_too_large")
    first, again = (reader.get(READINGS, **STORED, since="2027-03-07") for _ in "12")
    assert (first.status, first.json["state"], again.json) == (202, "preparing", first.json)
    link = f"/api/v1/exports/{first.json['id']}"
    assert reader.get(f"{link}/file").status == 409
    drain_tasks(rt, "admin")
    assert reader.get(link).json["row_count"] == 4
    return f"{link}/file", direct


def test_a_file_asked_for_under_a_python_path_is_written_and_downloaded(rt, reader):
    rt.settings.export_inline_rows = 3
    link = f"/api/v1/exports/{reader.get(READINGS, **STORED).json['id']}"
    rt.db.execute("update exports set listing = 'operations.profiles:list_readings'")
    rt.db.execute(
        files("chalicelib").joinpath("core/migrations/0017_declared_names.sql").read_text()
    )
    drain_tasks(rt, "admin")
    assert reader.get(link).json["row_count"] == 5
    disposition = reader.get(f"{link}/file").headers["Content-Disposition"]
    assert disposition == 'attachment; filename="readings.csv"'


def test_every_list_and_nothing_else_declares_a_file_name_of_its_own():
    routes = [route for route in ROUTES if route.name and not route.by_cookie]
    for route in routes:
        assert bool(route.csv_name) == bool(action_at(route.function).row), route.path
    names = [route.csv_name for route in routes if route.csv_name]
    assert len(names) == len(set(names))


def test_a_large_file_goes_through_the_folder_until_it_expires(rt, clock, admin, reader, command):
    link, direct = stored_export(rt, reader)
    bearer = {"Authorization": f"Bearer {reader.token}"}
    served = WsgiClient(Gateway(reader.app)).get(
        link, headers=bearer, buffered=True, environ_base={"REMOTE_ADDR": "127.0.0.1"}
    )
    assert served.text == direct and "X-Sendfile" not in served.headers
    assert 'filename="readings_from-2027-03-07.csv"' in served.headers["Content-Disposition"]
    assert admin.get(link).status == 404
    clock.advance(hours=25)
    assert reader.get(link).status == 404
    command("admin:prune")
    assert list(rt.settings.postbox_home.glob("files/exports/*")) == []


def test_a_large_file_comes_from_the_bucket_by_a_signed_link(rt, reader):
    with moto_server() as url:
        s3 = aws.client("s3", endpoint_url=url)
        s3.create_bucket(Bucket="files")
        rt.storage = BucketStorage(s3, "files")
        link, direct = stored_export(rt, reader)
        location = reader.get(link).location
        assert "X-Amz-Signature=" in location and location.startswith(url)
        assert requests.get(location, timeout=10).text == direct


def test_a_signed_link_leads_to_the_buckets_own_region():
    """S3's global address refuses it in newer regions, and anywhere on a bucket's first day."""
    storage = BucketStorage(aws.client("s3", region_name="eu-south-1"), "files")
    link = storage.locate("exports/a.csv", "attachment")
    assert link.startswith("https://files.s3.eu-south-1.amazonaws.com/exports/a.csv?")
    own = aws.client("s3", region_name="eu-south-1", endpoint_url="http://store.test:9000")
    link = BucketStorage(own, "files").locate("exports/a.csv", "attachment")
    assert link.startswith("http://store.test:9000/files/exports/a.csv?")


def test_text_that_swells_in_lambdas_reply_counts_as_too_large(rt, admin):
    rt.db.execute(
        "insert into social_profiles (platform, handle, title, created_at)"
        " select 'instagram', n, repeat('\U0001f600', 1000), %s from generate_series(1, 600) n",
        [rt.now()],
    )
    assert admin.get("/api/v1/profiles", format="csv").json["code"] == "export_too_large"


def test_a_token_prepares_only_a_few_files_at_once(rt, reader):
    rt.settings.export_inline_rows = 1
    days = (f"2027-01-0{day}" for day in range(1, 5))
    assert [reader.get(READINGS, **STORED, since=day).status for day in days] == [
        202,
        202,
        202,
        429,
    ]


def test_a_token_cannot_fill_the_storage(rt, clock, admin, reader):
    stored_export(rt, reader)
    rt.db.execute("update exports set row_count = 100000000")
    assert reader.get(READINGS, **STORED).json["code"] == "too_many_exports"
    assert admin.get(READINGS, **STORED).status == 202
    clock.advance(hours=25)
    assert reader.get(READINGS, **STORED).status == 202
