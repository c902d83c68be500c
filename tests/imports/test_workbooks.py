import io
from datetime import date

import pytest

from chalicelib.core.errors import PostboxError
from tests.support.lists import ONE, Read, workbook, zipped

UMA, VIC = "https://www.instagram.com/uma.k/", "https://www.instagram.com/vic/"


def test_cells_keep_their_values_and_row_numbers():
    rows = [[], ["", "Name", "Instagram", "Fee", "Since", "Deck"]]
    rows += [["", "Uma", "uma", 1200, date(2026, 2, 1), ("https://deck.invalid/1", "Open")], []]
    read = Read(workbook(Roster=[*rows, ["", "Vic", "@vic", 0.1 + 0.2]]))
    assert read.lines == [(3, "uma"), (5, "vic")]
    assert [entry.values for entry in read.list.entries] == [
        ("1200", "2026-02-01", "Open (https://deck.invalid/1)"),
        ("0.3", "", ""),
    ]


def test_a_hyperlink_names_the_account_and_its_text_the_creator():
    read = Read(workbook(Roster=[["Name", "Fee"], [(UMA, "Uma K"), 1], [(VIC, "Vic"), 2]]))
    assert read.accounts == ["uma.k", "vic"]
    assert [entry.creator for entry in read.list.entries] == ["Uma K", "Vic"]


def test_a_hyperlink_formula_counts_too():
    def fill(sheet):
        sheet.write_row(0, 0, ["Name", "Instagram"])
        sheet.write_formula(1, 1, f'=HYPERLINK("{UMA}","Profile")', None, "Profile")

    assert Read(workbook(Roster=fill)).accounts == ["uma.k"]


@pytest.mark.parametrize("text", ["@uma.k", "uma.k", UMA])
def test_a_hyperlink_that_contradicts_its_text_is_a_bad_row(text):
    read = Read(workbook(Roster=[["Instagram"], [(VIC, text)], [(UMA, text)]]))
    assert (read.lines, read.bad) == ([(3, "uma.k")], [2])


def test_a_merged_cell_holds_for_each_of_its_rows():
    def fill(sheet):
        sheet.merge_range("C2:C3", "Acme")
        return [["Name", "Instagram", "Workspace"], ["Uma", "uma"], ["Vic", "vic"]]

    assert [e.workspace for e in Read(workbook(Roster=fill)).list.entries] == ["Acme", "Acme"]


def test_the_first_filled_sheet_is_read_unless_another_is_chosen():
    book = workbook(Empty=[], Spring=[["Instagram"], ["uma"]], Autumn=[["Instagram"], ["vic"]])
    assert Read(book).accounts == ["uma"]
    assert "Only the sheet Spring was read. Set --sheet for Empty, Autumn." in Read(book).told
    assert Read(book, sheet="autumn").accounts == ["vic"]
    with pytest.raises(PostboxError, match="Its sheets are Empty, Spring, Autumn"):
        Read(book, sheet="Winter")


def test_history_comes_from_a_sheet(rt, command):
    channel = (f"https://www.youtube.com/channel/{ONE}", "Kiln Co")
    rows = [["Channel", "Date", "Subscribers"], [channel, date(2027, 2, 1), 5830]]
    command("metrics:import", file=io.BytesIO(workbook(Cover=[["Hi"]], Data=rows)), sheet="Data")
    stored = rt.db.execute("select date, followers_count from social_profile_daily_metrics")
    assert stored.fetchall() == [(date(2027, 2, 1), 5830)]


def far_corner(sheet):
    sheet.write("A1", "Instagram")
    sheet.write("XFD1048576", "x")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (workbook(Roster=far_corner), "spans over 20,000,000 cells"),
        (zipped({"xl/workbook.xml": " " * 21_000_000}), "unpacks to over 20 MB"),
        (zipped({"xl/workbook.xml": "<broken"}), "cannot be read"),
        (workbook(Roster=[]), "only empty sheets"),
        (b"\xd0\xcf\x11\xe0" + bytes(100), "Save the sheet as .xlsx or CSV"),
    ],
    ids=range(5),
)
def test_an_unusable_workbook_is_refused_with_its_cause(content, cause):
    with pytest.raises(PostboxError, match=cause):
        Read(content)
