import pytest

from tests.soak.liar_checks import LIAR_CHECKS
from tests.soak.liars import Trial


@pytest.mark.parametrize("is_alone", [False, True], ids=["in a fleet", "alone"])
def test_a_lying_collector_changes_no_number(rt, clock, is_alone):
    trial = Trial(rt, clock, 200, is_alone).run()
    for check in LIAR_CHECKS:
        check(trial)
