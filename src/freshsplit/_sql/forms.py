"""The text forms in which values are compared, and the draw. docs/format.md specifies them."""

import json
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa
from duckdb import DuckDBPyConnection
from duckdb.func import PythonUDFType

from freshsplit._inputs import pictures
from freshsplit._model import chats
from freshsplit._model.commit import Column, Comma
from freshsplit._model.nested import parsed, without_field
from freshsplit._model.words import fold
from freshsplit._rules.chance import DRAW_DIGITS
from freshsplit._sql import sql

_WHOLE = r"-?(0|[1-9]\d*)"
_MOMENT = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,6}0*)?)?(Z|[-+]\d\d(:?\d\d)?)?"
# No leading zero, no plus sign and no more whole digits than a float holds: those are codes.
_NUMBER = r"-?((0|[1-9]\d{0,14})(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?"
_BYTES = (f"(((low >> {8 * at}) & 255) << {56 - 8 * at})" for at in range(7))
_REVERSED = f"({' | '.join(_BYTES)} | (low >> 56)) >> {64 - 4 * DRAW_DIGITS}"
FOLDED, ROUNDED = "content_form", "rounded_form"
_FEW_TEXTS = 2
_INTEGERS = {f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)}

_MACROS = rf"""
CREATE MACRO unpadded(x) AS  -- trim is slow, even with nothing to do
    CASE WHEN prefix(x, ' ') OR suffix(x, ' ') THEN trim(x, ' ') ELSE x END;
CREATE MACRO is_number(x) AS regexp_full_match(x, '{_NUMBER}') AND isfinite(try_cast(x AS DOUBLE));
CREATE MACRO is_boolean(x) AS strlen(x) IN (4, 5) AND lower(x) IN ('true', 'false');

CREATE MACRO float_form(x) AS CASE WHEN isnan(x) THEN NULL WHEN x <> trunc(x) THEN x::VARCHAR
    ELSE regexp_replace((x + 0.0)::VARCHAR, '\.0$', '') END;
CREATE MACRO tidy_form(x) AS CASE
    WHEN suffix(x, '0') AND regexp_full_match(x, '{_WHOLE}\.0+') THEN split_part(x, '.', 1)
    WHEN contains(x, ':') AND regexp_full_match(x, '{_MOMENT}') THEN coalesce(
        regexp_replace(try_cast(x AS TIMESTAMPTZ)::VARCHAR, '( 00:00:00)?\+00$', ''), x)
    ELSE nullif(x, '') END;
CREATE MACRO id_form(x) AS tidy_form(nfc_normalize(unpadded(x)));

-- A macro repeats its argument wherever it is named, and a lambda does not.
CREATE MACRO bare_class_form(x) AS
    CASE WHEN is_boolean(x) THEN lower(x) ELSE tidy_form(nfc_normalize(x)) END;
CREATE MACRO class_form(x) AS list_transform([unpadded(x)], lambda bare: bare_class_form(bare))[1];

-- The commonest cells, words and whole numbers, need little work.
CREATE MACRO value_form(x) AS CASE
    WHEN x >= 'A' AND strlen(x) > 5 AND NOT suffix(x, ' ') THEN nfc_normalize(x)
    WHEN regexp_full_match(x, '0|[1-9]\d*') THEN x
    ELSE list_transform([unpadded(x)], lambda bare: CASE
        WHEN is_number(bare) THEN float_form(bare::DOUBLE) ELSE bare_class_form(bare) END)[1] END;

-- Spreadsheets and pandas' default reader keep only about 15 digits of a float.
CREATE MACRO same_value(a, b) AS value_form(a) IS NOT DISTINCT FROM value_form(b) OR coalesce(
    is_number(a) AND is_number(b) AND contains(value_form(a), '.')
    AND greatest(strlen(a), strlen(b)) > 15
    AND abs(try_cast(a AS DOUBLE) - try_cast(b AS DOUBLE)) <= 1e-12 * abs(try_cast(a AS DOUBLE)),
    false);

-- Veltkamp's splitting keeps 34 bits of a fraction, by arithmetic that is the same everywhere.
CREATE MACRO rounded(x) AS CASE WHEN x = trunc(x) OR NOT isfinite(x) THEN x
    ELSE x * 524289 - (x * 524289 - x) END;
CREATE MACRO rounded_form(x) AS list_transform([value_form(x)], lambda form: CASE
    WHEN form < 'A' AND is_number(form) THEN float_form(rounded(form::DOUBLE)) ELSE form END)[1];

-- An MD5's first digits, from its bytes, which is faster than from its text. It is computed once.
CREATE MACRO draw(seed, id) AS list_transform(
    [(md5_number(seed || ':' || id) & {2**64 - 1}::UHUGEINT)::UBIGINT],
    lambda low: ({_REVERSED})::BIGINT)[1];

CREATE MACRO is_missing(x) AS coalesce(
    lower(unpadded(x)) IN ('', 'na', 'n/a', '#n/a', 'nan', 'nat', 'null', 'none', '?', '-'), true);
CREATE MACRO quantity(x) AS CASE
    WHEN isfinite(try_cast(x AS DOUBLE)) AND NOT contains(x, '_') THEN x::DOUBLE + 0.0 END;

CREATE MACRO kind_of_text(x) AS CASE
    WHEN x IS NULL OR x = '' THEN 'empty'
    WHEN regexp_full_match(x, '{_WHOLE}') THEN CASE
        WHEN strlen(x) <= 15 THEN 'integer'
        WHEN try_cast(x AS BIGINT) IS NOT NULL THEN 'long'
        ELSE 'text' END
    WHEN is_number(x) OR x IN ('nan', 'NaN', 'inf', '-inf', 'Infinity', '-Infinity') THEN 'number'
    WHEN is_boolean(x) THEN 'boolean'
    ELSE 'text' END;
"""

