import csv
import io
import json

from hypothesis import given
from hypothesis import strategies as st

from chalicelib.core.rows import write_rows

TEXT = st.text(st.sampled_from("=+-@\t\r\n \",;'a＝\x1b"), max_size=6)


def written(format, rows):
    out = io.StringIO(newline="")
    write_rows(out, format, ["text", "number"], rows)
    return out.getvalue()


@given(TEXT)
def test_no_csv_cell_can_be_a_formula_and_numbers_stay_numbers(text):
    _, (cell, number) = csv.reader(io.StringIO(written("csv", [(text, -5)]), newline=""))
    assert cell in (text, "'" + text)
    assert not cell.lstrip().startswith(tuple("=+-@＝"))
    assert number == "-5"


@given(st.lists(TEXT, max_size=3))
def test_json_keeps_text_as_it_is_and_a_table_keeps_a_row_on_one_line(texts):
    rows = [(text, None) for text in texts]
    assert json.loads(written("json", rows)) == [{"text": t, "number": None} for t in texts]
    table = written("table", rows)
    assert len(table.splitlines()) == 1 + len(texts)
    assert "\x1b" not in table


@given(st.lists(st.one_of(TEXT, st.none(), st.booleans(), st.integers(), st.dates()), max_size=5))
def test_a_csv_cell_is_the_same_whatever_else_its_column_holds(values):
    header = written("csv", [])
    alone = [written("csv", [(value, 1)]).removeprefix(header) for value in values]
    assert written("csv", [(value, 1) for value in values]) == header + "".join(alone)


@given(st.lists(st.tuples(st.text('a",;\n '), st.one_of(st.integers(), st.floats(), st.dates()))))
def test_harmless_rows_are_written_as_the_csv_module_would(rows):
    expected = io.StringIO(newline="")
    csv.writer(expected, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    assert written("csv", rows) == written("csv", []) + expected.getvalue()
