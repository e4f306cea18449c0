"""Count the units that are alike, and pick those that a plan moves."""

from typing import NamedTuple

import numpy as np

from freshsplit._keys.components import NO_UNITS
from freshsplit._keys.table import is_of, is_waiting
from freshsplit._model.plan import JOINED, UNPLANNED, BatchKind, Ints, Units
from freshsplit._model.splits import ASIDE, NEW
from freshsplit._placement.working_rows import WorkingRows
from freshsplit._rules import cuts
from freshsplit._sql import sql

_CELL, _LINE = "batch, place, looks, stratum", "batch, place, signature, looks"


class Counted(NamedTuple):
    """The `units`, and the tables that lead from their lines back to the rows."""

    units: Units
    lines: str
    cells: str
    """Of the rows that are alone."""
    groups: str | None
    """Each unit of several rows."""


def join(rows: WorkingRows) -> None:
    """Put each new row where its unit already is."""
    if (units := rows.units()) != NO_UNITS:
        rows.update(f"""
            place = home, reason = '{JOINED}' FROM {units} JOIN (
                SELECT unit, min(place) AS home FROM {units} JOIN working_rows USING (row)
                WHERE place <> '{NEW}' GROUP BY unit) USING (unit)
            WHERE working_rows.row = {units}.row AND place = '{NEW}'""")


def largest(rows: WorkingRows, count: int) -> list[int]:
    """Their rows, from the largest down. Single rows are left out."""
    query = f"""
        SELECT count(*) AS rows FROM {_live(rows)} WHERE unit IS NOT NULL
        GROUP BY unit HAVING rows > 1 ORDER BY rows DESC LIMIT {count}"""
    return [size for (size,) in rows.db.execute(query).fetchall()]


def planned_kinds(rows: WorkingRows) -> dict[int, BatchKind]:
    return {**rows.kinds, UNPLANNED: "train"}


def count(rows: WorkingRows, is_blind: bool = False) -> Counted:
    """Units are alike if the draws of their rows' strata have the same sum."""
    db, settings, every = rows.db, rows.settings, _live(rows, with_settled=True)
    query = f"""
        SELECT {_CELL}, unit IS NULL AS is_alone, sum(weight)::BIGINT AS units
        FROM {_live(rows, with_settled=True, with_aside=True)} GROUP BY ALL"""
    name = "left(stratum::VARCHAR, 0)" if settings.served or is_blind else "stratum::VARCHAR"
    query = f"""
        SELECT *, dense_rank() OVER (ORDER BY name)::INT - 1 AS number,
            draw('{settings.seed}', name) AS signature
        FROM (SELECT *, {name} AS name FROM ({query})
            QUALIFY sum(units) OVER (PARTITION BY stratum) > 0)"""
    all_cells = sql.keep(db, "cells", query)
    strata = f"(SELECT DISTINCT stratum, number, signature FROM {all_cells})"
    cells = f"(FROM {all_cells} WHERE is_alone AND place <> '{ASIDE}')"
    query = f"""
        SELECT list(DISTINCT name ORDER BY name), NOT bool_and(is_alone), min(batch) = {UNPLANNED}
        FROM {all_cells}"""
    names, has_groups, has_unplanned = sql.one_row(db, query)

    groups, tied = None, f"(FROM {every} WHERE unit IS NOT NULL)"
    alike = f"SELECT {_LINE}, units, number, NULL::BIGINT AS unit FROM {cells}"
    if has_groups:
        tied = tied if settings.group else sql.keep(db, "tied", f"FROM {tied}")
        if has_unplanned or len(set(rows.kinds.values())) > 1:
            kinds = planned_kinds(rows)
            rank = f"if({is_of(kinds, 'sample')}, 0, if({is_of(kinds, 'targeted')}, 1, 2))"
            tied = f"(FROM {tied} QUALIFY {rank} = min({rank}) OVER (PARTITION BY unit))"
        query = f"""
            SELECT unit, min(batch) AS batch, min(place) AS place, sum(signature) AS signature,
                max(looks) AS looks, min(draw) AS draw, min(weight) AS units
            FROM {tied} JOIN {strata} USING (stratum) GROUP BY unit"""
        groups = sql.keep(db, "groups", query)
        alike += f" UNION ALL SELECT {_LINE}, units, NULL, unit FROM {groups}"
    query = f"""
        SELECT row_number() OVER (ORDER BY {_LINE}) - 1 AS line, {_LINE},
            sum(units)::BIGINT AS units, min(number) AS number, min(unit) AS example
        FROM ({alike}) GROUP BY {_LINE} HAVING sum(units) > 0"""
    lines = sql.keep(db, "lines", query)
    query = f"SELECT batch, {rows.level()}, looks, units, coalesce(number, -1) FROM {lines}"
    batch, level, looks, units, number = sql.numbers(db, f"{query} ORDER BY line")
    single = np.flatnonzero(number >= 0)
    entries = np.array([single, number[single], np.ones_like(single)])
    if len(single) < len(number):
        query = f"""
            SELECT line, number, count(*) FROM {tied} JOIN {strata} USING (stratum)
            JOIN (SELECT line, example AS unit FROM {lines} WHERE number IS NULL) USING (unit)
            GROUP BY ALL"""
        entries = np.hstack([entries, sql.numbers(db, query)])
    return Counted(Units(batch, level, looks, units, names, entries), lines, cells, groups)


