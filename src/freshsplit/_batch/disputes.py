"""Find the sets of duplicates whose labels disagree."""

from typing import NamedTuple

from freshsplit._batch.admitted import Admitted
from freshsplit._batch.loaded import Chunk
from freshsplit._model.settings import Settings
from freshsplit._sql import labels, sql
from freshsplit._sql.sql import TempTable


class Disputes(NamedTuple):
    sets: int
    ids: list[str]
    """Of one of them."""
    sealed: bool
    """Whether there are others, which involve a label that is kept back."""


def disputes(batch: Admitted, settings: Settings, duplicates: TempTable) -> Disputes:
    """Among what `Placement.duplicates` gives."""
    if not duplicates.rows:
        return Disputes(0, [], False)

    def label(chunk: Chunk) -> str:
        text = labels.label_of(chunk.columns, batch.layout.labels)
        return f"SELECT line, {text} AS text FROM {chunk.rows}"

    given = batch.scan(label, f"(FROM {duplicates} WHERE line IS NOT NULL)")
    classed = f"""
        SELECT id, content, secret, if(line IS NULL, class, class_form(text)) AS class
        FROM {duplicates} LEFT JOIN {given} USING (line)"""
    query = f"""
        SELECT count(*) FILTER (NOT secret), min(ids) FILTER (NOT secret), bool_or(secret) FROM (
            SELECT secret, list(id ORDER BY id) AS ids FROM (
                SELECT content, secret, min(id) AS id FROM ({classed}) WHERE class IS NOT NULL
                GROUP BY content, secret, {labels.label_form("class", settings)}
                QUALIFY count(*) OVER (PARTITION BY content) > 1)
            GROUP BY content, secret)"""
    sets, ids, secret = sql.one_row(batch.index.db, query)
    return Disputes(sets, ids or [], bool(secret))
