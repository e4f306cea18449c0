"""Give a source a column for each nested field that a setting names."""

from collections.abc import Iterable
from dataclasses import replace

from freshsplit._backends.protocol import Backend
from freshsplit._backends.source_table import Field, SourceTable, Span
from freshsplit._inputs.kinds import common_kind
from freshsplit._model.nested import nested_field
from freshsplit._model.words import fold
from freshsplit._sql.forms import as_written, inside


def with_fields(backend: Backend, table: SourceTable, names: Iterable[str]) -> SourceTable:
    """One that no row has is left out, and so is missed as any column would be."""
    own = {field.name: field for field in table.fields}
    for name in names:
        found = nested_field(name, own)
        if found and fold(name) not in (fold(field.name) for field in table.fields):
            table = _with_field(backend, table, name.strip(), own[found.column], found.path)
    return table


def _with_field(
    backend: Backend, table: SourceTable, name: str, parent: Field, path: str
) -> SourceTable:
    text, key = as_written(parent.as_column(0)), f"nested{len(table.fields)}"
    kept = ", ".join(["rowid", *(field.key for field in table.fields)])
    rows = [f"(SELECT {kept}, {parent.key} AS c0 FROM {span.table})" for span in table.spans]
    kind = """CASE json_type(cell) WHEN 'VARCHAR' THEN 'text' WHEN 'ARRAY' THEN 'json'
        WHEN 'OBJECT' THEN 'json' ELSE kind_of_text(cell ->> '$') END"""
    cells = f"SELECT {inside(text, path, as_json=True)} AS cell"
    found = backend.scan(
        [f"SELECT DISTINCT {kind} FROM ({cells} FROM {each}) WHERE cell NOT NULL" for each in rows]
    )
    if not (kinds := [kind for (kind,) in backend.index.db.execute(f"FROM {found}").fetchall()]):
        return table
    spans = [
        Span(span.rows, f"(SELECT * EXCLUDE (c0), {inside(text, path)} AS {key} FROM {each})")
        for span, each in zip(table.spans, rows, strict=True)
    ]
    field = Field(key, name, "string", common_kind(kinds), None)
    return replace(table, fields=(*table.fields, field), spans=spans)
