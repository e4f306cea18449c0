"""A quick model that suits a table's columns: linear where there is text, and else a forest."""

import pandas as pd
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression, Ridge

from freshsplit._scoring.features import features_of
from freshsplit._studies.learner import Learner

_TREES = 30


def default_model(rows: pd.DataFrame, is_regression: bool) -> tuple[Learner, pd.DataFrame]:
    """The learner, and the rows in the form that it takes."""
    tidy, prepare, has_text = features_of(rows)
    if not has_text:
        forest = (RandomForestRegressor if is_regression else RandomForestClassifier)(_TREES)
        learner = Learner(
            "a random forest", forest, {"min_samples_leaf": [1, 5]}, is_regression, prepare
        )
    elif is_regression:
        learner = Learner("ridge regression", Ridge(), {"alpha": [1, 0.1, 10]}, True, prepare)
    else:
        learner = Learner(
            "logistic regression", LogisticRegression(), {"C": [3, 30]}, False, prepare
        )
    return learner, tidy
