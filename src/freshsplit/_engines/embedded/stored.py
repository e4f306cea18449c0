"""Queries over a ledger's files."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from freshsplit._engines.embedded import sql
from freshsplit._engines.embedded.forms import as_text
from freshsplit._model.commit import Column, History
from freshsplit._model.settings import Settings
from freshsplit.errors import LedgerError


@dataclass(frozen=True)
class Shelf:
    """Rows with the same columns and types, which one scan can read."""

    columns: dict[int, Column]
    table: str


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
        Shelf({column.index: column for column in columns}, sql.read_parquet(files))
        for columns, files in paths.items()
    ]


def key_columns(settings: Settings) -> list[str]:
    groups = [f"g{number}" for number in range(len(settings.group))]
    return groups + ["content"] * settings.ties_duplicates


def moves(history: History) -> str:
    """Every move: id, batch, version, place and reason, and the keys of an arrival."""
    return sql.read_parquet(history.folder / file.path for file in history.moves_files)


def positions(history: History) -> str:
    """Every row's id, batch, keys, place and reason, and the version at which it got there.

    Only rows that have moved need aggregating.
    """
    return f"""(
        SELECT arrived.* REPLACE (
            coalesce(later.place, arrived.place) AS place,
            coalesce(later.since, arrived.version) AS version,
            if(later.place IS NULL, arrived.reason, later.reason) AS reason)
        FROM (FROM {moves(history)} WHERE version = batch) AS arrived
        LEFT JOIN (
            SELECT id, arg_max(place, version) AS place, arg_max_null(reason, version) AS reason,
                max(version) AS since
            FROM {moves(history)} WHERE version > batch GROUP BY id
        ) AS later USING (id))"""


def placed_rows(history: History) -> str:
    """The positions, with each row's stratum, draw and time."""
    traits = sql.union(
        f"SELECT id, stratum, draw, time FROM {shelf.table}" for shelf in shelves(history)
    )
    return f"(FROM ({traits}) JOIN {positions(history)} USING (id))"


def cells(columns: Iterable[Column], width: int) -> str:
    """A row as two lists over all the ledger's columns: its texts, and which it `has`."""
    texts = {column.index: as_text(column) for column in columns}
    return (
        f"[{', '.join(texts.get(index, 'NULL') for index in range(width))}]::VARCHAR[] AS cells, "
        f"[{', '.join(str(index in texts) for index in range(width))}] AS has"
    )
