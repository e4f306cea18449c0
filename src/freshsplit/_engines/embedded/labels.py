"""Look for faults in the labels: other spellings of a class, and duplicates that disagree."""

from collections.abc import Sequence

from freshsplit._engines.embedded import catalog, sql, stored
from freshsplit._engines.embedded.members import Members
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.embedded.trait_forms import classes_in, label_form
from freshsplit._engines.facts import Disputes
from freshsplit._model.commit import History
from freshsplit._model.limits import MOST_CLASSES
from freshsplit._model.settings import Settings


def spellings(db: Connection, history: History, settings: Settings) -> list[tuple[str, bool]]:
    """The classes as they are written, and whether a stored row has each."""
    name = classes_in("class", settings)
    classes = "SELECT class, true AS new FROM label_texts"
    if history.commits:
        others = " ANTI JOIN corrected USING (id)" * sql.has_rows(db, "corrected")
        classes += (
            f" UNION ALL SELECT DISTINCT class, false FROM {catalog.editions(history)}{others}"
        )
    return db.execute(f"""
        SELECT name, bool_or(NOT new) FROM (SELECT {name} AS name, new FROM ({classes}))
        WHERE name IS NOT NULL GROUP BY name ORDER BY name LIMIT {MOST_CLASSES}""").fetchall()


def padded(connection: Connection, tally: str) -> list[str]:
    """The spellings of one class that differ in the spaces around them."""
    query = f"""
        SELECT list(text ORDER BY text) FROM {tally}
        GROUP BY unpadded(text) HAVING count(*) > 1 AND unpadded(text) <> '' ORDER BY ALL"""
    return next((texts for (texts,) in connection.execute(query).fetchall()), [])


def disputed(members: Members, columns: Sequence[int]) -> Disputes:
    """Among the sets of duplicates that have a new row."""
    db, settings = members.db, members.settings
    kept = "id, line, class, content, edition"
    rows = f"SELECT {kept}, was FROM members"
    if not members.history.commits:
        rows += f" UNION ALL SELECT {kept}, place FROM resting WHERE unit IS NOT NULL"
    if not members.history.commits and not settings.near:
        rows = f"FROM ({rows}) SEMI JOIN repeated_content ON content = key"
    db.execute(f"""
        CREATE TABLE twins AS
        SELECT *, bool_or({sql.is_among("was", settings.hidden)}) OVER twins AS secret
        FROM ({rows}) WHERE content IS NOT NULL WINDOW twins AS (PARTITION BY content)
        QUALIFY count(*) OVER twins > 1 AND bool_or(edition = {members.version}) OVER twins""")
    if not sql.has_rows(db, "twins"):
        return Disputes(0, [], False)
    label, text = label_form("class", settings), stored.joined_label([f"t{at}" for at in columns])
    classed = f"""
        SELECT id, content, secret, class FROM twins WHERE edition < {members.version} UNION ALL
        SELECT id, content, secret, class_form({text}) FROM twins JOIN fresh USING (line)
        WHERE edition = {members.version}"""
    sets, ids, secret = sql.one_row(
        db,
        f"""SELECT count(*) FILTER (NOT secret), min(ids) FILTER (NOT secret), bool_or(secret)
        FROM (
            SELECT secret, list(id ORDER BY id) AS ids FROM (
                SELECT content, secret, min(id) AS id FROM ({classed})
                WHERE class IS NOT NULL GROUP BY content, secret, {label})
            GROUP BY content, secret HAVING count(*) > 1)""",
    )
    return Disputes(sets, ids or [], bool(secret))
