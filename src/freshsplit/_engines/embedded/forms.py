"""The text forms in which values are compared, and the draw. docs/format.md specifies them."""

import unicodedata
from collections.abc import Iterable

import pyarrow as pa

from freshsplit._model.commit import Column, Comma
from freshsplit._model.words import fold
from freshsplit._rules.chance import DRAW_DIGITS

_WHOLE = r"-?(0|[1-9]\d*)"
_MOMENT = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,6}0*)?)?(Z|[-+]\d\d(:?\d\d)?)?"
# No leading zero, no plus sign and no more whole digits than a float holds: those are codes.
_NUMBER = r"-?((0|[1-9]\d{0,14})(\.\d*)?|\.\d+)([eE][-+]?\d{1,3})?"

MACROS = rf"""
CREATE MACRO is_number(x) AS regexp_full_match(x, '{_NUMBER}') AND isfinite(try_cast(x AS DOUBLE));
CREATE MACRO is_boolean(x) AS strlen(x) IN (4, 5) AND lower(x) IN ('true', 'false');

CREATE MACRO tidy_form(x) AS CASE
    WHEN suffix(x, '0') AND regexp_full_match(x, '{_WHOLE}\.0+') THEN split_part(x, '.', 1)
    WHEN contains(x, ':') AND regexp_full_match(x, '{_MOMENT}') THEN coalesce(
        regexp_replace(try_cast(x AS TIMESTAMPTZ)::VARCHAR, '( 00:00:00)?\+00$', ''), x)
    ELSE nullif(x, '') END;
CREATE MACRO id_form(x) AS tidy_form(nfc_normalize(trim(x, ' ')));

CREATE MACRO class_form(x) AS
    CASE WHEN is_boolean(trim(x, ' ')) THEN lower(trim(x, ' ')) ELSE id_form(x) END;

CREATE MACRO value_form(x) AS CASE
    WHEN regexp_full_match(x, '0|[1-9]\d*') THEN x  -- the commonest cell needs no work
    WHEN is_number(trim(x, ' ')) THEN tidy_form((x::DOUBLE + 0.0)::VARCHAR)
    ELSE class_form(x) END;

-- Spreadsheets and pandas' default reader keep only about 15 digits of a float.
CREATE MACRO same_value(a, b) AS value_form(a) IS NOT DISTINCT FROM value_form(b) OR coalesce(
    is_number(a) AND is_number(b) AND contains(value_form(a), '.')
    AND greatest(strlen(a), strlen(b)) > 15
    AND abs(try_cast(a AS DOUBLE) - try_cast(b AS DOUBLE)) <= 1e-12 * abs(try_cast(a AS DOUBLE)),
    false);

CREATE MACRO draw(seed, id) AS ('0x' || left(md5(seed || ':' || id), {DRAW_DIGITS}))::BIGINT;

CREATE MACRO is_missing(x) AS coalesce(
    lower(trim(x, ' ')) IN ('', 'na', 'n/a', '#n/a', 'nan', 'nat', 'null', 'none', '?', '-'), true);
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

FOLDED_FORM = r"""
CREATE MACRO folded_form(x) AS nullif(CASE
    WHEN regexp_full_match(x, '[!-~]+( [!-~]+)*') THEN lower(x)
    WHEN x IS NOT NULL THEN fold_unicode(x) END, '')"""


def fold_unicode(texts: pa.Array) -> pa.Array:
    """Python does what is not plain ASCII: engines disagree on case, and lack NFKC."""
    return pa.array([fold(unicodedata.normalize("NFKC", text)) for text in texts.to_pylist()])


def as_text(column: Column) -> str:
    """A stored column as text, with numbers in their plain form."""
    text = as_written(column)
    return without_commas(text, column.comma) if column.comma else text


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


def as_id(texts: list[str]) -> str:
    """The id that some texts make: one form, a JSON array of several, or NULL if any is empty."""
    forms = [f"id_form({text})" for text in texts]
    if len(forms) == 1:
        return forms[0]
    whole = " AND ".join(f"{form} IS NOT NULL" for form in forms)
    return f"CASE WHEN {whole} THEN to_json([{', '.join(forms)}])::VARCHAR END"
