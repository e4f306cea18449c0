"""What the server and its client agree on, beside the results themselves."""

from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter

WARNINGS, EXPORT = "Freshsplit-Warnings", "Freshsplit-Export"
"""Headers that hold JSON, so that a body can be a bare result or a file."""

_Result = TypeVar("_Result")


def from_json(kind: type[_Result], content: str | bytes) -> _Result:
    """Keys that a later release adds are passed over."""
    found: _Result = _adapter(kind).validate_json(content)  # type: ignore[arg-type]
    return found


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
