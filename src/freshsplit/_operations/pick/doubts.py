"""How unsure a model is of each row."""

from collections.abc import Sequence
from typing import NamedTuple

from freshsplit._backends.protocol import Backend
from freshsplit._batch.fields import with_fields
from freshsplit._inputs import models
from freshsplit._inputs.frames import from_arrow
from freshsplit._inputs.sources import Hints, one_source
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
    index, settings = backend.index, backend.index.settings
    ids, several = settings.id or (ROW_ID,), settings.task == MULTILABEL
    needs: Needs = "probabilities" if hasattr(given, "predict_proba") else "decisions"
    rows = (
        Output(index, [UNLABELLED], Seal([UNLABELLED]), among=among)
        if models.is_model(given)
        else None
    )
    asked = models.Asked(ids, features, needs, several)
    table = models.as_table(given, lambda: from_arrow(rows and rows.read(), "pandas"), asked)
    source = one_source(table, reading, Hints(ids, ids))
    name = "the model" if rows else source.name
    loaded = with_fields(backend, backend.load(source), ids)
    names = [field.name for field in loaded.fields]
    position = {fold(each): at for at, each in enumerate(names)}
    if lacking := [each for each in ids if fold(each) not in position]:
        raise InputError(
            f"The predictions of {name} have no column {quoted_list(lacking)}.",
            f"Give {listed(ids)} beside them. They have {quoted_list(names)}.",
        )

    def number(at: int) -> str:
        field = loaded.fields[at]
        return (
            f"c{at}"
            if field.type in ("double", "float")
            else f"quantity({as_text(field.as_column(at))})"
        )

    columns = by_class(names, settings)
    kept = {at: each for at, each in columns.items() if fold(each) in map(fold, short)}
    numbers = [number(at) for at in columns]
    if own := next((each for each in _SIGNS if each in position), None):
        doubt, numbers = f"{_SIGNS[own]} * {number(position[own])}", []
    elif len(numbers) > 1 and not several:
        top = f"list_reverse_sort([{', '.join(numbers)}])"
        doubt = f"list_transform([{top}], lambda top: top[2] - top[1])[1]"
        numbers = []
    elif not numbers and settings.task == CLASSIFICATION and PREDICTION in position:
        numbers = [number(position[PREDICTION])]
    elif not numbers:
        raise _too_sure(name)
    cells = {
        "id": as_id([as_text(loaded.fields[at := position[fold(n)]].as_column(at)) for n in ids])
    }
    cells |= {"numbers": f"[{', '.join(numbers)}]"} if numbers else {"doubt": doubt}
    cells |= {f"p{turn}": number(at) for turn, at in enumerate(kept)}
    renamed = ", ".join(f"{field.key} AS c{at}" for at, field in enumerate(loaded.fields))
    found = backend.scan(
        [f"SELECT {sql.named(cells)} FROM (SELECT {renamed} FROM {s.table})" for s in loaded.spans]
    )
    if numbers:
        found = _from_the_threshold(index.db, found, name, is_named=bool(columns))
    query = f"FROM {found} SEMI JOIN {among} USING (id) WHERE isfinite(doubt)"
    return Doubts(sql.keep(index.db, "doubts", query), [*kept.values()])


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
