"""Each score's results by row. They tell of the labels, so they lie among the values."""

import json
import math
from contextlib import suppress

import pyarrow as pa
import pyarrow.parquet as pq

from freshsplit._model.looks import Look
from freshsplit._scoring.results import Results
from freshsplit._store import files, format
from freshsplit._store.snapshot import Snapshot

_ARRAYS = ("predicted", "scores", "matches")


def write_results(snapshot: Snapshot, look: Look, results: Results) -> None:
    """Unless they are there."""
    if snapshot.storage.size(_name(look)) is not None:
        return
    columns = {"id": pa.array(results.ids, pa.string())}
    for name in _ARRAYS:
        if (cells := getattr(results, name)) is not None:
            flat, width = pa.array(cells.ravel()), math.prod(cells.shape[1:])
            columns[name] = (
                pa.FixedSizeListArray.from_arrays(flat, width) if cells.ndim > 1 else flat
            )
    about = json.dumps({"value": results.value, "classes": results.classes})
    with files.writing_to(snapshot.folder), snapshot.storage.upload(_name(look)) as path:
        pq.write_table(pa.table(columns, metadata={"results": about}), path, compression="zstd")


def read_results(snapshot: Snapshot, look: Look) -> Results | None:
    with suppress(OSError, pa.ArrowException, *format.DAMAGE):
        table = pq.ParquetFile(snapshot.storage.local_path(_name(look))).read()
        about, arrays = json.loads(table.schema.metadata[b"results"]), {}
        for name in {*_ARRAYS} & {*table.column_names}:
            is_wide = pa.types.is_fixed_size_list((cells := table[name].combine_chunks()).type)
            flat = (cells.flatten() if is_wide else cells).to_numpy(zero_copy_only=False)
            arrays[name] = flat.reshape(len(table), -1) if is_wide else flat
        return Results(about["value"], tuple(about["classes"]), table["id"].to_numpy(), **arrays)
    return None


def _name(look: Look) -> str:
    """A fingerprint comes from a file that anyone with the repository can write."""
    return f"{format.RESULTS}/{format.digest(str(look.fingerprint).encode())[:32]}.parquet"
