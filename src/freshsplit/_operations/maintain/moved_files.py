"""Give the rows of a folder that has moved their new paths. No digest covers those."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from freshsplit._inputs.sources import Source
from freshsplit._model.commit import Part
from freshsplit._model.settings import DIGEST, PATH
from freshsplit._store import values
from freshsplit._store.snapshot import Snapshot


def relocate(
    snapshot: Snapshot, parts: Sequence[Part], sources: Sequence[Source], dry_run: bool
) -> list[Part]:
    """Returns those of the parts that have a file of the sources."""
    places, found = dict[str, list[str]](), []
    for table in (each.files for each in sources if each.has_files):
        for digest, path in zip(table[DIGEST].to_pylist(), table[PATH].to_pylist(), strict=True):
            places.setdefault(digest, []).append(path)
    paths, digests = (f"c{snapshot.head.columns.index(name)}" for name in (PATH, DIGEST))
    for part in parts if places else ():
        table = pq.read_table(snapshot.path_of(part.values.file))
        old = [*zip(table[paths].to_pylist(), table[digests].to_pylist(), strict=True)]
        if any(digest in places for _, digest in old):
            found.append(part)
            new = [max(places.get(d, [path]), key=partial(_likeness, path)) for path, d in old]
            at = table.column_names.index(paths)
            table = table.set_column(at, paths, pa.array(new, table[paths].type))
            if not dry_run and new != [path for path, _ in old]:
                values.restore(snapshot.storage, part.values.file, partial(_write, table))
    return found


def _likeness(old: str, new: str) -> int:
    """Of equal files, a row takes that whose path ends most like its own."""
    return [*map(str.__eq__, old[::-1], new[::-1]), False].index(False)


def _write(table: pa.Table, path: Path) -> None:
    pq.write_table(table, path, compression="zstd")
