"""What `serve` prints when it is ready."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from chalicelib.access import tokens
from chalicelib.core.database import scalar
from chalicelib.core.runtime import Runtime

_TOKENS = """\
  Collector token  {collector}
  Admin token      {admin}
"""

_FIRST_START = """
{tokens}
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
    postbox = _own_command()
    try:
        with rt.db.transaction():
            if scalar(rt.db, "select exists (select from personal_access_tokens)"):
                return running
            collector = tokens.issue(rt, "First collector", "collector")
            admin = tokens.issue(rt, "admin", "admin")
            handed_over = _hand_over(rt, _TOKENS.format(collector=collector, admin=admin))
    except OSError as error:
        problem = f"No token was made, since there is no private place to put it ({error})."
        return f"{running}\n{problem} See: {postbox} admin:token --help"
    return f"{running}\n{_FIRST_START.format(tokens=handed_over, url=url, postbox=postbox)}"


def _hand_over(rt: Runtime, secrets: str) -> str:
    """What goes anywhere but to a terminal is kept, in a journal or a log that others read."""
    if sys.stdout.isatty():
        return f"These tokens are shown only once:\n\n{secrets}"
    file = rt.settings.postbox_home.expanduser().absolute() / "first-tokens.txt"
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    file.unlink(missing_ok=True)  # An older one may be a link, or open to others.
    with os.fdopen(os.open(file, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as out:
        out.write(secrets)
    return (
        "A collector token and an admin token are in this file, which only its owner can read."
        f" Delete it once you have them:\n\n  {file}\n"
    )


def _own_command() -> str:
    program = Path(sys.argv[0]).absolute()
    if shutil.which("postbox") == str(program):
        return "postbox"
    here = Path.cwd()
    return shlex.quote(str(program.relative_to(here) if here in program.parents else program))
