"""The users' rows on their way out, in the embedded engine's types and order."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from pyspark.sql import DataFrame

from freshsplit._engines.embedded import sql
from freshsplit._engines.embedded.output import unified
from freshsplit._engines.embedded.stored import Shelf
from freshsplit._engines.facts import Seal
from freshsplit._engines.spark.batch import Batch
from freshsplit._engines.spark.cluster import Cluster
from freshsplit._engines.spark.members import Members
from freshsplit._engines.spark.refusals import refuse
from freshsplit._engines.spark.stored import Stored
from freshsplit._model.commit import ROW_ID


class Output(NamedTuple):
    rows: DataFrame
    """Its columns are named by number, since Spark would read a dot in a name as a path."""
    names: list[str]
    json: Sequence[str]
    """The columns that Spark holds as text, and files as JSON."""

    def frame(self) -> DataFrame:
        return self.rows.toDF(*self.names)

    def write(self, cluster: Cluster, folder: Path, format: str) -> int:
        cells = (
            f"{cell}{'::JSON' * (cell in self.json)} AS {sql.identifier(name)}"
            for cell, name in zip(self.rows.columns, self.names, strict=True)
        )
        return cluster.write(self.rows, f"SELECT {', '.join(cells)} FROM rows", folder, format)


class _Cells:
    """How each shelf gives the columns, in types that all have in common."""

    def __init__(
        self,
        cluster: Cluster,
        shelves: list[Shelf],
        names: Sequence[str],
        id: Sequence[str],
        typed: bool,
    ) -> None:
        unlike = {frozenset(shelf.columns.values()): shelf for shelf in shelves}
        self.named, converted = unified(cluster.local, [*unlike.values()], names, id, typed)
        self._converted = dict(zip(unlike, converted, strict=True))
        rows = sql.union(
            f"SELECT {self._converted[key]} FROM {unlike[key].table}" for key in unlike
        )
        self._types = {
            cell: type for cell, type, *_ in cluster.local.execute(f"DESCRIBE {rows}").fetchall()
        }
        self.json = [cell for cell, type in self._types.items() if type == "JSON"]

    def of(self, shelf: Shelf, others: str) -> str:
        cells = ", ".join(f"{cell}::{self._types[cell]} AS {cell}" for cell in self.named.values())
        own = self._converted[frozenset(shelf.columns.values())]
        return f"SELECT {others}, {cells} FROM (SELECT {others}, {own} FROM {shelf.table})"


def of_ledger(
    cluster: Cluster, stored: Stored, splits: Sequence[str], typed: bool, seal: Seal
) -> Output:
    head, levels = stored.history.head, stored.levels
    cells = _Cells(cluster, stored.shelves, head.columns, head.settings.id, typed)
    queries = [cells.of(shelf, "id, edition, line, time") for shelf in stored.shelves]
    values = cluster.scan(queries, sum(head.sizes.values()))
    chosen = dict(cells.named)
    order, is_sealed = "batch, line", levels.among(seal.places)
    if head.settings.labels and set(seal.places) & set(splits):
        if {*seal.renamed} & {*head.settings.id}:
            refuse("ids that spell out sealed labels")
        # A file is often sorted by its label, so the order of arrival would give that away.
        order = f"""if({is_sealed}, time, NULL) NULLS LAST, batch,
            if({is_sealed}, NULL, line) NULLS LAST, octet_length(id), id"""
        for name in chosen.keys() & {*head.settings.labels, *seal.dropped, *seal.renamed}:
            chosen[name] = f"if({is_sealed}, NULL, {chosen[name]}) AS {chosen[name]}"
            if set(splits) <= set(seal.places):
                del chosen[name]
    chosen = chosen if head.settings.id else {ROW_ID: "id", **chosen}
    query = f"""
        SELECT {", ".join(chosen.values())} FROM $values JOIN $positions USING (id, edition)
        WHERE {levels.among(splits)} ORDER BY {order}"""
    return Output(
        cluster.sql(query, values=values, positions=stored.positions), [*chosen], cells.json
    )


def of_batch(batch: Batch, members: Members, splits: Sequence[str], typed: bool) -> Output:
    names = batch.layout.names
    shelves = [Shelf({c.index: c for c in each.columns}, each.table) for each in batch.stretches]
    cells = _Cells(batch.cluster, shelves, names, [names[at] for at in batch.layout.id], typed)
    values = batch.cluster.scan([cells.of(shelf, "line") for shelf in shelves], batch.rows)
    return Output(
        _in(values, members, splits).select(*cells.named.values()), [*cells.named], cells.json
    )


def of_frame(batch: Batch, members: Members, splits: Sequence[str], given: DataFrame) -> DataFrame:
    """With the names and types of the frame that was given."""
    cells = [f"c{column.index}" for column in batch.stretches[0].columns]
    rows = _in(batch.select(lambda _: ", ".join(["line", *cells])), members, splits)
    types = (field.dataType for field in given.schema)
    typed = (rows[cell].cast(type) for cell, type in zip(cells, types, strict=True))
    return rows.select(*typed).toDF(*given.columns)


def _in(values: DataFrame, members: Members, splits: Sequence[str]) -> DataFrame:
    chosen = members.rows.where(members.levels.among(splits))
    return values.join(chosen, "line", "semi").orderBy("line")
