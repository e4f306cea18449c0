"""Queries over a ledger's files."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from freshsplit._engines.embedded import sql
from freshsplit._engines.embedded.forms import as_text
from freshsplit._model.commit import Column, History
from freshsplit.errors import LedgerError


@dataclass(frozen=True)
class Shelf:
    """Values files with the same columns and types, which one scan can read."""

    columns: dict[int, Column]
    paths: list[Path]

    @property
    def table(self) -> str:
        return sql.read_parquet(self.paths)


def shelves(history: History) -> list[Shelf]:
    paths: dict[frozenset[Column], list[Path]] = defaultdict(list)
    for part in history.parts:
        path = history.folder / part.values.path
        if not path.exists():
            raise LedgerError(
                f"The rows of {part.source} are not in this copy of the ledger: {path} is missing.",
                "Git leaves values out. Copy the values folder from where the ledger was made.",
            )
        paths[frozenset(part.columns)].append(path)
    return [
        Shelf({column.index: column for column in columns}, files)
        for columns, files in paths.items()
    ]


def moves(history: History) -> str:
    """Every move: id, batch, version and place."""
    return sql.read_parquet(history.folder / file.path for file in history.moves_files)


def positions(history: History) -> str:
    """Every row's id, batch and place. Only rows that have moved need aggregating."""
    return f"""(
        SELECT id, batch, coalesce(later.place, arrived.place) AS place
        FROM (FROM {moves(history)} WHERE version = batch) AS arrived
        LEFT JOIN (
            SELECT id, arg_max(place, version) AS place
            FROM {moves(history)} WHERE version > batch GROUP BY id
        ) AS later USING (id))"""


def units(history: History) -> str:
    """Every row's id, batch, stratum, draw and place."""
    keys = sql.union(f"SELECT id, stratum, draw FROM {shelf.table}" for shelf in shelves(history))
    return f"""
        SELECT id, batch, stratum, draw, place
        FROM ({keys}) JOIN {positions(history)} USING (id)"""


def cells(columns: Iterable[Column], width: int) -> str:
    """A row as two lists over all the ledger's columns: its texts, and which it `has`."""
    texts = {column.index: as_text(column) for column in columns}
    return (
        f"[{', '.join(texts.get(index, 'NULL') for index in range(width))}]::VARCHAR[] AS cells, "
        f"[{', '.join(str(index in texts) for index in range(width))}] AS has"
    )
