"""Read a pick's file as it comes back from a spreadsheet or from Label Studio.

Either may have changed any other cell, so only the `pick_id` and the label are taken.
"""

import csv
import io
import json
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa

from freshsplit._backends.source_table import SourceTable
from freshsplit._batch.loaded import Loaded
from freshsplit._inputs import hugging_face, label_studio
from freshsplit._inputs.sources import Hints, Source
from freshsplit._keys.index import Index
from freshsplit._keys.picks import pick_id
from freshsplit._model.commit import PICK_ID, ROW_ID
from freshsplit._model.words import counted, fold, listed, quoted, quoted_list
from freshsplit._sql import sql
from freshsplit._sql.forms import as_text
from freshsplit.errors import InputError

_Columns = dict[str, list[str | None]]
_Ids = dict[str | None, str]
"""The ledger's ids, by `pick_id`."""


class _Answer(NamedTuple):
    name: str | None
    cells: Sequence[str | list[str] | None]
    """One for each of the label's columns."""


def as_labels(loaded: Loaded) -> Loaded:
    """With the ledger's own ids in the column `pick_id`."""
    snapshot = loaded.backend.index.snapshot
    if not (snapshot.commits and snapshot.head.settings.label):
        return loaded
    tables = [_as_labels(loaded, *pair) for pair in zip(loaded.sources, loaded.tables, strict=True)]
    return replace(loaded, tables=tables)


def _as_labels(loaded: Loaded, source: Source, table: SourceTable) -> SourceTable:
    head = loaded.backend.index.snapshot.head
    header = {fold(field.name) for field in table.fields} - {*map(fold, head.columns)}
    if PICK_ID in header:
        columns = _texts(loaded, table)
        ids = _ids(loaded.backend.index, columns[PICK_ID])
        answers = _in_columns(loaded, source, columns, ids)
    elif "annotations" in header and any(field.name == "data" for field in table.fields):
        columns = _texts(loaded, table)
        if PICK_ID not in (columns["data"][0] or ""):
            return table
        answers = _in_tasks(loaded, source, columns)
        ids = _ids(loaded.backend.index, [each.name for each in answers])
    else:
        return table
    answers = [each for each in answers if any(each.cells)]
    if not answers:
        raise InputError(
            f"No row of {source.name} has a label.",
            f"Fill in {listed([*map(quoted, head.settings.labels)])}, and save the file.",
        )
    return _table(loaded, source, answers, ids)


def _texts(loaded: Loaded, table: SourceTable) -> _Columns:
    texts = {f"t{at}": as_text(field.as_column(at)) for at, field in enumerate(table.fields)}
    rows = loaded.backend.scan(table.queries(texts))
    found = loaded.backend.index.db.sql(f"FROM {rows}").to_arrow_table()
    return {
        fold(field.name): [(text or "").strip() or None for text in column.to_pylist()]
        for field, column in zip(table.fields, found.columns, strict=True)
    }


def _in_columns(loaded: Loaded, source: Source, columns: _Columns, ids: _Ids) -> list[_Answer]:
    head = loaded.backend.index.snapshot.head
    names, labels = columns[PICK_ID], [*map(fold, head.settings.labels)]
    if not label_studio.is_flat(columns):
        if lacking := [name for name in head.settings.labels if fold(name) not in columns]:
            raise InputError(
                f"{source.name} has no column {quoted(lacking[0])}.", "Give the labels that name."
            )
        _refuse_shuffled(loaded, source, columns, ids)
        cells = [*zip(*(columns[name] for name in labels), strict=True)]
        ticks = {fold(cell) for row in cells for cell in row if cell}
        if len(labels) > 1 and len(ticks) == 1 and not all(map(any, cells)):
            raise InputError(
                f"In {source.name}, an empty row may have none of the labels, or not be done yet.",
                "Write 0 in the rows that are done and have none.",
            )
        return [*map(_Answer, names, cells)]
    given = {PICK_ID, *map(fold, head.columns)} - {*labels}
    controls = [name for name in columns if name not in given and not label_studio.is_own(name)]
    annotations = [
        {name: label_studio.in_cell(columns[name][row]) for name in controls}
        for row in range(len(names))
    ]
    return _of_control(loaded, source, [*zip(names, annotations, strict=True)])