_FOLDED_FORMS = r"""
CREATE MACRO folded_form(x) AS CASE
    WHEN regexp_full_match(x, '[!-~]+( [!-~]+)*') THEN lower(x)
    WHEN x IS NOT NULL THEN list_transform([fold_unicode(x)], lambda t: nullif(t, ''))[1] END;
CREATE MACRO content_form(x) AS CASE
    WHEN regexp_full_match(x, '[A-~][!-~]*( [!-~]+)*|0|[1-9]\d*') THEN lower(x)
    ELSE list_transform([value_form(x)], lambda form: folded_form(form))[1] END"""


def define(db: DuckDBPyConnection) -> None:
    """The macros, and what they leave to Python."""
    arrow: dict[str, Any] = {"type": PythonUDFType.ARROW, "null_handling": "special"}
    db.create_function("fold_unicode", _fold, ["VARCHAR"], "VARCHAR", **arrow)
    db.create_function("is_unread", _is_unread, ["VARCHAR", "VARCHAR"], "BOOLEAN", **arrow)
    types: list[Any] = ["BLOB", "VARCHAR", "VARCHAR", "BOOLEAN"]
    db.create_function("file_form", _file_form, types, "VARCHAR", **arrow)
    for name, function in {"user_turns": chats.user_turns, "python_as_json": _as_json}.items():
        db.create_function(name, _on_each(function), ["VARCHAR"], "VARCHAR", **arrow)
    for cut in (chats.without_reply, without_field):
        db.create_function(cut.__name__, _with_steps(cut), ["VARCHAR"] * 2, "VARCHAR", **arrow)
    db.execute(_MACROS + _FOLDED_FORMS)


def _on_each(function: Callable[[str], str | None]) -> Callable[[pa.Array], pa.Array]:
    return lambda texts: pa.array([t and function(t) for t in texts.to_pylist()], pa.string())


def _with_steps(function: Callable[[str, Any], str]) -> Callable[[pa.Array, pa.Array], pa.Array]:
    """Its second argument is the way to a nested field, as JSON, and the same for all rows."""

    def on_all(texts: pa.Array, steps: pa.Array) -> pa.Array:
        way = json.loads(steps[0].as_py())
        return _on_each(lambda text: function(text, way))(texts)

    return on_all


def _as_json(text: str) -> str | None:
    with suppress(TypeError):  # a key that JSON cannot have
        return json.dumps(parsed(text), default=str)
    return None


def _fold(texts: pa.Array) -> pa.Array:
    """Python does what is not plain ASCII: DuckDB lacks NFKC and case folding."""
    folded = [text and fold(unicodedata.normalize("NFKC", text)) for text in texts.to_pylist()]
    return pa.array(folded, pa.string())


def _file_form(held: pa.Array, paths: pa.Array, folders: pa.Array, pixels: pa.Array) -> pa.Array:
    """A file that is not there goes by its path."""
    names, folder = paths.to_pylist(), folders[0].as_py()
    pairs = zip(held.to_pylist(), names, strict=True)
    files = [content or (name and pictures.locate(name, folder)) for content, name in pairs]
    pairs = zip(pictures.digest_files(files, pixels[0].as_py()), names, strict=True)
    return pa.array([form or name for form, name in pairs], pa.string())


