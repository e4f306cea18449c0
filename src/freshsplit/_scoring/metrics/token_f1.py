"""The F1 of an answer's words against a reference's, as in SQuAD (Rajpurkar et al., 2016)."""

import re
import string
from collections import Counter
from collections.abc import Sequence

from freshsplit._scoring.grades import mean_grade
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.metrics import exact_match

_NO_PUNCTUATION = str.maketrans("", "", string.punctuation)


def metric(positive: str | None) -> Metric:
    return mean_grade("token_f1", grade)


def grade(answer: str, references: Sequence[str]) -> float:
    """
    >>> grade("A red car.", ["the car", "a van"]) == 2 / 3, grade("A", ["a"]), grade("", ["a"])
    (True, 1.0, 0.0)
    """
    if not (given := _tokens(answer)):
        return exact_match.grade(answer, references)
    pairs = ((given & each, given + each) for each in map(_tokens, references))
    return max(2 * shared.total() / both.total() for shared, both in pairs)


def _tokens(text: str) -> Counter[str]:
    return Counter(re.sub(r"\b(a|an|the)\b", " ", text.lower().translate(_NO_PUNCTUATION)).split())
