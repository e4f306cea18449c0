"""Turn a source into chunks of Parquet, and learn what its columns hold."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from pyspark.sql import DataFrame

from freshsplit._backends.duckdb import loading, parquet
from freshsplit._backends.duckdb.profile import Raw, profile
from freshsplit._backends.source_table import Field, SourceTable, Span, stamp_of
from freshsplit._backends.spark import chunks, tasks
from freshsplit._backends.spark.cluster import Cluster
from freshsplit._inputs.arrow_files import needs_arrow
from freshsplit._inputs.formats import is_parquet
from freshsplit._inputs.kinds import common_kind
from freshsplit._inputs.sources import Source
from freshsplit._model.runner import is_spark_frame
from freshsplit._sql import sql
from freshsplit._sql.sql import Connection


def load(cluster: Cluster, db: Connection, source: Source) -> SourceTable:
    content = source.content
    if is_spark_frame(content):
        return _from_frame(cluster, source, content)
    if isinstance(content, Path) and source.format == "parquet" and not source.partition:
        with loading.naming_faults(source):
            paths = parquet.parts_in(content)
            is_plain = all(is_parquet(path) and not needs_arrow(path) for path in paths)
            if is_plain and parquet.can_view(map(pq.read_metadata, paths)):
                return _from_parquet(cluster, db, source, content.absolute())
    # Where a row of text begins is known only from the top of its file, so one task reads it all.
    named = replace(source, content=content.absolute()) if isinstance(content, Path) else source
    ((fields, path),) = cluster.run([partial(_convert, source=named, folder=cluster.new_folder())])
    return SourceTable(fields, chunks.spans(path), {})


def _convert(db: Connection, source: Source, folder: Path) -> tuple[tuple[Field, ...], Path]:
    table = loading.load(db, source)
    cells = ", ".join(field.key for field in table.fields)
    return table.fields, tasks.write(db, f"SELECT {cells} FROM {table.spans[0].table}", folder).path


def _from_frame(cluster: Cluster, source: Source, frame: Any) -> SourceTable:
    """Written once, since a second reading might give other rows."""
    names = frame.columns
    with loading.naming_faults(source):
        rows: DataFrame = frame.toDF(*sql.keys(names))
    write = partial(tasks.write, query="FROM rows", folder=cluster.new_folder())
    parts = cluster.on_partitions(rows, write) if names else []
    if not (found := [span for part in parts if part.rows for span in chunks.spans(part.path)]):
        raise source.no_rows()
    return SourceTable(
        _profile(cluster, source, found, Raw(names, [False] * len(names))), found, {}
    )


def _from_parquet(cluster: Cluster, db: Connection, source: Source, path: Path) -> SourceTable:
    """The driver reads the files' footers, and gives each part the types common to all."""
    paths = parquet.parts_in(path)
    stamps = {each: stamp_of(each) for each in paths}
    rows, names, spelled = parquet.select(db, path, dict.fromkeys(paths, 0), False)
    described = db.execute(f"DESCRIBE {rows}").fetchall()
    found = []
    for each in paths:
        own, _, _ = parquet.select(db, path, {each: 0}, True)
        present = set(db.sql(own).columns)
        cells = ", ".join(
            f"{sql.identifier(name) if name in present else 'NULL'}::{type} AS {key}"
            for key, (name, type, *_) in zip(sql.keys(names), described, strict=True)
        )
        found += [
            Span(
                len(span),
                f"""(SELECT file_row_number - {span.start} AS rowid, {cells} FROM ({own})
                WHERE {chunks.within(span)})""",
            )
            for span in chunks.ranges(pq.read_metadata(each).num_rows)
            if span
        ]
    if not found:
        raise source.no_rows()
    return SourceTable(_profile(cluster, source, found, Raw(names, spelled)), found, stamps)


def _profile(
    cluster: Cluster, source: Source, found: Sequence[Span], raw: Raw
) -> tuple[Field, ...]:
    named = replace(source, content=b"")

    def of_chunk(db: Connection, rows: str) -> tuple[Field, ...]:
        with loading.naming_faults(named):
            db.execute(f"CREATE VIEW loaded AS SELECT * EXCLUDE (rowid) FROM {rows}")
            return profile(db, named, "loaded", raw)

    profiles = cluster.run([partial(of_chunk, rows=chunk.table) for chunk in found])
    fields = []
    for key, is_spelled in zip(sql.keys(raw.names), raw.spelled, strict=True):
        if seen := [field for fields in profiles for field in fields if field.key == key]:
            kinds = [field.kind for field in seen]
            # A typed column's kinds widen in the order of the alphabet.
            widest = max(kinds, key=lambda kind: (kind != "empty", kind))
            fields.append(replace(seen[0], kind=common_kind(kinds) if is_spelled else widest))
    return tuple(fields)
