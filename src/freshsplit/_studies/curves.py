"""From the errors of every repetition to their means, spreads, bias and RMSE."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from freshsplit._model.plan import Floats
from freshsplit._model.studies import Curves

KINDS = ["train", "test", "true"]
TRAIN, TEST, TRUE = range(3)


def aligned(runs: Mapping[str, Sequence[Floats]]) -> dict[str, Floats]:
    """By repetition, step and kind of error. A run that ends early keeps its last errors."""
    steps = max(len(run) for found in runs.values() for run in found)
    return {
        name: np.array([np.pad(run, ((0, steps - len(run)), (0, 0)), "edge") for run in found])
        for name, found in runs.items()
    }


def summarise(errors: Floats) -> Curves:
    mean, spread = errors.mean(axis=0), errors.std(axis=0, ddof=min(len(errors) - 1, 1))
    missed = errors[..., TEST] - errors[..., TRUE]
    by_step = {
        **{f"{kind}_error": mean[:, at] for at, kind in enumerate(KINDS)},
        **{f"{kind}_spread": spread[:, at] for at, kind in enumerate(KINDS)},
        "bias": missed.mean(axis=0),
        "rmse": np.sqrt(np.square(missed).mean(axis=0)),
    }
    return Curves(
        **{name: list(map(_short, figures)) for name, figures in by_step.items()},
        mean_true_error=_short(mean[1:, TRUE].mean()),
        mean_bias=_short(missed[:, 1:].mean()),
        mean_rmse=_short(np.sqrt(np.square(missed[:, 1:]).mean())),
    )


def as_table(curves: Mapping[str, Curves]) -> pd.DataFrame:
    """A line for each workflow and step."""
    tables = {
        name: pd.DataFrame(
            {key: value for key, value in vars(found).items() if isinstance(value, list)}
        )
        for name, found in curves.items()
    }
    return pd.concat(tables, names=["workflow", "step"]).reset_index()


def _short(figure: float) -> float:
    return float(f"{figure:.5g}")
