"""The headings of an exported roster, which a list's reader must take as they were meant."""

from chalicelib.imports.headings import FIELD_PREFIX, role_of


def field_heading(name: str) -> str:
    """A field may be called "Instagram", or start like a formula. A prefix then marks it."""
    is_plain = role_of(name) == "field" and name[0].isalnum()
    return name if is_plain and not name.lower().startswith(FIELD_PREFIX) else FIELD_PREFIX + name
