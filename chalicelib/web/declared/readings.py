"""Readings, their exports, their correction and their erasure."""

from chalicelib.web.declared.kinds import Change, Page, Read, Subject

SUBJECT = Subject(
    for_readers=(
        Read("list_readings", "/readings", "actions.profiles:list_readings", "readings"),
        Read("show_export", "/exports/{id}", "actions.exports:show_export"),
        Read("download_export", "/exports/{id}/file", "web.csv_files:download_export"),
    ),
    for_admins=(
        Read(
            "list_stored_readings",
            "/stored-readings",
            "actions.corrections:list_stored_readings",
            "stored_readings",
        ),
        Read(
            "list_held_readings",
            "/held-readings",
            "actions.held_readings:list_set_aside",
            "held_readings",
        ),
    ),
    changes=(
        Change(
            "accept_reading", "/held-readings/{id}/accept", "actions.held_readings:accept_reading"
        ),
        Change(
            "reject_reading", "/held-readings/{id}/reject", "actions.held_readings:reject_reading"
        ),
        Change(
            "restore_reading", "/held-readings/{id}/restore", "actions.corrections:restore_reading"
        ),
        Change("accept_readings", "/accept-readings", "actions.held_readings:accept_readings"),
        Change("reject_readings", "/reject-readings", "actions.held_readings:reject_readings"),
        Change("void_readings", "/void-readings", "actions.corrections:void_readings"),
        Change("restore_readings", "/restore-readings", "actions.corrections:restore_readings"),
        Change("erase_profile", "/profiles/{id}/erase", "actions.profile_changes:erase_profile"),
        Change("lift_bar", "/profiles/{id}/lift-bar", "actions.erasure:lift_bar"),
    ),
    reader_pages=(
        Page("/exports/{id}", "downloads:export"),
        Page("/exports/{id}/file", "downloads:export_file"),
    ),
    admin_pages=(
        Page("/held-readings", "reading_pages:held"),
        Page("/corrections", "reading_pages:stored"),
    ),
)
