import pytest

from chalicelib.commands.scheduling import run_scheduled
from chalicelib.commands.table import COMMANDS
from chalicelib.work import runs


@pytest.fixture
def resume(rt):
    """Go on with a paused run as the scheduler does, always out of time. Returns the runs."""

    def call(name):
        calls = []
        while runs.is_paused(rt, name):
            calls.append(run_scheduled(rt, COMMANDS[name], deadline=0))
            assert len(calls) < 100
        return calls

    return call
