from hypothesis import given
from hypothesis import strategies as st

from chalicelib.core.sql_text import statements

PIECES = ["select", "1", "$1", "'a;--''b'", '"c;"', "$$ d; -- ' \n $$", "$f$ $$; $f$", r"e'\';'"]
NOISE = ["", "\n", " -- it's; $$\n", " /* ; ' */ ", ";"]
STATEMENT = st.lists(st.sampled_from(PIECES), min_size=1).map(" ".join)


@given(st.lists(st.tuples(st.sampled_from(NOISE), STATEMENT)))
def test_statements_come_back_whole_whatever_is_quoted_or_commented(parts):
    text = "".join(f"{noise}{statement};" for noise, statement in parts)
    assert statements(text) == [statement for _, statement in parts]
