"""The labels in Label Studio's exports: JSON, JSON-MIN, CSV and TSV."""

import json
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any

TASK = ("data", "annotations")
"""The columns of its JSON, which has a task for each row."""
_FLAT = {"annotator", "annotation_id", "lead_time"}
_OWN = {*_FLAT, "id", "created_at", "updated_at", "agreement", "history"}
_VALUES = ("choices", "text", "number", "rating", "taxonomy")


def is_flat(header: Collection[str]) -> bool:
    """Whether it is one of the others, which have a column for each field and each control."""
    return _FLAT.issubset(header)


def is_own(column: str) -> bool:
    """A field that has a control's name is renamed."""
    return column in _OWN or column.startswith("_data_")


def in_task(annotations: str | None) -> Iterator[dict[str, list[str]]]:
    """For each annotation that was not skipped, the values of each control."""
    for each in json.loads(annotations or "[]"):
        if not each.get("was_cancelled"):
            results = each.get("result") or ()
            yield {str(result.get("from_name")): _values(result.get("value")) for result in results}


def in_cell(text: str | None) -> list[str]:
    """One choice or text stands by itself, and anything else as JSON."""
    if text and text.startswith(('{"', "[{")):
        with suppress(ValueError):
            return _values(json.loads(text))
    return [text] if text else []


def _values(value: Any) -> list[str]:
    if isinstance(value, list):
        return [text for each in value for text in _values(each)]
    if not isinstance(value, dict):
        return [] if value is None else [str(value)]
    if value.get("taxonomy"):
        return [path[-1] for path in value["taxonomy"]]
    return _values([value.get(name) for name in _VALUES])
