"""What `serve` prints when it is ready."""

import shlex
import shutil
import sys
from pathlib import Path

from chalicelib.access import tokens
from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime

_FIRST_START = """
These tokens are shown only once:

  Collector token  {collector}
  Admin token      {admin}

Next, in another terminal:

  1. Import profiles, one link a line:
       {postbox} watchers:import profiles.txt
  2. Give the browser extension the address above and the collector token. To check both:
       curl -H 'Authorization: Bearer {collector}' {url}/api/collector/jobs/stats
  3. Export the readings:
       {postbox} profiles:export > profiles.csv

Or do all of this in a browser: sign in at {url}/admin with the admin token.
"""


def welcome(rt: Runtime, url: str) -> str:
    running = f"Postbox is running at {url} (Ctrl-C stops it)."
    with rt.db.transaction():
        if scalar(rt.db, "select exists (select from personal_access_tokens)"):
            return running
        collector = tokens.issue(rt, "First collector", "collector")
        admin = tokens.issue(rt, "admin", "admin")
    steps = _FIRST_START.format(collector=collector, admin=admin, url=url, postbox=_own_command())
    return f"{running}\n{steps}"


def _own_command() -> str:
    program = Path(sys.argv[0]).absolute()
    if shutil.which("postbox") == str(program):
        return "postbox"
    here = Path.cwd()
    return shlex.quote(str(program.relative_to(here) if here in program.parents else program))
