"""Numbers with their nouns."""


def counted(count: int, one: str, many: str | None = None) -> str:
    """`counted(2, "job")` is "2 jobs". Give `many` where adding an s is not enough."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"
