"""Splits that someone else made: their names, and their order from low to high."""

from collections.abc import Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from freshsplit._inputs import hugging_face
from freshsplit._inputs.folders import names_in, parts_of
from freshsplit._inputs.formats import is_table, stem
from freshsplit._inputs.sources import (
    Hints,
    Source,
    annotations_in,
    one_source,
    paths_of,
    refuse_idle_flags,
    whole_path,
)
from freshsplit._model.plan import Ints
from freshsplit._model.reading import Reading
from freshsplit._model.splits import usual_level
from freshsplit._model.words import counted, fold, quoted, quoted_list
from freshsplit.errors import InputError, UsageError

_BY_COUNT = {2: ("train", "test"), 3: ("train", "validation", "test")}


class Given(NamedTuple):
    names: Sequence[str]
    sources: list[Source]
    paths: list[str] | None
    tables: Sequence[str] = ()
    """The paths of those that describe the files."""


def named_sources(
    splits: Sequence[Any],
    reading: Reading,
    hints: Hints,
    is_marked: bool,
    is_held_out: bool = False,
) -> Given:
    """Names such as `train` tell the order, since `*.csv` puts test first. Else it is as given.

    Unless a column marks the splits, one folder may have a file or a subfolder for each.
    """
    if len(splits) == 1 and isinstance(splits[0], list | tuple):
        splits = splits[0]
    if len(splits) == 1 and not is_marked:
        splits = _inside(splits[0], hints) or splits
    is_named = len(splits) == 1 and isinstance(splits[0], Mapping)
    items = list(splits[0].values() if is_named else splits)
    if not items:
        raise too_few()
    paths = paths_of(items)
    names = list(_BY_COUNT.get(len(items)) or (f"split{n}" for n in range(1, len(items) + 1)))
    if is_held_out:
        names = ["test"] if len(items) == 1 else [f"test{n}" for n in range(1, len(items) + 1)]
    if is_named:
        names = list(map(str, splits[0]))
    elif paths and not (is_held_out and len(paths) == 1 and not usual_level(stem(paths[0]))):
        stems = [stem(path).removeprefix("split=") for path in paths]
        names = next((each for each in (stems, paths) if len(set(each)) == len(each)), names)
    order = _order(names) or range(len(names))
    typed = paths and [paths[at] for at in order]
    sources = [one_source(items[at], reading, hints, False) for at in order]
    refuse_idle_flags(sources, but=["encoding"] * is_held_out)  # a corpus may need it
    hugging_face.merged(source.features for source in sources)
    return Given([names[at] for at in order], sources, typed)


def too_few() -> UsageError:
    return UsageError(
        "An audit compares two splits or more.",
        "Give a file for each, or name the column that tells them with --split-column. "
        "For data that is not split yet, use `freshsplit advise`.",
    )


def _inside(data: object, hints: Hints) -> list[Path]:
    """A folder's subfolders that are named as splits are; or else its tables that are."""
    if not isinstance(data, str | PathLike) or not (folder := Path(data).expanduser()).is_dir():
        return []
    named = [path for path in parts_of(folder) if usual_level(path.name) is not None]
    found = [path for path in named if path.is_dir()] or [*filter(is_table, named)]
    if len(found) < 2 or annotations_in(root := whole_path(folder), names_in(root), hints):
        return []
    return found


def by_column(cells: Any, column: str) -> tuple[list[str], Ints]:
    """The splits that an Arrow column names, and each row's level."""
    folded = np.array([fold(cell or "") for cell in cells.to_pylist()])
    found, index = np.unique(folded, return_inverse=True)
    names = found.tolist()
    if empty := int((folded == "").sum()):
        raise InputError(
            f"The split column {quoted(column)} is empty in {counted(empty)}.", "Fill it in."
        )
    if len(names) < 2 or not (order := _order(names)):
        raise InputError(
            f"The split column {quoted(column)} holds {quoted_list(names)}.",
            "It needs two or more of train, validation (or val, valid, dev) and test.",
        )
    return [names[at] for at in order], np.argsort(order)[index]


def _order(names: Sequence[str]) -> list[int] | None:
    levels = [level for name in names if (level := usual_level(name)) is not None]
    return sorted(range(len(names)), key=levels.__getitem__) if len(levels) == len(names) else None
