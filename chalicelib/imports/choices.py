"""What the user says about a file, where Postbox should not decide."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from chalicelib.core.errors import UsageError
from chalicelib.imports.tables import column_letter, column_name


@dataclass(frozen=True)
class Choices:
    platform: str | None = None  # Of bare handles.
    columns: Mapping[str, str] = field(default_factory=dict)  # Roles, by heading or letter.
    heading_row: int | None = None  # 0 if there is none.
    sheet: str | None = None
    encoding: str | None = None


def parse_columns(options: Iterable[str]) -> dict[str, str]:
    """From words like `Client=workspace`."""
    columns = {}
    for option in options:
        key, _, role = option.rpartition("=")
        if not key.strip():
            raise UsageError(f"--column takes HEADING=ROLE or LETTER=ROLE, and not {option}.")
        columns[key.strip()] = role.strip().lower()
    return columns


def chosen_places(
    columns: Mapping[str, str], blocks: Sequence[list[str]], roles: Collection[str]
) -> list[dict[int, str]]:
    """For each row of headings, the chosen roles by place. A heading wins over a letter."""
    chosen: list[dict[int, str]] = [{} for _ in blocks]
    cells = [(i, place, text) for i, row in enumerate(blocks) for place, text in enumerate(row)]
    for key, role in columns.items():
        if role not in roles:
            raise UsageError(f"A column cannot be {role}. It can be {', '.join(roles)}.")
        found = (
            [cell for cell in cells if cell[2] == key]
            or [cell for cell in cells if column_name(cell[2]) == column_name(key) != ""]
            or [cell for cell in cells if column_letter(cell[1]) == key.upper()]
        )
        if not found:
            known = dict.fromkeys(text[:60] or column_letter(place) for _, place, text in cells)
            raise UsageError(f"There is no column {key}. The columns are {', '.join(known)}.")
        for index, place, _ in found:
            chosen[index][place] = role
    return chosen
