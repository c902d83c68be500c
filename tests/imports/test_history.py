import io
from datetime import UTC, datetime

import pytest

from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError
from chalicelib.imports import backfill
from tests.support.collector import Collector, add_jobs, add_profiles
from tests.support.imports import watched

CHANNEL = "UCabcdefghijklmnopqrstuv"
HEADER = "url,date,followers_count,post_count\n"


@pytest.fixture
def load(command):
    return lambda text, **options: command(
        "metrics:import", file=io.BytesIO(text.encode()), **options
    )


def readings(rt):
    query = "select date::text, followers_count, post_count from social_profile_daily_metrics"
    return sorted(rt.db.execute(query))


def test_history_creates_and_watches_profiles_on_both_platforms(rt, load):
    output = load(
        f"{HEADER}instagram.com/A,2027-01-02,20,\ninstagram.com/a/,2027-01-01,10,1\n"
        f"{CHANNEL},2027-01-01,5\nyoutube.com/channel/{CHANNEL},2027-01-02,6\n",
        workspace="Old",
    )
    assert output.out == "4 readings stored, 0 already known, 2 profiles watched, 0 bad rows.\n"
    assert watched(rt) == {("Old", "a"), ("Old", CHANNEL)}
    newest = datetime(2027, 1, 2, tzinfo=UTC)
    assert (
        rt.db.execute("select last_scraped_at from social_profiles").fetchall() == [(newest,)] * 2
    )
    assert scalar(rt.db, "select max(taken_at) from social_profile_daily_metrics") == newest


@pytest.mark.parametrize("batch_size", [1, 100])
def test_history_only_fills_absent_days_and_null_counts(rt, load, monkeypatch, batch_size):
    monkeypatch.setattr(backfill, "BATCH_SIZE", batch_size)
    add_jobs(rt, "a")
    Collector(rt).drain(is_private=True, followers_count=99, post_count=None)
    text = f"{HEADER}@a,2027-03-10,1,2\n@a,2027-03-09,0,\n@a,2027-03-09,7,8\n"
    load(text, platform="instagram")
    assert readings(rt) == [("2027-03-09", 0, 8), ("2027-03-10", 99, 2)]
    assert scalar(rt.db, "select last_scraped_at from social_profiles") == rt.now()
    assert load(text, platform="instagram").counts["unchanged"] == 3


def test_a_real_reading_replaces_imported_history_of_its_day(rt, load):
    load(f"{HEADER}instagram.com/a,2027-03-10,1,2")
    add_jobs(rt, "a")
    Collector(rt).drain(followers_count=99, post_count=5)
    assert readings(rt) == [("2027-03-10", 99, 5)]


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("instagram.com/a,2027-03-11,1,", "the date is in the future: 2027-03-11"),
        ("instagram.com/a,0027-03-01,1,", "the date is before 2005"),
        ("instagram.com/a,01/02/2027,1,", "the date could have the day or the month first"),
        ("instagram.com/a,2027-03-01,-1,", "followers_count is negative: -1"),
        (f"instagram.com/a,2027-03-01,1,{2**63}", "post_count is too large"),
        ("instagram.com/a,2027-03-01,15,420,", "the row has more cells than the header"),
        ("instagram.com/a,2027-03-01,NULL,", "the row has no count"),
        ("youtube.com/@name,2027-03-01,1,", "a YouTube channel needs"),
        ("instagram.com/blocked,2027-03-01,1,", "this profile is blocked"),
    ],
)
def test_a_bad_row_is_reported_and_the_good_ones_are_kept(rt, load, row, reason):
    add_profiles(rt, "blocked")
    rt.db.execute("update social_profiles set blocked_at = created_at")
    assert f"Line 3: {reason}" in load(f"{HEADER}instagram.com/b,2027-01-01,1,2\n{row}").err
    assert (readings(rt), watched(rt)) == ([("2027-01-01", 1, 2)], {("default", "b")})


