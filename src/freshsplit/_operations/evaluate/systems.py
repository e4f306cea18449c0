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
from freshsplit._model.scoring import PREDICTION
from freshsplit._operations.evaluate.calls import Calls

Row = dict[str, Any]
Grader = Callable[..., object]


class Sample(NamedTuple):
    id: str
    key: str
    """Equal where its output would be."""
    output: Callable[[], Any]


def of_system(
    calls: Calls,
    system: Callable[..., Any],
    rows: Mapping[str, Row],
    features: Features,
    times: int,
) -> list[Sample]:
    """So many for each row. None is asked for yet."""
    code = functions.digest(system)

    def sample(id: str, turn: int) -> Sample:
        key = calls.key(code, id, turn, given := _features(rows[id], features))
        return Sample(id, key, lambda: calls.once(key, lambda: calls.call(system, deepcopy(given))))

    return [sample(id, turn) for id in rows for turn in range(max(times, 1))]


def of_answers(calls: Calls, ids: Sequence[str], answers: Sequence[Any]) -> list[Sample]:
    seen: Counter[str] = Counter()

    def sample(id: str, answer: Any) -> Sample:
        seen[key := calls.key(id, answer)] += 1
        return Sample(id, calls.key(key, seen[key]), lambda: answer)

    return list(map(sample, ids, answers))


def answers(calls: Calls, samples: Sequence[Sample]) -> list[str | None]:
    return calls.on_each(lambda at: _text(samples[at].output()), [each.id for each in samples])


def grades(
    calls: Calls, samples: Sequence[Sample], grader: Grader, rows: Mapping[str, Row]
) -> list[float]:
    """`rows` have their labels."""
    code = functions.digest(grader)

    def grade(at: int) -> Any:
        id, key, output = samples[at]
        key = calls.key(code, key, row := rows[id])
        return calls.once(key, lambda: _number(calls.call(grader, deepcopy(row), output())))

    return calls.on_each(grade, [each.id for each in samples])


def as_table(
    calls: Calls, system: Any, rows: pa.Table, asked: Asked, times: int, dry_run: bool
) -> pa.Table:
    """Its answers with the ids of their rows, to send to a server."""
    ids = (json.dumps([*each.values()], default=str) for each in rows.select(asked.ids).to_pylist())
    by_id = dict(zip(ids, rows.to_pylist(), strict=True))
    samples = of_system(calls, system, by_id, asked.features, times)
    texts = ["?"] * len(samples) if dry_run else answers(calls, samples)
    lines = np.repeat(np.arange(len(rows)), max(times, 1))
    return (
        rows.select(asked.ids).take(lines).append_column(PREDICTION, pa.array(texts, pa.string()))
    )


def _features(row: Row, features: Features) -> Any:
    if features is None:
        return row
    check_features(features, row)
    return row[features] if isinstance(features, str) else {name: row[name] for name in features}


def _text(output: Any) -> str | None:
    """The text of some object would be graded as a wrong answer."""
    if output is None or isinstance(output, str):
        return output
    return json.dumps(output.tolist() if hasattr(output, "tolist") else output, ensure_ascii=False)


def _number(grade: Any) -> float:
    if isinstance(grade, str) or not hasattr(grade, "__float__") or not math.isfinite(grade):
        raise TypeError(f"The grader returned a {type(grade).__name__} that is no finite number.")
    return float(grade)
