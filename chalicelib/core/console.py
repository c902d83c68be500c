"""Where a command speaks: results to `out`, notes and progress to `err`."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TextIO

from chalicelib.core.errors import PostboxError

# Controls, line separators, direction marks and lone surrogates; not joiners or spaces.
_STEERING = re.compile(
    r"[\0-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"
)


def printable(text: str) -> str:
    """Escape control characters, so that users' text cannot steer a terminal or fake a line."""
    return _STEERING.sub(lambda found: json.dumps(found[0])[1:-1], text)


class Console:
    def __init__(self, out: TextIO, err: TextIO, answers: TextIO | None = None) -> None:
        self.out = out
        self.err = err
        self._answers = answers  # None where nobody can answer: a schedule, or a Lambda.

    def result(self, line: str) -> None:
        print(printable(line), file=self.out)

    def note(self, line: str) -> None:
        print(printable(line), file=self.err)

    def confirm(self, question: str, yes: bool) -> None:
        """End the command unless `--yes` was given or the operator agrees."""
        if yes:
            return
        if self._answers is not None:
            self.out.flush()  # What the question is about comes first.
            print(f"{printable(question)} [y/N] ", end="", file=self.err, flush=True)
            if self._answers.readline().strip().lower() in ("y", "yes"):
                return
        raise PostboxError("Not confirmed, so nothing was changed. --yes confirms without asking.")

    @contextmanager
    def progress(self, label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
        """Yield a function that advances a bar by a number of steps. Only terminals get a bar."""
        if not self.err.isatty():
            yield lambda steps: None
            return
        from rich.console import Console as Terminal
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        terminal = Terminal(file=self.err)
        with Progress(*columns, console=terminal, transient=True, redirect_stdout=False) as bars:
            bar = bars.add_task(label, total=total)
            yield lambda steps: bars.advance(bar, steps)
