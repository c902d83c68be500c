from contextlib import ExitStack

import psutil

from chalicelib.local.postgres import EmbeddedPostgres


def test_the_last_user_stops_a_server_that_it_may_not_inspect(tmp_path, monkeypatch):
    def denied(process):
        raise psutil.AccessDenied  # As for root in a container, which lacks CAP_SYS_PTRACE.

    monkeypatch.setattr(psutil.Process, "cwd", denied)
    with ExitStack() as last:
        with EmbeddedPostgres(tmp_path).running():
            last.enter_context(EmbeddedPostgres(tmp_path).running())
        assert (tmp_path / "postgres/data/postmaster.pid").exists()
    assert not (tmp_path / "postgres/data/postmaster.pid").exists()
