"""What a view is made of. A plain text is one line, and an empty one parts two sections."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]")


class Prose(str):
    """A text that may take several lines."""


@dataclass(frozen=True)
class Table:
    """Its first columns hold text, and the others numbers."""

    lines: Sequence[Sequence[str]]
    text_columns: int = 1
    has_header: bool = True


Block: TypeAlias = str | Table


def printable(text: str) -> str:
    """A control character in a user's text must not drive a terminal, nor break a picture."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)