def place(rows: WorkingRows, counted: Counted, placed: Ints) -> None:
    """Move the working rows, and make `dealt` list the counted ones that move."""
    db, ranks = rows.db, cuts.Ranks(counted.units, placed)
    if not len(ranks.lines):
        return
    lowest = sql.literal(rows.settings.places[0])

    def moving(**columns: Ints) -> tuple[str, str | None]:
        """The cells and the groups of the lines that move, with a value for each line."""
        given = sql.arrays(db, line=ranks.lines, **columns)
        select = f"SELECT line AS planned, {', '.join(columns)}"
        join = f"JOIN (FROM {counted.lines} JOIN {given} USING (line)) USING ({_LINE})"
        groups = counted.groups and f"({select}, unit, draw FROM {counted.groups} {join})"
        return f"({select}, {_CELL} FROM {counted.cells} {join})", groups

    cells, groups = moving(shift=ranks.shifts)
    draws = f"""
        SELECT planned, draw >> shift AS bucket, draw
        FROM {_live(rows)} JOIN {cells} USING ({_CELL}) WHERE unit IS NULL AND place <> {lowest}"""
    draws += f" UNION ALL SELECT planned, draw >> shift, draw FROM {groups}" if groups else ""
    found = _find_cuts(db, ranks, f"({draws})" if rows.is_first else sql.keep(db, "draws", draws))
    cells, groups = moving(**{f"cut{at}": cut for at, cut in enumerate(found)})
    level = " + ".join(f"(draw >= cut{at})::TINYINT" for at in range(len(found)))
    picked = groups and sql.keep(db, "picked", f"SELECT unit, {level} AS level FROM {groups}")

    def moved(some: str) -> str:
        some = f"(FROM {some} WHERE place <> {lowest}) AS rows"
        query = f"SELECT rows.*, {level} AS level FROM {some} JOIN {cells} USING ({_CELL})"
        query += " WHERE unit IS NULL"
        if picked:
            query += f" UNION ALL SELECT rows.*, level FROM {some} JOIN {picked} USING (unit)"
        return f"FROM ({query}) WHERE level < {rows.level()}"

    rows.update(f"""
        place = {rows.place_at("level")} FROM ({moved(_working(rows))}) AS moved
        WHERE working_rows.row = moved.row""")
    dealt = f"SELECT *, place AS was {moved(rows.counted)}"
    rows.dealt = f"({dealt})" if rows.is_first else sql.keep(db, "dealt", dealt)


def _working(rows: WorkingRows) -> str:
    return f"""(
        SELECT working_rows.*, -1 - unit AS unit
        FROM working_rows LEFT JOIN {rows.units()} USING (row))"""


def _live(rows: WorkingRows, with_settled: bool = False, with_aside: bool = False) -> str:
    """Each line stands for its `weight` in rows."""
    tables = [rows.counted, _working(rows)] if rows.size else [rows.counted]
    condition = f"NOT {is_waiting()}" if with_aside else f"place <> '{ASIDE}'"
    if rows.is_first and not rows.size:
        condition = "true"
    selects = [
        f"SELECT unit, draw, {_CELL}, 1 AS weight FROM {t} WHERE {condition}" for t in tables
    ]
    if with_settled and rows.settled:
        lowest = sql.literal(rows.settings.places[0])
        selects.append(f"SELECT unit, 0, batch, {lowest}, 0, stratum, rows FROM {rows.settled}")
    return f"({sql.union(selects)})"


def _find_cuts(db: sql.Connection, ranks: cuts.Ranks, draws: str) -> Ints:
    query = f"SELECT planned, bucket, count(*) FROM {draws} GROUP BY ALL ORDER BY ALL"
    line, bucket, rank = ranks.in_buckets(*sql.numbers(db, query))
    wanted = sql.arrays(db, planned=line, bucket=bucket, rank=rank, turn=np.arange(len(line)))
    query = f"""
        SELECT draw FROM {wanted} JOIN (
            SELECT *, row_number() OVER (PARTITION BY planned, bucket ORDER BY draw) - 1 AS rank
            FROM {draws} SEMI JOIN {wanted} USING (planned, bucket)) USING (planned, bucket, rank)
        ORDER BY turn"""
    return ranks.cuts(sql.numbers(db, query)[0])
