import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chalicelib.core.errors import PostboxError
from chalicelib.imports.choices import Choices
from chalicelib.imports.files import encoding_of, text_lines
from chalicelib.imports.lists import read_list
from tests.support.lists import ONE, TWO, Read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_a_sheet_reads_the_same_however_it_was_saved(encoding, newline, delimiter):
    rows = ["Our creators", "", "Name|URL", "Jürgen|instagram.com/a", "|", "Zoë|instagram.com/b"]
    read = Read(newline.join(rows).replace("|", delimiter).encode(encoding))
    assert (read.lines, read.bad) == ([(4, "a"), (6, "b")], [])
    assert [entry.creator for entry in read.list.entries] == ["Jürgen", "Zoë"]
    assert "Skipped 1 titles, headings or comments, in row 1." in read.told


@pytest.mark.parametrize("encoding", ["utf-16-be", "utf-16-le", "cp1252", "utf-8"])
@pytest.mark.parametrize("megabytes", [1.2, 11])
def test_the_whole_file_decides_its_encoding(encoding, megabytes):
    mark = "\ufeff" if "16" in encoding else ""
    padding = f"# {'x' * 9997}\n" * int(100 * megabytes)
    read = Read(f"{mark}Name,Instagram\n{padding}Jürgen,juergen\n".encode(encoding))
    assert (read.accounts, read.list.entries[0].creator) == (["juergen"], "Jürgen")


def test_the_encoding_can_be_overruled():
    content = "Name,Instagram\nОльга,olga\n".encode("cp1251")
    assert "set --encoding" in Read(content).told
    assert Read(content, encoding="cp1251").list.entries[0].creator == "Ольга"
    unmarked = "instagram.com/a".encode("utf-16-le")
    assert Read(unmarked, encoding="utf-16-le").accounts == ["a"]
    for data, encoding in (
        (content, "utf-8"),
        (content, "runes"),
        (content, "hex"),
        (unmarked, None),
    ):
        with pytest.raises(PostboxError, match="encoding"):
            Read(data, encoding=encoding)


@pytest.mark.parametrize(
    ("content", "platform"),
    [
        ("instagram.com/a instagram.com/b", None),
        ("instagram.com/a,instagram.com/b", None),
        ("1. \u200binstagram.com/a\u200e\n# later\n- instagram.com/b\xa0", None),
        ("Hi, please, track instagram.com/a\nand, instagram.com/b", None),
        ('"stray,instagram.com/a\nx,instagram.com/b', None),
        ("```text\ninstagram.com/a\ninstagram.com/b\n```", None),
        ("| Name | Instagram |\n|---|---|\n| Ann | a |\n| Bob | b |", None),
        ("Instagram accounts\nname,handle\nAnn,a\nBob,b", None),
        ("Instagram accounts\nurl\ninstagram.com/a\nb", "instagram"),
        ("Creators,\nname,handle\nAnn,a\nBob,b", "instagram"),
        ("Client:,Acme\nName,Instagram\nAnn,a\nBob,b", None),
        ("Name\na\nb", "instagram"),
        ("@a, @B", "instagram"),
        ("Please track @a! And @b.", "instagram"),
        ("a\n'@b", "instagram"),
        ("Top creators\nUsername\na\nb", "instagram"),
        ("name;handle\nAnn;a\nname;handle\nBob;@b", "instagram"),
        ("Name,Instagram\nAnn,a\nBob,instagram.com/b", None),
        ("Name,Main account on there,TikTok\nAnn,@a,@tt\nBob,@b,@tt2", "instagram"),
        ("username,url\na,instagram.com/a\nb,instagram.com/b", None),
        ("username,url\na,instagram.com/a\nb,instagram.com/b", "instagram"),
        ("Instagram,Link\na,instagram.com/brand\nb,instagram.com/shop", None),
        ("Instagram,Link\na,https://shop.invalid/\nb,https://blog.invalid/", None),
        ("id,platform,handle,title\n1,instagram,a,@c\n2,Instagram,b,x", None),
    ],
)
def test_lists_as_people_type_them(content, platform):
    read = Read(content, platform)
    assert (read.accounts, read.bad) == (["a", "b"], [])


