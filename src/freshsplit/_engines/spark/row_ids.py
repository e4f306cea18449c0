"""Generate ids as the embedded engine does, whose `row_ids` gives the reasons."""

from collections.abc import Callable, Sequence

from pyspark.sql import DataFrame

from freshsplit._engines.embedded import stored as shelved
from freshsplit._engines.embedded.row_ids import DIGITS, digest_of
from freshsplit._engines.embedded.stored import Shelf
from freshsplit._engines.facts import Matching
from freshsplit._engines.spark.batch import Batch, Stretch
from freshsplit._engines.spark.cluster import Cluster, kept
from freshsplit._engines.spark.stored import Stored
from freshsplit._inputs.columns import Layout
from freshsplit._model.commit import Column

_KEYS = "source, stretch, line, class"


def generate_ids(
    batch: Batch, keyed: Callable[[Stretch], str], stored: Stored, matching: Matching
) -> DataFrame:
    """The columns that `keyed` selects, and the `id`."""
    cluster, layout = batch.cluster, batch.layout
    given = batch.select(
        lambda each: (
            f"""{keyed(each)}, {digest_of(each.columns, layout)} AS digest,
            {_label(each.columns, layout)}"""
        )
    )
    query = """
        SELECT *, row_number() OVER (PARTITION BY digest, label ORDER BY line) AS copy
        FROM $given"""
    digests = kept(cluster.sql(query, given=given))
    known = _known(cluster, stored, layout)
    query = """
        SELECT id, digest, label,
            row_number() OVER (PARTITION BY digest, label ORDER BY batch, line) AS copy
        FROM $known SEMI JOIN $digests USING (digest)"""
    candidates = namesakes = kept(cluster.sql(query, known=known, digests=digests))
    if matching.append and not _repeats_a_batch(digests, known, matching.twins):
        candidates = namesakes.limit(0)
    query = f"""
        WITH left_over AS (
            SELECT id, digest, row_number() OVER (PARTITION BY digest ORDER BY id) AS turn
            FROM $candidates ANTI JOIN $digests USING (digest, label, copy)
        ), unmatched AS (
            SELECT *, row_number() OVER (
                PARTITION BY digest ORDER BY md5(concat(digest, string(copy), ':', label))) AS turn
            FROM $digests ANTI JOIN $candidates USING (digest, label, copy)
        ), numbered AS (
            SELECT {_KEYS}, id, digest, turn - count(id) OVER (PARTITION BY digest) AS turn
            FROM unmatched LEFT JOIN left_over USING (digest, turn)
        ), taken AS (
            SELECT digest, collect_list(number - turn) AS free_below FROM (
                SELECT *, row_number() OVER (PARTITION BY digest ORDER BY number) AS turn FROM (
                    SELECT DISTINCT left(id, {DIGITS}) AS digest,
                        bigint(substr(id, {DIGITS + 2})) AS number
                    FROM $namesakes))
            GROUP BY digest)
        SELECT {_KEYS}, id FROM $digests JOIN $candidates USING (digest, label, copy)
        UNION ALL
        SELECT {_KEYS}, coalesce(id, concat(digest, '-', string(
            turn + size(filter(coalesce(free_below, array()), free -> free < turn)))))
        FROM numbered LEFT JOIN taken USING (digest)"""
    return cluster.sql(query, digests=digests, candidates=candidates, namesakes=namesakes)


def _label(columns: Sequence[Column], layout: Layout) -> str:
    return f"coalesce(value_form({shelved.class_of(columns, layout.labels)}), '') AS label"


def _known(cluster: Cluster, stored: Stored, layout: Layout) -> DataFrame:
    if not stored.history.commits:
        return cluster.sql(
            "SELECT '' AS id, 0 AS batch, 0 AS line, '' AS label, '' AS digest LIMIT 0"
        )

    def digests(shelf: Shelf) -> str:
        columns = [*shelf.columns.values()]
        corrected = f"if(edition > batch, {digest_of(columns, layout)}, NULL)"
        forms = f"list_distinct([left(id, {DIGITS}), {corrected}])"
        return f"batch, line, {_label(columns, layout)}, unnest({forms}) AS digest"

    return stored.values(digests)


def _repeats_a_batch(digests: DataFrame, known: DataFrame, twins: Sequence[int]) -> bool:
    summary = "count(*)", "sum(CAST(xxhash64(digest, label) AS DECIMAL(38)))"
    given = tuple(digests.selectExpr(*summary).collect()[0])
    query = f"SELECT {', '.join(summary)} FROM {{known}} GROUP BY batch"
    earlier = known.sparkSession.sql(query, known=known.where(known["batch"].isin(list(twins))))
    return given in map(tuple, earlier.collect())
