"""Rows in pages. A page starts from the last row's key, so a deep one costs what the first does."""

import base64
import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, Self, TypeVar

import psycopg
from psycopg.sql import SQL, Composable, Identifier, Placeholder
from pydantic import BaseModel, Field

from chalicelib.core.errors import UsageError
from chalicelib.core.fields import Model, ShortText
from chalicelib.core.refusals import NotFound
from chalicelib.core.runtime import Runtime

R = TypeVar("R", bound=BaseModel)
Rows = list[tuple[Any, ...]]

BATCH_SIZE = 10_000

_BAD_CURSOR = "after: This is not the `next` of a page of this list."

_FIRST = SQL("({rows} order by {order} limit {limit})")
_SELECT = SQL("with page as {page} select {columns} from ({details}) listed order by {order}")


class Paging(Model):
    after: ShortText | None = Field(None, description="The previous page's `next`.")
    limit: int = Field(50, ge=1, le=500)
    format: Literal["json", "csv"] = Field("json", description="CSV holds every page.")
    background: bool = Field(
        False, description="With CSV: answer 202, and have a worker write the file to storage."
    )


class Page(Model, Generic[R]):
    data: list[R]
    next: str | None = Field(description="Pass it as `after`. Null on the last page.")


@dataclass
class Listing(ABC, Generic[R]):
    row: type[R]

    @abstractmethod
    def fetch(self, after: list[Any] | None, limit: int) -> Rows:
        """Each row holds the model's fields, and then its key as a JSON array."""

    @abstractmethod
    def batches(self, columns: Sequence[str]) -> Iterator[Rows]:
        """These columns of every row, in constant memory."""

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
        raise NotFound(what)


@dataclass
class Fixed(Listing[R]):
    """A short list that is already at hand."""

    rows: Sequence[dict[str, Any]]

    def fetch(self, after: list[Any] | None, limit: int) -> Rows:
        if after is not None and not (len(after) == 1 and after[0] in range(len(self.rows) + 1)):
            raise UsageError(_BAD_CURSOR)
        start = int(after[0]) if after else 0
        page = enumerate(self.rows[start : start + limit], start + 1)
        return [(*(row[name] for name in self.fields), f"[{place}]") for place, row in page]

    def batches(self, columns: Sequence[str]) -> Iterator[Rows]:
        yield [tuple(row[name] for name in columns) for row in self.rows]


