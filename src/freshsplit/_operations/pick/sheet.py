"""The picked rows as a table for people, and as a file."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pyarrow as pa

from freshsplit._keys.index import Index
from freshsplit._keys.picks import pick_id
from freshsplit._model.commit import PICK_ID
from freshsplit._model.plan import UNLABELLED
from freshsplit._sql import sql
from freshsplit._store import files
from freshsplit._values.output import Output, Seal
from freshsplit.errors import UsageError

_FORMATS = ("csv", "tsv", "xlsx", "json", "jsonl", "parquet")


def check(out: Path) -> None:
    if _format(out) not in _FORMATS:
        raise UsageError(
            f"{out.name} is in no format that pick writes.",
            f"End its name in {', '.join(_FORMATS)}.",
        )
    if out.exists():
        raise UsageError(f"{out} is there already, and may hold labels.", "Give another --out.")


def rows(index: Index, taken: str, typed: bool) -> pa.Table:
    """With an empty label, and in an order that tells nothing. Untyped, a cell is as it came."""
    output = Output(index, [UNLABELLED], Seal([UNLABELLED]), typed, taken)
    name = f", (SELECT {pick_id(index)} FROM (SELECT kept.id AS id))"
    table = index.db.sql(output.query(name)).to_arrow_table()
    *cells, names = table.columns
    empty = dict.fromkeys(index.settings.labels, pa.nulls(len(table), pa.string()))
    columns = {PICK_ID: names, **dict(zip(output.names, cells, strict=True))}
    return pa.table({**columns, **empty, PICK_ID: names}).sort_by(PICK_ID)


def as_csv(table: pa.Table, separator: str = ",") -> str:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    import pandas as pd

    def as_text(column: "pd.Series[str]") -> "pd.Series[str]":
        is_formula = column.str.match(r"\s*[=+\-@]|[\t\r]", na=False)
        return column.mask(is_formula & pd.to_numeric(column, errors="coerce").isna(), "'" + column)

    frame = table.to_pandas().astype("string").apply(as_text)
    return str(frame.to_csv(sep=separator, index=False, lineterminator="\n"))


@contextmanager
def writing(index: Index, taken: str, out: Path) -> Iterator[None]:
    """The file appears once what is done meanwhile has succeeded."""
    format = _format(out)
    table = rows(index, taken, typed=format not in ("csv", "tsv"))
    with files.writing_to(out.parent), files.replacing(out) as draft:
        out.parent.mkdir(parents=True, exist_ok=True)
        if format in ("csv", "tsv"):  # without the mark, Excel takes UTF-8 for its own code page
            text = as_csv(table, "," if format == "csv" else "\t")
            draft.write_text(text, encoding="utf-8-sig", newline="")
        elif format == "xlsx":
            from freshsplit._store.workbooks import write_workbook

            write_workbook(table, draft, "Pick fewer rows, or write another format.")
        elif format == "json":  # Label Studio's list of tasks
            tasks = [{"data": row} for row in table.to_pylist()]
            draft.write_text(json.dumps(tasks, indent=1, default=str), encoding="utf-8")
        else:
            sql.copy(index.db, f"FROM {sql.view(index.db, table)}", draft, format)
        yield


def _format(out: Path) -> str:
    return out.suffix.lower().removeprefix(".")
