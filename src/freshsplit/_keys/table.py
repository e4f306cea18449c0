"""The key table: all that placing needs to know of a batch."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from freshsplit._model.plan import UNLABELLED, BatchKind
from freshsplit._model.settings import Settings
from freshsplit._sql import sql
from freshsplit._sql.sql import TempTable


@dataclass(frozen=True)
class KeyTable:
    """The new and the corrected rows. Each text is a table on this machine."""

    rows: str
    """Their `line`, `id`, `stratum`, `draw`, `time`, `fingerprints`, `is_bridge` and `pictures`."""
    size: int
    repeated_content: TempTable | None = None
    """Each `key` of content that several have."""
    corrected: TempTable | None = None
    """The `id` of each that the ledger holds with other values, or with no label."""
    known: str | None = None
    """The `id` of each row of the batch that the ledger holds, corrected or not."""
    unlabelled: TempTable | None = None
    """The `id` of each new or corrected row that has no label."""


def key_columns(settings: Settings) -> list[str]:
    """What ties rows into units."""
    groups = [f"g{number}" for number in range(len(settings.group))]
    return groups + ["content"] * settings.ties_duplicates


def fingerprints(settings: Settings) -> list[str]:
    """What is remembered of a row. A near duplicate has its set's `content`, and its own too."""
    return key_columns(settings) + ["exact"] * (settings.ties_near)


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


def is_waiting(reason: str = "reason") -> str:
    return f"coalesce(prefix({reason}, '{UNLABELLED}'), false)"


def is_of(kinds: Mapping[int, BatchKind], kind: BatchKind, column: str = "batch") -> str:
    batches = [batch for batch, its_kind in kinds.items() if its_kind == kind]
    if len(batches) == len(kinds):
        return "true"
    return f"({column} IN (SELECT unnest({batches}::INTEGER[])))"