@dataclass
class Query(Listing[R]):
    """The rows of a query. It may have more columns than the model, for commands to pick."""

    rt: Runtime
    source: str | Composable  # A whole SELECT.
    order: str  # Columns that are unique together and never null, as in "priority desc, position".
    values: dict[str, Any] = field(default_factory=dict)
    # A whole SELECT from `page`, which holds one page of the source. It adds the columns that would
    # cost too much for every row, and passes on those of `order`.
    details: str = "select * from page"
    # A column and all its values. If an index starts with that column, each value's rows are read
    # from it in order.
    split_by: tuple[str, Sequence[str]] | None = None
    conditions: Sequence[Composable] = ()

    def where(self, condition: str, **values: Any) -> Self:
        """The rows that meet a condition on the source's columns."""
        conditions = [*self.conditions, SQL(condition)]
        return replace(self, conditions=conditions, values=self.values | values)

    def only(self, **columns: Any) -> Self:
        """The rows whose columns have these values. None leaves a column open."""
        conditions, values = list(self.conditions), dict(self.values)
        for name, value in columns.items():
            if value is not None:
                parameter = f"only_{len(conditions)}"
                conditions.append(_compare(name, "=", Placeholder(parameter)))
                values[parameter] = value
        return replace(self, conditions=conditions, values=values)

    def ordered_by(self, order: str) -> Self:
        return replace(self, order=order)

    def count(self) -> int:
        query = SQL("select count(*) from ({}) matching").format(self._matching())
        ((count,),) = self.rt.db.execute(query, self.values, prepare=False)
        return int(count)

    def pick(self, columns: Sequence[str], limit: int | None = None) -> Rows:
        """These columns of all rows or the first few, in one statement."""
        return self._select(_names(columns), None, limit)

    def fetch(self, after: list[Any] | None, limit: int) -> Rows:
        if after is not None and len(after) != len(self._keys):
            raise UsageError(_BAD_CURSOR)
        columns = SQL("{}, json_build_array({})::text")
        try:
            return self._select(
                columns.format(_names(self.fields), _names(self._keys)), after, limit
            )
        except (psycopg.DataError, UnicodeError):
            if after:
                raise UsageError(_BAD_CURSOR) from None
            raise

    def batches(self, columns: Sequence[str]) -> Iterator[Rows]:
        """Each batch is a statement of its own: a long snapshot would slow the job queue."""
        selected = [*columns, *(key for key in self._keys if key not in columns)]
        width, after = len(columns), None
        while rows := self._select(_names(selected), after, BATCH_SIZE):
            yield [row[:width] for row in rows]
            if len(rows) < BATCH_SIZE:
                return
            after = [rows[-1][selected.index(key)] for key in self._keys]

    @property
    def _keys(self) -> dict[str, bool]:
        """The columns of the order, and whether each one descends."""
        terms = [term.partition(" ") for term in self.order.split(", ")]
        return {name: direction == "desc" for name, _, direction in terms}

    def _matching(self, *conditions: Composable) -> Composable:
        source = SQL(self.source) if isinstance(self.source, str) else self.source
        all_met = SQL(" and ").join([SQL("true"), *self.conditions, *conditions])
        return SQL("select * from ({}) unfiltered where {}").format(source, all_met)

    def _select(self, columns: Composable, after: list[Any] | None, limit: int | None) -> Rows:
        parts: list[Composable] = [SQL("true")]
        if self.split_by:
            column, choices = self.split_by
            parts = [_compare(column, "=", choice) for choice in choices]
        ranges = _ranges_beyond(self._keys) if after else [SQL("true")]
        order = SQL(self.order)
        arms = [
            _FIRST.format(rows=self._matching(part, beyond), order=order, limit=limit)
            for part in parts
            for beyond in ranges
        ]
        page = arms[0]
        if len(arms) > 1:
            merged = SQL("select * from ({}) arms").format(SQL(" union all ").join(arms))
            page = _FIRST.format(rows=merged, order=order, limit=limit)
        query = _SELECT.format(page=page, columns=columns, details=SQL(self.details), order=order)
        key = {
            f"after_{name}": str(value)
            for name, value in zip(self._keys, after or (), strict=False)
        }
        return self.rt.db.execute(query, self.values | key, prepare=False).fetchall()


def _names(columns: Iterable[str]) -> Composable:
    return SQL(", ").join(map(Identifier, columns))


def _compare(column: str, operator: str, value: Any) -> Composable:
    return SQL("{} {} {}").format(Identifier(column), SQL(operator), value)


def _ranges_beyond(keys: dict[str, bool]) -> list[Composable]:
    """Conditions that together pick the rows beyond a key. Each is one range of an index."""
    last = {name: Placeholder(f"after_{name}") for name in keys}
    signs = {name: "<" if descends else ">" for name, descends in keys.items()}
    if len(set(signs.values())) == 1:
        first, sign = next(iter(signs.items()))
        # The first key also stands alone: no index serves a row that spans two tables.
        start = _compare(first, f"{sign}=", last[first])
        row = SQL(", ").join(last.values())
        return [SQL("{} and ({}) {} ({})").format(start, _names(keys), SQL(sign), row)]
    ranges: list[Composable] = []
    earlier_equal: list[Composable] = []
    for name, sign in signs.items():
        ranges.append(SQL(" and ").join([*earlier_equal, _compare(name, sign, last[name])]))
        earlier_equal.append(_compare(name, "=", last[name]))
    return ranges
