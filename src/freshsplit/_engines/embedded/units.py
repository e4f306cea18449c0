"""Count the units that are alike, and pick those that a plan moves."""

import numpy as np

from freshsplit._engines.embedded import sql
from freshsplit._engines.embedded.members import Members
from freshsplit._model.plan import ADOPTED, Ints, PlacedUnits, Units
from freshsplit._model.splits import ASIDE
from freshsplit._rules import cuts

_CELL = "batch, place, looks, stratum"
_MEMBERS = f"""(
    SELECT members.*, -1 - unit AS unit FROM members LEFT JOIN ties USING (row)
    WHERE place <> '{ASIDE}')"""
_RESTING = f"(FROM resting WHERE place <> '{ASIDE}')"
_ROWS = f"""(
    SELECT unit, draw, {_CELL} FROM {_MEMBERS}
    UNION ALL SELECT unit, draw, {_CELL} FROM {_RESTING})"""


def largest(members: Members, count: int) -> list[int]:
    query = f"""
        SELECT count(*) AS rows FROM {_ROWS} WHERE unit IS NOT NULL
        GROUP BY unit HAVING rows > 1 ORDER BY rows DESC LIMIT {count}"""
    return [rows for (rows,) in members.db.execute(query).fetchall()]


def count(members: Members) -> Units:
    """Units are alike if the draws of their rows' strata have the same sum.

    Rows that are alone are counted by cell, and only the others, as `lumps`, by unit.
    """
    db, tied = members.db, "bound"
    name = "left(stratum::VARCHAR, 0)" if members.settings.served else "stratum::VARCHAR"
    if len(set(members.kinds.values())) > 1:
        rank = f"if({members.is_of('sample')}, 0, if({members.is_of('targeted')}, 1, 2))"
        tied = f"(FROM bound QUALIFY {rank} = min({rank}) OVER (PARTITION BY unit))"
    db.execute(f"""
        CREATE {"VIEW" if members.settings.group else "TABLE"} bound AS
        FROM {_ROWS} WHERE unit IS NOT NULL;
        CREATE TABLE cells AS
        SELECT {_CELL}, count(*) AS units FROM {_ROWS} WHERE unit IS NULL GROUP BY ALL;

        CREATE TABLE signatures AS
        SELECT stratum, dense_rank() OVER (ORDER BY {name})::INT - 1 AS number,
            draw('{members.settings.seed}', {name}) AS signature, {name} AS name
        FROM (
            SELECT stratum FROM cells UNION SELECT stratum FROM bound
            UNION SELECT stratum FROM members
            UNION SELECT stratum FROM resting WHERE place = '{ASIDE}');

        CREATE TABLE lumps AS
        SELECT unit, min(batch) AS batch, min(place) AS place, sum(signature) AS signature,
            max(looks) AS looks, min(draw) AS draw
        FROM {tied} JOIN signatures USING (stratum) GROUP BY unit;

        CREATE TABLE lines AS
        SELECT row_number() OVER (ORDER BY batch, place, signature, looks) - 1 AS line, * FROM (
            SELECT batch, place, signature, looks, sum(units)::BIGINT AS units,
                min(number) AS number, min(unit) AS example
            FROM (
                FROM cells JOIN signatures USING (stratum)
                UNION ALL BY NAME SELECT *, 1 AS units FROM lumps)
            GROUP BY ALL)""")
    lines = f"SELECT batch, {members.level('place')}, looks, units FROM lines ORDER BY line"
    entries = f"""
        SELECT line, number, 1 FROM lines WHERE number IS NOT NULL UNION ALL
        SELECT line, number, count(*) FROM {tied} JOIN signatures USING (stratum)
        JOIN (SELECT line, example AS unit FROM lines WHERE number IS NULL) USING (unit)
        GROUP BY ALL"""
    strata = db.execute(
        "SELECT min(name) FROM signatures GROUP BY number ORDER BY number"
    ).fetchall()
    batch, level, looks, units = sql.numbers(db, lines)
    return Units(batch, level, looks, units, [name for (name,) in strata], sql.numbers(db, entries))


