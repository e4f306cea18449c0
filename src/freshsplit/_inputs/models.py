"""Ask a model for its predictions, in the columns that a predictions file has."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from freshsplit._model.words import counted, listed, quoted, suggestion
from freshsplit.errors import InputError, UsageError

PREDICTION, PROBABILITY = "prediction", "probability_"

Features = str | Sequence[str] | None


def is_model(given: object) -> bool:
    return not isinstance(given, pd.DataFrame | pd.Series) and (
        callable(given) or hasattr(given, "predict")
    )


def refitted_on(given: object) -> list[str]:
    """The splits that a search with a ledger's `cv` has seen."""
    cv = getattr(given, "cv", None) if is_model(given) else None
    return list(getattr(cv, "splits", ()))


def as_table(
    given: object,
    unlabelled: Callable[[], pd.DataFrame],
    ids: Sequence[str],
    features: Features,
    probabilities: bool,
) -> object:
    """A file or frame of predictions with their ids, whatever was given."""
    if is_model(given):
        return _predict(given, unlabelled(), ids, features, probabilities)
    if features is not None:
        raise UsageError("features is for a model.", "Leave it out for ready predictions.")
    if isinstance(given, pd.Series) and None not in given.index.names:
        return given.rename(PREDICTION).to_frame()
    if isinstance(given, pd.Series | np.ndarray | list | tuple | dict):
        raise UsageError(
            f"Predictions of type {type(given).__name__} have no ids to match them by.",
            f"Give a file or frame with {listed(ids)} and {PREDICTION}, or the model itself.",
        )
    return given


def _predict(
    model: Any, rows: pd.DataFrame, ids: Sequence[str], features: Features, probabilities: bool
) -> pd.DataFrame:
    """`rows` have no label."""
    given = _features(model, rows, ids, features)
    if probabilities and hasattr(model, "predict_proba") and hasattr(model, "classes_"):
        names = [f"{PROBABILITY}{name}" for name in model.classes_]
        found = pd.DataFrame(model.predict_proba(given), columns=names)
    else:
        found = _as_frame(getattr(model, "predict", model)(given))
    if len(found) != len(rows):
        raise InputError(
            f"The model gave {counted(len(found), 'prediction')} for {counted(len(rows))}.",
            'Say what it takes with features: a list of columns, or one, such as features="text".',
        )
    found = found.reset_index(drop=True)
    return found.assign(**{name: rows[name] for name in ids if name not in found})


def _features(model: Any, rows: pd.DataFrame, ids: Sequence[str], features: Features) -> Any:
    fitted_on = getattr(model, "feature_names_in_", None)
    wanted = fitted_on if features is None else features
    width = getattr(model, "n_features_in_", None) if fitted_on is None else None
    if wanted is None and width is None:
        return rows.copy()
    if wanted is None:
        wanted = [name for name in rows.columns if name not in ids]
        if len(wanted) != width:
            raise UsageError(
                f"The model was fitted on {counted(int(width or 0), 'column')} without names, and "
                f"the rows have {len(wanted)} beside their id and label.",
                "Name the columns, in order, with features.",
            )
    for name in [wanted] if isinstance(wanted, str) else wanted:
        if name not in rows:
            raise UsageError(
                f"The model takes {quoted(str(name))}, which is the label or no column at all.",
                suggestion(str(name), rows.columns, "columns"),
            )
    if isinstance(wanted, str):
        return rows[wanted]
    return rows[list(wanted)] if width is None else rows[list(wanted)].to_numpy()


def _as_frame(output: Any) -> pd.DataFrame:
    if isinstance(output, pd.DataFrame):
        return output
    if isinstance(output, np.ndarray) and output.ndim == 2 and output.shape[1] == 1:
        output = output[:, 0]
    if (
        not hasattr(output, "__iter__")
        or isinstance(output, str)
        or getattr(output, "ndim", 1) != 1
    ):
        raise InputError(
            "The model did not give one prediction for each row.",
            f"Return a list or array of them, or a frame with a column {PROBABILITY}<class> for "
            "each class.",
        )
    return pd.DataFrame({PREDICTION: output if isinstance(output, np.ndarray) else list(output)})
