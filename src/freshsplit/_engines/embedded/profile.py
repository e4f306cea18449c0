"""Learn what each column of a loaded table holds."""

from dataclasses import dataclass

import pyarrow as pa

from freshsplit._engines.embedded import commas, sql
from freshsplit._engines.embedded.sql import Connection
from freshsplit._inputs.kinds import common_kind
from freshsplit._inputs.sources import Source
from freshsplit._model.commit import Column, Comma, Kind
from freshsplit._model.limits import LONGEST_CELL
from freshsplit._model.words import fold, listed, quoted, quoted_list, warn
from freshsplit.errors import InputError


@dataclass(frozen=True)
class Field:
    key: str
    """Its name in the table."""
    name: str
    type: str
    kind: Kind
    comma: Comma | None

    def as_column(self, index: int) -> Column:
        return Column(index, self.type, self.kind, self.comma)


def profile(
    connection: Connection,
    source: Source,
    table: str,
    names: list[str],
    spelled: list[bool],
    separator: str | None,
) -> tuple[Field, ...]:
    schema = connection.sql(f"FROM {table} LIMIT 0").to_arrow_table().schema
    # One query for all spelled columns: planning the test anew for each is slow on wide tables.
    texts = [field.name for field, is_text in zip(schema, spelled, strict=True) if is_text]
    found: dict[str, list[Kind]] = {}
    if texts:
        query = f"SELECT key, list(DISTINCT kind_of_text(cell)) FROM {commas.cells(table, texts)}"
        found.update(connection.execute(f"{query} GROUP BY key").fetchall())
    codes, named = set(map(fold, source.hints.codes)), zip(schema.names, names, strict=True)
    able = {k: name for k, name in named if "text" in found.get(k, ()) and fold(name) not in codes}
    numbers = commas.find(connection, table, [*able], separator) if separator and able else {}
    found |= {key: each.kinds for key, each in numbers.items()}
    meanings = {key: each.comma for key, each in numbers.items()}
    for comma in sorted(set(meanings.values()) - ({"decimal"} if separator == ";" else set())):
        columns = quoted_list(able[key] for key in able if meanings.get(key) == comma)
        warn(f"In {source.name}, commas are read as {comma} marks in {columns}.")
    _refuse_long_cells(connection, source, table, schema, names, spelled)
    # A typed column's kinds widen in the order of the alphabet. DISTINCT is slow on wide tables.
    probes = {
        field.name: f"[coalesce(max({_kind(source, name, field)}), 'empty')]"
        for name, field, is_text in zip(names, schema, spelled, strict=True)
        if not is_text
    }
    if probes:
        kinds = sql.one_row(connection, f"SELECT {', '.join(probes.values())} FROM {table}")
        found.update(zip(probes, kinds, strict=True))
    fields, unnamed = [], []
    for number, (name, field) in enumerate(zip(names, schema, strict=True), start=1):
        kind = common_kind(found.get(field.name, []))
        if not name.strip():
            if kind == "empty":  # a separator at the end of each line
                continue
            name = f"column{number}"
            unnamed.append(name)
        fields.append(Field(field.name, name, str(field.type), kind, meanings.get(field.name)))
    if unnamed:
        warn(
            f"The header of {source.name} has gaps, so columns were named {listed(unnamed)}. "
            "If lines stand above the real header, remove them."
        )
    return tuple(fields)


def _refuse_long_cells(
    connection: Connection,
    source: Source,
    table: str,
    schema: pa.Schema,
    names: list[str],
    spelled: list[bool],
) -> None:
    """The readers of text have refused theirs."""
    measures = {pa.string(): "strlen", pa.binary(): "octet_length"}
    sizes = {
        name: f"coalesce(max({measures[field.type]}({field.name})), 0)"
        for name, field, is_text in zip(names, schema, spelled, strict=True)
        if field.type in measures and not is_text
    }
    found = (
        sql.one_row(connection, f"SELECT {', '.join(sizes.values())} FROM {table}") if sizes else ()
    )
    for name, size in zip(sizes, found, strict=True):
        if size > LONGEST_CELL:
            raise InputError(
                f"A cell in column {quoted(name)} of {source.name} is longer than "
                f"{LONGEST_CELL // 2**20} MiB.",
                "Keep large values in files of their own, and give their paths.",
            )


def _kind(source: Source, name: str, field: pa.Field) -> str:
    """An expression for the kind of one typed cell, which is NULL if it is empty."""
    key, is_type = field.name, pa.types
    if is_type.is_interval(field.type):
        raise InputError(
            f"Column {quoted(name)} of {source.name} holds durations, which would be rounded.",
            "Convert it to a number, such as seconds.",
        )
    if is_type.is_integer(field.type):
        size = f"abs({key}::HUGEINT)"
        kind = f"if({size} < {10**15}, 'integer', if({size} < {2**63}, 'long', 'other'))"
    elif is_type.is_floating(field.type):
        kind = f"if(isnan({key}), NULL, 'number')"
    elif is_type.is_string(field.type):
        kind = "'text'"
    elif is_type.is_boolean(field.type):
        kind = "'boolean'"
    elif is_type.is_decimal(field.type):
        kind = "'number'" if field.type.precision <= 15 else "'other'"
    elif is_type.is_date(field.type) or is_type.is_timestamp(field.type):
        kind = "'time'"
    else:
        kind = "'nested'" if is_type.is_nested(field.type) else "'other'"
    return f"if({key} IS NULL, NULL, {kind})"
