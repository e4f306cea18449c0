"""A row's stratum, time and keys, from its cells alone."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import pyarrow as pa
from duckdb.func import FunctionNullHandling, PythonUDFType

from freshsplit._engines.embedded import sql, stored, surveys
from freshsplit._engines.embedded.forms import (
    FOLDED_FORM,
    as_text,
    fold_unicode,
    id_form,
    list_of_forms,
)
from freshsplit._engines.embedded.sql import Connection
from freshsplit._engines.facts import Clock
from freshsplit._inputs import pictures
from freshsplit._inputs.columns import Layout
from freshsplit._model.commit import Column
from freshsplit._model.settings import PATH, PIXELS, Settings
from freshsplit._model.words import fold
from freshsplit._rules.profile.sampled import BLANKS
from freshsplit._rules.strata import has_parts


class Row:
    """Expressions over the cells c0, c1 and so on of some of the ledger's columns."""

    def __init__(self, columns: Iterable[Column], layout: Layout, settings: Settings) -> None:
        self._columns = {column.index: column for column in columns}
        self._layout, self._settings = layout, settings

    def column(self, name: str) -> Column | None:
        return self._columns.get(self._layout.index(name))

    def text(self, name: str) -> str:
        if name == self._settings.label:
            return label_text(self._columns.values(), self._layout.labels, self._settings)
        column = self.column(name)
        return as_text(column) if column else "NULL::VARCHAR"

    @property
    def content_columns(self) -> list[Column | None]:
        return [self._columns.get(index) for index in self._layout.content]

    def group(self, name: str, salt: str) -> str:
        column = self.column(name)
        return group_key(id_form(column), salt) if column else "NULL::BIGINT"

    def content(self, salt: str, source: int) -> str:
        """NULL where it is blank, or a placeholder."""
        settings, layout = self._settings, self._layout
        if not layout.content:
            return "NULL::BIGINT"
        names = [layout.names[at] for at in layout.content]
        cells = list_of_forms(self.content_columns, folded=True)
        if settings.by_file:
            names = [PATH] if settings.files else names
            cells = f"[{', '.join(self._form(name, layout.folders[source]) for name in names)}]"
        text = "cells"
        own = (pool for pool in settings.pooled if {*pool} <= {*names})
        if pools := [[names.index(name) + 1 for name in pool] for pool in own]:
            rest = sorted(set(range(1, len(names) + 1)).difference(*pools))
            parts = [f"list_sort(list_select(cells, {pool}))" for pool in pools]
            text = f"list_concat({', '.join(parts)}, list_select(cells, {rest}::INT[]))"
        blanks = sql.literals(BLANKS)  # the first cell settles most rows, in half the time
        is_blank = f"if(cells[1] NOT IN ({blanks[1:-1]}), false, list_has_all({blanks}, cells))"
        if settings.placeholders:
            is_blank += " OR " + sql.is_among("md5(to_json(cells))", settings.placeholders)
        key = f"draw({sql.literal(salt)}, to_json({text})::VARCHAR)"
        return f"list_transform([{cells}], lambda cells: if({is_blank}, NULL, {key}))[1]"

    def _form(self, name: str, folder: str) -> str:
        column, how = self.column(name), self._settings.by_file.get(name)
        if not (column and how):
            return f"content_form({self.text(name)})"
        held, path = "NULL::BLOB", as_text(column)
        if column.has_bytes:
            held, path = f"c{column.index}.bytes", f"c{column.index}.path"
        elif column.type == "binary":
            held, path = f"c{column.index}", "NULL::VARCHAR"
        return f"file_form({held}, {path}, {sql.literal(folder)}, {how == PIXELS})"

    def time(self, clock: Clock) -> str:
        undated = "'-inf'" if self._settings.missing_time == "train" else "NULL"
        time = surveys.as_time(self.text(str(self._settings.time)), clock)
        return f"coalesce({time}, {undated}::DOUBLE)"

    def balanced(self) -> list[str]:
        """What `stratum` takes: the text of each balanced column, or its bin."""
        bins = self._settings.bins
        return [
            _bin(self.text(name), bins[name]) if name in bins else self.text(name)
            for name in self._settings.balanced
        ]


