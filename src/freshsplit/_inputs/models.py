"""Ask a model for its predictions, in the columns that a predictions file has."""

from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from freshsplit._model.scoring import POSITION, PREDICTION, PROBABILITY, Needs
from freshsplit._model.words import counted, listed, quoted, suggestion
from freshsplit.errors import InputError, UsageError

Features = str | Sequence[str] | None


class Asked(NamedTuple):
    ids: Sequence[str]
    features: Features
    needs: Needs
    several: bool
    """Whether a row can have several labels."""


def is_model(given: object) -> bool:
    return not isinstance(given, pd.DataFrame | pd.Series) and (
        callable(given) or hasattr(given, "predict")
    )


def refitted_on(given: object) -> list[str]:
    """The splits that a search with a ledger's `cv` has seen."""
    cv = getattr(given, "cv", None) if is_model(given) else None
    return list(getattr(cv, "splits", ()))


def as_table(given: object, unlabelled: Callable[[], pd.DataFrame], asked: Asked) -> object:
    """A file or frame of predictions with their ids, whatever was given."""
    if is_model(given):
        return _predict(given, unlabelled(), asked)
    if asked.features is not None:
        raise UsageError("features is for a model.", "Leave it out for ready predictions.")
    if isinstance(given, pd.Series) and None not in given.index.names:
        return given.rename(PREDICTION).to_frame()
    if isinstance(given, pd.Series | np.ndarray | list | tuple | dict):
        raise UsageError(
            f"Predictions of type {type(given).__name__} have no ids to match them by.",
            f"Give a file or frame with {listed(asked.ids)} and {PREDICTION}, or the model itself.",
        )
    return given


def wanted_by(model: object, features: Features) -> list[str] | None:
    """The columns that it takes, where that is known."""
    wanted = getattr(model, "feature_names_in_", None) if features is None else features
    return None if wanted is None else [wanted] if isinstance(wanted, str) else list(wanted)


def check_features(features: str | Sequence[str], columns: Collection[str]) -> None:
    for name in [features] if isinstance(features, str) else features:
        if name not in columns:
            raise UsageError(
                f"The model takes {quoted(str(name))}, which is the label, spells it out, "
                "or is no column at all.",
                suggestion(str(name), columns, "columns"),
            )


def _predict(model: Any, rows: pd.DataFrame, asked: Asked) -> pd.DataFrame:
    """`rows` have no label."""
    given = _features(model, rows, asked.ids, asked.features)
    scores = None if asked.needs == "labels" else _scores(model, given, asked)
    if scores is None:
        found = _as_frame(getattr(model, "predict", model)(given), asked)
    elif hasattr(model, "classes_") and not asked.several:
        found = _by_class(scores, model.classes_)
    else:
        found = _by_position(scores)
    if len(found) != len(rows):
        raise InputError(
            f"The model gave {counted(len(found), 'prediction')} for {counted(len(rows))}.",
            'Say what it takes with features: a list of columns, or one, such as features="text".',
        )
    found = found.reset_index(drop=True)
    return found.assign(**{name: rows[name] for name in asked.ids if name not in found})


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
    check_features(wanted, rows.columns)
    if isinstance(wanted, str):
        return rows[wanted]
    return rows[list(wanted)] if width is None else rows[list(wanted)].to_numpy()


def _scores(model: Any, given: Any, asked: Asked) -> NDArray[Any] | None:
    """A row of numbers for each row, from the method that scikit-learn's scorer would call."""
    if asked.needs == "probabilities" or not hasattr(model, "decision_function"):
        return _chances(model, given, asked)
    decisions = np.asarray(model.decision_function(given))
    decisions = decisions.reshape(len(decisions), -1)
    chances = None if asked.needs == "decisions" else _chances(model, given, asked)
    if chances is None:
        return decisions
    if decisions.shape[1] > 1 and not asked.several:
        return chances
    # Probabilities near 0 and 1 round to ties, which the decision function does not have.
    from scipy.stats import rankdata

    ranks = (rankdata(each, axis=0) for each in (decisions, chances[:, -decisions.shape[1] :]))
    return chances if np.array_equal(*ranks) else decisions


def _chances(model: Any, given: Any, asked: Asked) -> NDArray[Any] | None:
    chances = model.predict_proba(given) if hasattr(model, "predict_proba") else None
    if isinstance(chances, list) and asked.several:  # for each label, by the values that it had
        had = getattr(model, "classes_", [(0, 1)] * len(chances))
        pairs = zip(chances, had, strict=True)
        chances = np.column_stack([p[:, np.equal(values, 1)].sum(axis=1) for p, values in pairs])
    return None if chances is None else np.asarray(chances).reshape(len(chances), -1)


def _by_class(scores: NDArray[Any], classes: Sequence[Any]) -> pd.DataFrame:
    """One column for two classes is that of the second."""
    classes = classes[1:] if (scores.shape[1], len(classes)) == (1, 2) else classes
    if scores.shape[1] != len(classes):
        raise InputError(
            f"The model gave {scores.shape[1]} numbers a row for {len(classes)} classes.",
            'It needs one for each class; in an SVC, that is decision_function_shape="ovr".',
        )
    return pd.DataFrame(scores, columns=[f"{PROBABILITY}{name}" for name in classes])


def _by_position(scores: NDArray[Any]) -> pd.DataFrame:
    if scores.shape[1] == 1:
        return pd.DataFrame({PREDICTION: scores[:, 0]})
    return pd.DataFrame(scores).add_prefix(f"{PROBABILITY}{POSITION}")


def _as_frame(output: Any, asked: Asked) -> pd.DataFrame:
    if isinstance(output, pd.DataFrame):
        return output
    output = output.toarray() if hasattr(output, "toarray") else output
    if isinstance(output, np.ndarray) and output.ndim == 2 and output.shape[1] > 1:
        are_flags = np.isin(output, (0, 1)).all()
        if are_flags and asked.needs != "labels":
            raise InputError(
                "The metric needs probabilities, and the model gives only 0 and 1.",
                "It needs predict_proba, or decision_function for a metric of ranks.",
            )
        if are_flags or output.dtype.kind == "f":
            return _by_position(output.astype(float) if are_flags else output)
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
