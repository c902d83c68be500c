"""The kinds of declaration."""

from typing import NamedTuple


class Read(NamedTuple):
    name: str  # The operationId.
    path: str
    action: str
    csv_name: str = ""  # Every list has one, and is also a file under /admin/csv.


class Change(NamedTuple):
    name: str  # The operationId, and what the audit log calls it.
    path: str
    action: str
    in_steps: bool = False  # It commits more than once.


class Page(NamedTuple):
    path: str
    function: str  # In web/browser/.


class Subject(NamedTuple):
    for_readers: tuple[Read, ...] = ()  # GET under /api/v1.
    for_admins: tuple[Read, ...] = ()  # GET under /api/admin.
    changes: tuple[Change, ...] = ()  # POST under /api/admin, and as forms under /admin/do.
    reader_pages: tuple[Page, ...] = ()  # Under /admin.
    admin_pages: tuple[Page, ...] = ()
