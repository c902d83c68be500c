"""Rows in pages. A page starts from the last row's key, so a deep one costs what the first does."""

import base64
import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, Self, TypeVar

import psycopg
from pydantic import BaseModel, Field

from chalicelib.core.errors import Refusal, UsageError
from chalicelib.core.fields import Model, ShortText
from chalicelib.core.runtime import Runtime

R = TypeVar("R", bound=BaseModel)

_BAD_CURSOR = "after: This is not the `next` of a page of this list."


class Paging(Model):
    after: ShortText | None = Field(None, description="The previous page's `next`.")
    limit: int = Field(50, ge=1, le=500)
    format: Literal["json", "csv"] = Field("json", description="CSV holds every page.")


class Page(Model, Generic[R]):
    data: list[R]
    next: str | None = Field(description="Pass it as `after`. Null on the last page.")


@dataclass
class Listing(ABC, Generic[R]):
    row: type[R]

    @abstractmethod
    def fetch(self, after: list[Any] | None, limit: int) -> list[tuple[Any, ...]]:
        """Each row holds the model's fields, and then its key as a JSON array."""

    @property
    def fields(self) -> list[str]:
        return list(self.row.model_fields)

    def page(self, after: str | None = None, limit: int = 50) -> Page[R]:
        try:
            key = list(json.loads(base64.urlsafe_b64decode(after + "=="))) if after else None
        except (ValueError, TypeError, RecursionError):
            raise UsageError(_BAD_CURSOR) from None
        rows, fields = self.fetch(key, limit + 1), self.fields
        last = rows[limit - 1][-1].encode() if len(rows) > limit else b""
        data = [self.row(**dict(zip(fields, row, strict=False))) for row in rows[:limit]]
        cursor = base64.urlsafe_b64encode(last).decode().rstrip("=") or None
        return Page[self.row](data=data, next=cursor)  # type: ignore[name-defined]

    def first(self, limit: int) -> list[R]:
        return self.page(limit=limit).data

    def one(self, what: str) -> R:
        for row in self.first(1):
            return row
        raise Refusal(404, "not_found", f"There is no such {what}.")

    def every_row(self) -> Iterator[tuple[Any, ...]]:
        """In short statements: a long snapshot would slow the job queue."""
        after, size = None, 5000
        while rows := self.fetch(after, size):
            yield from (row[:-1] for row in rows)
            if len(rows) < size:
                return
            after = json.loads(rows[-1][-1])


@dataclass
class Fixed(Listing[R]):
    """A short list that is already at hand."""

    rows: Sequence[dict[str, Any]]

    def fetch(self, after: list[Any] | None, limit: int) -> list[tuple[Any, ...]]:
        if after is not None and not (len(after) == 1 and after[0] in range(len(self.rows) + 1)):
            raise UsageError(_BAD_CURSOR)
        start = int(after[0]) if after else 0
        wanted = enumerate(self.rows[start : start + limit], start + 1)
        return [(*(row[name] for name in self.fields), f"[{place}]") for place, row in wanted]


@dataclass
class Query(Listing[R]):
    """The rows `r` of a table or subquery. `columns` and `joins` are evaluated for a page only."""

    rt: Runtime
    source: str
    order: str  # Columns that are unique together and never null, as in "priority desc, position".
    where: Sequence[str] = ()
    values: dict[str, Any] = field(default_factory=dict)
    columns: str = "r.*"
    joins: str = ""
    # Conditions that split the rows by an index's first column, so that each part comes in order.
    parts: Sequence[str] = ("true",)

    def fetch(self, after: list[Any] | None, limit: int) -> list[tuple[Any, ...]]:
        terms = [term.partition(" ") for term in self.order.split(", ")]
        keys = [f"r.{name}" for name, _, _ in terms]
        if after is not None and len(after) != len(keys):
            raise UsageError(_BAD_CURSOR)
        ranges = _ranges(keys, [bool(down) for _, _, down in terms]) if after else ["true"]
        ordered = f"order by {self.order} limit {limit:d}"
        arms = " union all ".join(
            f"(select * {self._rows(part, beyond)} {ordered})"
            for part in self.parts
            for beyond in ranges
        )
        query = f"""
            select {", ".join(f'listed."{name}"' for name in self.fields)}, listed.row_key from (
                select {self.columns}, json_build_array({", ".join(keys)})::text as row_key
                from (select * from ({arms}) arms {ordered}) r {self.joins}
                order by {", ".join(f"r.{''.join(term)}" for term in terms)}) listed"""
        cursor = {f"after_{place}": str(value) for place, value in enumerate(after or ())}
        try:
            return self.rt.db.execute(query, self.values | cursor, prepare=False).fetchall()
        except (psycopg.DataError, UnicodeError):
            if after:
                raise UsageError(_BAD_CURSOR) from None
            raise

    def only(self, **wanted: Any) -> Self:
        """The rows whose columns have these values. None leaves a column open."""
        values = {f"only_{name}": value for name, value in wanted.items() if value is not None}
        equal = [f"r.{name.removeprefix('only_')} = %({name})s" for name in values]
        return replace(self, where=[*self.where, *equal], values=self.values | values)

    def count(self) -> int:
        query = f"select count(*) {self._rows()}"
        ((count,),) = self.rt.db.execute(query, self.values, prepare=False)
        return int(count)

    def _rows(self, *conditions: str) -> str:
        return f"from {self.source} r where {' and '.join(['true', *self.where, *conditions])}"


def _ranges(keys: list[str], descending: list[bool]) -> list[str]:
    """Conditions that together pick the rows beyond a key. Each is one range of an index."""
    marks = [f"%(after_{place})s" for place in range(len(keys))]
    signs = ["<" if down else ">" for down in descending]
    if len(set(signs)) == 1:
        beyond = f"({', '.join(keys)}) {signs[0]} ({', '.join(marks)})"
        # The first key also stands alone: no index serves a row that spans two tables.
        return [f"{keys[0]} {signs[0]}= {marks[0]} and {beyond}"]
    equal = [f"{key} = {mark}" for key, mark in zip(keys, marks, strict=True)]
    return [
        " and ".join([*equal[:place], f"{keys[place]} {signs[place]} {marks[place]}"])
        for place in range(len(keys))
    ]
