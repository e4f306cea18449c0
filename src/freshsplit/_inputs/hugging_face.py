"""Hugging Face datasets, to and from Arrow, and the features that Arrow's types cannot tell."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable, Iterator, Mapping
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Any

from freshsplit._model.commit import DatasetFeatures
from freshsplit._model.extras import require
from freshsplit._model.warnings import warn
from freshsplit._model.words import fold, quoted
from freshsplit.errors import InputError

if TYPE_CHECKING:
    import pyarrow as pa

DATASETS = "datasets"
_KEY = "huggingface"
"""Where an Arrow schema or a Parquet file has the features."""
NO_LABEL = "-1"


def is_dataset(data: object) -> bool:
    library = sys.modules.get(DATASETS)
    return isinstance(data, getattr(library, "Dataset", ()))


def saved_splits(folder: Path) -> dict[str, Path]:
    """Empty unless `DatasetDict.save_to_disk` wrote the folder."""
    return {name: folder / name for name in _saved(folder / "dataset_dict.json", "splits")}


def saved_shards(folder: Path) -> list[Path]:
    """Empty unless `Dataset.save_to_disk` wrote the folder, which may hold cached files too."""
    return [folder / each["filename"] for each in _saved(folder / "state.json", "_data_files")]


def _saved(path: Path, key: str) -> Any:
    try:
        return json.loads(path.read_bytes())[key]
    except (OSError, ValueError, LookupError, TypeError):
        return []


def to_arrow(dataset: Any) -> pa.Table:
    import pyarrow.compute as pc

    table, features = dataset.with_format("arrow")[:], dataset.features.to_dict()
    for at, name in enumerate(table.column_names):
        if class_names(features[name]):
            cells = pc.if_else(pc.equal(table[at], int(NO_LABEL)), None, table[at])
            table = table.set_column(at, name, cells)
    return table.replace_schema_metadata(metadata(features))


def metadata(features: DatasetFeatures) -> dict[str, str]:
    return {_KEY: json.dumps({"info": {"features": features}})} if features else {}


def features_of(content: Any) -> DatasetFeatures:
    """Such as class names and pictures, in an Arrow table or a Parquet file."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        schema = pq.read_schema(content) if isinstance(content, Path) else content.schema
        described = json.loads(schema.metadata[_KEY.encode()])["info"]["features"]
        kept = {name: described[name] for name in schema.names if name in described}
        return {name: each for name, each in kept.items() if each.get("_type") != "Value"}
    except (pa.ArrowException, OSError, AttributeError, LookupError, TypeError, ValueError):
        return {}  # most have none, and the engine says what is wrong with a file


def merged(batches: Iterable[DatasetFeatures]) -> DatasetFeatures:
    """By folded name. Classes are stored as numbers, so a number must always mean one name."""
    found: dict[str, Any] = {}
    for features in batches:
        for name, feature in features.items():
            old, new = dict(_classes(found.get(fold(name)))), dict(_classes(feature))
            for key in (key for key in old if new.get(key, old[key]) != old[key]):
                raise InputError(
                    f"In {quoted(name)}, {key[-1]} stands for {quoted(new[key])}, but elsewhere "
                    f"for {quoted(old[key])}.",
                    "Number the classes alike, for instance with align_labels_with_mapping. "
                    "New classes go last.",
                )
            if len(new) >= len(old):
                found[fold(name)] = feature
    return found


def of_columns(features: DatasetFeatures, names: Iterable[str]) -> DatasetFeatures:
    """Some `merged` features, by their columns' own names."""
    return {name: features[fold(name)] for name in names if fold(name) in features}


def class_names(feature: Any) -> list[str]:
    """Empty unless it is a `ClassLabel`."""
    return list(map(str, feature.get("names", ()))) if feature.get("_type") == "ClassLabel" else []


def is_coded(name: str | None, features: DatasetFeatures) -> bool:
    """Whether a column is a `ClassLabel` in some `merged` features."""
    return bool(class_names(features.get(fold(name or ""), {})))


def from_arrow(table: pa.Table, features: DatasetFeatures) -> Any:
    require(DATASETS, 'frame="datasets"')
    import datasets
    import pyarrow as pa

    dataset = datasets.Dataset(table)
    for name, feature in of_columns(features, table.column_names).items():
        try:
            dataset = dataset.cast_column(name, datasets.Features.from_dict({name: feature})[name])
        except (ValueError, TypeError, pa.ArrowException) as error:
            warn(f"Column {quoted(name)} no longer fits the feature that it came with: {error}")
    return dataset


def by_split(tables: Mapping[str, pa.Table], features: DatasetFeatures) -> Any:
    parts = {name: from_arrow(table, features) for name, table in tables.items()}
    return sys.modules[DATASETS].DatasetDict(parts)


def _classes(feature: Any, *path: object) -> Iterator[tuple[tuple[object, ...], str]]:
    """The name of each class at any depth, by its path and number."""
    if isinstance(feature, dict):
        yield from zip(((*path, number) for number in count()), class_names(feature), strict=False)
        for key, inner in feature.items():
            yield from _classes(inner, *path, key)
