"""The share of answers that say what a reference says, and no more."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal

from freshsplit._model.nested import canonical, parsed
from freshsplit._model.words import fold
from freshsplit._scoring.grades import mean_grade
from freshsplit._scoring.metric import Metric

_QUOTES = "\"'`*\u201c\u201d\u2018\u2019 "
_STOPS = ".!?\u3002"
_ARTICLE = re.compile(r"^(an?|the) (?=[^\W\d_]{3})(?!and\b)")
"""Not the A of "a + b" or "A and C"."""
_NUMBER = re.compile(r"-?(0|[1-9]\d{0,2}(,\d{3})+|[1-9]\d*)(\.\d+)?|-?\.\d+")


def metric(positive: str | None) -> Metric:
    return mean_grade("exact_match", grade)


def grade(answer: str, references: Sequence[str]) -> float:
    """
    >>> [grade(answer, ["Eiffel Tower", "1000"]) for answer in ("the eiffel tower.", "1,000.0")]
    [1.0, 1.0]
    >>> [grade(*pair) for pair in [("", ["A"]), ("-5", ["5"]), ("3.14", ["314"]), ("C", ["C++"])]]
    [0.0, 0.0, 0.0, 0.0]
    """
    return float(bool(answer.strip()) and _form(answer) in map(_form, references))


def _form(text: str) -> object:
    if (value := parsed(text)) is not None:
        with suppress(ValueError, RecursionError):
            return canonical(value)
    text = fold(unicodedata.normalize("NFKC", text))
    bare = _ARTICLE.sub("", text.lstrip(_QUOTES).rstrip(_QUOTES + _STOPS)) or text
    return Decimal(bare.replace(",", "")) if _NUMBER.fullmatch(bare) else bare
