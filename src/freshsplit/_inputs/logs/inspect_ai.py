"""An Inspect log, as `.eval` or as JSON."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from freshsplit._inputs.logs.sample import Log, LoggedSample
from freshsplit._model import extras
from freshsplit._model.nested import texts_in
from freshsplit._model.warnings import warn
from freshsplit._model.words import listed
from freshsplit.errors import InputError

_BULK = {"events", "messages", "store", "attachments"}


def is_log(path: Path, start: bytes) -> bool:
    is_json = re.match(rb'\s*\{\s*"version":\s*\d+,\s*"status":\s*"\w+",\s*"eval"', start)
    return path.suffix.lower() == ".eval" or bool(is_json)


def read(path: Path) -> Log:
    extras.require("inspect", "Reading an Inspect log")
    from inspect_ai.log import read_eval_log

    try:
        if path.suffix.lower() == ".eval":
            log = read_eval_log(path.absolute(), format="eval", exclude_fields=_BULK)
        else:
            log = read_eval_log(path.absolute(), format="json")
    except Exception as error:  # of its zip, zstd, JSON or schema libraries
        raise InputError(
            f"{path.name} is not a whole Inspect log.", "Check that it arrived whole."
        ) from error
    if log.status != "success":
        raise InputError(
            f"The run in {path.name} did not finish: its status is {log.status}.",
            "Finish it with `inspect eval-retry`, and score the new log.",
        )
    if others := [each for each in log.eval.config.epochs_reducer or () if each != "mean"]:
        warn(f"In {path.name}, epochs are reduced by {listed(others)}. Here they are averaged.")
    return Log(path.name, list(map(_sample, log.samples or ())))


def _sample(sample: Any) -> LoggedSample:
    asked = [sample.input] if isinstance(sample.input, str) else [m.text for m in sample.input]
    texts = [*asked, *texts_in([sample.choices, sample.metadata])]
    scores = ((name, score.value) for name, score in (sample.scores or {}).items())
    return LoggedSample(sample.id, sample.metadata or {}, texts, dict(_numbers(scores)))


def _numbers(values: Any) -> Iterator[tuple[str, Any]]:
    """Inspect takes a value that it does not know for 0. Here it stays, and is refused."""
    from inspect_ai.scorer import CORRECT, INCORRECT, NOANSWER, PARTIAL, value_to_float

    for name, value in values:
        if isinstance(value, dict):
            yield from _numbers((f"{name}.{key}", inner) for key, inner in value.items())
        else:
            is_letter = value in (CORRECT, INCORRECT, NOANSWER, PARTIAL)
            yield name, value_to_float()(value) if is_letter else value
