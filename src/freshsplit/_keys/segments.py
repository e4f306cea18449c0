"""What the cache keeps of the keys.

Joining the moves to the values is slow on many rows or files, so a few segments hold the result.
Most rows are settled in the lowest split, and a change needs only their counts.
"""

from collections.abc import Sequence
from pathlib import Path

from freshsplit._keys.index import Index
from freshsplit._model.settings import REGRESSION, Settings
from freshsplit._model.times import NUMBER, Duration
from freshsplit._rules.time.calendar import DAY, LENGTHS
from freshsplit._sql import sql
from freshsplit._sql.repeats import find_repeats


def write_segment(index: Index, merged: Sequence[str], path: Path) -> int:
    """Write what the cache lacks, along with some of its segments. Returns the lines."""
    first, later = (index.lines(merged, is_first) for is_first in (True, False))
    lines = f"""
        FROM (SELECT true AS is_first, * FROM {first} UNION ALL BY NAME
            SELECT false AS is_first, * FROM {later})
        ORDER BY is_first, is_settled"""
    return sql.copy(index.db, lines, path, "parquet")


def write_counts(index: Index, before: Index, path: Path) -> int:
    """Count the batches that `before` had no counts of; or all, if an edition has ended since."""
    old, commits = before.cache, index.snapshot.commits
    is_whole = old.counts and not any(commit.ended_file for commit in commits[old.version :])
    known = old.version if is_whole else 0
    size = sum(batch.rows for at, batch in index.snapshot.batches.items() if at > known)
    query = count_settled(index, f"(FROM {index.settled} WHERE batch > {known})", size)
    if is_whole:
        query = f"FROM ({query}) UNION ALL FROM {index.cached(str(old.counts))}"
    return sql.copy(index.db, query, path, "parquet")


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
    label = "NULL::VARCHAR" if settings.task == REGRESSION else "class"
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
