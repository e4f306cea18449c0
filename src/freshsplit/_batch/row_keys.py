"""Give each admitted row its stratum, draw, time and keys. Keys are salted fingerprints."""

from collections.abc import Sequence
from dataclasses import replace

from freshsplit._batch.admitted import Admitted
from freshsplit._batch.key_forms import Row
from freshsplit._batch.keyed import Keyed
from freshsplit._batch.loaded import Chunk
from freshsplit._keys.table import KeyTable
from freshsplit._model.commit import Column
from freshsplit._model.settings import Settings
from freshsplit._sql import labels, sql
from freshsplit._sql.forms import as_text
from freshsplit._sql.repeats import Repeats, find_repeats, quick_key
from freshsplit._sql.sql import TempTable
from freshsplit._values.tally import TimeParser


def with_keys(
    batch: Admitted, settings: Settings, parser: TimeParser | None, salt: str | None
) -> Keyed:
    """Without a salt the keys will not be stored, and need only be equal for the same rows."""
    db, layout, has_content = batch.index.db, batch.layout, settings.duplicates != "ignore"
    is_plain = not settings.ties_near and not (settings.pooled or settings.by_file)
    is_quick = salt is None and len(batch.pieces) == 1 and is_plain and not settings.chats
    first = Row(batch.chunks[0].columns, layout, settings)
    telling = _telling(first.content_columns) if is_quick and has_content else []

    def select(chunk: Chunk) -> str:
        row = Row(chunk.columns, layout, settings)
        cells = {"draw": f"draw('{settings.seed}', id::VARCHAR)"}
        for at, name in enumerate(settings.group):
            typed = _typed([row.column(name)]) if is_quick else None
            cells[f"g{at}"] = _quick(typed) if typed else row.group(name, salt or "")
        is_carried = any(each.index in layout.content for each in chunk.carried)
        if has_content and is_carried:
            cells["content"] = "old_content"
        elif has_content:
            cells["content"] = _quick(telling) if telling else row.content(salt or "")
        if parser:
            cells["time"] = row.time(parser)
        cells |= {f"s{at}": text for at, text in enumerate(row.balanced())}
        rows = (
            row.with_forms(chunk.named, chunk.source)
            if has_content and not (telling or is_carried)
            else chunk.named
        )
        return f"SELECT line, id, {sql.named(cells)} FROM {rows}"

    size = sum(batch.loaded.sizes)
    strata, names = (
        _strata(batch, settings, size),
        [f"s{at}" for at in range(len(settings.balanced))],
    )
    same = " AND ".join(f"given.{name} IS NOT DISTINCT FROM strata.{name}" for name in names)
    query = f"""
        SELECT given.* {f"EXCLUDE ({', '.join(names)})" if names else ""}, stratum
        FROM {batch.scan(select)} AS given JOIN {strata} AS strata ON {same or "true"}"""
    with sql.joins_as_written(db, size):
        keys = sql.keep(db, "keys", query)
    # Columns that would be the same in every row take no room.
    further = ["false AS is_bridge", "NULL::UBIGINT[] AS pictures"]
    further += ["content AS exact"] * has_content + ["NULL::DOUBLE AS time"] * (not parser)
    rows = f"(SELECT * REPLACE (id::VARCHAR AS id), {', '.join(further)} FROM {keys})"
    table = KeyTable(
        rows, keys.rows, None, batch.corrected, batch.known, batch.unlabelled(settings)
    )
    keyed = Keyed(batch, settings, parser, table, strata, salt or "")
    if not has_content:
        return keyed
    contents = find_repeats(db, f"SELECT content FROM {keys}", keys.rows)
    if telling:
        contents = _confirm_content(batch, first, keys, contents)
    return replace(keyed, table=replace(table, repeated_content=contents.table), contents=contents)


def _strata(batch: Admitted, settings: Settings, size: int) -> TempTable:
    """Work a `stratum` out once for all rows that spell it alike."""
    db, layout = batch.index.db, batch.layout
    names = [f"s{at}" for at in range(len(settings.balanced))]

    def spellings(chunk: Chunk) -> str:
        cells = zip(names, Row(chunk.columns, layout, settings).balanced(), strict=True)
        return f"SELECT DISTINCT {sql.named(dict(cells))} FROM {chunk.rows}"

    if not names:
        spelled = "(SELECT 0 AS nothing)"
    elif settings.balanced == (settings.label,) and not (settings.bins or settings.no_label):
        spelled = f"(SELECT text AS s0 FROM {batch.tally(*layout.labels).table})"
    else:
        spelled = f"(SELECT DISTINCT * FROM {batch.scan(spellings)})"
    query = f"SELECT *, {labels.stratum(names, settings)} AS stratum FROM {spelled}"
    strata = sql.keep(db, "strata", query)
    if size >= sql.MANY_ROWS:  # as a small number
        db.execute(f"""
            CREATE TYPE {strata}_type AS ENUM (SELECT stratum FROM {strata} UNION SELECT '');
            ALTER TABLE {strata} ALTER stratum TYPE {strata}_type""")
    return strata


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
    """It is NULL just if they all are. A condition would have them worked out twice."""
    return f"nullif({quick_key(*values)}, {quick_key(*['NULL::INT'] * len(values))})"


def _confirm_content(batch: Admitted, row: Row, keys: TempTable, quick: Repeats) -> Repeats:
    """A row whose telling cells no other has is no duplicate. The rest get their true keys."""
    if quick.keys == keys.rows:
        return quick
    db, is_suspect = batch.index.db, f"coalesce(content IN (FROM {quick.table}), true)"
    lines = f"(FROM {keys} WHERE {is_suspect})"
    key = f"SELECT line, {row.content('')} AS key"
    found = batch.scan(lambda chunk: f"{key} FROM {row.with_forms(chunk.rows, 0)}", lines)
    with sql.joins_as_written(db, keys.rows):
        true = sql.keep(db, "confirmed", f"FROM {found}")
    db.execute(f"UPDATE {keys} SET content = key FROM {true} WHERE {keys}.line = {true}.line")
    repeats, others = find_repeats(db, f"SELECT key FROM {true}", true.rows), keys.rows - true.rows
    return Repeats(repeats.table, repeats.rows + others, repeats.keys + others)
