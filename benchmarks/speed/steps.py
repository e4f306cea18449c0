"""Work that the benchmark runs in a process of its own: `steps.py NAME ARGUMENT...`."""

import statistics
import sys
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import table
import xlsxwriter

import freshsplit
from freshsplit._operations.ingest import sizing
from freshsplit._sql.connection import connect


def write(path: str, rows: str, first: str) -> None:
    table.write(Path(path), int(rows), int(first))


def keys(path: str, rows: str) -> None:
    table.write_keys(Path(path), int(rows))


def later(path: str, rows: str, first: str) -> None:
    """Rows of the day after all others."""
    batch = table.chunk(int(first), int(rows)).to_pandas()
    batch["seen"] = pd.Timestamp("2025-12-31") + (batch["seen"] - batch["seen"].dt.normalize())
    batch.to_parquet(path, index=False)


def correct(source: str, path: str) -> None:
    """Another label for a thousand rows, evenly spread."""
    step = pq.read_metadata(source).num_rows // 1000
    rows = pq.read_table(source, filters=pc.field("id").isin(range(0, 1000 * step, step)))
    rows = rows.to_pandas()
    rows["label"] = np.where(rows["label"] == "class 1", "class 2", "class 1")
    rows.to_parquet(path, index=False)


def grow(ledger: str, version: str, rows: str) -> None:
    """Add batches of so many rows, up to a version."""
    sizing._drift = lambda *_: None  # it is only told, and would double the wait
    opened = freshsplit.open(ledger)
    for number in range(opened.version, int(version)):
        opened.add(table.chunk(10**9 + number * int(rows), int(rows)))


def predict(ledger: str, path: str) -> None:
    ids = freshsplit.open(ledger).read("validation")[["id"]]
    ids.assign(prediction="class 0").to_csv(path, index=False)


def wide(path: str, columns: str) -> None:
    values = np.random.default_rng(0).normal(size=(1000, int(columns))).round(4)
    rows = pd.DataFrame(values).add_prefix("x")
    pd.concat([rows, pd.Series(["a", "b"] * 500, name="label")], axis=1).to_csv(path, index=False)


def past_limits(folder: str) -> None:
    """Each file is named after its fault."""
    for name, text in {
        "5,000 levels.jsonl": '{"x": ' + "[" * 5000 + "]" * 5000 + "}\n",
        "a line of 200 MB.csv": "id,x\n1," + "a" * 200_000_000 + "\n",
        "a line of 200 MB.jsonl": '{"x": "' + "a" * 200_000_000 + '"}\n',
        "an object of 200 MB.json": '{"data": [' + '{"x": 123456},\n' * 14_000_000 + "{}]}",
        "100,000 columns.csv": (",".join(map("x{}".format, range(100_000))) + "\n") * 20,
    }.items():
        Path(folder, name).write_text(text)
    with xlsxwriter.Workbook(Path(folder, "a cell at BI1048576.xlsx")) as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["id", *range(40)])
        sheet.write("BI1048576", "x")


def stream(file: str, ledger: str) -> None:
    batches = pq.ParquetFile(file, pre_buffer=False)
    rows = pa.RecordBatchReader.from_batches(batches.schema_arrow, batches.iter_batches())
    freshsplit.init(rows, ledger, id="id", label="label", splits="80/10/10", keep="none")


def frame() -> None:
    """Print the seconds of the first call and of later ones, for freshsplit and scikit-learn.

    Then the SQL statements of one call.
    """
    from sklearn.model_selection import train_test_split

    rows = table.chunk(0, 10_000).to_pandas()

    def twice() -> None:
        _, rest = train_test_split(rows, test_size=0.2, stratify=rows["label"])
        train_test_split(rest, test_size=0.5, stratify=rest["label"])

    for split in (lambda: freshsplit.split(rows, id="id", label="label"), twice):
        seconds = []
        for _ in range(10):
            start = time.perf_counter()
            split()
            seconds.append(time.perf_counter() - start)
        print(seconds[0], statistics.median(seconds[1:]))

    with connect() as db:  # the next connection is of the same instance
        db.execute("CALL enable_logging('QueryLog')")
    freshsplit.split(rows, id="id", label="label")
    with connect() as db:
        logged = db.execute("SELECT message FROM duckdb_logs ORDER BY timestamp").fetchall()
    attached = [at for at, (text,) in enumerate(logged) if "ATTACH ':memory:'" in text]
    print(attached[1] - attached[0])


if __name__ == "__main__":
    warnings.simplefilter("ignore", freshsplit.FreshsplitWarning)
    steps = write, keys, later, correct, grow, predict, wide, past_limits, stream, frame
    {step.__name__: step for step in steps}[sys.argv[1]](*sys.argv[2:])
