"""Give each new row what the rules and the ties need: its stratum, draw, time and keys.

It leaves the view `arrivals`. Keys are salted fingerprints: g0, g1 and so on, and `content`.
"""

from collections.abc import Sequence

from freshsplit._engines.embedded import sql
from freshsplit._engines.embedded.forms import as_text
from freshsplit._engines.embedded.repeats import find_repeats, quick_key
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.embedded.trait_forms import Row, define_file_form, define_folding, stratum
from freshsplit._engines.facts import Clock, Found, Piece, Traits
from freshsplit._inputs.columns import Layout
from freshsplit._model.commit import Column
from freshsplit._model.settings import Settings


def describe(
    db: Connection,
    pieces: Sequence[Piece],
    layout: Layout,
    settings: Settings,
    clock: Clock | None,
    salt: str | None,
) -> Traits:
    define_folding(db)
    rows = [Row(piece.columns, layout, settings) for piece in pieces]
    if not pieces:  # a sync that only removes
        rows = [Row((), layout, settings)]
    strata = _list_strata(db, rows, settings)
    has_content = settings.duplicates != "ignore"
    unread = define_file_form(db) if settings.by_file else set()
    is_plain = settings.duplicates != "near" and not (settings.pooled or settings.by_file)
    is_quick = salt is None and len(pieces) == 1 and is_plain
    telling = _telling(rows[0].content_columns) if is_quick and has_content else []
    selects = []
    for number, row in enumerate(rows):
        source = pieces[number].source if pieces else 0
        traits = {"draw": f"draw('{settings.seed}', id::VARCHAR)"}
        for at, name in enumerate(settings.group):
            typed = _typed([row.column(name)]) if is_quick else None
            traits[f"g{at}"] = _quick(typed) if typed else row.group(name, salt or "")
        if has_content:
            traits["content"] = _quick(telling) if telling else row.content(salt or "", source)
        if clock and settings.time:
            traits["time"] = row.time(clock)
        same = (f"s{at} IS NOT DISTINCT FROM {text}" for at, text in enumerate(row.balanced()))
        named = ", ".join(f"{how} AS {name}" for name, how in traits.items())
        selects.append(f"""
            SELECT line, id, stratum, {named}
            FROM named_piece{number} JOIN strata_spelled ON {" AND ".join(same) or "true"}""")
    # Columns that would be the same in every row take no room.
    further = ["false AS is_bridge", "NULL::UBIGINT[] AS pictures"]
    further += ["content AS exact"] * has_content + ["NULL::DOUBLE AS time"] * (not clock)
    described = f"SELECT * REPLACE (id::VARCHAR AS id), {', '.join(further)} FROM"
    if settings.duplicates == "near":
        db.execute(f"""
            CREATE TABLE described AS {described} ({sql.union(selects)});
            CREATE VIEW arrivals AS FROM described""")
    else:
        db.execute(f"""
            CREATE TABLE described AS {sql.union(selects)};
            CREATE VIEW arrivals AS {described} described""")
    if telling:
        _confirm_content(db, rows[0])

    def lacking(column: str) -> Found:
        return sql.found(db, f"FROM arrivals WHERE {column} IS NULL")

    contents = (0, 0)
    if has_content:
        keys = "SELECT content FROM arrivals"
        contents = find_repeats(db, "repeated_content", keys, sql.count(db, "arrivals"))
    return Traits(
        strata,
        *contents,
        without_group=tuple(lacking(f"g{number}") for number in range(len(settings.group))),
        without_time=lacking("time") if clock else Found(0, None),
        unread=sorted(unread),
    )


def _list_strata(db: Connection, rows: Sequence[Row], settings: Settings) -> int:
    """Work a stratum out once for all rows that spell it alike, and make it a small number."""
    names = [f"s{at}" for at in range(len(settings.balanced))]
    spellings = sql.union(
        f"SELECT DISTINCT {', '.join(row.balanced())} FROM piece{number}"
        for number, row in enumerate(rows)
    )
    spelled = f"FROM (SELECT DISTINCT * FROM ({spellings})) AS spelled({', '.join(names)})"
    db.execute(f"""
        CREATE TABLE strata_spelled AS
        SELECT {"*, " * bool(names)}{stratum(names, settings)} AS stratum {spelled * bool(names)};
        CREATE TYPE strata AS ENUM (SELECT stratum FROM strata_spelled UNION SELECT '');
        ALTER TABLE strata_spelled ALTER stratum TYPE strata""")
    return sql.count(db, "(SELECT DISTINCT stratum FROM strata_spelled)")


def _typed(columns: Sequence[Column | None], with_floats: bool = False) -> list[str]:
    """Those cells that are equal just if their forms are, as values that hash without a flaw."""
    found = []
    for column in filter(None, columns):
        if column.type.startswith(("int", "uint", "bool", "date", "timestamp[us")):
            found.append(f"c{column.index}")
        elif column.type == "double" and with_floats:
            found.append(f"nullif(c{column.index} + 0.0, 'nan'::DOUBLE)")
    return found


def _telling(columns: Sequence[Column | None]) -> list[str]:
    """What duplicates agree in, and is cheap to hash: the typed cells, or else a lone text."""
    if len(columns) == 1 and columns[0] and columns[0].type == "string":
        return [f"content_form({as_text(columns[0])})"]
    return _typed(columns, with_floats=True)


def _quick(values: Sequence[str]) -> str:
    is_blank = " AND ".join(f"{value} IS NULL" for value in values)
    return f"if({is_blank}, NULL, {quick_key(*values)})"


def _confirm_content(db: Connection, row: Row) -> None:
    """A row whose telling cells no other has is no duplicate. The rest get their true keys."""
    find_repeats(db, "suspects", "SELECT content FROM described", sql.count(db, "described"))
    lines = "SELECT line FROM described WHERE coalesce(content IN (FROM suspects), true)"
    db.execute(f"""
        UPDATE described SET content = key FROM (
            SELECT line, {row.content("", 0)} AS key FROM piece0 SEMI JOIN ({lines}) USING (line)
        ) AS confirmed WHERE described.line = confirmed.line""")
