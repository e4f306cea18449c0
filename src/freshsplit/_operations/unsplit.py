"""All of a ledger's rows without their places, from which a new ledger can start."""

from pathlib import Path
from typing import get_args

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from freshsplit._engines import open_engine
from freshsplit._engines.protocol import Engine
from freshsplit._inputs import hugging_face
from freshsplit._inputs.folders import EXPORT_MANIFEST
from freshsplit._inputs.formats import LINKS
from freshsplit._model.commit import History
from freshsplit._model.plan import BatchKind
from freshsplit._model.results import Export
from freshsplit._model.settings import Settings
from freshsplit._operations import class_folders, look
from freshsplit._store.exports import replacing_export
from freshsplit.errors import UsageError

KINDS: tuple[str, ...] = get_args(BatchKind)


def name_of(kind: str, settings: Settings) -> str:
    name = "to-train" if kind == "train" else kind
    return name if settings.files else f"{name}.parquet"


def all_rows(engine: Engine, history: History) -> tuple[pa.Table, list[str], list[str]]:
    """Also returns each one's place, and the kind of its batch."""
    (rows, places, batches), kinds = engine.unsplit(), history.kinds
    stale = [name for name in rows.column_names if name == history.head.settings.split_column]
    features = hugging_face.of_columns(hugging_face.merged(history.features), rows.column_names)
    rows = rows.drop_columns(stale).replace_schema_metadata(hugging_face.metadata(features))
    return rows, places, [kinds[batch] for batch in batches.tolist()]


def export(history: History, folder: Path, unseal: bool) -> Export:
    """A file for each kind of batch; or a folder, where the rows are files."""
    settings = history.head.settings
    sealed, opened = look.seals(history, settings.splits.names, unseal)
    if sealed:
        raise UsageError("--unsplit gives every label, sealed ones too.", "Add --unseal.")
    with open_engine(history) as engine:
        rows, _, kinds = all_rows(engine, history)
        entries = engine.count_entries()
    parts = {kind: rows.filter(np.equal(kinds, kind)) for kind in KINDS if kind in kinds}
    heads = {kind: name_of(kind, settings) for kind in parts}
    items = [
        item
        for kind in (parts if settings.files else ())
        for item in class_folders.lay_out(heads[kind], parts[kind], settings.label, False)
    ]
    names, format = class_folders.names_of(items), LINKS if settings.files else "parquet"
    with replacing_export(
        folder, names or [*heads.values()], history, format=format, sealed=[]
    ) as staging:
        class_folders.write_files(staging, items, link=True)
        for kind in () if settings.files else parts:
            pq.write_table(parts[kind], staging / heads[kind])
        look.unseal(history, entries, opened)
    return Export(
        version=history.version,
        folder=str(folder),
        format=format,
        files={kind: str(folder / name) for kind, name in heads.items()},
        rows={kind: len(part) for kind, part in parts.items()},
        sealed=(),
        digest=history.digest,
        manifest=str(folder / EXPORT_MANIFEST),
    )
