"""Readings, their exports and their erasure."""

from chalicelib.web.declared.kinds import Change, Page, Read, Subject

SUBJECT = Subject(
    for_readers=(
        Read("list_readings", "/readings", "actions.profiles:list_readings", "readings"),
        Read("show_export", "/exports/{id}", "actions.exports:show_export"),
        Read("download_export", "/exports/{id}/file", "web.csv_files:download_export"),
    ),
    changes=(
        Change("erase_profile", "/profiles/{id}/erase", "actions.profile_changes:erase_profile"),
    ),
    reader_pages=(
        Page("/exports/{id}", "downloads:export"),
        Page("/exports/{id}/file", "downloads:export_file"),
    ),
)
