"""Find the rows that are to be removed, and write what a purge leaves of their files."""

from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from freshsplit._engines.embedded import memory, sql, stored, trait_forms
from freshsplit._engines.embedded.digests import digest
from freshsplit._engines.embedded.forms import as_id
from freshsplit._engines.embedded.members import Members
from freshsplit._engines.facts import Removal, Selection
from freshsplit._model.commit import Part


def remove(members: Members, selection: Selection, purge: bool) -> Removal:
    """A standing edition that is chosen takes the earlier ones of its row with it."""
    db, history = members.db, members.history
    db.execute(f"CREATE TABLE editions AS FROM {stored.editions(history)}")
    trait_forms.define_folding(db)
    asked = [
        *([_ids(members, selection.ids)] if selection.ids else []),
        *(_groups(members, column, values) for column, values in selection.groups.items()),
        *(("batch", f"SELECT '' AS text, {batch} AS batch") for batch in selection.batches),
    ]
    unknown = sql.union(
        f"SELECT text FROM ({query}) ANTI JOIN editions USING ({key})" for key, query in asked
    )
    if found := db.execute(f"SELECT DISTINCT text FROM ({unknown}) ORDER BY ALL").fetchall():
        return Removal(unknown=[text for (text,) in found])
    named = " OR ".join(f"{key} IN (SELECT {key} FROM ({query}))" for key, query in asked)
    db.execute(f"CREATE TABLE named AS SELECT id, edition FROM editions WHERE {named}")
    members.remove("row IN (SELECT row FROM members JOIN named USING (id, edition))")
    memory.end(members, "SELECT id FROM leaving")
    if not purge:
        return Removal()
    ended = f"(FROM {stored.ended(history)})" if history.ended_files else "ending"
    db.execute(f"""
        CREATE TABLE erasing AS
        WITH last AS (
            SELECT id, batch, max(edition) AS edition FROM editions GROUP BY ALL
        ) FROM (
            FROM named UNION SELECT id, edition FROM editions
            SEMI JOIN (FROM last SEMI JOIN named USING (id, edition)) USING (id, batch))
        EXCEPT SELECT id, edition FROM {ended} WHERE erased""")
    memory.erase(members, "erasing")
    rows, versions = sql.one_row(
        db, "SELECT count(DISTINCT id), list(DISTINCT edition) FROM erasing"
    )
    return Removal(purged=rows, versions=sorted(versions or ()))


def write_rest(
    db: sql.Connection, erased: str, old: Path, part: Part, unchecked: Sequence[int], new: Path
) -> str | None:
    """Returns the digest of the rows that are left; None, with nothing written, if none is."""
    rest = f"(FROM {sql.read_parquet([old])} ANTI JOIN {erased} USING (id, edition))"
    if not sql.one_row(db, f"SELECT count(*) FROM {rest}")[0]:
        return None
    sql.copy(db, f"FROM {rest}", new, "parquet")
    return digest(db, sql.read_parquet([new]), part.columns, unchecked)


def _ids(members: Members, ids: Sequence[Sequence[str]]) -> tuple[str, str]:
    columns = {f"v{at}": list(values) for at, values in enumerate(zip(*ids, strict=True))}
    members.db.register("asked", pa.table(columns))
    form = as_id(list(columns))
    return "id", f"SELECT coalesce({form}, '') AS text, {form} AS id FROM asked"


def _groups(members: Members, column: int, values: Sequence[str]) -> tuple[str, str]:
    key = trait_forms.group_key("id_form(text)", members.history.head.salt)
    texts = f"unnest({sql.literals(values)}) AS asked(text)"
    return f"g{column}", f"SELECT text, {key} AS g{column} FROM {texts}"