def test_a_spreadsheet_with_a_title_and_local_spellings_is_read(rt, load):
    load(
        "Follower history\n\nPosts;Date;Followers;Link\n"
        ";01/02/2027;15.420;instagram.com/a\n;;;\n3,0;13/02/2027;15 500;instagram.com/a\n"
    )
    assert readings(rt) == [("2027-02-01", 15420, None), ("2027-02-13", 15500, 3)]


@pytest.mark.parametrize(
    "top",
    [
        "# url,date,followers_count",
        "# Exported, with dates\n# url,date,followers_count\n# older rows",
        "# followers_count,date,url\nurl,date,followers_count",
    ],
)
def test_a_comment_is_the_header_only_where_there_is_no_other(rt, load, top):
    rows = [f"instagram.com/a{n},2027-03-01,{n}" for n in range(150)]
    lines = [*top.splitlines(), *rows, "broken"]
    assert load("\n".join(lines)).err.splitlines()[1].startswith(f"Line {len(lines)}:")
    assert readings(rt) == [("2027-03-01", n, None) for n in range(150)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("url,followers_count\n", "needs a header with the columns url, date, followers_count"),
        ("url,date,Date,followers_count\n", "column date twice"),
        (HEADER, "no usable row"),
    ],
)
def test_an_unusable_file_fails_and_writes_nothing(rt, load, text, message):
    with pytest.raises(PostboxError, match=message):
        load(text)
    assert scalar(rt.db, "select count(*) from workspaces") == 0


@pytest.mark.parametrize("batch_size", [1, 100])
def test_other_counts_are_pointed_out_and_replaced_on_request(rt, load, monkeypatch, batch_size):
    monkeypatch.setattr(backfill, "BATCH_SIZE", batch_size)
    first, second = "instagram.com/a,2027-03-08", "instagram.com/a,2027-03-09"
    assert "other counts" not in load(f"{HEADER}{first},1500,7\n{second},15100000,8").err
    corrected = f"{HEADER}{first},1500,7\n{second},1510,"
    assert "1 days were stored with other counts. They were kept" in load(corrected).err
    assert readings(rt)[1] == ("2027-03-09", 15100000, 8)
    assert load(corrected, replace=True).out.startswith("1 readings stored, 1 already known")
    assert readings(rt) == [("2027-03-08", 1500, 7), ("2027-03-09", 1510, 8)]
    load(f"{HEADER}{second},1,9\n{second},1511,", replace=True)
    assert readings(rt)[1] == ("2027-03-09", 1511, 9)


@pytest.mark.parametrize("platform", [None, "instagram"])
def test_a_rows_own_platform_says_whose_handle_it_is(rt, load, platform):
    rows = [
        "Instagram,anna,2027-01-01,5",
        "YouTube,anna,2027-01-02,900",
        "TikTok,anna,2027-01-03,7",
    ]
    output = load("\n".join(["Platform,Handle,Date,Followers", *rows]), platform=platform)
    assert readings(rt) == [("2027-01-01", 5, None)]
    assert "Line 3: a YouTube channel needs" in output.err
    assert "Line 4: the platform is neither" in output.err


@pytest.mark.parametrize("day", ["date", "date_utc"])
def test_the_usual_headings_are_understood_and_shown(rt, load, day):
    told = load(f"{day},handle,channel_id,subscribers\n2027-01-17,@kiln,{CHANNEL},5830").err
    assert readings(rt) == [("2027-01-17", 5830, None)]
    assert '"handle" = left out; "channel_id" = url; "subscribers" = followers_count' in told


def test_a_missing_column_is_named_beside_those_found_and_can_be_chosen(rt, load):
    text = "Report\nWho,Date,Fans\ninstagram.com/a,2027-01-17,5"
    with pytest.raises(PostboxError, match=r"none for url, followers_count. Row 2 has Who"):
        load(text)
    columns = ("A=url", "Fans=followers_count")
    assert load(text, column=columns, dry_run=True).out.startswith("Dry run: 1 readings stored")
    assert readings(rt) == []
    load(text, column=columns)
    assert readings(rt) == [("2027-01-17", 5, None)]
