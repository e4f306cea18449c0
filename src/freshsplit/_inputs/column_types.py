"""Give each Arrow column a type that the engine holds without loss, or refuse it by name."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from freshsplit._model.limits import DEEPEST_TYPE
from freshsplit._model.words import quoted
from freshsplit.errors import InputError

DURATIONS = "durations, which would lose their unit", "Convert it to a number, such as seconds."
_EXTENSION = b"ARROW:extension:name"
_WAS_UUID = {b"freshsplit": b"uuid"}
_MOST_DIGITS = 38
_AS_TEXT = 'Convert it to text, for instance with .astype("string").'


class UnfitError(Exception):
    """With what the column holds, and the cure."""


def refusal(column: str, source: str, holds: str, cure: str = _AS_TEXT) -> InputError:
    return InputError(f"Column {quoted(column)} of {source} holds {holds}.", cure)


def is_plain(schema: pa.Schema) -> bool:
    """Whether `storable` would leave a table of these types as it is."""
    try:
        return all(_stored_type(field) == field.type for field in schema)
    except UnfitError:
        return False


def storable(table: pa.Table, source: str, is_stored: bool = True) -> pa.Table:
    """Where the values are only compared, and not stored, text will do for any type."""
    columns = []
    for field, column in zip(table.schema, table.columns, strict=True):
        try:
            columns.append(_converted(column, _stored_type(field)))
        except UnfitError as error:
            if is_stored:
                raise refusal(field.name, source, *error.args) from error
            columns.append(_as_text(column))
    fields = [
        pa.field(field.name, column.type, metadata=_WAS_UUID if field.type == pa.uuid() else None)
        for field, column in zip(table.schema, columns, strict=True)
    ]
    return pa.Table.from_arrays(columns, schema=pa.schema(fields, table.schema.metadata))


def uuid_columns(content: Any) -> list[str]:
    """Of a Parquet file or folder, or of a `storable` table."""
    with suppress(pa.ArrowException, OSError, AttributeError):  # the engine says what is wrong
        is_path = isinstance(content, Path)
        if is_path and content.is_dir():
            content = next(content.rglob("*.parquet"), content)
        schema = pq.read_schema(content) if is_path else content.schema
        return [
            each.name for each in schema if each.type == pa.uuid() or each.metadata == _WAS_UUID
        ]
    return []


def _converted(column: pa.ChunkedArray, wanted: pa.DataType) -> pa.ChunkedArray:
    if column.type == wanted:
        return column
    if column.type == pa.uuid():
        return _as_text(column)
    try:
        return column.cast(wanted)
    except pa.ArrowException as error:
        if pa.types.is_decimal(column.type):  # too many digits
            texts = [None if each is None else f"{each:f}" for each in column.to_pylist()]
            return pa.array(texts, pa.string())
        raise UnfitError("values too large for their type to be stored") from error


def _as_text(column: pa.ChunkedArray) -> pa.Array:
    cells = column.cast(pa.int64()) if pa.types.is_duration(column.type) else column
    return pa.array([None if each is None else str(each) for each in cells.to_pylist()], "string")


def _stored_type(field: pa.Field, depth: int = 0) -> pa.DataType:
    kind, types = field.type, pa.types
    extension = getattr(
        kind, "extension_name", (field.metadata or {}).get(_EXTENSION, b"").decode()
    )
    if depth > DEEPEST_TYPE:
        raise UnfitError(f"values nested over {DEEPEST_TYPE} deep", "Convert it to JSON text.")
    if types.is_duration(kind) or types.is_interval(kind):
        raise UnfitError(*DURATIONS)
    if extension in ("pandas.period", "pandas.interval"):
        raise UnfitError(f"{extension.partition('.')[2]}s, which would become bare numbers")
    if extension == "arrow.fixed_shape_tensor" and len(kind.shape) > 1:
        raise UnfitError("tensors, which would lose their shape", "Convert it to nested lists.")
    if types.is_union(kind):
        raise UnfitError("values of several types")
    if kind == pa.uuid():
        return kind if depth else pa.string()
    if isinstance(kind, pa.BaseExtensionType):
        inner = _stored_type(pa.field("", kind.storage_type), depth)
        return pa.bool_() if extension == "arrow.bool8" else inner
    if types.is_dictionary(kind):
        inner = _stored_type(pa.field("", kind.value_type), depth)
        return kind if inner == kind.value_type else inner
    if types.is_float16(kind):
        return pa.float32()
    if types.is_timestamp(kind) and kind.unit == "s":
        return pa.timestamp("us", kind.tz)
    if types.is_decimal256(kind) or (types.is_decimal(kind) and kind.scale < 0):
        scale = min(max(kind.scale, 0), _MOST_DIGITS)
        return pa.decimal128(min(kind.precision - min(kind.scale, 0), _MOST_DIGITS), scale)
    return _nested_type(kind, depth) if types.is_nested(kind) else kind


def _nested_type(kind: pa.DataType, depth: int) -> pa.DataType:
    fields = list(_fields(kind))
    stored = [field.with_type(_stored_type(field, depth + 1)) for field in fields]
    if pa.types.is_struct(kind):
        names = {field.name.lower() for field in fields if field.name}
        if not fields or len(names) < len(fields):
            raise UnfitError(
                "objects whose keys are missing, or differ only by case", "Convert it to JSON text."
            )
    if stored == fields:
        return kind
    if pa.types.is_struct(kind):
        return pa.struct(stored)
    return pa.map_(*stored) if pa.types.is_map(kind) else pa.large_list(stored[-1])


def _fields(kind: pa.DataType) -> Iterator[pa.Field]:
    if pa.types.is_map(kind):
        yield from (kind.key_field, kind.item_field)
    else:
        yield from (kind.field(at) for at in range(kind.num_fields))
