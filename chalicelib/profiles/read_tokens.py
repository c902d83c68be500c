from collections.abc import Sequence
from datetime import date

from chalicelib.access.token_commands import print_new
from chalicelib.profiles.workspaces import chosen_workspace
from chalicelib.work.run import Run


def read_token(
    run: Run, name: str, workspace: str | None, expires: date | None, allow_ip: Sequence[str]
) -> None:
    print_new(run, name, "read", expires, allow_ip, chosen_workspace(run.rt, workspace))
