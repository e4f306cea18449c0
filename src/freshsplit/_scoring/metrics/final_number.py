"""The share of answers that end on the same number as a reference."""

import re
from collections.abc import Sequence
from decimal import Decimal

from freshsplit._scoring.grades import mean_grade
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.metrics import exact_match

_DIGITS = r"(?:\d{1,3}(?:,\d{3}(?!\d))+|\d+)(?:\.\d+)?|(?<![\w.])\.\d+"
# After a word, a number or a bracket, a dash is no sign.
_NUMBER = re.compile(rf"((?<![\w)%])-)?[$€£]?({_DIGITS})([eE][-+]?\d{{1,3}}\b)?(?:/([1-9]\d*))?")
_LINE = re.compile(r"####[ \t*]*+([-$\d.,/]++)[ \t\r*]*+$", re.MULTILINE)
_BOX, _LONGEST = "\\boxed{", 1000
_LATEX = {
    r"\\[dt]?frac\{(\d+)\}\{(\d+)\}": r"\1/\2",
    r"\\[dt]frac": r"\\frac",
    r"\{,\}": ",",
    r"\\[,!]|\\left|\\right|\\(?=[$%])|\^\{?\\circ\}?": "",
    "\u2212": "-",
}
_AROUND_NUMBER = re.compile(r"^[a-z] ?= ?|(?<=\d)\s?\\(?:text|mbox)\{[a-z .]*\}$|%$", re.IGNORECASE)


def metric(positive: str | None) -> Metric:
    return mean_grade("final_number", grade)


def grade(answer: str, references: Sequence[str]) -> float:
    """A reference without a number has to be matched whole."""
    finals = {reference: final_number(reference) for reference in references}
    if (given := final_number(answer)) is not None and given in finals.values():
        return 1.0
    said = given if isinstance(given, str) else answer
    return exact_match.grade(said, [each for each in references if finals[each] is None])


def grade_as_written(answer: str, references: Sequence[str]) -> float:
    """By the final number where the references mark one, and else by exact match."""
    is_worked = any(_LINE.search(each) or _BOX in each for each in references)
    return (grade if is_worked else exact_match.grade)(answer, references)


def final_number(text: str) -> Decimal | str | None:
    r"""The one that is marked as the answer, or else the last. A formula stays a text.

    >>> texts = "2 + 3 = $1,250.50.", "9-4", "is -3/4", "#### 7\nQ: 8?", r"\boxed{12} in 3 ways"
    >>> [float(final_number(text)) for text in texts], final_number(r"\boxed{10^{3}}")
    ([1250.5, 4.0, -0.75, 7.0, 12.0], '10^{3}')
    """
    for written, plain in _LATEX.items():
        text = re.sub(written, plain, text)
    # A model that is not stopped goes on to further questions; one that boxes may think again.
    if line := _LINE.search(text):
        text = line[1]
    elif (formula := _last_box(text) or _bare_formula(text)) is not None:
        text = re.sub(
            r"\\\w*(?:text|bf|rm)\w*\{([^{}]*)\}|\s", r"\1", _AROUND_NUMBER.sub("", formula)
        )
        if not _NUMBER.fullmatch(text):
            return text
    if not (found := _NUMBER.findall(text)) or sum(map(len, found[-1])) > _LONGEST:
        return None
    sign, digits, exponent, divisor = found[-1]
    number = Decimal(sign + digits.replace(",", "") + exponent)
    return number / Decimal(divisor) if divisor else number


def _last_box(text: str) -> str | None:
    inside, depth = text.rpartition(_BOX)[2][:_LONGEST] if _BOX in text else "", 1
    for at, mark in enumerate(inside):
        if not (depth := depth + (mark == "{") - (mark == "}")):
            return inside[:at].strip()
    return None


def _bare_formula(text: str) -> str | None:
    """As the answer column of MATH has it."""
    is_formula = len(text) < _LONGEST and re.search(r"\\[a-z]|\^", text)
    return (
        text.strip(" $") if is_formula and not re.search(r"(?<![\\\w])[A-Za-z]{2}", text) else None
    )
