"""Reads counts and dates in the spellings of spreadsheets and databases."""

import re
from datetime import UTC, datetime

from dateutil import parser

_NULLS = frozenset({"", "null", "(null)", "<null>", "\\n", "nan", "n/a", "#n/a", "none", "-"})
_MAX_COUNT = 2**63 - 1
# Counts are whole, so a mark before three digits groups them. Some locales group by two.
_COUNT = re.compile(
    r"""\+?(?P<digits>[1-9]\d{0,2}(?P<mark>[,.'\u2019 \xa0\u202f])(?:\d{2,3}(?P=mark))*\d{3}|\d+)
    (?:(?!(?P=mark))[.,]0+)?""",
    re.VERBOSE | re.ASCII,
)
_SCIENTIFIC = re.compile(r"(\d)[.,](\d{1,17})[eE]\+?(\d\d?)", re.ASCII)
_YEAR_LAST = re.compile(r"(\d\d?)([./-]) ?(\d\d?)\2 ?(\d{4}|(?<!-)\d\d)(?!\d)")
_YEAR_FIRST_OR_MONTH_NAME = re.compile(r"\d{4}[./-]|.*[A-Za-z]{3}")
# The parser fills gaps from a default. Two of them show that a part of the date is missing.
_DEFAULTS = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC))


class BadValue(Exception):
    """The reason why a cell cannot be used."""


class AmbiguousDate(BadValue):
    pass


def is_null(text: str) -> bool:
    return text.lower() in _NULLS


def parse_count(text: str) -> int | None:
    if len(text) < 19 and text.isdigit() and text.isascii():
        return int(text)
    if is_null(text):
        return None
    if (power := _SCIENTIFIC.fullmatch(text)) and len(power[2]) == int(power[3]):
        return int(power[1] + power[2])  # With fewer digits a spreadsheet has rounded it.
    match = _COUNT.fullmatch(text)
    if match is None:
        raise BadValue("is negative" if text[0] == "-" else "is not an exact, whole number")
    digits = re.sub(r"\D", "", match["digits"])
    if len(digits) > 30 or int(digits) > _MAX_COUNT:
        raise BadValue("is too large")
    return int(digits)


class Dates:
    """One file's dates. 01/02/2024 is read in the order given, or shown by its other dates."""

    def __init__(self, order: str | None = None) -> None:
        self._given = order
        self._shown: set[str] = set()
        self._complete = False

    def conclude(self) -> None:
        """Call when every date has been seen. Until then the file's order is not relied on."""
        self._complete = True

    def parse(self, text: str) -> datetime:
        """The moment in UTC, which is also the zone of a time without one."""
        try:
            try:
                moment = datetime.fromisoformat(text)
            except ValueError:
                moment = self._parse_loosely(text)
            return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except (ValueError, ArithmeticError):
            raise BadValue("is not a date like 2024-01-31") from None

    def _parse_loosely(self, text: str) -> datetime:
        if match := _YEAR_LAST.match(text):
            first, mark, second, year = match.groups()
            order = (self._given or "dmy") if mark == "." else self._order(int(first), int(second))
            day, month = (first, second) if order == "dmy" else (second, first)
            if int(month) > 12:
                raise ValueError
            text = f"{year if len(year) == 4 else '20' + year}-{month}-{day}{text[match.end() :]}"
        if len(text) > 100 or not _YEAR_FIRST_OR_MONTH_NAME.match(text):
            raise ValueError
        one, other = (parser.parse(text, default=gap, tzinfos=_offset) for gap in _DEFAULTS)
        if one != other:
            raise ValueError
        return one

    def _order(self, first: int, second: int) -> str:
        if self._given or first == second:
            return self._given or "dmy"
        if max(first, second) > 12:
            order = "dmy" if first > 12 else "mdy"
            if 1 <= min(first, second) <= 12 and max(first, second) <= 31:
                self._shown.add(order)
            return order
        if self._complete and len(self._shown) == 1:
            return min(self._shown)
        raise AmbiguousDate("could have the day or the month first; add --date-order dmy or mdy")


def _offset(name: str | None, seconds: int | None) -> int:
    """Abbreviations such as IST or CST stand for several zones."""
    if name and seconds is None:
        raise ValueError
    return seconds or 0
