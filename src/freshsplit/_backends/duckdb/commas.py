"""Find the columns of numbers that are written with commas, and what the commas mean."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from freshsplit._model.commit import Comma, Kind
from freshsplit._sql import sql
from freshsplit._sql.forms import without_commas

_WAYS: dict[Comma, str] = {
    "decimal": r"-?(0|[1-9]\d*|[1-9]\d{0,2}([. \x{a0}\x{202f}]\d{3})+)(,\d+)?([eE][-+]?\d+)?",
    "thousands": r"-?(0|[1-9]\d{0,2}(,\d{3})*)(\.\d+)?",
}
_EITHER = r"-?[1-9]\d{0,2},\d{3}"
_FIRST_ROWS = 100


class Numbers(NamedTuple):
    comma: Comma
    kinds: list[Kind]


def find(
    db: sql.Connection, table: str, kinds: Mapping[str, Sequence[Kind]], usual: Comma | None
) -> dict[str, Numbers]:
    """1,234 could be either, so another cell of the file must settle it, or else what is `usual`.

    Where the file has decimal commas, 1.234 is a thousand and more too.
    """
    texts = [key for key in kinds if "text" in kinds[key]]
    fitting = {comma: _fitting(db, table, texts, comma, ",") for comma in _WAYS}
    shown = [comma for comma, found in fitting.items() if any(is_plain for *_, is_plain in found)]
    if shown == ["decimal"]:
        others = [key for key in kinds if {"text", "number"}.intersection(kinds[key])]
        fitting["decimal"] += _fitting(db, table, others, "decimal", r"^[^,]*[. \x{a0}\x{202f}]")
    return {
        key: Numbers(comma, found)
        for comma, columns in fitting.items()
        for key, found, is_plain in columns
        if is_plain or (shown == [comma] if shown else usual == comma)
    }


def _fitting(
    db: sql.Connection, table: str, keys: Sequence[str], comma: Comma, mark: str
) -> list[tuple[str, list[Kind], bool]]:
    """The columns with this mark that can be read this way; their kinds; whether only this way."""
    if not keys:
        return []
    fits = f"bool_and(is_missing(cell) OR regexp_full_match(cell, '{_WAYS[comma]}'))"
    first = sql.unpivoted(f"(FROM {table} LIMIT {_FIRST_ROWS})", keys)
    unfit = db.execute(f"SELECT key FROM {first} GROUP BY key HAVING NOT {fits}").fetchall()
    if not (keys := sorted(set(keys) - {key for (key,) in unfit})):
        return []
    return db.execute(f"""
        SELECT key, list(DISTINCT kind_of_text({without_commas("cell", comma)})),
            bool_or(contains(cell, ',') AND NOT regexp_full_match(cell, '{_EITHER}'))
        FROM {sql.unpivoted(table, keys)} GROUP BY key
        HAVING {fits} AND bool_or(regexp_matches(cell, '{mark}'))""").fetchall()
