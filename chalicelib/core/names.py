import unicodedata

from chalicelib.core.errors import UsageError

_MAX_LENGTH = 255


def checked_name(name: str) -> str:
    """The name of a workspace, client or user, without surrounding space."""
    name = name.strip()
    if not 1 <= len(name) <= _MAX_LENGTH:
        raise UsageError(f"A name needs 1 to {_MAX_LENGTH} characters.")
    if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
        raise UsageError("A name cannot hold line breaks or other control characters.")
    return name
