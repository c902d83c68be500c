"""The headings of Postbox's own exports, which a list's reader must take as they were meant."""

from chalicelib.imports.headings import FIELD_PREFIX, role_of

_IN_A_PROFILE_EXPORT = {"id", "platform", "handle", "external_id", "title", "view_count"}
_ENDS_A_PROFILE_EXPORT = ("view_count", "typical_views", "fields")  # Of one release or another.


def exported_columns(headings: list[str]) -> int:
    """How many leading columns are those of an export of profiles, and so nobody's fields."""
    if not _IN_A_PROFILE_EXPORT.issubset(headings):
        return 0
    return 1 + max(headings.index(name) for name in _ENDS_A_PROFILE_EXPORT if name in headings)


def field_heading(name: str) -> str:
    """A field may be called "Instagram", or start like a formula. A prefix then marks it."""
    is_plain = role_of(name) == "field" and name[0].isalnum()
    return name if is_plain and not name.lower().startswith(FIELD_PREFIX) else FIELD_PREFIX + name
