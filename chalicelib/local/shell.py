"""`postbox db:shell`: the embedded database has no address that a user could guess."""

import signal
import subprocess
from collections.abc import Sequence

from chalicelib.core.errors import UsageError
from chalicelib.core.settings import Settings
from chalicelib.local.installation import open_runtime
from chalicelib.local.postgres_programs import client_program


def run_psql(settings: Settings, arguments: Sequence[str]) -> int:
    if settings.database_url is not None:
        raise UsageError('This is for the embedded database. Use: psql "$DATABASE_URL"')
    with open_runtime(settings) as rt:
        # In psql, Ctrl-C cancels a query. It must not stop the database under it.
        signal.signal(signal.SIGINT, lambda number, frame: None)
        url = f"--dbname={rt.settings.database_url}"
        return subprocess.run([client_program("psql"), url, *arguments]).returncode
