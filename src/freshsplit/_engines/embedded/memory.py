"""How low the ids and keys of rows that are gone have come. No row may be put above that.

It keeps the table `ending`, with the editions that this change ends, and the view `memory`, which
adds those that earlier changes ended.
"""

from freshsplit._engines.embedded import sql, stored
from freshsplit._engines.embedded.members import Members
from freshsplit._model.commit import History


def begin(members: Members) -> None:
    keys = "".join(f", {key}" for key in members.fingerprints)
    members.db.execute(f"""
        CREATE TABLE ending AS
        SELECT id, edition, place AS lowest, since, false AS erased{keys} FROM members WHERE false;
        CREATE VIEW memory AS {_with_ended("FROM ending", members.history)}""")


def end(members: Members, ids: str) -> None:
    """End the standing editions of the rows that a query lists."""
    rows = f"(FROM {stored.positions(members.history)} WHERE id IN ({ids}))"
    members.db.execute(f"INSERT INTO ending {_reached(members.history, rows)}")


def erase(members: Members, editions: str) -> None:
    """Mark editions as purged, those that ended earlier too."""
    members.db.execute(f"""
        INSERT INTO ending BY NAME
        SELECT id, edition FROM {editions} ANTI JOIN ending USING (id, edition);
        UPDATE ending SET erased = true FROM {editions} AS chosen
        WHERE ending.id = chosen.id AND ending.edition = chosen.edition""")


def learn(members: Members, other: History) -> None:
    """Remember how low another history has brought its rows, where that is news here."""

    def all_reached(history: History) -> str:
        standing = _reached(history, stored.positions(history))
        return f"SELECT * EXCLUDE (edition, since, erased) {_with_ended(standing, history)}"

    members.db.execute(f"""
        INSERT INTO ending BY NAME SELECT *, false AS erased
        FROM (({all_reached(other)}) EXCEPT ({all_reached(members.history)}))""")


def extend_to_sets(members: Members) -> bool:
    """Content that has been low may come back into a set of near duplicates that is higher.

    That set has then been as low. Returns whether there was any.
    """
    query = f"""
        INSERT INTO ending BY NAME
        SELECT min(members.id) AS id, members.content, lowest, false AS erased
        FROM members JOIN memory USING (exact)
        WHERE members.edition = {members.version} AND members.content <> memory.content
        GROUP BY members.content, lowest"""
    return bool(sql.one_row(members.db, query)[0])


def is_empty(members: Members) -> bool:
    return not sql.one_row(members.db, "SELECT count(*) FROM memory")[0]


def ceilings(members: Members, condition: str) -> str:
    """The `row` and the highest level allowed, for those of some members that have one."""
    matches = sql.union(
        f"""SELECT row, ceiling FROM {stored.by_key(f"members WHERE {condition}", pool)} JOIN (
            SELECT key, min({members.level("lowest")}) AS ceiling
            FROM {stored.by_key("memory", pool)} GROUP BY key) USING (key)"""
        for pool in stored.pools(members.settings, ["id", *members.fingerprints])
    )
    return f"(SELECT row, min(ceiling) AS ceiling FROM ({matches}) GROUP BY row)"


def _with_ended(editions: str, history: History) -> str:
    """Those of these editions, and of the ones that a history has ended, that reached a split."""
    earlier = f" UNION ALL FROM {stored.ended(history)}" if history.ended_files else ""
    return f"FROM ({editions}{earlier}) WHERE lowest IS NOT NULL"


def _reached(history: History, rows: str) -> str:
    settings = history.head.settings
    keys = "".join(f", rows.{key}" for key in stored.fingerprints(settings))
    level = stored.level(settings.splits.names)
    return f"""
        SELECT id, edition, low.place AS lowest, low.since, false AS erased{keys}
        FROM {rows} AS rows LEFT JOIN (
            SELECT id, edition, place, since FROM {stored.moves(history)}
            SEMI JOIN {rows} USING (id)
            WHERE {level} IS NOT NULL
            QUALIFY row_number() OVER (PARTITION BY id, edition ORDER BY {level}, since) = 1
        ) AS low USING (id, edition)"""
