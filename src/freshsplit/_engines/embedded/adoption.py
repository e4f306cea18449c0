"""Put the first batch's rows where a split that someone else made has them."""

from collections.abc import Mapping

import pyarrow as pa

from freshsplit._engines.embedded import sql
from freshsplit._engines.embedded.members import Members
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.facts import Found, Mark
from freshsplit._inputs.columns import Layout
from freshsplit._model.plan import ADOPTED


def count_marks(db: Connection, layout: Layout) -> dict[Mark, int]:
    """It leaves the table `marks`, in which a repeated id has a line for each of its rows."""
    cell = "NULL" if layout.split is None else f"cells[{layout.split + 1}]"
    db.execute(f"""
        CREATE TABLE marks AS
        SELECT id, source, unpadded(coalesce({cell}, '')) AS text FROM given""")
    query = "SELECT source, text, count(DISTINCT id) FROM marks GROUP BY ALL ORDER BY ALL"
    return {Mark(source, text): rows for source, text, rows in db.execute(query).fetchall()}


def adopt(members: Members, levels: Mapping[Mark, int]) -> Found:
    """An id that is marked for several splits goes to the lowest. Returns those."""
    sources, texts = zip(*levels, strict=True)
    table = {"source": sources, "text": texts, "level": list(levels.values())}
    members.db.register("levels", pa.table(table))
    members.db.execute(f"""
        CREATE TABLE adopted AS SELECT id, min(level) AS level, max(level) AS highest
        FROM marks JOIN levels USING (source, text) GROUP BY id;
        UPDATE members SET place = {members.place_at("level")}, reason = '{ADOPTED}'
        FROM adopted WHERE adopted.id = members.id AND reason IS NULL""")
    return sql.found(members.db, "FROM adopted WHERE level < highest")


def latest_times(members: Members) -> dict[int, float]:
    query = "SELECT level, max(time) FROM members JOIN adopted USING (id) GROUP BY level"
    return {at: time for at, time in members.db.execute(query).fetchall() if time is not None}


def displaced(members: Members) -> Found:
    query = f"""
        SELECT id FROM members JOIN adopted USING (id)
        WHERE place <> {members.place_at("level")} AND time IS NOT NULL"""
    return sql.found(members.db, query)
