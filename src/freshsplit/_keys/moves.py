"""Where rows are, and where they have been."""

from collections.abc import Sequence
from typing import NamedTuple

import pyarrow as pa

from freshsplit._keys.index import Index
from freshsplit._model.results import Move
from freshsplit._model.splits import ASIDE, NEW, REMOVED
from freshsplit._sql import sql
from freshsplit._sql.forms import as_id
from freshsplit._store.snapshot import Snapshot


class Trace(NamedTuple):
    version: int
    batch: int
    edition: int
    place: str
    reason: str | None


class Fate(NamedTuple):
    fallen: int
    first_fall: int
    """A version."""
    corrected: int
    purged: int


def assignments(index: Index, earlier: Snapshot | None = None) -> str:
    """A query for the `id`, `split`, `batch` and `turn` of each row, and any `reason` to be aside.

    With an `earlier` version, only the lines that differ from its own come. A row that has gone
    since is `removed`.
    """
    batches = index.snapshot.batches
    names = pa.table({"batch": list(batches), "name": [batch.name for batch in batches.values()]})
    lines = _lines(index.positions)
    if earlier:
        moved = f"(SELECT id FROM {index.moves} WHERE version > {earlier.version})"
        now, then = (
            sql.keep(index.db, "lines", _lines(f"{its.positions} SEMI JOIN {moved} USING (id)"))
            for its in (index, Index(index.db, earlier))
        )
        lines = f"""(FROM {now} EXCEPT FROM {then}) UNION ALL
            SELECT id, '{REMOVED}', turn, NULL FROM {then} ANTI JOIN {now} USING (id)"""
    return f"""
        SELECT id, split, name AS batch, reason, turn
        FROM ({lines}) JOIN {sql.view(index.db, names)} AS names ON turn = names.batch"""


def _lines(positions: str) -> str:
    return f"""
        SELECT id, place AS split, batch AS turn,
            if(place = '{ASIDE}', split_part(reason, ':', 1), NULL) AS reason
        FROM {positions}"""


def trace(index: Index, values: Sequence[object]) -> tuple[str, list[Trace]]:
    """The id that these values make, and its moves."""
    texts = [f"${number}::VARCHAR" for number in range(1, len(values) + 1)]
    ((key,),) = index.db.execute(f"SELECT {as_id(texts)}", list(map(str, values))).fetchall()
    query = f"""
        SELECT version, batch, edition, place, reason FROM {index.moves}
        WHERE id = ? ORDER BY version"""
    return key or "", [Trace(*move) for move in index.db.execute(query, [key]).fetchall()]


def since(index: Index, earlier: Snapshot) -> list[Move]:
    """Count the rows by where they were then and where they are now."""
    query = f"""
        SELECT coalesce(was.place, '{NEW}'), coalesce(now.place, '{REMOVED}'), count(*)
        FROM {index.positions} AS now
        FULL JOIN {Index(index.db, earlier).positions} AS was USING (id)
        WHERE was.place IS DISTINCT FROM now.place GROUP BY ALL"""
    return [Move(*move) for move in index.db.execute(query).fetchall()]


def last_written(index: Index, split: str) -> int:
    """The latest version that wrote values of a split's rows."""
    rows = f"{index.positions} WHERE place = {sql.literal(split)}"
    return int(sql.one_row(index.db, f"SELECT coalesce(max(edition), 0) FROM {rows}")[0])


def fate(index: Index, version: int, split: str) -> Fate:
    """What has become of the rows that a split had at an earlier version."""
    places, then = index.settings.places, Index(index.db, index.snapshot.at(version))
    rows = f"(FROM {then.positions} WHERE place = {sql.literal(split)})"
    has_fallen = sql.is_among("place", [*places[: places.index(split)], ASIDE])
    fallen, first, corrected = sql.one_row(
        index.db,
        f"""SELECT count(DISTINCT id) FILTER ({has_fallen}), min(version) FILTER ({has_fallen}),
            count(DISTINCT id) FILTER (edition = version)
        FROM {index.moves} SEMI JOIN {rows} USING (id) WHERE version > {version}""",
    )
    erased = f"(FROM {rows} SEMI JOIN (FROM {index.ended} WHERE erased) USING (id, edition))"
    return Fate(fallen, first or 0, corrected, sql.count(index.db, erased) if index.ended else 0)
