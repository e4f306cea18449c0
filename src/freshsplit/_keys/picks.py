"""What the picks drew, and what has become of it."""

from freshsplit._keys.index import Index
from freshsplit._keys.table import is_waiting
from freshsplit._model.plan import CHOSEN, DRAWN, PASSED, PICKED
from freshsplit._sql import sql

IS_UNSAMPLED = sql.is_among("reason", [CHOSEN, PICKED, PASSED])
_ANSWERED = 0.9
"""Of a pick's draw. With fewer labels, the rows that were skipped may be the hard ones."""


def drawn(index: Index) -> str:
    """The `id` of each row that was drawn at random, and the version of its `pick`."""
    return (
        f"(SELECT id, min(version) AS pick FROM {index.moves} WHERE reason = '{DRAWN}' GROUP BY id)"
    )


def answered(index: Index, rows: str) -> list[int]:
    """The versions of the picks whose draw has its labels, where `rows` has today's reasons."""
    if not any(commit.picked for commit in index.snapshot.commits):
        return []
    query = f"""
        SELECT pick FROM {drawn(index)} JOIN {rows} USING (id)
        GROUP BY pick HAVING avg((NOT {is_waiting()})::INT) >= {_ANSWERED} ORDER BY pick"""
    return [pick for (pick,) in index.db.execute(query).fetchall()]


def not_sampled(index: Index) -> str:
    """The `id` of each row that a model has chosen or passed over."""
    return f"(SELECT id FROM {index.moves} WHERE {IS_UNSAMPLED})"


def pick_id(index: Index) -> str:
    """A row's name in a pick's file. No spreadsheet takes it for a number or a date."""
    return f"'pick-' || left(md5({sql.literal(index.snapshot.head.salt)} || ':pick:' || id), 16)"
