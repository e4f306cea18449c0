"""Count the stored rows, the classes, and the values of a sample."""

from collections.abc import Iterable
from functools import partial

from pyspark.sql import DataFrame

from freshsplit._engines.embedded import stored as shelved
from freshsplit._engines.embedded import values
from freshsplit._engines.embedded.counts import summary_of
from freshsplit._engines.embedded.forms import as_text
from freshsplit._engines.embedded.trait_forms import classes_in
from freshsplit._engines.spark.batch import Batch
from freshsplit._engines.spark.cluster import Cluster, kept
from freshsplit._engines.spark.stored import Stored
from freshsplit._model.commit import Column
from freshsplit._model.limits import MOST_CLASSES
from freshsplit._model.plan import Cell, Census, Summary, ValueCount
from freshsplit._model.settings import Settings


def census(stored: Stored, strata: bool) -> Census:
    counts = _rows(stored, strata).groupBy("batch", "stratum", "level").count().collect()
    return {Cell(batch, name, stored.levels.name(at)): rows for batch, name, at, rows in counts}


def summarise(cluster: Cluster, stored: Stored, strata: bool) -> Summary:
    history, name = stored.history, stored.levels.name
    rows = kept(_rows(stored, strata))
    groups = (
        f"SELECT level, count(DISTINCT g{at}) + count_if(g{at} IS NULL) FROM $rows GROUP BY level"
        for at in range(len(history.head.settings.group))
    )
    by_level = (cluster.sql(query, rows=rows).collect() for query in groups)
    work = partial(
        summary_of,
        counts=f"SELECT *, count AS rows, {stored.levels.written()} AS place FROM rows",
        kinds=history.kinds,
        groups=[{name(level): count for level, count in each} for each in by_level],
    )
    return cluster.on_one(
        rows.groupBy("batch", "stratum", "level", "since", "reason").count(), work
    )


def spellings(batch: Batch, stored: Stored, settings: Settings) -> list[tuple[str, bool]]:
    def names(columns: Iterable[Column], new: bool) -> str:
        name = classes_in(shelved.class_of(columns, batch.layout.labels), settings)
        return f"{name} AS name, {new} AS new"

    rows = batch.select(lambda each: f"DISTINCT {names(each.columns, True)}")
    if stored.history.commits:
        old = stored.values(lambda shelf: names(shelf.columns.values(), False))
        rows = rows.union(old.select("name", "new"))
    query = f"""
        SELECT name, bool_or(NOT new) FROM $rows WHERE name IS NOT NULL
        GROUP BY name ORDER BY name LIMIT {MOST_CLASSES}"""
    return [(name, is_new) for name, is_new in batch.cluster.sql(query, rows=rows).collect()]


def count_values(batch: Batch, stored: Stored, rows: int) -> dict[int, list[ValueCount]]:
    """One task gets the sampled rows, and counts them as the embedded engine does."""
    history, layout = stored.history, batch.layout
    settings = history.head.settings

    def cells(columns: Iterable[Column]) -> str:
        texts = {column.index: as_text(column) for column in columns}
        return f"[{', '.join(texts.get(at, 'NULL') for at in layout.compared)}]::VARCHAR[] AS cells"

    lowest = f"ORDER BY draw, id LIMIT {rows}"
    draw = f"draw('{settings.seed}', id) AS draw"
    new = batch.select(lambda each: f"id, {draw}, {cells(each.columns)}", lowest)
    chosen = f"WHERE {shelved.is_of(history.kinds, 'sample')} {lowest * (stored.ended is None)}"
    old = stored.values(lambda shelf: f"draw, {cells(shelf.columns.values())}", chosen)
    query = f"""
        SELECT true AS new, false AS sealed, cells FROM (SELECT * FROM $new {lowest}) UNION ALL
        SELECT false, {stored.levels.among(history.hidden)}, cells
        FROM (SELECT * FROM $old {lowest}) JOIN $positions USING (id)"""
    sampled = batch.cluster.sql(query, new=new, old=old, positions=stored.positions)
    return batch.cluster.on_one(sampled, lambda db: values.counted(db, "rows", layout, settings))


def _rows(stored: Stored, strata: bool) -> DataFrame:
    if strata:
        return stored.placed(lambda _: "stratum")
    return stored.positions.selectExpr("*", "'' AS stratum")
