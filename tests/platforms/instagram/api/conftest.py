import pytest


@pytest.fixture
def read(command):
    """One scheduled run of the reader. It returns the run's counts, without zeros."""

    def run():
        counts = command("instagram:read", alert_only=True).counts
        return {name: count for name, count in counts.items() if count}

    return run


@pytest.fixture
def started(meta, read):
    """The stand-in, after the check-up that the reader's first run makes."""
    assert read() == {"calls": 2}
    meta.calls.clear()
    return meta


@pytest.fixture
def jobs(rt):
    query = "select handle, status::text, attempts, error_code from collector_jobs"
    return lambda: {handle: tuple(rest) for handle, *rest in rt.db.execute(query)}


@pytest.fixture
def open_alerts(rt):
    query = "select level::text, message from alerts where cleared_at is null"
    return lambda: rt.db.execute(query).fetchall()
