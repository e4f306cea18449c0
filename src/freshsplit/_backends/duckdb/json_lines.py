"""Read JSON Lines, or one JSON array of objects."""

import json
from pathlib import Path
from typing import Any

from freshsplit._backends.duckdb.profile import Raw
from freshsplit._inputs.sources import Source
from freshsplit._model.commit import Kind
from freshsplit._model.limits import DEEPEST_TYPE, LONGEST_CELL
from freshsplit._sql import sql
from freshsplit._sql.sql import Connection
from freshsplit.errors import InputError

_MOST_FIELDS = 200  # an object with more keys than this is a map
_JSON_NUMBERS = ("UBIGINT", "BIGINT", "HUGEINT", "DOUBLE")


def read_json_lines(db: Connection, source: Source, path: Path, table: str, is_array: bool) -> Raw:
    """Types come from the JSON alone: left to itself, DuckDB would turn some strings into dates."""
    layout = "array" if is_array else "unstructured"
    file = f"""{sql.file_list([path])}, format = '{layout}', hive_partitioning = false,
        compression = 'uncompressed', maximum_object_size = {LONGEST_CELL}"""
    (structure,) = sql.one_row(
        db, f"SELECT json_group_structure(json) FROM read_json_objects({file})"
    )
    shapes = json.loads(structure or "null")
    if shapes in (None, "NULL"):
        raise source.no_rows()
    if not isinstance(shapes, dict):
        raise InputError(
            f"{source.name} is not JSON Lines.",
            "Write one JSON object, with its keys, on each line.",
        )
    # Numbers are read as text, so that long ones lose no digit.
    spelled = [shape in _JSON_NUMBERS or not _has_type(shape) for shape in shapes.values()]
    types = [
        "VARCHAR" if is_text else _json_type(shape)
        for shape, is_text in zip(shapes.values(), spelled, strict=True)
    ]
    columns = ", ".join(map("{}: {}".format, map(sql.literal, shapes), map(sql.literal, types)))
    reader = f"read_json({file}, columns = {{{columns}}})"
    if len({name.lower() for name in shapes}) < len(shapes):  # the reader would take them for one
        cells = (
            f"(json ->{'>' * (kind == 'VARCHAR')} {sql.literal('$.' + key)})::{kind}"
            for key, kind in zip(map(json.dumps, shapes), types, strict=True)
        )
        reader = f"(SELECT {', '.join(cells)} FROM read_json_objects({file}))"
    sql.create_table(db, table, reader, list(shapes))
    kinds: dict[int, Kind] = {}
    for index, shape in enumerate(shapes.values()):
        if not _has_type(shape):
            nested = f"k{index}[1] IN ('[', '{{') AND json_valid(k{index})"
            (is_json,) = sql.one_row(db, f"SELECT bool_and({nested}) FROM {table}")
            kinds[index] = "json" if is_json else "text"
    return Raw(list(shapes), spelled, kinds=kinds)


def _has_type(shape: Any, depth: int = 0) -> bool:
    """Whether one type holds all such values as they are. If not, they are kept as JSON text."""
    if depth > DEEPEST_TYPE:
        return False
    if isinstance(shape, list):
        return _has_type(shape[0], depth + 1)
    if isinstance(shape, dict):
        names = {name.lower() for name in shape if name}
        inner = (_has_type(each, depth + 1) for each in shape.values())
        return len(names) == len(shape) <= _MOST_FIELDS and all(inner)
    return bool(shape != "JSON")


def _json_type(shape: Any) -> str:
    if isinstance(shape, list):
        return f"{_json_type(shape[0])}[]"
    if isinstance(shape, dict):
        fields = (f"{sql.identifier(name)} {_json_type(inner)}" for name, inner in shape.items())
        return f"STRUCT({', '.join(fields)})"
    usual = {"UBIGINT": "BIGINT", "HUGEINT": "BIGINT", "NULL": '"NULL"'}
    return usual.get(shape, str(shape))
