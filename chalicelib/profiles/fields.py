"""A workspace's fields. Values are kept as they were written, and each fits its field's kind."""

import re
from collections.abc import Collection
from datetime import date
from typing import Literal, NamedTuple

import psycopg

from chalicelib.core.database import scalar
from chalicelib.core.errors import PostboxError, UsageError
from chalicelib.core.names import checked_name
from chalicelib.core.runtime import Runtime

Kind = Literal["text", "number", "date"]

MOST_FIELDS = 200
LONGEST_VALUE = 32_767  # As in a cell of Excel.
EXPECTED = {"number": "a number such as 1200.50", "date": "a date such as 2027-01-31"}

# A zip code's leading zero and a phone number's plus would be lost in a number. So would the digits
# beyond the fifteenth, in a spreadsheet or in JSON.
_NUMBER = re.compile(r"(?!-?[0-9]{16}|-?[0-9.]{17})-?(0|[1-9][0-9]*)(\.[0-9]+)?")
_MAYBE_THOUSANDS = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")

_FIELDS = "select id, name, kind::text from roster_fields where workspace_id = %s order by id"
_CREATE = "insert into roster_fields (workspace_id, name, kind) values (%s, %s, %s) returning id"
_VALUES = """
    select id, fields ->> %(key)s, exists (select from roster_accounts() where creator_id = c.id)
    from creators c where workspace_id = %(workspace)s and fields ->> %(key)s is not null order by 1
"""
_FORGET = """
    update creators set fields = fields - %(key)s
    where workspace_id = %(workspace)s and fields ? %(key)s
      and (id = any(%(only)s::bigint[]) or %(only)s::bigint[] is null)
"""


class Field(NamedTuple):
    id: int
    name: str
    kind: Kind


def field_name(text: str) -> str:
    """A heading may be wrapped over several lines."""
    return checked_name(" ".join(text.split()))


def why_unstorable(value: str) -> str | None:
    if len(value) > LONGEST_VALUE:
        return f"is longer than {LONGEST_VALUE:,} characters"
    return "holds a NUL or half a character" if _UNSTORABLE.search(value) else None


def fits(kind: Kind, value: str) -> bool:
    if kind == "date":
        try:
            return bool(_DATE.fullmatch(value) and date.fromisoformat(value))
        except ValueError:
            return False
    return kind == "text" or bool(_NUMBER.fullmatch(value))


def kind_of(values: Collection[str]) -> Kind:
    """The kind of a new column with these filled cells."""
    if values and all(fits("number", value) for value in values):
        # In much of the world, 15.000 is fifteen thousand.
        fractions = [value for value in values if "." in value]
        return "text" if fractions and all(map(_MAYBE_THOUSANDS.fullmatch, fractions)) else "number"
    return "date" if values and all(fits("date", value) for value in values) else "text"


def fields_of(rt: Runtime, workspace_id: int) -> dict[str, Field]:
    """By their names in lower case."""
    return {row[1].lower(): Field(*row) for row in rt.db.execute(_FIELDS, [workspace_id])}


def require_room(fields: int) -> None:
    if fields > MOST_FIELDS:
        raise UsageError(f"A workspace can have {MOST_FIELDS} fields, and this makes {fields}.")


def create(rt: Runtime, workspace_id: int, name: str, kind: Kind) -> int:
    try:
        return int(scalar(rt.db, _CREATE, [workspace_id, name, kind]))
    except psycopg.errors.UniqueViolation:
        raise PostboxError(f"There is already a field {name!r}.") from None


def rename(rt: Runtime, field_id: int, name: str) -> None:
    try:
        rt.db.execute("update roster_fields set name = %s where id = %s", [name, field_id])
    except psycopg.errors.UniqueViolation:
        raise PostboxError(f"There is already a field {name!r}.") from None


def set_shared(rt: Runtime, field_id: int, shared: bool) -> None:
    rt.db.execute("update roster_fields set shared = %s where id = %s", [shared, field_id])


def set_kind(rt: Runtime, workspace_id: int, field_id: int, kind: Kind) -> None:
    """Refuse if a value does not fit. A creator without accounts, whom nobody sees, loses it."""
    if kind != "text":
        values, unseen = {"key": str(field_id), "workspace": workspace_id}, []
        for creator_id, value, has_accounts in rt.db.execute(_VALUES, values).fetchall():
            if fits(kind, value):
                continue
            if has_accounts:
                raise PostboxError(
                    f"Creator {creator_id} has {value[:50]!r}, which is not {EXPECTED[kind]}."
                )
            unseen.append(creator_id)
        rt.db.execute(_FORGET, values | {"only": unseen})
    rt.db.execute("update roster_fields set kind = %s where id = %s", [kind, field_id])


def delete(rt: Runtime, workspace_id: int, field_id: int) -> None:
    rt.db.execute(_FORGET, {"key": str(field_id), "workspace": workspace_id, "only": None})
    rt.db.execute("delete from roster_fields where id = %s", [field_id])
