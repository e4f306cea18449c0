"""A system's answers to rows without their labels, and a grader's marks for answers."""

import json
import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from freshsplit._inputs import functions
from freshsplit._inputs.models import Asked, Features, check_features
from freshsplit._model import chats
from freshsplit._model.nested import as_cell
from freshsplit._model.scoring import PREDICTION, grades_answers
from freshsplit._model.settings import OPEN_ENDED
from freshsplit._model.words import fold
from freshsplit._operations.evaluate.calls import Calls
from freshsplit._rules.references import holders

_ROWS_TRIED = 200

Row = dict[str, Any]
Grader = Callable[..., object]


class Pending(NamedTuple):
    """A sample of a row, whose output may have yet to be asked for."""

    id: str
    key: str
    """Equal where its output would be."""
    output: Callable[[], Any]


def is_system(given: object, task: str | None, metric: object, grader: object = None) -> bool:
    """Whether it answers one row at a time, as a function does whose answers are to be graded."""
    is_graded = (
        grader or task in (None, OPEN_ENDED) or grades_answers(fold(str(metric)).replace("-", "_"))
    )
    return bool(is_graded) and functions.takes_one_row(given)


def of_system(
    calls: Calls,
    system: Callable[..., Any],
    rows: Mapping[str, Row],
    features: Features,
    times: int,
) -> list[Pending]:
    """So many for each row. None is asked for yet."""
    code = calls.identify(system)

    def sample(id: str, turn: int) -> Pending:
        key = calls.key(code, id, turn, given := _features(rows[id], features))
        return Pending(
            id, key, lambda: calls.once(key, lambda: functions.call(system, deepcopy(given)))
        )

    return [sample(id, turn) for id in rows for turn in range(max(times, 1))]


def of_answers(calls: Calls, ids: Sequence[str], answers: Sequence[Any]) -> list[Pending]:
    seen: Counter[str] = Counter()

    def sample(id: str, answer: Any) -> Pending:
        seen[key := calls.key(id, answer)] += 1
        return Pending(id, calls.key(key, seen[key]), lambda: answer)

    return list(map(sample, ids, answers))


def answers(calls: Calls, samples: Sequence[Pending]) -> list[str | None]:
    return calls.on_each(lambda at: _text(samples[at].output()), [each.id for each in samples])


def grades(
    calls: Calls,
    samples: Sequence[Pending],
    grader: Grader,
    rows: Mapping[str, Row],
    is_sealed: bool,
) -> list[float]:
    """`rows` have their labels."""
    code = calls.identify(grader)

    def ask(row: Row, output: Any) -> float:
        try:
            grade = functions.call(grader, deepcopy(row), output)
        except Exception as error:
            if is_sealed:
                what = f"the grader raised {type(error).__name__}, which may quote a label"
                raise RuntimeError(what) from None
            raise
        return _number(grade)

    def grade(at: int) -> Any:
        id, key, output = samples[at]
        return calls.once(calls.key(code, key, rows[id]), lambda: ask(rows[id], output()))

    return calls.on_each(grade, [each.id for each in samples])


def as_table(
    calls: Calls, system: Any, rows: pa.Table, label: str, asked: Asked, times: int, dry_run: bool
) -> pa.Table:
    """Its answers with the ids of their rows, to send to a server."""
    ids = (json.dumps([*each.values()], default=str) for each in rows.select(asked.ids).to_pylist())
    by_id = dict(zip(ids, _without_label(rows.to_pylist(), label), strict=True))
    samples = of_system(calls, system, by_id, asked.features, times)
    texts = ["?"] * len(samples) if dry_run else answers(calls, samples)
    lines = np.repeat(np.arange(len(rows)), max(times, 1))
    return (
        rows.select(asked.ids).take(lines).append_column(PREDICTION, pa.array(texts, pa.string()))
    )


def _without_label(rows: list[Row], label: str) -> list[Row]:
    """A server keeps back from sealed rows whatever holds it. Open ones come whole."""
    texts = [{name: as_cell(cell) for name, cell in row.items()} for row in rows]
    found = holders(
        [row for row in texts if row.get(label)][:_ROWS_TRIED], label, is_reference=True
    )
    for row, its in zip(rows, texts, strict=True):
        for name in filter(its.get, found.cut if its.get(label) else ()):
            row[name] = json.loads(chats.without_reply(str(its[name]), found.cut[name]))
    return [{n: c for n, c in row.items() if n not in (label, *found.dropped)} for row in rows]


def _features(row: Row, features: Features) -> Any:
    if features is None:
        return row
    check_features(features, row)
    return row[features] if isinstance(features, str) else {name: row[name] for name in features}


def _text(output: Any) -> str | None:
    """The text of some object would be graded as a wrong answer."""
    if output is None or isinstance(output, str):
        return output and output.encode(errors="replace").decode()  # a cut may halve a character
    return json.dumps(output.tolist() if hasattr(output, "tolist") else output, ensure_ascii=False)


def _number(grade: Any) -> float:
    if isinstance(grade, str) or not hasattr(grade, "__float__") or not math.isfinite(grade):
        raise TypeError(
            f"a grade must be a finite number, True or False; got a {type(grade).__name__}"
        )
    return float(grade)