def _refuse_shuffled(loaded: Loaded, source: Source, columns: _Columns, ids: _Ids) -> None:
    """A column that was sorted by itself leaves the labels beside other rows' names."""
    names = [*map(fold, loaded.backend.index.settings.id or (ROW_ID,))]
    if len(names) > 1 or names[0] not in columns:
        return
    pairs, picked = zip(columns[PICK_ID], columns[names[0]], strict=True), {*ids.values()}
    if 2 * sum(id in picked and id != ids.get(name) for name, id in pairs) > len(ids):
        raise InputError(
            f"In {source.name}, {PICK_ID} no longer stands beside its row's id.",
            f"Was one column sorted by itself? To go by the ids, drop {PICK_ID}.",
        )


def _ids(index: Index, names: Sequence[str | None]) -> _Ids:
    given = sql.view(index.db, pa.table({"name": pa.array(names, pa.string())}))
    query = (
        f"SELECT {pick_id(index)} AS name, id FROM {index.editions} WHERE name IN (FROM {given})"
    )
    return dict(index.db.execute(query).fetchall())


def _in_tasks(loaded: Loaded, source: Source, columns: _Columns) -> list[_Answer]:
    annotations = [
        (json.loads(data or "{}").get(PICK_ID), annotation)
        for data, given in zip(*map(columns.__getitem__, label_studio.TASK), strict=True)
        for annotation in label_studio.in_task(given)
    ]
    return _of_control(loaded, source, annotations)


def _of_control(
    loaded: Loaded, source: Source, annotations: Sequence[tuple[str | None, dict[str, list[str]]]]
) -> list[_Answer]:
    """The label is in the control of its name, or else in the only one that was used."""
    settings = loaded.backend.index.settings
    used = sorted({name for _, found in annotations for name in found if found[name]})
    used = [name for name in used if fold(name) == fold(str(settings.label))] or used
    if len(used) > 1:
        raise InputError(
            f"{source.name} has several kinds of annotation: {quoted_list(used)}.",
            f"In Label Studio, give the control with the label the name {quoted(settings.label)}.",
        )
    values = [(name, found.get(used[0], [])) for name, found in annotations if used]
    is_several = settings.has_several_labels or any(len(each) > 1 for _, each in values)
    if is_several and not (settings.has_several_labels or settings.awaits_labels):
        raise InputError(
            f"Some rows of {source.name} have several labels, where the ledger takes one.",
            "Keep one for each row.",
        )

    def cells(given: list[str]) -> Sequence[str | list[str] | None]:
        if not is_several:
            return given
        flags = [str(int(fold(name) in map(fold, given))) for name in settings.vector]
        if settings.label_columns:
            return flags
        if settings.label_width:
            return [f"[{', '.join(flags)}]"]
        return [settings.label_separator.join(given) if settings.label_separator else given]

    return [_Answer(name, cells(given)) for name, given in values if given]


def _table(loaded: Loaded, source: Source, answers: Sequence[_Answer], ids: _Ids) -> SourceTable:
    """Text is read as a CSV file's is, so that a number is one."""
    index, labels = loaded.backend.index, loaded.backend.index.settings.labels
    if unknown := [each.name for each in answers if each.name not in ids]:
        raise InputError(
            f"{source.name} has labels for {counted(len(unknown))} whose {PICK_ID} the ledger does "
            f"not know, such as {quoted(unknown[0])}. Nothing was changed.",
            f"Leave {PICK_ID} as it was, and check that this is the ledger that made the pick.",
        )
    rows = [*{repr(each): [ids[each.name], *each.cells] for each in answers}.values()]
    feature = hugging_face.merged(index.snapshot.features).get(fold(labels[0]), {})
    numbers = {fold(name): str(at) for at, name in enumerate(hugging_face.class_names(feature))}
    if numbers and not any(name.isdecimal() for name in numbers):
        rows = [[id, numbers.get(fold(str(cell)), cell)] for id, cell in rows]
    if any(isinstance(row[1], list) for row in rows):
        lines = (json.dumps(dict(zip([PICK_ID, *labels], row, strict=True))) for row in rows)
        format, text = "jsonl", "\n".join(lines)
    else:
        csv.writer(written := io.StringIO(), quoting=csv.QUOTE_ALL).writerows(
            [[PICK_ID, *labels], *rows]
        )
        format, text = "csv", written.getvalue()
    hints = Hints((PICK_ID, *labels), (PICK_ID, *source.hints.codes), source.hints.comma)
    return loaded.backend.load(Source(f"labels.{format}", format, text.encode(), hints=hints))
