"""A row's stratum, time and keys, from its cells alone."""

import re
from collections.abc import Iterable, Sequence

from freshsplit._inputs.columns import Layout
from freshsplit._model.commit import Column
from freshsplit._model.settings import PATH, PIXELS, Settings
from freshsplit._rules.profile.sampled import BLANKS
from freshsplit._sql import labels, sql
from freshsplit._sql.forms import FOLDED, as_text, group_key, id_form, list_of_forms
from freshsplit._values.tally import TimeParser, as_time


class Row:
    """Expressions over the cells c0, c1 and so on of some of the ledger's columns."""

    def __init__(self, columns: Iterable[Column], layout: Layout, settings: Settings) -> None:
        self._columns = {column.index: column for column in columns}
        self._layout, self._settings = layout, settings

    def column(self, name: str) -> Column | None:
        return self._columns.get(self._layout.index(name))

    def text(self, name: str) -> str:
        if name == self._settings.label:
            return labels.label_text(self._columns.values(), self._layout.labels, self._settings)
        column = self.column(name)
        return as_text(column) if column else "NULL::VARCHAR"

    @property
    def content_columns(self) -> list[Column | None]:
        return [self._columns.get(index) for index in self._layout.content]

    def group(self, name: str, salt: str) -> str:
        column = self.column(name)
        return group_key(id_form(column), salt) if column else "NULL::BIGINT"

    def with_forms(self, rows: str, source: int) -> str:
        """A table of these rows with the `forms` of their content, which `content` reads."""
        forms = list_of_forms(self.content_columns, FOLDED)
        if self._settings.by_file or self._settings.chats:
            folder = self._layout.folders[source]
            forms = f"[{', '.join(self._form(name, folder) for name in self._content_names)}]"
        return f"(SELECT *, {forms} AS forms FROM {rows})"

    def content(self, salt: str) -> str:
        """NULL where it is blank, or a placeholder."""
        settings, names, text = self._settings, self._content_names, "forms"
        if not self._layout.content:
            return "NULL::BIGINT"
        own = (pool for pool in settings.pooled if {*pool} <= {*names})
        if pools := [[names.index(name) + 1 for name in pool] for pool in own]:
            rest = sorted(set(range(1, len(names) + 1)).difference(*pools))
            parts = [f"list_sort(list_select(forms, {pool}))" for pool in pools]
            text = f"list_concat({', '.join(parts)}, list_select(forms, {rest}::INT[]))"
        # The first cell settles most rows. A regex is quick to plan, and a long IN is a join.
        first = sql.literal("|".join(map(re.escape, BLANKS)))
        is_blank = f"""if(NOT regexp_full_match(forms[1], {first}), false,
            list_has_all({sql.literals(BLANKS)}, forms))"""
        if settings.placeholders:
            is_blank += " OR " + sql.is_among("md5(to_json(forms))", settings.placeholders)
        return f"if({is_blank}, NULL, draw({sql.literal(salt)}, to_json({text})::VARCHAR))"

    @property
    def _content_names(self) -> list[str]:
        if self._settings.by_file and self._settings.files:
            return [PATH]
        return [self._layout.names[at] for at in self._layout.content]

    def paths(self) -> list[str]:
        """Those of the files that the content names, and does not hold."""
        columns = filter(None, map(self.column, self._settings.by_file))
        return [f"if({held} IS NULL, {path}, NULL)" for held, path in map(_file, columns)]

    def _form(self, name: str, folder: str) -> str:
        column, how = self.column(name), self._settings.by_file.get(name)
        if name in self._settings.chats:
            turns = f"[user_turns({self.text(name)})]"
            return f"list_transform({turns}, lambda said: content_form(said))[1]"
        if not (column and how):
            return f"content_form({self.text(name)})"
        held, path = _file(column)
        return f"file_form({held}, {path}, {sql.literal(folder)}, {how == PIXELS})"

    def time(self, parser: TimeParser) -> str:
        undated = "'-inf'" if self._settings.missing_time == "train" else "NULL"
        time = as_time(self.text(str(self._settings.time)), parser)
        return f"coalesce({time}, {undated}::DOUBLE)"

    def balanced(self) -> list[str]:
        """What `labels.stratum` takes: the text of each balanced column, or its bin."""
        bins = self._settings.bins
        return [
            _bin(self.text(name), bins[name]) if name in bins else self.text(name)
            for name in self._settings.balanced
        ]


def _file(column: Column) -> tuple[str, str]:
    """Its bytes, and its path."""
    cell = f"c{column.index}"
    if column.has_bytes:
        return f"{cell}.bytes", f"{cell}.path"
    return (cell, "NULL::VARCHAR") if column.type == "binary" else ("NULL::BLOB", as_text(column))


def _bin(text: str, edges: Sequence[float]) -> str:
    # Edges go in as text: a bare literal would be read as a decimal and rounded twice.
    above = " + ".join(f"(number >= '{edge!r}'::DOUBLE)::INT" for edge in edges)
    return f"""list_transform(
        [quantity({text})], lambda number: {above or "0 * (number > 0)::INT"})[1]::VARCHAR"""
