"""Keeps with a run how its list was understood."""

from chalicelib.core.runtime import Runtime


def keep_notes(rt: Runtime, run_id: int, notes: list[str]) -> None:
    rt.db.execute("update import_runs set notes = %s where id = %s", [notes, run_id])
