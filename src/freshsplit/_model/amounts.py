"""Counts and shares, as users write them."""

import re
from decimal import Decimal
from numbers import Integral

from freshsplit._model.words import quoted
from freshsplit.errors import UsageError

Amount = int | Decimal
"""An int is a count of rows; a Decimal is a share."""

_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?", re.ASCII | re.IGNORECASE)
_SIZE = re.compile(r"\s*(\d+(?:\.\d+)?)\s*(?:([KMGT])(I?)B?|B)?\s*", re.IGNORECASE)


def parse_number(value: object, what: str) -> Decimal:
    """A number that is not negative. Decimal keeps 0.7 + 0.2 + 0.1 exactly 1."""
    text = str(value).strip()
    digits = text.removesuffix("%").rstrip()
    if not _NUMBER.fullmatch(digits):
        raise UsageError(
            f"{what} is {quoted(text)}, which is not a number of 0 or more.",
            "Write it like 500, 0.2 or 20%.",
        )
    return Decimal(digits) / (100 if text.endswith("%") else 1)


def parse_share(value: object, what: str) -> Decimal:
    share = parse_number(value, what)
    if share > 1:
        raise UsageError(f"{what} is {value}, but a share is at most 1.", "Write 0.2 or 20%.")
    return share


def parse_amount(value: object, what: str) -> Amount:
    """A count if written as a whole number, and otherwise a share.

    >>> parse_amount("500", "size"), parse_amount("20%", "size"), parse_amount(0.2, "size")
    (500, Decimal('0.2'), Decimal('0.2'))
    """
    if isinstance(value, Integral) or str(value).strip().isdecimal():
        return int(parse_number(value, what))
    return parse_share(value, what)


def show_amount(amount: Amount) -> str:
    """The text that `parse_amount` reads back."""
    return str(amount) if isinstance(amount, int) else f"{(amount * 100).normalize():f}%"


def parse_size(value: object, flag: str, least: str) -> int:
    """In bytes.

    >>> [parse_size(each, "--limit", "1MB") for each in ("1.5 gb", "512MiB", 10**9)]
    [1500000000, 536870912, 1000000000]
    """
    if (size := _in_bytes(str(value))) < _in_bytes(least):
        raise UsageError(
            f"{flag} is {quoted(str(value))}.", f"Give a size such as 2GB, of {least} or more."
        )
    return size


def _in_bytes(text: str) -> int:
    if not (match := _SIZE.fullmatch(text)):
        return 0
    power = " KMGT".index((match[2] or " ").upper())
    return int(Decimal(match[1]) * (1024 if match[3] else 1000) ** power)