def stratum(balanced: Sequence[str], settings: Settings) -> str:
    values, lists = [], []
    for name, text in zip(settings.balanced, balanced, strict=True):
        if settings.is_multilabel(name):
            # Names break ties between strata, and the case of a header must not.
            folded = replace(settings, label_columns=tuple(map(fold, settings.label_columns)))
            lists.append(labels_in(text, folded))
        else:
            values.append(
                f"coalesce({text if name in settings.bins else f'class_form({text})'}, '')"
            )
            lists.append(f"[{values[-1]}]")
    if has_parts(settings):
        return f"to_json([{', '.join(lists)}])::VARCHAR"
    return values[0] if values else "''"


def group_key(id_form: str, salt: str) -> str:
    return f"draw({sql.literal(salt)}, folded_form({id_form}))"


def label_form(form: str, settings: Settings) -> str:
    """From a class form, the text in which duplicates' labels are compared."""
    if settings.label and settings.is_multilabel(settings.label):
        return f"if({form} IS NULL, NULL, to_json({labels_in(form, settings)})::VARCHAR)"
    return f"value_form({form})"


def classes_in(form: str, settings: Settings) -> str:
    """From a class form, a row for each class."""
    is_several = settings.is_multilabel(str(settings.label))
    return f"unnest({labels_in(form, settings)})" if is_several else form


def label_text(columns: Iterable[Column], indexes: Sequence[int], settings: Settings) -> str:
    text = stored.label_of(columns, indexes)
    return f"nullif({text}, {sql.literal(settings.no_label)})" if settings.no_label else text


def labels_in(text: str, settings: Settings) -> str:
    """The sorted list of a cell's labels."""
    if not settings.vector:
        return listed_in(text, settings)
    name = f"if(flag = 1, {sql.literals(settings.vector)}[position], NULL)"
    names = f"list_transform({surveys.as_vector(text)}, lambda flag, position: {name})"
    return f"list_sort(list_distinct(coalesce({names}, [])))"


def listed_in(text: str, settings: Settings) -> str:
    """The same, where they are named. Text that is no list, and has no separator, is one."""
    labels = surveys.as_list(f"unpadded({text})")
    if settings.label_separator:
        labels = f"coalesce({labels}, split({text}, {sql.literal(settings.label_separator)}))"
    forms = f"list_transform(coalesce({labels}, [{text}]), lambda label: class_form(label))"
    return f"list_sort(list_distinct({forms}))"


def define_folding(connection: Connection) -> None:
    connection.create_function(
        "fold_unicode", fold_unicode, ["VARCHAR"], "VARCHAR", type=PythonUDFType.ARROW
    )
    connection.execute(FOLDED_FORM)


def define_file_form(connection: Connection) -> set[str]:
    """A file that is not there goes by its path. Returns a set that fills with those."""
    unread = set[str]()

    def file_form(held: pa.Array, paths: pa.Array, folders: pa.Array, pixels: pa.Array) -> pa.Array:
        names = paths.to_pylist()
        files = [
            content or (name and pictures.locate(name, folders[0].as_py()))
            for content, name in zip(held.to_pylist(), names, strict=True)
        ]
        pairs = list(zip(pictures.digest_files(files, pixels[0].as_py()), names, strict=True))
        unread.update(name for form, name in pairs if name and not form)
        return pa.array([form or name for form, name in pairs], pa.string())

    connection.create_function(
        "file_form",
        file_form,
        ["BLOB", "VARCHAR", "VARCHAR", "BOOLEAN"],
        "VARCHAR",
        type=PythonUDFType.ARROW,
        null_handling=FunctionNullHandling.SPECIAL,
    )
    return unread


def _bin(text: str, edges: Sequence[float]) -> str:
    # Edges go in as text: a bare literal would be read as a decimal and rounded twice.
    above = " + ".join(f"(number >= '{edge!r}'::DOUBLE)::INT" for edge in edges)
    return f"""list_transform(
        [quantity({text})], lambda number: {above or "0 * (number > 0)::INT"})[1]::VARCHAR"""
