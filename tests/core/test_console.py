import io

import pytest

from chalicelib.core.console import Console, printable
from chalicelib.core.errors import PostboxError


def confirm(answers, yes=False):
    console = Console(io.StringIO(), io.StringIO(), answers and io.StringIO(answers))
    console.confirm("Go on?", yes)
    return console.err.getvalue()


def test_yes_confirms_as_an_answer_or_as_a_flag():
    assert confirm(" Y\n") == "Go on? [y/N] "
    assert confirm(None, yes=True) == ""


@pytest.mark.parametrize("answers", ["\n", "no\n", None])
def test_anything_else_ends_the_command(answers):
    with pytest.raises(PostboxError, match="nothing was changed"):
        confirm(answers)


def test_names_keep_their_joiners_and_spaces_and_lose_what_steers_a_terminal():
    name = "\U0001f469\u200d\U0001f4bb M\xfcller\xa0\u0645\u06cc\u200c\u0631\u3000"
    assert printable(name) == name
    steering = "\x1b\n\x7f\x9b\u202e\u2028\udc80"
    assert printable(steering) == r"\u001b\n\u007f\u009b\u202e\u2028\udc80"
