"""Queries over a ledger's files."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from freshsplit._engines.embedded import sql, surveys
from freshsplit._engines.embedded.forms import as_text
from freshsplit._model.commit import Column, History, Part
from freshsplit._model.plan import BatchKind
from freshsplit._model.settings import Settings
from freshsplit.errors import LedgerError


@dataclass(frozen=True)
class Shelf:
    """Rows with the same columns and types, which one scan can read."""

    columns: dict[int, Column]
    table: str


def shelves(history: History) -> list[Shelf]:
    """The values of the rows as they stand."""
    require_values(history)
    found = shelves_of(history, history.parts)
    return [replace(shelf, table=standing(shelf.table, history)) for shelf in found]


def require_values(history: History) -> None:
    for part in [] if history.is_partial else history.parts:
        if not history.has_file(part):
            raise LedgerError(
                f"The rows of {part.source} are not in this copy of the ledger: "
                f"{history.path_of(part)} is missing.",
                "Git leaves values out. Bring them back with `freshsplit restore FILE...`.",
            )
    if not history.parts and not history.is_partial:
        raise LedgerError(
            f"Every row of version {history.version} has been purged.", "Read a later version."
        )


def shelves_of(history: History, parts: Iterable[Part]) -> list[Shelf]:
    """Every edition in those of these parts that are there."""
    paths: dict[frozenset[Column], list[Path]] = defaultdict(list)
    for part in parts:
        if history.has_file(part):
            paths[frozenset(part.columns)].append(history.path_of(part))
    return [
        Shelf({column.index: column for column in columns}, sql.read_parquet(files))
        for columns, files in paths.items()
    ]


def key_columns(settings: Settings) -> list[str]:
    """What ties rows into units."""
    groups = [f"g{number}" for number in range(len(settings.group))]
    return groups + ["content"] * settings.ties_duplicates


def fingerprints(settings: Settings) -> list[str]:
    """What is remembered of a row. A near duplicate has its set's `content`, and its own too."""
    return key_columns(settings) + ["exact"] * (settings.duplicates == "near")


def pools(settings: Settings, keys: Sequence[str]) -> list[list[str]]:
    """These keys, with those together whose columns share their values."""
    found = [
        [f"g{at}" for at, name in enumerate(settings.group) if name in pool]
        for pool in settings.pooled
    ]
    pool_of = {key: pool for pool in found for key in pool}
    return [pool for key in keys if (pool := pool_of.get(key, [key]))[0] == key]


def by_key(rows: str, pool: Sequence[str]) -> str:
    """Each row once for each key of a pool, which is then its `key`."""
    key = f"unnest([{', '.join(pool)}])" if len(pool) > 1 else pool[0]
    return f"(SELECT *, {key} AS key FROM {rows})"


def level(places: Sequence[str], place: str = "place") -> str:
    """A place's height; NULL for any other, such as aside."""
    return f"(list_position({sql.literals(places)}, {place}) - 1)"


def is_of(kinds: Mapping[int, BatchKind], kind: BatchKind) -> str:
    batches = [batch for batch, its_kind in kinds.items() if its_kind == kind]
    if len(batches) == len(kinds):
        return "true"
    return f"(batch IN (SELECT unnest({batches}::INTEGER[])))"


def moves(history: History) -> str:
    """Every move: id, batch, edition, version, since, place and reason; keys where it is new."""
    return sql.read_parquet(history.folder / file.path for file in history.moves_files)


def ended(history: History) -> str:
    return sql.read_parquet(history.folder / file.path for file in history.ended_files)


def purged(history: History) -> str:
    """The ids whose latest values have been erased."""
    return f"""(
        SELECT id FROM (SELECT id, max(edition) AS edition FROM {editions(history)} GROUP BY id)
        SEMI JOIN (FROM {ended(history)} WHERE erased) USING (id, edition))"""


def editions(history: History) -> str:
    """Each edition's first line, which has its keys."""
    return f"(FROM {moves(history)} WHERE version = edition)"


def positions(history: History) -> str:
    """Every row's id, batch, edition, keys, place and reason, and `since` when it is there."""
    later = f"(FROM {moves(history)} WHERE version > edition)"
    return followed(standing(editions(history), history), later)


def followed(editions: str, later: str) -> str:
    """Editions, where their later moves have taken them. Only those moves need aggregating."""
    return f"""(
        SELECT arrived.* EXCLUDE (version) REPLACE (
            coalesce(later.place, arrived.place) AS place,
            coalesce(later.since, arrived.since) AS since,
            if(later.place IS NULL, arrived.reason, later.reason) AS reason)
        FROM {editions} AS arrived
        LEFT JOIN (
            SELECT id, edition, arg_max(place, version) AS place, max(since) AS since,
                arg_max_null(reason, version) AS reason
            FROM {later} GROUP BY id, edition
        ) AS later USING (id, edition))"""


def label_of(columns: Iterable[Column], labels: Sequence[int]) -> str:
    texts = {column.index: as_text(column) for column in columns}
    return joined_label([texts.get(index, "NULL::VARCHAR") for index in labels])


def joined_label(texts: Sequence[str]) -> str:
    """The text of the label's one column, or a vector of its several, unless all are empty."""
    if len(texts) < 2:
        return texts[0] if texts else "NULL::VARCHAR"
    flags = f"list_transform([{', '.join(texts)}], lambda given: {surveys.as_flag('given')})"
    vector = "list_transform(flags, lambda flag: coalesce(flag, 0)::INT)::VARCHAR"
    return f"list_transform([{flags}], lambda flags: if(list_count(flags) > 0, {vector}, NULL))[1]"


def class_of(columns: Iterable[Column], labels: Sequence[int]) -> str:
    return f"class_form({label_of(columns, labels)})" if labels else "NULL::VARCHAR"


def stand_in(history: History) -> str:
    """A name for the row `id` that tells nothing of it."""
    return f"'sealed-' || left(md5({sql.literal(history.head.salt)} || ':' || id), 24)"


def cells(columns: Iterable[Column], width: int) -> str:
    """A row as two lists over all the ledger's columns: its texts, and which it `has`."""
    texts = {column.index: as_text(column) for column in columns}
    return (
        f"[{', '.join(texts.get(index, 'NULL') for index in range(width))}]::VARCHAR[] AS cells, "
        f"[{', '.join(str(index in texts) for index in range(width))}] AS has"
    )


def standing(rows: str, history: History) -> str:
    if not history.ended_files:
        return rows
    return f"(FROM {rows} AS written ANTI JOIN {ended(history)} AS ended USING (id, edition))"
