"""Write rows as a workbook, in which text is never a formula, a link or a number."""

import json
import math
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from typing import Any

import pyarrow as pa
import xlsxwriter
from xlsxwriter.exceptions import FileCreateError

from freshsplit._model.words import quoted
from freshsplit.errors import InputError

_MOST_ROWS, _LONGEST_TEXT, _DIGITS, _FIRST_YEAR = 1_048_575, 32_767, 15, 1901
_CREATED = datetime(1980, 1, 1)
"""In place of the present, so that the same rows give the same bytes."""
_FORMATS = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd"}


def write_workbook(rows: pa.Table, path: Path, cure: str) -> None:
    """The `cure` is for rows that no sheet holds."""
    if rows.num_rows > _MOST_ROWS:
        raise InputError(f"A sheet holds {_MOST_ROWS:,} rows, not {rows.num_rows:,}.", cure)
    try:
        with xlsxwriter.Workbook(path, {"constant_memory": True}) as book:
            book.set_properties({"created": _CREATED})
            sheet = book.add_worksheet()
            styles = {kind: book.add_format({"num_format": f}) for kind, f in _FORMATS.items()}
            for column, name in enumerate(rows.column_names):
                sheet.write_string(0, column, name)
            records = (record for batch in rows.to_batches(1000) for record in batch.to_pylist())
            for line, record in enumerate(records, start=1):
                for column, (name, value) in enumerate(record.items()):
                    cell = _cell(value)
                    if not isinstance(cell, str):
                        sheet.write(
                            line,
                            column,
                            cell,
                            styles.get(datetime if isinstance(cell, datetime) else type(cell)),
                        )
                    elif len(cell) <= _LONGEST_TEXT:
                        sheet.write_string(line, column, cell)
                    else:
                        raise InputError(
                            f"A cell of {quoted(name)} has {len(cell):,} characters, and a "
                            f"workbook's holds {_LONGEST_TEXT:,}.",
                            cure,
                        )
    except FileCreateError as error:
        raise error.args[0] from error


def _cell(value: Any) -> Any:
    """What a workbook would round, shift or refuse goes in as text."""
    match value:
        case None | bool() | str():
            return value
        case float():
            return value if math.isfinite(value) else None if math.isnan(value) else str(value)
        case int() | Decimal():
            return value if len(Decimal(value).as_tuple().digits) <= _DIGITS else str(value)
        case datetime() if value.tzinfo or value.microsecond:
            return value.isoformat()
        case date() if value.year >= _FIRST_YEAR:
            return value
        case date() | time():
            return value.isoformat()
        case list() | dict():
            return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)
