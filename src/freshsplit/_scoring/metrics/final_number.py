"""The share of answers that end on the same number as a reference."""

import re
from collections.abc import Sequence
from decimal import Decimal

from freshsplit._scoring.grades import mean_grade
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.metrics import exact_match

_DIGITS = r"(?:\d{1,3}(?:,\d{3}(?!\d))+|\d+)(?:\.\d+)?|(?<![\w.])\.\d+"
# After a word, a number or a bracket, a dash is no sign.
_NUMBER = re.compile(
    rf"((?<![\w)%])-)?[$\u20ac\u00a3]?({_DIGITS})(e[-+]?\d{{1,3}}\b)?(?:/([1-9]\d*))?",
    re.IGNORECASE,
)
_MARKED = re.compile(
    r"####[ \t]*([-$\d.,/]*\d)\.?[ \t\r]*$|\\boxed\{([^{}]*\d[^{}]*)\}", re.MULTILINE
)
_FRACTION = re.compile(r"\\[dt]?frac\{(\d+)\}\{(\d+)\}")
_LONGEST = 1000


def metric(positive: str | None) -> Metric:
    return mean_grade("final_number", grade)


def grade(answer: str, references: Sequence[str]) -> float:
    """A reference without a number has to be matched whole."""
    numbers = {reference: final_number(reference) for reference in references}
    if (given := final_number(answer)) is not None and given in numbers.values():
        return 1.0
    return exact_match.grade(answer, [each for each in references if numbers[each] is None])


def final_number(text: str) -> Decimal | None:
    r"""The one that is marked as the answer, or else the last.

    >>> texts = "2 + 3 = $1,250.50.", "9-4", "is -3/4", "#### 7\nQ: 8?", r"\boxed{12} in 3 ways"
    >>> [float(final_number(text)) for text in texts]
    [1250.5, 4.0, -0.75, 7.0, 12.0]
    """
    text = text.replace("\u2212", "-").replace("{,}", ",").replace(",\\!", ",").replace("\\$", "$")
    text = _FRACTION.sub(r"\1/\2", text)
    if marked := _MARKED.findall(text):
        # A model that is not stopped goes on to further questions; one that boxes may think again.
        text = next((line for line, _ in marked if line), marked[-1][1])
    if not (found := _NUMBER.findall(text)) or sum(map(len, found[-1])) > _LONGEST:
        return None
    sign, digits, exponent, divisor = found[-1]
    number = Decimal(sign + digits.replace(",", "") + exponent)
    return number / Decimal(divisor) if divisor else number
