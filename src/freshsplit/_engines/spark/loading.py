"""Turn a source into stretches of Parquet, and learn what its columns hold."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow.parquet as pq
from pyspark.sql import DataFrame

from freshsplit._engines.embedded import loading, parquet, sql
from freshsplit._engines.embedded.profile import Field, Raw, Stamps, profile
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.spark import chunks
from freshsplit._engines.spark.cluster import Cluster
from freshsplit._inputs.arrow_files import needs_arrow
from freshsplit._inputs.folders import parts_of
from freshsplit._inputs.formats import is_parquet
from freshsplit._inputs.kinds import common_kind
from freshsplit._inputs.sources import Source
from freshsplit._model.runner import is_spark_frame


class Chunk(NamedTuple):
    rows: int
    query: str
    """For its rows' `rowid`, from 0, and their cells k0, k1 and so on."""


@dataclass(frozen=True)
class Loaded:
    fields: tuple[Field, ...]
    chunks: Sequence[Chunk]
    stamps: Stamps

    @property
    def rows(self) -> int:
        return sum(chunk.rows for chunk in self.chunks)


def load(cluster: Cluster, source: Source) -> Loaded:
    content = source.content
    if is_spark_frame(content):
        return _from_frame(cluster, source, content)
    if isinstance(content, Path) and source.format == "parquet" and not source.partition:
        with loading.naming_faults(source):
            paths = parquet.parts_in(content)
            is_plain = all(is_parquet(path) and not needs_arrow(path) for path in paths)
            if is_plain and parquet.can_view(map(pq.read_metadata, paths)):
                return _from_parquet(cluster, source, content)
    # Where a row of text begins is known only from the top of its file, so one task reads it all.
    path = cluster.new_folder() / "rows.parquet"
    (fields,) = cluster.run([partial(_convert, source=source, path=path)])
    return Loaded(fields, _numbered([path]), {})


def _convert(db: Connection, source: Source, path: Path) -> tuple[Field, ...]:
    loaded = loading.load(db, source, "loaded")
    sql.copy(db, "FROM loaded", path, "parquet")
    return loaded.fields


def _from_frame(cluster: Cluster, source: Source, frame: Any) -> Loaded:
    """Written once, since a second reading might give other rows."""
    folder, names = cluster.new_folder() / "rows", frame.columns
    with loading.naming_faults(source):
        rows: DataFrame = frame.toDF(*sql.keys(names))
    if not names or not cluster.write(rows, "FROM rows", folder, "parquet"):
        raise source.no_rows()
    found = _numbered(parts_of(folder))
    return Loaded(_profile(cluster, source, found, Raw(names, [False] * len(names))), found, {})


def _numbered(paths: Sequence[Path]) -> list[Chunk]:
    return [
        Chunk(
            len(stretch),
            f"""SELECT file_row_number - {stretch.start} AS rowid, * FROM {sql.read_parquet([path])}
            WHERE {chunks.within(stretch)}""",
        )
        for path in paths
        for stretch in chunks.stretches(path)
    ]


def _from_parquet(cluster: Cluster, source: Source, path: Path) -> Loaded:
    """The driver reads the files' footers, and gives each part the types common to all."""
    paths = parquet.parts_in(path)
    stamps = {each: parquet.stamp_of(each) for each in paths}
    rows, names, spelled = parquet.select(cluster.local, path, dict.fromkeys(paths, 0), False)
    described = cluster.local.execute(f"DESCRIBE {rows}").fetchall()
    found = []
    for each in paths:
        own, _, _ = parquet.select(cluster.local, path, {each: 0}, True)
        present = set(cluster.local.sql(own).columns)
        cells = ", ".join(
            f"{sql.identifier(name) if name in present else 'NULL'}::{type} AS {key}"
            for key, (name, type, *_) in zip(sql.keys(names), described, strict=True)
        )
        found += [
            Chunk(
                len(stretch),
                f"""SELECT file_row_number - {stretch.start} AS rowid, {cells} FROM ({own})
                WHERE {chunks.within(stretch)}""",
            )
            for stretch in chunks.stretches(each)
            if stretch
        ]
    if not found:
        raise source.no_rows()
    return Loaded(_profile(cluster, source, found, Raw(names, spelled)), found, stamps)


def _profile(
    cluster: Cluster, source: Source, found: Sequence[Chunk], raw: Raw
) -> tuple[Field, ...]:
    named = replace(source, content=b"")

    def of_chunk(db: Connection, query: str) -> tuple[Field, ...]:
        with loading.naming_faults(named):
            db.execute(f"CREATE VIEW loaded AS SELECT * EXCLUDE (rowid) FROM ({query})")
            return profile(db, named, "loaded", raw)

    profiles = cluster.run([partial(of_chunk, query=chunk.query) for chunk in found])
    fields = []
    for key, is_spelled in zip(sql.keys(raw.names), raw.spelled, strict=True):
        if seen := [field for fields in profiles for field in fields if field.key == key]:
            kinds = [field.kind for field in seen]
            # A typed column's kinds widen in the order of the alphabet.
            widest = max(kinds, key=lambda kind: (kind != "empty", kind))
            fields.append(replace(seen[0], kind=common_kind(kinds) if is_spelled else widest))
    return tuple(fields)
