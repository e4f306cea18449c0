"""Find the keys that several rows have. Sorting them is faster than counting them in SQL."""

from typing import NamedTuple

import numpy as np

from freshsplit._sql import sql
from freshsplit._sql.sql import Connection

MOST_SORTED = 12_000_000
"""More keys are taken in several rounds, since this memory is beside the engine's limit."""


class Repeats(NamedTuple):
    table: sql.TempTable
    """Each `key` that several rows have."""
    rows: int
    """That have a key."""
    keys: int
    """How many of those are different."""


def find_repeats(db: Connection, keys: str, rows: int) -> Repeats:
    """Among a query's keys, which are random and not negative. It has about so many `rows`."""
    rounds, found, total, distinct = rows // MOST_SORTED + 1, [], 0, 0
    for turn in range(rounds):
        chosen = f"key % {rounds} = {turn}" if rounds > 1 else "key IS NOT NULL"
        held, size = np.empty(rows // rounds + rows // 100, dtype=np.int64), 0
        for (more,) in sql.stream(db, f"FROM ({keys}) AS keys(key) WHERE {chosen}"):
            if size + len(more) > len(held):
                held = np.resize(held, 2 * size + len(more))
            held[size : size + len(more)], size = more, size + len(more)
        (held := held[:size]).sort()
        again = held[1:][held[1:] == held[:-1]]
        found.append(np.unique(again))
        total, distinct = total + size, distinct + size - len(again)
    repeated = np.concatenate(found)
    return Repeats(sql.sized(sql.arrays(db, key=repeated), len(repeated)), total, distinct)


def quick_key(*values: str) -> str:
    """Equal for equal values, but not lasting; for texts it is also, now and then, for others."""
    return f"(hash({', '.join(values)}) >> 4)::BIGINT"
