"""All of a ledger's rows without their places, from which a new ledger can start."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import get_args

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from freshsplit._batch.source import open_joined
from freshsplit._inputs import hugging_face
from freshsplit._inputs.catalogue import LABEL
from freshsplit._inputs.folders import EXPORT_MANIFEST
from freshsplit._inputs.formats import COCO, LINKS
from freshsplit._keys import counts
from freshsplit._keys.index import Index
from freshsplit._model.plan import BatchKind
from freshsplit._model.results import Export
from freshsplit._model.settings import ANNOTATING, DIGEST, HEIGHT, PATH, WIDTH
from freshsplit._operations.evaluate import look
from freshsplit._operations.output import class_folders
from freshsplit._store.exports import replacing_export
from freshsplit._store.snapshot import Snapshot
from freshsplit._values.output import unsplit
from freshsplit.errors import UsageError

KINDS: tuple[str, ...] = get_args(BatchKind)


def names_of(kind: str, snapshot: Snapshot) -> list[str]:
    """What holds the rows; and for files with further columns, the table that has those."""
    name, settings = _name_of(kind), snapshot.head.settings
    if not settings.files:
        return [f"{name}.parquet"]
    own = {PATH, DIGEST, LABEL, settings.split_column, *ANNOTATING}
    further = {*snapshot.head.columns} - own - {*(WIDTH, HEIGHT) * settings.is_annotated}
    head = f"annotations/instances_{name}.json" if _is_coco(snapshot) else name
    return [head, *[f"{name}.csv"] * bool(further)]


def _name_of(kind: str) -> str:
    return "to-train" if kind == "train" else kind


def _is_coco(snapshot: Snapshot) -> bool:
    """It has a place for everything that the other formats say of an object."""
    return snapshot.head.settings.is_annotated and snapshot.commits[0].parts[0].format != LINKS


def all_rows(index: Index) -> tuple[pa.Table, list[str], list[str]]:
    """Also returns each one's place, and its kind: that of its batch, unless it was chosen."""
    index.require_columns()
    (rows, places, kinds), snapshot = unsplit(index), index.snapshot
    stale = [name for name in rows.column_names if name == snapshot.head.settings.split_column]
    features = hugging_face.of_columns(hugging_face.merged(index.features), rows.column_names)
    rows = rows.drop_columns(stale).replace_schema_metadata(hugging_face.metadata(features))
    return rows, places, kinds


def export(snapshot: Snapshot, folder: Path, unseal: bool) -> Export:
    """A file for each kind of batch; or a folder, where the rows are files."""
    settings = snapshot.head.settings
    sealed, opened = look.seals(snapshot, settings.splits.names, unseal)
    if sealed:
        raise UsageError("--unsplit gives every label, sealed ones too.", "Add --unseal.")
    with open_joined(snapshot) as backend:
        rows, _, kinds = all_rows(backend.index)
        entries = counts.entries(backend.index)
    parts = {kind: rows.filter(np.equal(kinds, kind)) for kind in KINDS if kind in kinds}
    heads = {kind: names_of(kind, snapshot)[0] for kind in parts}
    format, names, write = _writer(parts, snapshot)
    with replacing_export(folder, names, snapshot, format=format, sealed=[]) as staging:
        write(staging)
        look.unseal(snapshot, entries, opened)
    return Export(
        version=snapshot.version,
        folder=str(folder),
        format=format,
        files={kind: str(folder / name) for kind, name in heads.items()},
        rows={kind: len(part) for kind, part in parts.items()},
        sealed=(),
        digest=snapshot.digest,
        manifest=str(folder / EXPORT_MANIFEST),
    )


def _writer(
    parts: Mapping[str, pa.Table], snapshot: Snapshot
) -> tuple[str, list[str], Callable[[Path], object]]:
    """The format, the names of all files, and what writes them into a folder."""
    settings, tables = snapshot.head.settings, {_name_of(kind): parts[kind] for kind in parts}
    if _is_coco(snapshot):
        from freshsplit._operations.output.annotated import Layout

        layout = Layout(tables, COCO, snapshot.features, None, ())
        return COCO, layout.names, partial(layout.write, link=True)
    if not settings.files:
        files = {f"{name}.parquet": table for name, table in tables.items()}
        return "parquet", [*files], lambda to: [pq.write_table(files[n], to / n) for n in files]
    items = {n: class_folders.lay_out(n, tables[n], settings.label, False) for n in tables}
    listed = {name: kind for kind in parts for name in names_of(kind, snapshot)[1:]}

    def write(staging: Path) -> None:
        for its in items.values():
            class_folders.write_files(staging, its, link=True)
        for name, kind in listed.items():
            rows = (item[:2] for item in items[_name_of(kind)])
            class_folders.write_ids(staging / name, parts[kind].column_names, rows)

    names = [name for its in items.values() for name in class_folders.names_of(its)]
    return LINKS, [*names, *listed], write
