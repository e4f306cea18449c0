"""Learn what each column of a loaded table holds."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

import pyarrow as pa

from freshsplit._backends.duckdb import commas
from freshsplit._backends.source_table import Field, Stamps
from freshsplit._inputs.column_types import DURATIONS, refusal
from freshsplit._inputs.kinds import common_kind
from freshsplit._inputs.sources import Source
from freshsplit._model.commit import Kind
from freshsplit._model.limits import LONGEST_CELL
from freshsplit._model.warnings import warn
from freshsplit._model.words import fold, listed, quoted, quoted_list
from freshsplit._sql import sql
from freshsplit._sql.sql import Connection
from freshsplit.errors import InputError


class Raw(NamedTuple):
    """What a reader knows of the table that it made."""

    names: list[str]
    spelled: list[bool]
    """Whether each column is text that may spell out numbers."""
    separator: str | None = None
    kinds: Mapping[int, Kind] = {}
    """Of columns of text that are what the file says, whatever they look like."""
    stamps: Stamps = MappingProxyType({})
    """Of the files that the table is only a view of."""
    may_be_long: bool = True
    """False if no cell can be past the limit."""


def profile(db: Connection, source: Source, table: str, raw: Raw) -> tuple[Field, ...]:
    names, spelled = raw.names, raw.spelled
    schema = db.sql(f"FROM {table} LIMIT 0").to_arrow_table().schema
    # One query for all spelled columns: planning the test anew for each is slow on wide tables.
    texts = [field.name for field, is_text in zip(schema, spelled, strict=True) if is_text]
    found: dict[str, list[Kind]] = {}
    if texts:
        query = f"SELECT key, list(DISTINCT kind_of_text(cell)) FROM {sql.unpivoted(table, texts)}"
        found.update(db.execute(f"{query} GROUP BY key").fetchall())
    numbers = _with_commas(db, source, table, raw, found) if raw.separator else {}
    found |= {f"k{at}": [kind] for at, kind in raw.kinds.items() if f"k{at}" in found}
    found |= {key: each.kinds for key, each in numbers.items()}
    meanings = {key: each.comma for key, each in numbers.items()}
    typed = [
        (n, field) for n, field, is_text in zip(names, schema, spelled, strict=True) if not is_text
    ]
    found |= _of_typed(db, source, table, typed, raw.may_be_long)
    fields, unnamed = [], []
    for number, (name, field) in enumerate(zip(names, schema, strict=True), start=1):
        kind = common_kind(found.get(field.name, []))
        if not name.strip():
            if kind == "empty":  # a separator at the end of each line
                continue
            name = f"column{number}"
            unnamed += [name] * ((number, kind) != (1, "integer"))  # as pandas saves its index
        fields.append(Field(field.name, name, str(field.type), kind, meanings.get(field.name)))
    if unnamed:
        warn(
            f"The header of {source.name} has gaps, so columns were named {listed(unnamed)}. "
            "If lines stand above the real header, remove them."
        )
    return tuple(fields)


def _with_commas(
    db: Connection, source: Source, table: str, raw: Raw, kinds: Mapping[str, list[Kind]]
) -> dict[str, commas.Numbers]:
    codes = set(map(fold, source.hints.codes))
    named = zip(sql.keys(raw.names), raw.names, strict=True)
    names = {key: name for key, name in named if key in kinds and fold(name) not in codes}
    is_european = raw.separator == ";"
    usual = "decimal" if is_european else source.hints.comma
    found = commas.find(db, table, {key: kinds[key] for key in names}, usual)
    for comma in sorted({each.comma for each in found.values()}):
        if not (is_european and comma == "decimal"):
            columns = [names[key] for key in names if key in found and found[key].comma == comma]
            warn(f"In {source.name}, commas are read as {comma} marks in {quoted_list(columns)}.")
    return found


def _of_typed(
    db: Connection, source: Source, table: str, typed: list[tuple[str, pa.Field]], may_be_long: bool
) -> dict[str, list[Kind]]:
    """Their kinds. Long cells are refused here; the readers of text have refused theirs."""
    if not typed:
        return {}
    measures = {pa.string(): "strlen({}::VARCHAR)", pa.binary(): "octet_length({})"}
    sizes = {
        name: f"coalesce(max({measures[field.type].format(field.name)}), 0)"
        for name, field in typed
        if field.type in measures and may_be_long
    }
    kinds = [f"coalesce({_kind(source, name, field)}, 'empty')" for name, field in typed]
    found = sql.one_row(db, f"SELECT {', '.join([*kinds, *sizes.values()])} FROM {table}")
    for name, size in zip(sizes, found[len(kinds) :], strict=True):
        if size > LONGEST_CELL:
            raise InputError(
                f"A cell in column {quoted(name)} of {source.name} is longer than "
                f"{LONGEST_CELL // 2**20} MiB.",
                "Keep large values in files of their own, and give their paths.",
            )
    return {field.name: [kind] for (_, field), kind in zip(typed, found, strict=False)}


def _kind(source: Source, name: str, field: pa.Field) -> str:
    """The kind of a typed column, or NULL, from aggregates that a Parquet file has at hand."""
    key, is_type = field.name, pa.types
    if is_type.is_interval(field.type):
        raise refusal(name, source.name, *DURATIONS)
    if is_type.is_integer(field.type):
        size = f"greatest(-min({key})::HUGEINT, max({key}))"
        kind = f"if({size} < {10**15}, 'integer', if({size} < {2**63}, 'long', 'other'))"
    elif is_type.is_floating(field.type):
        kind = f"if(isnan(min({key})), NULL, 'number')"  # NaN is above all numbers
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
    return f"if(count({key}) = 0, NULL, {kind})"