def _is_unread(paths: pa.Array, folders: pa.Array) -> pa.Array:
    files = (name and pictures.locate(name, folders[0].as_py()) for name in paths.to_pylist())
    return pa.array([bool(file) and not pictures.can_read(file) for file in files], pa.bool_())


def as_text(column: Column) -> str:
    """A stored column as text, with numbers in their plain form."""
    text = as_written(column)
    return without_commas(text, column.comma) if column.comma else text


def inside(text: str, path: str, as_json: bool = False) -> str:
    """A nested field of a cell."""
    document = f"if(json_valid({text}), {text}, python_as_json({text}))"
    return f"({document} {'->' if as_json else '->>'} {sql.literal(path)})"


def without_commas(text: str, comma: Comma) -> str:
    if comma == "thousands":
        return f"replace({text}, ',', '')"
    return f"translate({text}, ',. \u00a0\u202f', '.')"


def as_written(column: Column) -> str:
    name = f"c{column.index}"
    if column.type == "string":
        return name
    if column.kind == "nested":
        return f"to_json({name})::VARCHAR"
    if column.kind in ("number", "empty"):
        return f"nullif(nullif({name}::VARCHAR, 'nan'), '-nan')"
    return f"{name}::VARCHAR"


def as_texts(columns: Iterable[Column], indexes: Iterable[int]) -> str:
    """Select the texts t0, t1 and so on. One that is not among these columns is NULL."""
    texts = {column.index: as_text(column) for column in columns}
    return ", ".join(f"{texts.get(index, 'NULL::VARCHAR')} AS t{index}" for index in indexes)


def id_form(column: Column) -> str:
    return as_text(column) if is_integer(column) else f"id_form({as_text(column)})"


def is_integer(column: Column) -> bool:
    return column.type in _INTEGERS


def typed_value_form(column: Column) -> str | None:
    """A short way to the value form, for the common types that need no parsing."""
    name, text = f"c{column.index}", as_text(column)
    if column.type in (*_INTEGERS, "bool", "date32[day]"):
        return text
    if column.type == "double":
        return f"float_form({name})"
    if column.type == "timestamp[us]":
        day = rf"regexp_replace({text}, '^(.{{10}}) 00:00:00$', '\1')"
        return f"if({name}::DATE = {name}, {day}, {text})"
    return None


def value_forms(columns: Sequence[Column | None]) -> str:
    """The JSON array of some cells' value forms."""
    return f"to_json({list_of_forms(columns)})::VARCHAR"


def checksum(columns: Sequence[Column], salt: str) -> str:
    """Of some cells of the row `id`. A float's last digits do not count, as in `same_value`."""
    forms = f"to_json({list_of_forms(columns, ROUNDED)})::VARCHAR"
    return f"(md5_number({sql.literal(salt)} || ':' || id || ':' || {forms}) >> 96)::UINTEGER"


def list_of_forms(columns: Sequence[Column | None], step: str = "value_form") -> str:
    typed = [typed_value_form(column) if column else "NULL" for column in columns]
    is_short = typed.count(None) <= _FEW_TEXTS
    cells = []
    for form, column in zip(typed, columns, strict=True):
        if column and not form:
            form = f"{step}({as_text(column)})" if is_short else as_text(column)
        elif column and step == FOLDED and column.kind == "time":
            form = f"lower({form})"
        elif column and step == ROUNDED and column.type == "double":
            form = f"float_form(rounded(c{column.index}))"
        cells.append(str(form))
    forms = f"[{', '.join(cells)}]::VARCHAR[]"
    if not is_short:  # a lambda is slower by the row, but is planned only once
        forms = f"list_transform({forms}, lambda cell: {step}(cell))"
    return forms


def as_id(texts: list[str]) -> str:
    return joined_id([f"id_form({text})" for text in texts])


def joined_id(forms: list[str]) -> str:
    """The id that some id forms make: the one, a JSON array of several, or NULL if any is empty."""
    if len(forms) == 1:
        return forms[0]
    whole = " AND ".join(f"{form} IS NOT NULL" for form in forms)
    return f"CASE WHEN {whole} THEN to_json([{', '.join(forms)}])::VARCHAR END"


def all_texts(columns: Iterable[Column], indexes: Iterable[int]) -> str:
    """The same as one list."""
    texts = {column.index: as_text(column) for column in columns}
    return f"[{', '.join(texts.get(index, 'NULL') for index in indexes)}]::VARCHAR[]"


def group_key(id_form: str, salt: str) -> str:
    return f"draw({sql.literal(salt)}, folded_form({id_form}))"
