import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chalicelib.core.errors import PostboxError
from chalicelib.imports import lists
from chalicelib.imports.lists import read_list
from chalicelib.imports.tables import text_lines


def read(content, platform=None):
    data = content.encode() if isinstance(content, str) else content
    return read_list(text_lines(io.BytesIO(data)), platform)


def handles(profiles):
    return [link.reference for link in profiles.lines]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_a_sheet_reads_the_same_however_it_was_saved(encoding, newline, delimiter):
    rows = ["Our creators", "", "Name|URL", "Jürgen|instagram.com/a", "|", "Zoë|instagram.com/b"]
    profiles = read(newline.join(rows).replace("|", delimiter).encode(encoding))
    assert profiles.lines == {("instagram", "a"): 4, ("instagram", "b"): 6}
    assert profiles.bad_rows == []


@pytest.mark.parametrize(
    ("content", "platform"),
    [
        ("instagram.com/a instagram.com/b", None),
        ("instagram.com/a,instagram.com/b", None),
        ("1. \u200binstagram.com/a\u200e\n# later\n- instagram.com/b\xa0", None),
        ('"stray,instagram.com/a\nx,instagram.com/b', None),
        ("```text\ninstagram.com/a\ninstagram.com/b\n```", None),
        ("Instagram accounts\nname,handle\nAnn,a\nBob,b", "instagram"),
        ("Instagram accounts\nurl\ninstagram.com/a\nb", "instagram"),
        ("Creators,\nname,handle\nAnn,a\nBob,b", "instagram"),
        ("Name\na\nb", "instagram"),
        ("@a, @B", "instagram"),
        ("a\n'@b", "instagram"),
        ("Top creators\nUsername\na\nb", "instagram"),
        ("name;handle\nAnn;a\nname;handle\nBob;@b", "instagram"),
        ("Name,Instagram\nAnn,a\nBob,instagram.com/b", None),
        ("id,platform,handle,title\n1,instagram,a,@c\n2,Instagram,b,x", None),
    ],
)
def test_lists_as_people_type_them(content, platform):
    profiles = read(content, platform)
    assert (handles(profiles), profiles.bad_rows) == (["a", "b"], [])


def test_accounts_named_like_columns_are_kept():
    assert handles(read("instagram\nnasa\nlink", "instagram")) == ["instagram", "nasa", "link"]


@pytest.mark.parametrize("heading", ["YouTube", "YouTube:", "**YouTube**", "youtube channels"])
def test_each_section_has_the_platform_of_its_heading(heading):
    profiles = read(f"Instagram\n@a\nyoutube\n\n{heading}\n@b\nTikTok:\n@c\nInstagram\n@d")
    assert handles(profiles) == ["a", "youtube", "@b", "d"]
    assert [row.text for row in profiles.bad_rows] == ["@c"]


@pytest.mark.parametrize("column", ["YouTube", "YouTube Channel", "YouTube-Kanal"])
def test_a_sheet_has_a_column_for_each_platform_and_placeholders_name_nobody(column):
    profiles = read(f"Name,Instagram,{column}\nAnn,a,@b\nCy,c,none\nDi,-,d\nEd,e,-\nFi,@none,n/a")
    assert (sorted(handles(profiles)), profiles.bad_rows) == (
        ["@b", "@d", "a", "c", "e", "none"],
        [],
    )


def test_a_link_in_the_title_of_an_exported_profile_is_not_imported():
    channel = "UC" + "a" * 22
    profiles = read(
        "id,platform,handle,external_id,title\n"
        f"1,instagram,a,,See youtube.com/@x\n2,youtube,old,{channel},instagram.com/y"
    )
    assert handles(profiles) == ["a", channel]


def test_bad_rows_have_their_line_and_reason():
    profiles = read(
        'url,note\ninstagram.com/a,"two\nlines"\ninstagram.com/p/X,\n@b,\nno\0thing here,\n'
        "INSTAGRAM.com/A/,\n"
    )
    assert (handles(profiles), profiles.duplicates) == (["a"], 1)
    post, bare, nothing = profiles.bad_rows
    assert (post.line, bare.line, nothing.line) == (4, 5, 6)
    assert "names no profile" in post.reason
    assert "--platform" in bare.reason
    assert nothing.text == "no\ufffdthing here"


@pytest.mark.parametrize(
    "content", ["Ann,a\nBob,b", "Instagram accounts\nAnn,a", "instagram,a\ninstagram,b\nyoutube,c"]
)
def test_unmarked_words_in_several_columns_are_not_guessed_at(content):
    profiles = read(content, "instagram")
    assert handles(profiles) == []
    assert "mark handles with @" in profiles.bad_rows[0].reason


def test_a_workbook_is_refused_with_advice():
    with pytest.raises(PostboxError, match="save the sheet as CSV"):
        read(b"PK\x03\x04" + bytes(100))


def test_an_overlong_list_is_refused(monkeypatch):
    monkeypatch.setattr(lists, "MAX_ENTRIES", 1)
    with pytest.raises(PostboxError, match="Split"):
        read("instagram.com/a\ninstagram.com/b")


@given(st.lists(st.text(' ,;\t|"\nabcé'), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_no_note_beside_a_link_hides_it(notes, delimiter):
    out = io.StringIO()
    rows = [(note, f"https://instagram.com/u{n}") for n, note in enumerate(notes)]
    csv.writer(out, delimiter=delimiter).writerows([("note", "url"), *rows])
    profiles = read(out.getvalue())
    assert (handles(profiles), profiles.bad_rows) == ([f"u{n}" for n in range(len(notes))], [])


@given(st.binary())
def test_any_bytes_are_read_or_refused(data):
    try:
        profiles = read(data, "instagram")
    except PostboxError:
        return
    assert all("\0" not in row.text and row.text.encode() for row in profiles.bad_rows)


@given(st.text(st.characters(categories=("L", "M", "N", "P", "S", "Zs")), min_size=1))
def test_utf_8_is_never_taken_for_another_encoding(text):
    assert list(text_lines(io.BytesIO(text.encode()))) == [text]


@pytest.mark.parametrize("column", ["Instagram", "Handle"])
def test_a_handle_that_its_rows_link_contradicts_is_reported(column):
    rows = ["A,a_one,instagram.com/manager", "B,@B,instagram.com/b", "C,-,instagram.com/c"]
    profiles = read("\n".join([f"Name,{column},Contact", *rows]))
    assert handles(profiles) == ["manager", "b", "c"]
    assert [(row.line, row.text) for row in profiles.bad_rows] == [(2, "a_one")]


@pytest.mark.parametrize("column", ["IG Name", "Instagram name", "Main account on there"])
def test_handles_in_another_platforms_column_are_not_taken(column):
    profiles = read(f"Name,{column},TikTok\nAnna,@anna,@anna_tt\nBob,,@bob_tt", "instagram")
    assert handles(profiles) == ["anna"]
    assert [row.line for row in profiles.bad_rows] == [3]


def test_a_sentences_punctuation_is_no_part_of_a_handle():
    profiles = read("Please track @anna! And @bob.b. Or @cy?", "instagram")
    assert handles(profiles) == ["anna", "bob.b", "cy"]
