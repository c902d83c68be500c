import csv
import io
import json

from chalicelib.actions import listing
from chalicelib.profiles.columns import COUNTS
from tests.support.collector import Collector, add_jobs, add_profiles

HISTORY = (
    b"url,date,followers_count,view_count\n"
    b"instagram.com/a,2027-01-01,10,7\ninstagram.com/a,2027-01-03,0,\n"
    b"instagram.com/a,2027-01-02,20,\nUCabcdefghijklmnopqrstuv,2027-01-01,,9223372036854775807\n"
)


def test_each_profile_has_the_counts_of_its_newest_reading(rt, command, monkeypatch):
    monkeypatch.setattr(listing, "BATCH_SIZE", 2)
    command("metrics:import", file=io.BytesIO(HISTORY))
    add_profiles(rt, "unread")
    a, channel, unread = json.loads(command("profiles:export", format="json").out)
    assert a == {
        **{"id": 1, "platform": "instagram", "handle": "a", "external_id": None, "title": None},
        **dict.fromkeys([*COUNTS, "engagement_rate", "typical_views", "country"]),
        **{name: None for name in a if "growth_" in name},
        "followers_count": 0,
        "fields": {},
    }
    assert channel["external_id"] == "UCabcdefghijklmnopqrstuv"
    assert channel["view_count"] == 2**63 - 1
    assert (unread["handle"], unread["followers_count"]) == ("unread", None)


def test_a_title_stays_text_in_a_spreadsheet(rt, command):
    add_jobs(rt, "a")
    Collector(rt).drain(title='=HYPERLINK("x");\n=1')
    (row,) = csv.DictReader(io.StringIO(command("profiles:export").out))
    assert (row["title"], row["followers_count"]) == ('\'=HYPERLINK("x");\n=1', "15420")


def test_exported_history_reads_back(rt, command, monkeypatch):
    monkeypatch.setattr(listing, "BATCH_SIZE", 2)
    command("metrics:import", file=io.BytesIO(HISTORY))
    exported = command("metrics:export").out
    followers = [row["followers_count"] for row in csv.DictReader(io.StringIO(exported))]
    assert followers == ["10", "20", "0", ""]
    rt.db.execute("delete from social_profiles")
    assert command("metrics:import", file=io.BytesIO(exported.encode())).counts["stored"] == 4
    assert command("metrics:export").out == exported


def test_an_empty_installation_exports_an_empty_array(command):
    assert json.loads(command("profiles:export", format="json").out) == []
