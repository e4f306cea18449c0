"""Any table's columns as numbers, for a quick model or a measure of likeness."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

_MOST_CATEGORIES, _WORD_SLOTS = 50, 2**14
_NUMERIC_PART, _WORDS_IN_TEXT = 0.5, 3


class Features(NamedTuple):
    rows: pd.DataFrame
    transformer: Any
    """Not yet fitted."""
    has_text: bool

    def matrix(self) -> Any:
        return self.transformer.fit_transform(self.rows)


def features_of(rows: pd.DataFrame) -> Features:
    tidy = pd.DataFrame({name: _tidy(rows[name]) for name in rows})
    numbers = list(tidy.select_dtypes("number"))
    texts = [name for name in tidy if name not in numbers and _is_text(tidy[name])]
    categories = [name for name in tidy if name not in numbers + texts]
    filled = SimpleImputer(strategy="median", add_indicator=True, keep_empty_features=True)
    flags = OneHotEncoder(handle_unknown="ignore", max_categories=_MOST_CATEGORIES)
    words = HashingVectorizer(n_features=_WORD_SLOTS, alternate_sign=False, norm=None)
    prepare = make_column_transformer(
        (make_pipeline(filled, StandardScaler()), numbers),
        (flags, categories),
        *((make_pipeline(words, TfidfTransformer(sublinear_tf=True)), name) for name in texts),
    )
    return Features(tidy, prepare, bool(texts))


def _tidy(column: "pd.Series[str]") -> "pd.Series[float] | pd.Series[str]":
    """Numbers, in which a word such as NA is a gap; or else text."""
    if pd.api.types.is_datetime64_any_dtype(column):
        return (column - column.min()) / pd.Timedelta(days=1)  # type: ignore[operator, no-any-return]
    text = column.astype(object).map(str, na_action="ignore").fillna("").str.strip().str.lower()
    numbers = pd.to_numeric(text, errors="coerce").astype(float)
    is_number = np.isfinite(numbers)
    return (
        numbers.where(is_number) if is_number.sum() >= _NUMERIC_PART * (text != "").sum() else text
    )


def _is_text(column: "pd.Series[str]") -> bool:
    filled = column[column != ""]
    is_varied = filled.nunique() > min(_MOST_CATEGORIES, len(filled) / 2)
    return is_varied and filled.str.count(r"\S+").mean() >= _WORDS_IN_TEXT
