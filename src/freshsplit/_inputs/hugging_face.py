"""Hugging Face datasets, to and from Arrow, and the features that Arrow's types cannot tell."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from freshsplit._model.commit import Features
from freshsplit._model.extras import require
from freshsplit._model.words import fold, quoted, quoted_list, warn
from freshsplit.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

DATASETS = "datasets"
_NO_LABEL = -1


def is_dataset(data: object) -> bool:
    library = sys.modules.get(DATASETS)
    return isinstance(data, getattr(library, "Dataset", ()))


def to_arrow(dataset: Any) -> pa.Table:
    import pyarrow.compute as pc

    table = dataset.with_format("arrow")[:]
    for at, name in enumerate(table.column_names):
        if hasattr(dataset.features[name], "int2str"):
            cells = pc.if_else(pc.equal(table[at], _NO_LABEL), None, table[at])
            table = table.set_column(at, name, cells)
    return table


def features_of(data: Any) -> Features:
    """Such as class names and pictures."""
    described = data.features.to_dict() if is_dataset(data) else {}
    return {name: each for name, each in described.items() if each.get("_type") != "Value"}


def merged(batches: Iterable[Features]) -> Features:
    """By folded name. Classes are stored as numbers, so a number must always mean one name."""
    found: dict[str, Any] = {}
    for features in batches:
        for name, feature in features.items():
            old, new = _classes(found.get(fold(name), {})), _classes(feature)
            if any(one != other for one, other in zip(old, new, strict=False)):
                raise InputError(
                    f"The numbers in {quoted(name)} stand for {quoted_list(new)}, but in earlier "
                    f"rows for {quoted_list(old)}.",
                    "Number the classes alike, for instance with align_labels_with_mapping. "
                    "New classes go last.",
                )
            if len(new) >= len(old):
                found[fold(name)] = feature
    return found


def from_arrow(table: pa.Table, features: Features) -> Any:
    require(DATASETS, 'frame="datasets"')
    import datasets
    import pyarrow as pa

    dataset = datasets.Dataset(table)
    kept = {name: features[fold(name)] for name in table.column_names if fold(name) in features}
    for name, feature in datasets.Features.from_dict(kept).items():
        try:
            dataset = dataset.cast_column(name, feature)
        except (ValueError, TypeError, pa.ArrowException) as error:
            warn(f"Column {quoted(name)} no longer fits the feature that it came with: {error}")
    return dataset


def by_split(tables: Mapping[str, pa.Table], features: Features) -> Any:
    parts = {name: from_arrow(table, features) for name, table in tables.items()}
    return sys.modules[DATASETS].DatasetDict(parts)


def _classes(feature: Any) -> list[str]:
    """Those of a `ClassLabel`, or of a list of them."""
    if feature.get("_type") == "ClassLabel":
        return list(feature["names"])
    return _classes(feature["feature"]) if "_type" in feature and "feature" in feature else []
