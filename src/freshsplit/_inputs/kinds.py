"""One kind for a column whose cells, or whose batches, differ."""

from collections import defaultdict
from collections.abc import Iterable

from freshsplit._model.commit import Column, Kind


def common_kind(kinds: Iterable[Kind]) -> Kind:
    """The narrowest kind that loses nothing. Text holds anything.

    >>> common_kind(["integer", "empty", "number"]), common_kind(["long", "number"])
    ('number', 'text')
    """
    found = set(kinds) - {"empty"}
    if found == {"integer", "number"}:
        return "number"
    if found == {"integer", "long"}:
        return "long"
    return "text" if len(found) > 1 else next(iter(found), "empty")


def kinds_by_column(columns: Iterable[Column]) -> dict[int, Kind]:
    found: dict[int, list[Kind]] = defaultdict(list)
    for column in columns:
        found[column.index].append(column.kind)
    return {index: common_kind(kinds) for index, kinds in found.items()}
