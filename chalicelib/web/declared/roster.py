"""Workspaces and their rosters."""

from chalicelib.web.declared.kinds import Change, Page, Read, Subject

SUBJECT = Subject(
    for_readers=(
        Read("list_workspaces", "/workspaces", "actions.workspaces:list_workspaces", "workspaces"),
        Read("list_roster", "/creators", "actions.rosters:list_roster", "roster"),
        Read("show_creator", "/creators/{id}", "actions.rosters:show_creator"),
        Read("list_waiting", "/waiting", "actions.rosters:list_waiting", "waiting"),
        Read("list_fields", "/fields", "actions.fields:list_fields", "fields"),
    ),
    changes=(
        Change("create_workspace", "/workspaces", "actions.workspaces:create_workspace"),
        Change(
            "rename_workspace", "/workspaces/{id}/rename", "actions.workspaces:rename_workspace"
        ),
        Change(
            "delete_workspace", "/workspaces/{id}/delete", "actions.workspaces:delete_workspace"
        ),
        Change("create_field", "/workspaces/{id}/fields", "actions.fields:create_field"),
        Change("change_field", "/fields/{id}", "actions.fields:change_field"),
        Change("delete_field", "/fields/{id}/delete", "actions.fields:delete_field"),
        Change("change_creator", "/creators/{id}", "actions.roster_changes:change_creator"),
        Change(
            "set_profile_fields",
            "/profiles/{id}/fields",
            "actions.roster_changes:set_profile_fields",
        ),
        Change("watch_profile", "/profiles/{id}/watch", "actions.roster_changes:watch_profile"),
        Change("set_daily", "/profiles/{id}/daily", "actions.roster_changes:set_daily"),
        Change("change_profiles", "/change-profiles", "actions.bulk_changes:change_profiles"),
    ),
    reader_pages=(
        Page("/creators", "roster_pages:roster"),
        Page("/creators/{id}", "roster_pages:creator"),
        Page("/waiting", "roster_pages:waiting"),
    ),
    admin_pages=(
        Page("/change-profiles", "profile_list:change_profiles"),
        Page("/workspaces", "roster_pages:workspace_list"),
        Page("/workspaces/{id}", "roster_pages:workspace"),
    ),
)
