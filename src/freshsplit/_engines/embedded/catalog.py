"""All that placing needs of the stored rows: their moves, joined with traits from their values.

That join is slow on many rows or files, so the cache keeps its result, in a few segments.
"""

from collections.abc import Sequence
from pathlib import Path

from freshsplit._engines.embedded import sql, stored
from freshsplit._engines.embedded.sql import Connection
from freshsplit._model.commit import History

_NO_TRAITS = """
    SELECT '' AS id, 0 AS edition, '' AS stratum, 0::BIGINT AS draw, 0::DOUBLE AS time,
        0::BIGINT AS line, '' AS class WHERE false"""


def editions(history: History) -> str:
    """The first move of each standing edition, with its stratum, draw, time, line and class."""
    stored.require_values(history)
    return _lines(history, history.cache.paths, is_first=True)


def rows(history: History) -> str:
    """The same, with the place, reason and `since` of today."""
    first, later = editions(history), _lines(history, history.cache.paths, is_first=False)
    settings = history.head.settings
    if settings.time or not history.is_cached:
        return stored.followed(first, later)
    # Most rows arrive in the lowest split, and never move. A segment keeps them together.
    lowest = sql.literal(settings.places[0])
    return f"""(
        SELECT * EXCLUDE (version) REPLACE ({lowest} AS place, NULL AS reason)
        FROM {first} WHERE place = {lowest}
        UNION ALL FROM {stored.followed(f"(FROM {first} WHERE place <> {lowest})", later)})"""


def write_segment(db: Connection, history: History, merged: Sequence[Path], path: Path) -> int:
    """Write what the cache lacks, along with some of its segments. Returns the lines."""
    lowest = sql.literal(history.head.settings.places[0])
    first, later = (_lines(history, merged, is_first) for is_first in (True, False))
    lines = f"""
        FROM (SELECT true AS is_first, * FROM {first} UNION ALL BY NAME
            SELECT false AS is_first, * FROM {later})
        ORDER BY is_first, place = {lowest}"""
    return sql.copy(db, lines, path, "parquet")


def _lines(history: History, segments: Sequence[Path], is_first: bool) -> str:
    """Of these segments, and of the versions after the cache."""
    selects = []
    if segments:
        files = sql.read_parquet(segments)
        selects.append(f"SELECT * EXCLUDE (is_first) FROM {files} WHERE is_first = {is_first}")
    commits = history.commits[history.cache.version :]
    if paths := [history.folder / each.moves_file.path for each in commits if each.moves_file]:
        moves = f"(FROM {sql.read_parquet(paths)} WHERE (version = edition) = {is_first})"
        traits = f" JOIN ({_traits(history)}) USING (id, edition)" if is_first else ""
        selects.append(f"FROM {moves}{traits}")
    return stored.standing(f"({' UNION ALL BY NAME '.join(selects)})", history)


def _traits(history: History) -> str:
    labels, parts = history.label_indexes, history.parts_after(history.cache.version)
    selects = (
        f"""SELECT id, edition, stratum, draw, time, line,
            {stored.class_of(shelf.columns.values(), labels)} AS class FROM {shelf.table}"""
        for shelf in stored.shelves_of(history, parts)
    )
    return sql.union(selects) or _NO_TRAITS