def place(members: Members, units: Units, placed: Ints) -> None:
    """Move the members, and make `dealt` list the resting rows that move, with their `level`."""
    db, ranks = members.db, cuts.Ranks(units, placed)
    lowest = sql.literal(members.settings.places[0])
    sql.register(db, "moving", line=ranks.lines, shift=ranks.shifts)
    db.execute(f"""
        CREATE TABLE moving_lines AS FROM lines JOIN moving USING (line);
        CREATE TABLE moving_cells AS SELECT line AS planned, shift, {_CELL}
        FROM cells JOIN signatures USING (stratum)
        JOIN moving_lines USING (batch, place, signature, looks);
        CREATE TABLE moving_lumps AS SELECT line AS planned, shift, unit, draw
        FROM lumps JOIN moving_lines USING (batch, place, signature, looks);
        CREATE {"TABLE" if members.history.commits else "VIEW"} draws AS
        SELECT planned, draw >> shift AS bucket, draw FROM moving_lumps UNION ALL
        SELECT planned, draw >> shift, draw FROM {_ROWS} JOIN moving_cells USING ({_CELL})
        WHERE unit IS NULL AND place <> {lowest}""")
    found = _find_cuts(db, ranks)
    sql.register(
        db, "cuts", planned=ranks.lines, **{f"cut{at}": cut for at, cut in enumerate(found)}
    )
    level = " + ".join(f"(draw >= cut{at})::TINYINT" for at in range(len(found)))
    db.execute(f"""
        CREATE TABLE cell_cuts AS FROM moving_cells JOIN cuts USING (planned);
        CREATE TABLE picked AS
        SELECT unit, {level} AS level FROM moving_lumps JOIN cuts USING (planned)""")

    def moved(rows: str) -> str:
        rows = f"(FROM {rows} WHERE place <> {lowest})"
        return f"""FROM (
            SELECT rows.*, {level} AS level
            FROM {rows} AS rows JOIN cell_cuts USING ({_CELL}) WHERE unit IS NULL
            UNION ALL SELECT rows.*, level FROM {rows} AS rows JOIN picked USING (unit))
        WHERE level < {members.level("place")}"""

    db.execute(f"""
        UPDATE members SET place = {members.place_at("level")} FROM ({moved(_MEMBERS)}) AS moved
        WHERE members.row = moved.row;
        DROP VIEW dealt;
        CREATE {"TABLE" if members.history.commits else "VIEW"} dealt AS
        SELECT *, place AS was {moved(_RESTING)}""")


def one_by_one(members: Members) -> PlacedUnits:
    """All rows must be members, and tied."""
    first = sql.read_parquet([members.history.folder / members.history.moves_files[0].path])
    query = f"""
        SELECT coalesce(unit, row) AS name, min(batch), min({members.level("place")}), min(since),
            coalesce(min(origin), -1), count(*), min(draw),
            if(min(stratum) = max(stratum), min(mark), sum(mark))::BIGINT
        FROM (SELECT *, hash(stratum) >> 32 AS mark FROM members) LEFT JOIN ties USING (row)
        LEFT JOIN (
            SELECT id, {members.level("place")} AS origin FROM {first} WHERE reason = '{ADOPTED}')
            USING (id)
        WHERE place <> '{ASIDE}' GROUP BY name"""
    return PlacedUnits(*sql.numbers(members.db, query))


def lower(members: Members, units: PlacedUnits, levels: Ints) -> None:
    falls = levels < units.level
    sql.register(members.db, "lowered", head=units.name[falls], level=levels[falls])
    members.db.execute(f"""
        UPDATE members SET place = {members.place_at("level")}, reason = NULL
        FROM (
            SELECT row, level FROM members LEFT JOIN ties USING (row)
            JOIN lowered ON head = coalesce(unit, row)) AS falling
        WHERE members.row = falling.row""")


def _find_cuts(db: sql.Connection, ranks: cuts.Ranks) -> Ints:
    buckets = sql.numbers(
        db, "SELECT planned, bucket, count(*) FROM draws GROUP BY ALL ORDER BY ALL"
    )
    line, bucket, rank = ranks.in_buckets(*buckets)
    sql.register(db, "wanted", planned=line, bucket=bucket, rank=rank, turn=np.arange(len(line)))
    (draws,) = sql.numbers(
        db,
        """SELECT draw FROM wanted JOIN (
            SELECT *, row_number() OVER (PARTITION BY planned, bucket ORDER BY draw) - 1 AS rank
            FROM draws SEMI JOIN wanted USING (planned, bucket)) USING (planned, bucket, rank)
        ORDER BY turn""",
    )
    return ranks.cuts(draws)
