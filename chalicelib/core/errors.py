class PostboxError(Exception):
    """A failure whose message is written for the operator and needs no traceback."""


class UsageError(PostboxError):
    """The command was called wrongly; nothing was done."""


def describe(error: BaseException) -> str:
    """An error as one bounded piece of text that Postgres can store."""
    text = str(error) if isinstance(error, PostboxError) else f"{type(error).__name__}: {error}"
    return text[:2000].replace("\0", "").encode(errors="replace").decode()


class Refusal(Exception):
    """A request that is turned down. `code` is stable; programs may rely on it."""

    def __init__(
        self,
        status: int,
        code: str,
        message: str,
        *,
        errors: dict[str, list[str]] | None = None,
        retry_after: int | None = None,
    ) -> None:
        super().__init__(message)
        self.status = status
        self.code = code
        self.errors = errors
        self.retry_after = retry_after
