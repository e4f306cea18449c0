"""Give a batch's rows their ids, and tell new rows from repeats and known rows."""

from dataclasses import replace

from pyspark.sql import DataFrame

from freshsplit._engines.embedded import comparison
from freshsplit._engines.embedded import stored as shelved
from freshsplit._engines.embedded.admission import given_id
from freshsplit._engines.facts import Arrival, Clash, Matching, Piece
from freshsplit._engines.spark.batch import Batch, Stretch
from freshsplit._engines.spark.cluster import kept
from freshsplit._engines.spark.row_ids import generate_ids
from freshsplit._engines.spark.stored import Stored


def admit(batch: Batch, stored: Stored, matching: Matching) -> tuple[Arrival, Batch]:
    cluster, layout = batch.cluster, batch.layout

    def keyed(each: Stretch) -> str:
        label = shelved.class_of(each.columns, layout.labels)
        return f"{each.source} AS source, {each.number} AS stretch, line, {label} AS class"

    if layout.id:
        keys = batch.select(lambda s: f"{keyed(s)}, ({given_id(s.columns, layout)})::VARCHAR AS id")
    else:
        keys = generate_ids(batch, keyed, stored, matching)
    keys = kept(keys)
    with_id, distinct = keys.selectExpr("count(id)", "count(DISTINCT id)").collect()[0]
    if with_id < batch.rows:
        return Arrival(without_id=batch.rows - with_id), batch
    arrival = Arrival(repeated=batch.rows - distinct)
    if arrival.repeated:
        keys, clash = _drop_repeats(batch, keys)
        if clash:
            return Arrival(clash_within=clash), batch
    if any(commit.purged for commit in stored.history.commits) and not matching.with_purged:
        purged = kept(cluster.scan([f"FROM {shelved.purged(stored.history)}"], batch.rows))
        arrival = replace(arrival, purged=keys.join(purged, "id").count())
        keys = keys.join(purged, "id", "anti")
    if stored.history.commits:
        known = kept(stored.positions.join(keys, "id").select("id", "line", "level"))
        if count := known.count():
            found = _compare(batch, stored, known)
            arrival = replace(found, repeated=arrival.repeated, purged=arrival.purged, known=count)
            keys = keys.join(known, "id", "anti")
    query = "SELECT source, count(*), count(*) - count(class) FROM $keys GROUP BY source"
    counts = {source: rest for source, *rest in cluster.sql(query, keys=keys).collect()}
    columns = {each.source: each.columns for each in batch.stretches}
    arrival = replace(
        arrival,
        unlabelled=sum(empty for _, empty in counts.values()) * (layout.label is not None),
        new=tuple(counts.get(source, [0])[0] for source in range(len(layout.sources))),
        pieces=tuple(Piece(source, columns[source]) for source in sorted(counts)),
    )
    return arrival, batch.only(keys.select("stretch", "line", "id")) if counts else batch


def _cells(batch: Batch) -> DataFrame:
    return batch.select(
        lambda each: f"line, {shelved.cells(each.columns, len(batch.layout.names))}"
    )


def _drop_repeats(batch: Batch, keys: DataFrame) -> tuple[DataFrame, Clash | None]:
    """Keep one row of each id, if the others say nothing that it does not."""
    query = """
        SELECT id, line, cells, has, row_number() OVER (
            PARTITION BY id ORDER BY size(array_compact(cells)) DESC, line) AS copy
        FROM $keys SEMI JOIN (SELECT id FROM $keys GROUP BY id HAVING count(*) > 1) USING (id)
        JOIN $cells USING (line)"""
    repeats = kept(batch.cluster.sql(query, keys=keys, cells=_cells(batch)))
    query = """
        SELECT id, one.cells AS was, other.has AS had, other.cells AS now, other.has
        FROM $repeats AS one JOIN $repeats AS other USING (id)
        WHERE one.copy = 1 AND other.copy > 1"""
    differences = _differences(batch, batch.cluster.sql(query, repeats=repeats))
    return kept(keys.join(repeats.where("copy > 1"), "line", "anti")), _summary(differences)[0]


def _compare(batch: Batch, stored: Stored, known: DataFrame) -> Arrival:
    layout = batch.layout
    old = stored.values(lambda shelf: shelved.cells(shelf.columns.values(), len(layout.names)))
    query = """
        SELECT id, old.cells AS was, old.has AS had, given.cells AS now, given.has
        FROM $known JOIN $given AS given USING (line) JOIN $old AS old USING (id)"""
    pairs = batch.cluster.sql(query, known=known, given=_cells(batch), old=old)
    differences = _differences(batch, pairs).join(known, "id")
    # A count or an example of them would give sealed labels away.
    labels = ", ".join(map(str, layout.labels or [-1]))
    is_sealed = f"col IN ({labels}) AND {stored.levels.among(stored.history.hidden)}"
    clash, with_more = _summary(differences.where(f"NOT ({is_sealed})"))
    return Arrival(
        clash_with_ledger=clash,
        clash_with_sealed=not differences.where(is_sealed).isEmpty(),
        known_with_more=with_more,
    )


def _differences(batch: Batch, pairs: DataFrame) -> DataFrame:
    query = comparison.differences("FROM rows", batch.layout.ignored(False))
    return kept(batch.cluster.through(pairs.where("NOT was <=> now"), query))


def _summary(differences: DataFrame) -> tuple[Clash | None, int]:
    """Any clash in columns that the first row `had`, and the rows with values in others."""
    counts = (f"count(DISTINCT id) FILTER (WHERE {which})" for which in ("had", "NOT had"))
    clashing, with_more = differences.selectExpr(*counts).collect()[0]
    if not clashing:
        return None, with_more
    query = "SELECT id, col, was, now FROM $rows WHERE had ORDER BY ALL NULLS LAST LIMIT 1"
    first = differences.sparkSession.sql(query.replace("$rows", "{rows}"), rows=differences)
    return Clash(clashing, *first.collect()[0]), with_more
