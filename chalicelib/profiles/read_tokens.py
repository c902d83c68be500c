from collections.abc import Sequence
from datetime import date

from chalicelib.access.token_commands import print_new
from chalicelib.core.errors import PostboxError
from chalicelib.core.run import Run
from chalicelib.profiles.workspaces import find_workspace


def read_token(
    run: Run, name: str, workspace: str | None, expires: date | None, allow_ip: Sequence[str]
) -> None:
    workspace_id = None if workspace is None else find_workspace(run.rt, workspace)
    if workspace is not None and workspace_id is None:
        raise PostboxError(f"There is no workspace {workspace!r}.")
    print_new(run, name, "read", expires, allow_ip, workspace_id)
