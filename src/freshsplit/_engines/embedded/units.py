"""Count the units that are alike, and pick those that a plan moves."""

import numpy as np
import pyarrow as pa

from freshsplit._engines.embedded import sql
from freshsplit._engines.embedded.members import Members
from freshsplit._model.plan import Ints, Units
from freshsplit._model.splits import ASIDE


def count(members: Members) -> Units:
    """Units are alike if the draws of their rows' strata have the same sum."""
    rank = f"if({members.is_of('sample')}, 0, if({members.is_of('targeted')}, 1, 2))"
    columns = "batch, place, looks, number, signature, draw, id"
    members.db.execute(f"""
        CREATE TABLE strata AS
        SELECT stratum, row_number() OVER (ORDER BY stratum) - 1 AS number,
            draw('{members.settings.seed}', stratum)::HUGEINT AS signature
        FROM (SELECT DISTINCT stratum FROM members);

        CREATE VIEW alone AS
        SELECT row AS unit, {columns} FROM members ANTI JOIN ties USING (row)
        JOIN strata USING (stratum) WHERE place <> '{ASIDE}';

        CREATE TABLE ranked AS
        SELECT unit, {columns}, {rank} AS rank
        FROM members JOIN ties USING (row) JOIN strata USING (stratum);
        CREATE VIEW tied AS SELECT unit, {columns} FROM ranked
        SEMI JOIN (SELECT unit, min(rank) AS rank FROM ranked GROUP BY unit) USING (unit, rank);

        CREATE TABLE lumps AS
        SELECT unit, min(batch) AS batch, min(place) AS place, sum(signature) AS signature,
            max(looks) AS looks, min(draw) AS draw, min(id) AS id
        FROM tied GROUP BY unit;
        CREATE VIEW units AS SELECT * EXCLUDE (number) FROM alone UNION ALL BY NAME FROM lumps;

        CREATE TABLE lines AS
        SELECT row_number() OVER (ORDER BY batch, place, signature, looks) - 1 AS line, *
        FROM (
            SELECT batch, place, signature, looks, count(*) AS units, min(unit) AS example
            FROM units GROUP BY ALL)""")
    lines = f"SELECT batch, {members.level('place')}, looks, units FROM lines ORDER BY line"
    entries = """
        SELECT line, number, count(*)
        FROM lines JOIN (FROM alone UNION ALL FROM tied) ON unit = example GROUP BY ALL"""
    strata = members.db.execute("SELECT stratum FROM strata ORDER BY number").fetchall()
    batch, level, looks, units = sql.numbers(members.db, lines)
    names = [name for (name,) in strata]
    return Units(batch, level, looks, units, names, sql.numbers(members.db, entries))


def place(members: Members, placed: Ints) -> None:
    line, level = np.nonzero(placed)
    last = placed.cumsum(axis=1)[line, level]
    targets = pa.array(members.settings.places).take(level)
    plan = {"line": line, "skip": last - placed[line, level], "last": last, "target": targets}
    members.db.register("plan", pa.table(plan))
    members.db.execute("""
        CREATE TABLE steps AS FROM plan JOIN lines USING (line) WHERE target <> place;
        CREATE TABLE picked AS
        SELECT unit, target FROM (
            SELECT unit, line, row_number() OVER (PARTITION BY line ORDER BY draw, id) AS rank
            FROM units JOIN (FROM lines SEMI JOIN steps USING (line))
            USING (batch, place, signature, looks))
        JOIN steps USING (line) WHERE rank > skip AND rank <= last;

        UPDATE members SET place = target FROM (
            SELECT coalesce(row, unit) AS row, target FROM picked LEFT JOIN ties USING (unit)
        ) AS moved WHERE members.row = moved.row""")
