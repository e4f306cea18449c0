"""How unsure a model is of each row."""

from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from freshsplit._backends.protocol import Backend
from freshsplit._batch.fields import with_fields
from freshsplit._inputs import models
from freshsplit._inputs.frames import from_arrow
from freshsplit._inputs.sources import Hints, one_source
from freshsplit._keys.index import Index
from freshsplit._model.commit import ROW_ID
from freshsplit._model.plan import UNLABELLED
from freshsplit._model.reading import Reading
from freshsplit._model.scoring import PREDICTION, PROBABILITY, Needs
from freshsplit._model.settings import CLASSIFICATION, MULTILABEL
from freshsplit._model.words import fold, listed, quoted_list
from freshsplit._operations.evaluate.tables import by_class
from freshsplit._sql import sql
from freshsplit._sql.forms import as_id, as_text
from freshsplit._values.output import Output, Seal
from freshsplit.errors import InputError

_SIGNS = {"uncertainty": 1, "confidence": -1}


class Doubts(NamedTuple):
    table: sql.TempTable
    """Each `id` with its `doubt`, and for each of the classes its number: p0, p1 and so on."""
    classes: Sequence[str]


def read(
    backend: Backend,
    given: object,
    among: str,
    features: models.Features,
    reading: Reading,
    short: Sequence[str],
) -> Doubts:
    """Of the rows `among` some. Numbers are kept only for the `short` classes."""
    settings, ids = backend.index.settings, backend.index.settings.id or (ROW_ID,)
    source = one_source(_as_table(backend.index, given, among, features), reading, Hints(ids, ids))
    name = "the model" if models.is_model(given) else source.name
    table = with_fields(backend, backend.load(source), ids)
    names = [field.name for field in table.fields]
    texts = {fold(f.name): as_text(f.as_column(at)) for at, f in enumerate(table.fields)}
    if lacking := [each for each in ids if fold(each) not in texts]:
        raise InputError(
            f"The predictions of {name} have no column {quoted_list(lacking)}.",
            f"Give {listed(ids)} beside them. They have {quoted_list(names)}.",
        )
    numbers = {column: f"try_cast({text} AS DOUBLE)" for column, text in texts.items()}
    chances = {c: numbers[fold(names[at])] for at, c in by_class(names, settings).items()}
    kept = [each for each in chances if fold(each) in map(fold, short)]
    cells = {"id": as_id([texts[fold(each)] for each in ids])}
    cells |= {f"p{at}": chances[each] for at, each in enumerate(kept)}
    if own := next((each for each in _SIGNS if each in numbers), None):
        cells["doubt"] = f"{_SIGNS[own]} * {numbers[own]}"
    elif len(chances) > 1 and settings.task != MULTILABEL:
        top = f"list_reverse_sort([{', '.join(chances.values())}])"
        cells["doubt"] = f"list_transform([{top}], lambda top: top[2] - top[1])[1]"
    elif chances or (settings.task == CLASSIFICATION and PREDICTION in numbers):
        cells["numbers"] = f"[{', '.join(chances.values()) or numbers[PREDICTION]}]"
    else:
        raise _too_sure(name)
    found = backend.scan(table.queries(cells))
    if "numbers" in cells:
        found = _from_the_threshold(backend.index.db, found, name, is_named=bool(chances))
    every = sql.keep(backend.index.db, "given", f"FROM {found}")
    query = f"FROM {every} SEMI JOIN {among} USING (id) WHERE isfinite(doubt)"
    return Doubts(sql.keep(backend.index.db, "doubts", query), kept)


def _as_table(index: Index, given: object, among: str, features: models.Features) -> object:
    def rows() -> pd.DataFrame:
        index.require_columns(models.wanted_by(given, features))
        output = Output(index, [UNLABELLED], Seal([UNLABELLED]), among=among)
        return from_arrow(output.read(), "pandas")  # type: ignore[no-any-return]

    needs: Needs = "probabilities" if hasattr(given, "predict_proba") else "decisions"
    ids, several = index.settings.id or (ROW_ID,), index.settings.task == MULTILABEL
    return models.as_table(given, rows, models.Asked(ids, features, needs, several))


def _from_the_threshold(db: sql.Connection, rows: str, name: str, is_named: bool) -> str:
    """Each of the `numbers` is for or against one class: a probability, or a decision function."""
    rows = sql.keep(db, "numbers", f"FROM {rows}")
    every = f"(SELECT unnest(numbers) AS n FROM {rows})"
    query = f"SELECT min(n), max(n), bool_and(n = floor(n)) FROM {every}"
    least, most, are_whole = sql.one_row(db, query)
    if least is None or (are_whole and not is_named):
        raise _too_sure(name)
    middle = 0.5 if least >= 0 and most <= 1 else 0
    nearest = f"list_min(list_transform(numbers, lambda n: abs(n - {middle})))"
    return f"(SELECT * EXCLUDE (numbers), -{nearest} AS doubt FROM {rows})"


def _too_sure(name: str) -> InputError:
    return InputError(
        f"The predictions of {name} do not say how sure they are.",
        f"Give {PROBABILITY}<class> for each class, or a column confidence or uncertainty. "
        "Without predictions, the rows are picked at random.",
    )
