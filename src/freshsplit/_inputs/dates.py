"""Work out how dates that are not ISO 8601 are written, from an example of each shape."""

import re
from collections.abc import Sequence
from datetime import datetime
from itertools import product

from freshsplit._model.times import DATE_ORDERS

_DAY_FIRST, _MONTH_FIRST, _YEAR_FIRST = DATE_ORDERS
_FIELDS = {
    _DAY_FIRST: ("%d %m %Y", "%d %m %y"),
    _MONTH_FIRST: ("%m %d %Y", "%m %d %y"),
    _YEAR_FIRST: ("%y %m %d",),
    None: ("%Y %m %d", "%Y %m"),
}
_NAMED_MONTHS = ("%d M %Y", "%d. M %Y", "%d-M-%Y", "%d-M-%y", "M %d %Y", "M %d, %Y", "M %Y")
_CLOCKS = ("%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%H.%M.%S", "%I:%M %p", "%I:%M:%S %p")
_ZONES = ("", "%z", " %z", " UTC", " GMT")
_ENDINGS = ("", *map("".join, product((" ", ", ", "T"), _CLOCKS, _ZONES)))
_STAMPS = ("%a, %d %b %Y %H:%M:%S %z", "%a, %d %b %Y %H:%M:%S GMT", "%a %b %d %H:%M:%S %z %Y")


def patterns_for(examples: Sequence[str], order: str | None) -> list[str]:
    """The strptime patterns that fit any example: those of one order, or those that need none.

    >>> patterns_for(["10/03/2004 18:00", "1 Mar 2004"], "day-first")
    ['%d/%m/%Y %H:%M']
    >>> patterns_for(["10/03/2004 18:00", "1 Mar 2004"], None)
    ['%d %b %Y']
    """
    dates = [fields.replace(" ", mark) for fields, mark in product(_FIELDS[order], "/.-")]
    if order is None:
        dates += [form.replace("M", month) for form, month in product(_NAMED_MONTHS, ("%b", "%B"))]
    found: dict[str, None] = {}
    for example in examples:
        # Trying a pattern is slow, so the date is tried first, and then the clock after it.
        words = re.sub(r"(?<=\d)T", " ", example).split()
        heads = [" ".join(words[:count]) for count in (1, 2, 3)]
        fitting = [date for date in dates if any(_fits(head.rstrip(","), date) for head in heads)]
        whole = [date + ending for date, ending in product(fitting, _ENDINGS)]
        whole += _STAMPS if order is None else ()
        if pattern := next((one for one in whole if _fits(example, one)), None):
            found[pattern] = None
    return sorted(found, key=lambda pattern: "%Y" in pattern)  # an engine's %Y may take "04"


def _fits(text: str, pattern: str) -> bool:
    try:
        datetime.strptime(text, pattern)
    except ValueError:
        return False
    return True
