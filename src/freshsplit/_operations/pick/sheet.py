"""The picked rows as a table for people, and as a file."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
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


class Sheet:
    """With an empty label, and in an order that tells nothing."""

    def __init__(self, index: Index, taken: str) -> None:
        self._index, self._taken = index, taken
        self.typed = self._rows(typed=True)

    def as_csv(self, separator: str = ",") -> str:
        """A cell is as it came, but one that would run as a formula gets an apostrophe."""

        def as_text(cells: "pd.Series[str]") -> "pd.Series[str]":
            is_word = pd.to_numeric(cells, errors="coerce").isna()
            return cells.mask(is_word & cells.str.match(r"\s*[=+\-@]", na=False), "'" + cells)

        frame = self._rows(typed=False).to_pandas().astype("string").apply(as_text)
        names = as_text(frame.columns.to_series()).tolist()
        return str(frame.to_csv(sep=separator, header=names, index=False, lineterminator="\n"))

    @contextmanager
    def writing(self, out: Path) -> Iterator[None]:
        """The file appears once what is done meanwhile has succeeded."""
        format, db = _format(out), self._index.db
        with files.writing_to(out.parent), files.replacing(out) as draft:
            out.parent.mkdir(parents=True, exist_ok=True)
            if format in ("csv", "tsv"):  # without the mark, Excel takes it for its own code page
                text = self.as_csv("," if format == "csv" else "\t")
                draft.write_text(text, encoding="utf-8-sig", newline="")
            elif format == "xlsx":
                from freshsplit._store.workbooks import write_workbook

                write_workbook(self.typed, draft, "Pick fewer rows, or write another format.")
            elif format == "json":  # Label Studio's list of tasks
                tasks = [{"data": row} for row in self.typed.to_pylist()]
                draft.write_text(json.dumps(tasks, indent=1, default=str), encoding="utf-8")
            else:
                sql.copy(db, f"FROM {sql.view(db, self.typed)}", draft, format)
            yield

    def _rows(self, typed: bool) -> pa.Table:
        index = self._index
        output = Output(index, [UNLABELLED], Seal([UNLABELLED]), typed, self._taken)
        name = f", (SELECT {pick_id(index)} FROM (SELECT kept.id AS id))"
        *cells, names = index.db.sql(output.query(name)).to_arrow_table().columns
        empty = dict.fromkeys(index.settings.labels, pa.nulls(len(names), pa.string()))
        columns = {PICK_ID: names, **dict(zip(output.names, cells, strict=True))}
        return pa.table({**columns, **empty, PICK_ID: names}).sort_by(PICK_ID)


def _format(out: Path) -> str:
    return out.suffix.lower().removeprefix(".")
