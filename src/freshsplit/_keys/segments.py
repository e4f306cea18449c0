"""What the cache keeps of the keys.

Joining the moves to the values is slow on many rows or files, so a few segments hold the result.
Most rows are settled in the lowest split, and a change needs only their counts.
"""

from collections.abc import Sequence
from pathlib import Path

from freshsplit._keys.index import Index
from freshsplit._model.settings import Settings
from freshsplit._model.times import NUMBER, Duration
from freshsplit._rules.time.calendar import DAY, LENGTHS
from freshsplit._sql import sql
from freshsplit._sql.repeats import find_repeats, quick_key


def write_segment(index: Index, merged: Sequence[str], path: Path) -> int:
    """Write what the cache lacks, along with some of its segments. Returns the lines."""
    first, later = (index.lines(merged, is_first) for is_first in (True, False))
    lines = f"""
        FROM (SELECT true AS is_first, * FROM {first} UNION ALL BY NAME
            SELECT false AS is_first, * FROM {later})
        ORDER BY is_first, is_settled"""
    return sql.copy(index.db, lines, path, sql.NARROW)


def write_counts(index: Index, before: Index, path: Path) -> int:
    """Bring the counts that `before` had up to date, or else make them anew."""
    old, snapshot = before.cache, index.snapshot
    ended = [commit.ended_file for commit in snapshot.commits[old.version :] if commit.ended_file]
    # A day's first and last time cannot be taken back.
    known = old.version if old.counts and not (ended and index.settings.time) else 0
    size = sum(batch.rows for at, batch in snapshot.batches.items() if at > known)
    queries = [count_settled(index, f"(FROM {index.settled} WHERE batch > {known})", size)]
    if known:
        queries.append(f"FROM {index.cached(str(old.counts))}")
    if known and ended:
        then = Index(index.db, snapshot.at(known), old, is_partial=True)
        touched = touched_by(then, sql.read_parquet(map(snapshot.path_of, ended)))
        for sign, rows in ((-1, touched), (1, index.standing(touched))):
            unit = f"if(unit IS NULL, NULL, {quick_key('unit', str(sign * snapshot.version))})"
            counts = count_settled(index, rows, touched.rows)
            queries.append(
                f"SELECT * REPLACE ({unit} AS unit, {sign} * rows AS rows) FROM ({counts})"
            )
    return sql.copy(index.db, sql.union(f"({query})" for query in queries), path, "parquet")


def touched_by(index: Index, ids: str | None, others: Sequence[str] = ()) -> sql.TempTable:
    """The settled rows with an `id` of a table, and the duplicates of those and of other rows."""
    queries = [f"FROM {index.settled} WHERE false"]
    if ids:
        query = f"SELECT * EXCLUDE (version) FROM {index.with_ids(ids)} WHERE is_settled"
        others = [*others, named := sql.keep(index.db, "named", query)]
        queries.append(f"FROM {named}")
    if others and index.settings.ties_duplicates:
        keys = sql.union(f"SELECT content FROM {rows}" for rows in others)
        queries.append(f"FROM {index.settled} WHERE content IN ({keys})")
    with sql.joins_as_written(index.db, index.snapshot.rows):
        return sql.keep(index.db, "touched", " UNION ".join(queries[1:] or queries))


def stands_for_rows(settings: Settings) -> bool:
    """Whether the rules come to the same plan from the counts as from the rows."""
    if settings.group or settings.near or settings.split_column:
        return False
    units = [size.unit for size in settings.splits.sizes or () if isinstance(size, Duration)]
    is_coarse = all(LENGTHS.get(unit, DAY) >= DAY for unit in units)
    return not settings.time or (is_coarse and not settings.ties)


def count_settled(index: Index, rows: str, size: int) -> str:
    """A query for lines that each stand for so many `rows`, of about `size` in all.

    Of sets of duplicates that are alike, one stands for all, and names its `unit`. Of times, the
    rules need only each day's first and last, and the rows at the last.
    """
    settings = index.settings
    label = "class" if settings.has_classes else "NULL::VARCHAR"
    cell, counted = f"batch, since, stratum, {label} AS class", "count(*)::BIGINT AS rows"
    if settings.time:
        day = "0" if settings.time_format == NUMBER else f"floor(time / {DAY})"
        dated = f"(SELECT {cell}, time, {day} AS day FROM {rows})"
        return f"""
            SELECT batch, since, stratum, class, NULL::BIGINT AS unit,
                if(time = last, last, first) AS time, {counted}
            FROM {dated} JOIN (
                SELECT batch, day, min(time) AS first, max(time) AS last FROM {dated} GROUP BY ALL)
            USING (batch, day) GROUP BY ALL"""
    alone = f"SELECT {cell}, NULL::BIGINT AS unit, NULL::DOUBLE AS time, {counted} FROM {rows}"
    if not (settings.ties_duplicates and stands_for_rows(settings)):
        return f"{alone} GROUP BY ALL"
    repeats = find_repeats(index.db, f"SELECT content FROM {rows}", size).table
    return f"""
        {alone} ANTI JOIN {repeats} ON content = key GROUP BY ALL UNION ALL
        SELECT unnest(cells, recursive := true), unit, NULL, rows FROM (
            SELECT cells, min(content) AS unit, {counted} FROM (
                SELECT content, list_sort(list(cell)) AS cells
                FROM (SELECT content, struct_pack(batch, since, stratum, class := {label}) AS cell
                    FROM {rows} SEMI JOIN {repeats} ON content = key)
                GROUP BY content)
            GROUP BY cells)"""
