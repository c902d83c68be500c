from tests.soak.checks import CHECKS
from tests.soak.simulation import Size, Soak


def test_a_week_under_faults_loses_nothing(tmp_path):
    size = Size(days=7, profiles=240, synced=4, collectors=3, step_minutes=180, quota=30)
    with Soak(size, 1, tmp_path) as soak:
        for day in range(size.days):
            soak.run_day(day)
        for check in CHECKS:
            check(soak)
