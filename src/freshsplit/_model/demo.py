"""What the demo found."""

from dataclasses import dataclass

from freshsplit._model.results import Change, Diff, Why


@dataclass(frozen=True)
class Outcome:
    """How the last test set treats what came before it."""

    test_rows: int
    trained_on: int
    """Test rows that were in an earlier training set."""
    test_error: float
    """Of the model trained one batch ago."""
    true_error: float


@dataclass(frozen=True)
class Demo:
    changes: list[Change]
    overall: Diff
    example: Why
    resplit: Outcome
    freshsplit: Outcome
