class PostboxError(Exception):
    """A failure whose message is written for the operator and needs no traceback."""


class UsageError(PostboxError):
    """The command was called wrongly; nothing was done."""


def describe(error: BaseException) -> str:
    """An error as one bounded piece of text that Postgres can store."""
    text = str(error) if isinstance(error, PostboxError) else f"{type(error).__name__}: {error}"
    return text[:2000].replace("\0", "").encode(errors="replace").decode()