@pytest.mark.parametrize(
    ("content", "platform", "expected"),
    [
        (f"instagram.com/ann,{ONE}\n{TWO}", None, ["ann", ONE, TWO]),
        (f"platform,handle\nyoutube,@a\nIG,b\nyoutube,{ONE}", None, ["@a", "b", ONE]),
        ("YouTube\n@a\nb", None, ["@a", "@b"]),
        ("youtube\n@a", "youtube", ["@youtube", "@a"]),
        ("instagram\nnasa\nlink", "instagram", ["instagram", "nasa", "link"]),
        ("Name,YouTube\nJim,BoatShed\nPia,PianoRoom", None, ["@boatshed", "@pianoroom"]),
        (f"Título,URL del canal,Notas\nA,youtube.com/channel/{ONE},b", None, [ONE]),
        (f"Channel ID\n{ONE}", None, [ONE]),
        (
            "id,platform,handle,external_id,title\n"
            f"1,instagram,a,,See youtube.com/@x\n2,youtube,old,{ONE},instagram.com/y",
            None,
            ["a", ONE],
        ),
    ],
)
def test_bare_handles_take_their_platform_from_the_sheet(content, platform, expected):
    read = Read(content, platform)
    assert (read.accounts, read.bad) == (expected, [])


@pytest.mark.parametrize("heading", ["YouTube", "YouTube:", "**YouTube**", "youtube channels"])
def test_each_section_has_the_platform_of_its_heading(heading):
    read = Read(f"Instagram\n@a\nyoutube\n\n{heading}\n@b\nTikTok:\n@c\nInstagram\n@d")
    assert read.accounts == ["a", "youtube", "@b", "d"]
    assert read.reasons == [(8, "Postbox reads Instagram and YouTube, and not tiktok")]


@pytest.mark.parametrize("column", ["YouTube", "YouTube Channel", "YouTube-Kanal"])
def test_marks_for_an_empty_cell_name_nobody(column):
    read = Read(f"Name,Instagram,{column}\nAnn,a,@b\nCy,c,none\nDi,-,d\nEd,e,-\nFi,@none,n/a")
    assert (read.accounts, read.bad) == (["a", "@b", "c", "@d", "e", "none"], [])


def test_every_cell_of_both_platforms_has_an_outcome():
    read = Read(
        "Talent,Instagram URL,YouTube URL\nUma,@uma,youtube.com/@umatv\n"
        "Vic,instagram.com/vic/,@victv\nWen,https://instagarm.com/wen,youtube.com/@wentv"
    )
    assert read.accounts == ["uma", "@umatv", "vic", "@victv", "@wentv"]
    assert read.reasons == [(4, "this is not an Instagram or YouTube link")]


def test_links_in_other_columns_are_fields():
    read = Read(
        "Creator,Instagram,Last post,field: Workspace,Fee,fee,\n"
        "Uma,@uma,instagram.com/tea_co/p/Abc1/,Loft,'-5,6,late\nVic,vic,see instagram.com/rival,,,,"
    )
    assert read.accounts == ["uma", "vic"]
    assert read.list.fields == ["Last post", "Workspace", "Fee", "fee (F)", "Column G"]
    assert read.list.entries[0].values == (
        "instagram.com/tea_co/p/Abc1/",
        "Loft",
        "-5",
        "6",
        "late",
    )


def test_stacked_blocks_each_have_their_own_headings():
    read = Read("Who,Instagram\nUma,uma\nVic,TBC\n\nWho,TikTok\nWen,wen\nWho,YouTube\nXia,xia_tv")
    assert (read.lines, read.bad) == ([(2, "uma"), (8, "@xia_tv")], [3, 6])
    assert "does not read tiktok" in read.reasons[1][1]


NAMES = "No,name,instagram name\n1,uma.k,Uma\n2,vic_r,Vic Reed\n3,wen99,WEN"
LIKE_A_HEADER = "youtuber,channel name,subs\nkiln,Kiln Co,2M\nYouTube,YouTube,1M\nloom,Loom,1M"


@pytest.mark.parametrize(
    ("content", "platform", "doubt"),
    [
        (NAMES, None, 'C "instagram name" do not look.*B "name" looks more like handles'),
        ("Name,Instagram\numa.k,Uma\nvic_r,Vic", None, 'A "Name" looks more like handles'),
        ("Name,Instagram\nUma,1.2M\nVic,980K", None, "do not look like accounts"),
        (LIKE_A_HEADER, "youtube", "--column"),
        ("Ann,a\nBob,b", "instagram", "--column"),
        ("instagram,a\ninstagram,b\nyoutube,c", "instagram", "--column"),
        ("Name,Handle\nUma,uma", None, "needs --platform"),
        ("Own,Brand\ninstagram.com/a,instagram.com/b", None, 'Both column A "Own" and column B'),
        ("Handle,Account\n@uma,Kilnco", "instagram", 'Both column A "Handle" and column B'),
        ("Post\tFee\ninstagram.com/brand/p/A/\t5", None, "may not be the creators' own"),
        ("Name,Twitter handle\nUma,@uma", "instagram", "No column has"),
    ],
)
def test_an_unclear_sheet_is_refused_with_its_candidates(content, platform, doubt):
    with pytest.raises(PostboxError, match=doubt):
        Read(content, platform)


