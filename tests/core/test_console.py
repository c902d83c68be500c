import io

import pytest

from chalicelib.core.console import Console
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
