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

Next:

  1. Connect what you want to read. After setting a variable, start Postbox again.
     Instagram, through Meta's API (recommended; see docs/instagram-api.md):
       export INSTAGRAM_ACCESS_TOKEN=... INSTAGRAM_USER_ID=...
       {postbox} instagram:check
     Instagram, in Chrome or Edge (see docs/instagram-extension.md):
       {postbox} extension:package --out postbox-extension
       Load that folder as an unpacked extension, and give it {url} and the collector token.
     YouTube (see docs/youtube.md):
       export YOUTUBE_API_KEYS=...
  2. In another terminal, import profiles, one link a line:
       {postbox} watchers:import profiles.txt
  3. Export the readings:
       {postbox} profiles:export > profiles.csv

To import and look in a browser instead, sign in at {url}/admin with the admin token.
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
