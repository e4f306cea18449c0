"""All of a ledger's rows without their places, from which a new ledger can start."""

from pathlib import Path
from typing import get_args

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from freshsplit._inputs import hugging_face
from freshsplit._inputs.folders import EXPORT_MANIFEST
from freshsplit._inputs.formats import LINKS
from freshsplit._keys import counts
from freshsplit._keys.index import Index, open_index
from freshsplit._model.plan import BatchKind
from freshsplit._model.results import Export
from freshsplit._model.settings import Settings
from freshsplit._operations.evaluate import look
from freshsplit._operations.output import class_folders
from freshsplit._store.exports import replacing_export
from freshsplit._store.snapshot import Snapshot
from freshsplit._values.output import unsplit
from freshsplit.errors import UsageError

KINDS: tuple[str, ...] = get_args(BatchKind)


def name_of(kind: str, settings: Settings) -> str:
    name = "to-train" if kind == "train" else kind
    return name if settings.files else f"{name}.parquet"


def all_rows(index: Index) -> tuple[pa.Table, list[str], list[str]]:
    """Also returns each one's place, and the kind of its batch."""
    (rows, places, batches), snapshot = unsplit(index), index.snapshot
    stale = [name for name in rows.column_names if name == snapshot.head.settings.split_column]
    features = hugging_face.of_columns(hugging_face.merged(snapshot.features), rows.column_names)
    rows = rows.drop_columns(stale).replace_schema_metadata(hugging_face.metadata(features))
    return rows, places, [snapshot.batches[batch].kind for batch in batches.tolist()]


def export(snapshot: Snapshot, folder: Path, unseal: bool) -> Export:
    """A file for each kind of batch; or a folder, where the rows are files."""
    settings = snapshot.head.settings
    sealed, opened = look.seals(snapshot, settings.splits.names, unseal)
    if sealed:
        raise UsageError("--unsplit gives every label, sealed ones too.", "Add --unseal.")
    with open_index(snapshot) as index:
        rows, _, kinds = all_rows(index)
        entries = counts.entries(index)
    parts = {kind: rows.filter(np.equal(kinds, kind)) for kind in KINDS if kind in kinds}
    heads = {kind: name_of(kind, settings) for kind in parts}
    items = [
        item
        for kind in (parts if settings.files else ())
        for item in class_folders.lay_out(heads[kind], parts[kind], settings.label, False)
    ]
    names, format = class_folders.names_of(items), LINKS if settings.files else "parquet"
    with replacing_export(
        folder, names or [*heads.values()], snapshot, format=format, sealed=[]
    ) as staging:
        class_folders.write_files(staging, items, link=True)
        for kind in () if settings.files else parts:
            pq.write_table(parts[kind], staging / heads[kind])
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
