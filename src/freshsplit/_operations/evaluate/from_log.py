"""A harness's log as ids and scores, once its samples have proved to be these rows."""

from collections import Counter
from collections.abc import Mapping, Sequence

import pyarrow as pa

from freshsplit._inputs.logs.sample import Log, LoggedSample
from freshsplit._keys.index import Index
from freshsplit._model import chats
from freshsplit._model.commit import ROW_ID
from freshsplit._model.nested import as_cell, parsed, texts_in
from freshsplit._model.scoring import SCORE, tries_in
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, fold, listed, quoted, quoted_list
from freshsplit._rules.near.kinds import count_words
from freshsplit._sql import sql
from freshsplit._sql.forms import as_id
from freshsplit._values import answers
from freshsplit.errors import InputError, UsageError

_MOST, _COMMON = 0.9, 0.1
_WITHOUT_LOG = f"If the prompts do not quote the rows, give a file of ids and a column {SCORE}."


def scorer_of(log: Log, asked: object) -> tuple[str, str]:
    """Its name in the log, and that of the metric."""
    names = list(dict.fromkeys(name for sample in log.samples for name in sample.scores))
    if not names:
        raise InputError(f"{log.name} has no sample with a score.", "Run it with a scorer.")
    if asked in (None, SCORE) or tries_in(asked):
        chosen = names[0]
        if len(names) > 1:
            warn(
                f"{log.name} has several scores, and this is {quoted(chosen)}. "
                f"--metric takes the others: {quoted_list(names[1:])}."
            )
    else:
        wanted = str(asked).removeprefix(f"{SCORE}:")
        fitting = [name for name in names if wanted in (name, *name.split(","))]
        if len(fitting) != 1:
            raise UsageError(
                f"--metric {quoted(wanted)} names no one score of {log.name}.",
                f"Give one of {quoted_list(names)}.",
            )
        (chosen,) = fitting
    return chosen, SCORE if len(names) == 1 else f"{SCORE}:{chosen}"


def scores_in(
    log: Log, scorer: str, index: Index, split: str
) -> tuple[list[str], list[str | None]]:
    """Each sample's id in the ledger's form, and its score as text."""
    ids = _ids(log, index, _telling_texts(index, split))
    known = [(id, each) for id, each in zip(ids, log.samples, strict=True) if id is not None]
    if failed := list(dict.fromkeys(id for id, each in known if scorer not in each.scores)):
        raise InputError(
            f"In {log.name}, {counted(len(failed))} failed and got no {quoted(scorer)}: "
            f"{listed(failed, most=3)}.",
            "Run those again, or have failures scored as wrong. Leaving them out would flatter.",
        )
    return [id for id, _ in known], [as_cell(each.scores[scorer]) for _, each in known]


def _ids(log: Log, index: Index, texts: Mapping[str, str]) -> list[str | None]:
    """By the ids that they claim, if they quote those rows; or else by their texts alone.

    A harness that is given no ids numbers the samples, and any data set has a row 1.
    """
    claimed, quoted_texts = (
        _claimed(log.samples, index),
        [[*map(fold, s.texts)] for s in log.samples],
    )
    fits = [
        any(texts[id] in text for text in its)
        for id, its in zip(claimed, quoted_texts, strict=True)
        if id and id in texts
    ]
    if fits and sum(fits) >= _MOST * len(fits):
        return claimed
    rows: dict[str, list[str]] = {}
    for id, text in texts.items():
        rows.setdefault(text, []).append(id)
    matched = [next((text for text in its if text in rows), None) for its in quoted_texts]
    if any(matched):
        if twins := [rows[text] for text in dict.fromkeys(matched) if text and len(rows[text]) > 1]:
            raise InputError(
                f"{log.name} lacks the ledger's ids, and the rows {listed(twins[0], most=3)} have "
                "the same text.",
                f"Give the harness {listed(index.settings.id or [ROW_ID])} as each sample's id.",
            )
        return [text and rows[text][0] for text in matched]
    if fits or not any(claimed):
        raise InputError(
            f"{log.name} seems to be of another data set or split: its samples do not have the "
            + ("texts of the rows whose ids they have." if fits else "ids or texts of these rows."),
            f"Run it on an export, with {listed(index.settings.id or [ROW_ID])} as each sample's "
            f"id. {_WITHOUT_LOG}",
        )
    return claimed


def _claimed(samples: Sequence[LoggedSample], index: Index) -> list[str | None]:
    names, cells = index.settings.id or (ROW_ID,), []
    for sample in samples:
        fields = {fold(str(name)): value for name, value in sample.fields.items()}
        own = sample.id if len(names) == 1 else None
        cells.append([as_cell(fields.get(fold(name), own)) for name in names])
    given = sql.view(index.db, pa.table({"cells": pa.array(cells, pa.list_(pa.string()))}))
    id = as_id([f"cells[{at}]" for at in range(1, len(names) + 1)])
    return [each for (each,) in index.db.execute(f"SELECT {id} FROM {given}").fetchall()]


def _telling_texts(index: Index, split: str) -> dict[str, str]:
    """By id, the row's longest text that few others have, as a system prompt is not."""
    settings, columns = index.settings, index.snapshot.head.columns
    apart = {*settings.id, *settings.labels, *settings.group, settings.time}
    names = settings.content or [name for name in columns if name not in apart]
    rows = answers.cells_of(index, split, [columns.index(name) for name in names])
    found = {
        id: {fold(text) for cell in cells if cell for text in _asked_in(cell)}
        for id, cells in index.db.execute(rows).fetchall()
    }
    times = Counter(text for texts in found.values() for text in texts)
    phrases = (text for text in times if " " in text or count_words(text) > 1)
    rare = {text for text in phrases if times[text] <= max(_COMMON * len(found), 1)}
    return {
        id: max(texts & rare, key=lambda text: (len(text), text))
        for id, texts in found.items()
        if texts & rare
    }


def _asked_in(cell: str) -> list[str]:
    return chats.said_by_user(cell) or texts_in(parsed(cell) or cell)
