"""What a file cannot say of itself: its encoding, separator, column names and sheet."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypedDict

from freshsplit._model.words import quoted, suggestion
from freshsplit.errors import UsageError

_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class FileArguments(TypedDict, total=False):
    """They hold for the files of one call, and are no settings of the ledger."""

    encoding: str | None
    separator: str | None
    columns: str | Sequence[str] | None
    sheet: str | int | None


@dataclass(frozen=True)
class Reading:
    encoding: str | None = None
    separator: str | None = None
    columns: tuple[str, ...] = ()
    sheet: str | None = None

    def flags(self) -> dict[str, Any]:
        """
        >>> Reading(columns=("id", "a,b"), sheet="2").flags()
        {'columns': '"id","a,b"', 'sheet': '2'}
        """
        return file_arguments({key: value for key, value in vars(self).items() if value})


def file_arguments(given: Mapping[str, Any]) -> dict[str, Any]:
    """Those that were given, as their flags take them."""
    found = {key: given[key] for key in FileArguments.__annotations__ if given.get(key) is not None}
    if not isinstance(columns := found.get("columns", ""), str):
        found["columns"] = ",".join('"{}"'.format(str(c).replace('"', '""')) for c in columns)
    return found


def parse_reading(given: Mapping[str, Any]) -> Reading:
    """Pick the file arguments out of a call's keywords.

    >>> parse_reading({"separator": "tab", "columns": 'id, "a,b"', "seed": 1})
    Reading(encoding=None, separator='\\t', columns=('id', 'a,b'), sheet=None)
    """
    texts = {name: str(value) for name, value in file_arguments(given).items()}
    if (encoding := texts.get("encoding")) is not None:
        try:
            "".encode(encoding)
        except (LookupError, ValueError) as error:
            raise UsageError(
                f"There is no encoding {quoted(encoding)}.",
                "Give a name such as cp1252, latin-1, utf-16 or shift-jis.",
            ) from error
    if (separator := texts.get("separator")) is not None:
        separator = _SEPARATORS.get(separator.lower(), separator)
        if len(separator) != 1 or separator in '"\r\n':
            raise UsageError(
                f"--separator cannot be {quoted(separator)}.", "Give one character, tab or space."
            )
    names = csv.reader([" ".join(texts.get("columns", "").splitlines())], skipinitialspace=True)
    return Reading(encoding, separator, tuple(next(names)), texts.get("sheet"))


def only_reading(given: Mapping[str, Any], own: Iterable[str] | None = None) -> Reading:
    """For a call that takes no further keywords but these and its `own`."""
    known = FileArguments.__annotations__
    for name in given.keys() - known:
        raise UsageError(
            f"There is no argument {quoted(name)}.",
            suggestion(name, [*(own or ()), *known], "arguments"),
        )
    return parse_reading(given)
