"""Times, durations and cycles, as users write them.

A time is a float: the number itself, or the microseconds since 1970 in UTC.
"""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from freshsplit._model.amounts import parse_number
from freshsplit._model.words import quoted
from freshsplit.errors import UsageError

NUMBER, ISO = "number", "iso"
DATE_ORDERS = ("day-first", "month-first", "year-first")
EPOCHS = {"unix": 10**6, "unix-ms": 10**3}
"""Microseconds in each one's step."""

CYCLES = {"month": (31, "days"), "week": (7, "days"), "day": (24, "hours")}

_UNITS = {
    "s": ("sec", "second"),
    "min": ("minute",),
    "h": ("hr", "hour"),
    "d": ("day",),
    "w": ("wk", "week"),
    "mo": ("month",),
    "q": ("quarter",),
    "y": ("yr", "year"),
}
_DURATION = re.compile(r"(\d+\.?\d*)\s*([a-z]+)", re.ASCII)


@dataclass(frozen=True)
class Duration:
    count: int
    unit: str

    def __str__(self) -> str:
        return f"{self.count}{self.unit}"


def parse_start(value: object, what: str) -> datetime | None:
    """A moment in UTC, or None for what is not written as a date.

    >>> print(parse_start("2023-11-15T01:00+01:00", "It"), parse_start("2023", "It"))
    2023-11-15 00:00:00 None
    """
    if not re.match(r"\d+[-/.]\d+[-/.]\d", text := str(value).strip()):
        return None
    try:
        start = datetime.fromisoformat(text)
    except ValueError as error:
        raise UsageError(f"{what} is {quoted(text)}.", "Write a date like 2024-12-31.") from error
    return start.astimezone(UTC).replace(tzinfo=None) if start.tzinfo else start


def as_time(moment: datetime) -> float:
    return (moment - datetime(1970, 1, 1)) / timedelta(microseconds=1)


def parse_duration(value: object, what: str) -> Duration | None:
    """A duration, or None for what is not written as one.

    >>> print(parse_duration("2 Weeks", "--gap"), parse_duration("20%", "--gap"))
    2w None
    """
    if isinstance(value, timedelta):
        days, rest = divmod(value, timedelta(days=1))
        value = f"{value.total_seconds():f}".rstrip("0").rstrip(".") + "s" if rest else f"{days}d"
    if not (match := _DURATION.fullmatch(str(value).strip().lower())):
        return None
    for unit, names in _UNITS.items():
        if match[2] in (unit, *names, *(f"{name}s" for name in names)) and match[1].isdecimal():
            return Duration(int(match[1]), unit)
    raise UsageError(
        f"{what} is {quoted(str(value))}, which is not a duration.",
        f"Write a whole number and one of {', '.join(_UNITS)}: 36h, 7d or 1mo.",
    )


def parse_gap(value: object) -> Duration | Decimal | None:
    """A duration, or a plain number for times that are numbers. Nothing is None."""
    if duration := parse_duration(value, "--gap"):
        return duration if duration.count else None
    return parse_number(value, "--gap") or None


def parse_cuts(value: object) -> tuple[int, ...]:
    parts = list(value) if isinstance(value, list | tuple) else str(value).split(",")
    if not all(str(part).strip().isdecimal() for part in parts):
        raise UsageError(f"--cuts is {quoted(str(value))}.", "Give whole numbers, such as 20,25.")
    return tuple(int(part) for part in parts)


def parse_time_format(value: object) -> str:
    names = (*DATE_ORDERS, *EPOCHS, ISO, NUMBER)
    if "%" in str(value):
        return str(value)
    if (name := str(value).strip().lower()) not in names:
        raise UsageError(
            f"--time-format cannot be {quoted(str(value))}.",
            f"Give a strptime pattern, such as %d/%m/%Y, or one of {', '.join(names)}.",
        )
    return name


def show_time(time: float, time_format: str | None) -> str:
    """A time as text.

    >>> show_time(86_400e6, ISO), show_time(90e6, ISO), show_time(3.0, NUMBER)
    ('1970-01-02', '1970-01-01 00:01:30', '3')
    """
    if time_format == NUMBER:
        return repr(time).removesuffix(".0")
    return str(datetime(1970, 1, 1) + timedelta(microseconds=time)).removesuffix(" 00:00:00")
