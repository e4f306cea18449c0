"""What `compare --require` asks of the second model."""

from typing import NamedTuple

from freshsplit._model.arguments import parse_choice
from freshsplit._model.scoring import parse_mark
from freshsplit.errors import UsageError

NO_WORSE = "no-worse"
REQUIREMENTS = ("better", NO_WORSE)


class Requirement(NamedTuple):
    kind: str | None = None
    margin: float | None = None


def parse_requirement(require: object, margin: object) -> Requirement:
    kind = None
    if require is not None:
        kind = parse_choice(str(require).replace("_", "-"), REQUIREMENTS, "--require")
    if (kind == NO_WORSE) != (margin is not None):
        raise UsageError(
            f"--require {NO_WORSE} and --margin go together.",
            "The margin is the loss that you would accept, such as 0.02 or 2%.",
        )
    amount = None if margin is None else parse_mark(margin, "--margin")
    if amount is not None and amount <= 0:
        raise UsageError(f"--margin is {margin}.", "Give a loss above 0, or --require better.")
    return Requirement(kind, amount)
