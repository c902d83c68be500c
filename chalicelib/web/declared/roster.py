"""Workspaces and their rosters."""

from chalicelib.web.declared.kinds import Change, Read, Subject

SUBJECT = Subject(
    for_readers=(
        Read("list_workspaces", "/workspaces", "actions.workspaces:list_workspaces", "workspaces"),
    ),
    changes=(Change("create_workspace", "/workspaces", "actions.workspaces:create_workspace"),),
)