def test_the_user_settles_what_is_unclear():
    read = Read(NAMES, columns={"name": "instagram", "C": "creator", "no": "ignore"})
    assert (read.accounts, read.list.fields) == (["uma.k", "vic_r", "wen99"], [])
    assert read.list.entries[1].creator == "Vic Reed"
    assert Read(NAMES, columns={"name": "instagram"}).accounts == read.accounts
    channels = Read(LIKE_A_HEADER, columns={"youtuber": "youtube"}).accounts
    assert channels == ["@kiln", "@youtube", "@loom"]
    assert Read("Ann,a\nBob,b", columns={"B": "instagram"}, heading_row=0).accounts == ["a", "b"]
    for columns, message in (({"Nme": "field"}, "columns are No, name"), ({"A": "x"}, "It can be")):
        with pytest.raises(PostboxError, match=message):
            Read(NAMES, columns=columns)


def test_bad_rows_have_the_spreadsheets_row_number_and_a_reason():
    read = Read(
        'url,note\ninstagram.com/a,"two\nlines"\ninstagram.com/p/X,\n@b,\n,only a note\n'
        "INSTAGRAM.com/A/,\nSmith, Ann,ann\n"
    )
    assert (read.lines, read.bad) == ([(2, "a"), (6, "a")], [3, 4, 5, 7])
    words = ("names no profile", "--platform", "no Instagram or YouTube account", "more cells")
    assert all(word in reason for word, (_, reason) in zip(words, read.reasons, strict=True))


def test_stray_quotes_are_pointed_out():
    unclosed = Read('Name,Instagram\n"Uma,uma\nVic,vic')
    assert unclosed.accounts == ["uma", "vic"]
    assert "Row 2 has a quote that is never closed" in unclosed.told
    paired = Read('Name,Instagram\n"Uma,uma\nVic,vic\nWen 6",wen')
    assert "Row 2 has quotes around 3 lines that look like rows" in paired.told
    assert "quote" not in Read('Note,Instagram\n"two\nlines",uma').told


def test_a_handle_beside_another_accounts_link_is_reported():
    read = Read("Name,Instagram\nUma,@uma (via instagram.com/agent)\nVic,@vic instagram.com/vic")
    assert (read.accounts, read.bad) == (["agent", "vic"], [2])


def test_a_link_is_not_cut_short_into_a_strangers():
    read = Read('url\n"youtube.com/user/2,500,000"\nyoutube.com/user/kiln')
    assert (read.accounts, read.bad) == (["user/kiln"], [2])


def test_lists_past_the_limits_are_refused():
    with pytest.raises(PostboxError, match="over 2 rows"):
        read_list(b"@a\n" * 4, Choices("instagram"), most_rows=2)
    with pytest.raises(PostboxError, match="200 columns"):
        Read("Instagram" + ",note" * 200 + "\n@a")


@given(st.lists(st.text(' ,;\t|"\nabcé'), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_no_note_beside_a_link_hides_it(notes, delimiter):
    out = io.StringIO()
    rows = [(note, f"https://instagram.com/u{n}") for n, note in enumerate(notes)]
    csv.writer(out, delimiter=delimiter).writerows([("note", "url"), *rows])
    read = Read(out.getvalue())
    assert (read.accounts, read.bad) == ([f"u{n}" for n in range(len(notes))], [])


PIECES = ["Name", "Instagram", "url", "platform", "TikTok", "@a", "b", "instagram.com/c", ONE]


@given(
    st.binary()
    | st.lists(st.sampled_from([*PIECES, *',,,\n\n\n"; \0{['])).map("".join).map(str.encode)
)
def test_anything_is_read_or_refused(data):
    try:
        read = Read(data, "instagram")
    except PostboxError:
        return
    assert "\0" not in repr(read.list).replace("\\x00", "\0")
    assert all(e.accounts and len(e.values) == len(read.list.fields) for e in read.list.entries)


@given(st.text(st.characters(categories=("L", "M", "N", "P", "S", "Zs")), min_size=1))
def test_utf_8_is_never_taken_for_another_encoding(text):
    content = text.encode()
    assert list(text_lines(content, encoding_of(content))) == [text]
