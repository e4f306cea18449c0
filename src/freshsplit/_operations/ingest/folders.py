"""The settings that follow where the first batch is a folder of files."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from freshsplit._inputs.catalogue import LABEL, SPLIT
from freshsplit._inputs.formats import LINKS, VOC
from freshsplit._inputs.sources import Source
from freshsplit._model.arguments import updated
from freshsplit._model.settings import (
    ANNOTATIONS,
    CLASSIFICATION,
    COMPANIONS,
    DETECTION,
    PATH,
    PICTURE,
    SEGMENTATION,
    Settings,
)
from freshsplit._model.warnings import warn
from freshsplit._model.words import fold
from freshsplit._rules.profile.names import is_just
from freshsplit.errors import InputError, UsageError

_SUBJECTS = {
    *("group", "patient", "subject", "person", "participant", "speaker", "case"),
    *("video", "clip", "scene", "sequence"),
}


def settings_for(
    sources: Sequence[Source], settings: Settings, given: Mapping[str, Any]
) -> tuple[Settings, Mapping[str, Any]]:
    """Returns the settings, and the keywords that they come from."""
    refuse_other_kinds(sources, settings.is_annotated or any(map(_is_annotated, sources)))
    if not sources[0].has_files:
        return settings, given
    if PATH in map(fold, (*settings.id, *settings.content)):
        raise UsageError(
            "A path tells its file's class, and changes when the folder moves.",
            "Leave out --id and --content: a file is known by its content.",
        )
    if settings.id and _is_annotated(sources[0]):
        raise UsageError("An annotated picture is known by its content.", "Leave out --id.")
    if settings.task == SEGMENTATION and sources[0].format == VOC:
        raise UsageError(
            "The objects of Pascal VOC are boxes; its masks only go along with them.",
            "To split and score by the masks, give a folder with only JPEGImages and "
            "SegmentationClass.",
        )
    chosen = {name: value for name, value in given.items() if value is not None}
    chosen, columns = defaults_for(sources, chosen) | chosen, _columns(sources)
    if not (chosen.get("label") or chosen.get("group") or COMPANIONS in columns):
        warn(
            f"{sources[0].name} has no class folders, so each file is a row without a label. "
            "If the files are tables, name them instead of their folder."
        )
    if COMPANIONS in columns and not chosen.get("label"):
        warn(
            f"The files that go with those of {sources[0].name} are no COCO, YOLO, Pascal VOC or "
            "masks with one value for each class. They are kept with them, but not balanced."
        )
    if SPLIT in columns and not settings.split_column:
        warn(f"The folders' own split is not kept. To adopt it, add --split-column {SPLIT}.")
    near = {PATH: PICTURE} if settings.ties_near else {}
    return updated(Settings(files=True, near=near), chosen), chosen


def with_defaults(
    settings: Settings, sources: Sequence[Source], given: Mapping[str, Any]
) -> Settings:
    """For folders that are only looked at."""
    found = defaults_for(sources, given).items()
    return updated(replace(settings, files=True), {k: v for k, v in found if not given.get(k)})


def defaults_for(sources: Sequence[Source], given: Mapping[str, Any]) -> dict[str, Any]:
    """The label and the task that folders bring, and as the group, a column such as `patient`."""
    columns, found = _columns(sources), dict[str, Any]()
    if LABEL in columns and not given.get("label"):
        found["label"] = LABEL
    if _is_annotated(sources[0]):
        found["task"] = SEGMENTATION if sources[0].format == LINKS else DETECTION
    elif (LABEL in columns or given.get("label")) and fold(
        str(given.get("label") or LABEL)
    ) == LABEL:
        found["task"] = CLASSIFICATION
    taken = fold(repr([given.get(role) for role in ("label", "stratify", "split_column", "id")]))
    able = (name for name in columns if is_just(name, _SUBJECTS) and repr(fold(name)) not in taken)
    return found | ({"group": groups} if (groups := [*able]) else {})


def refuse_other_kinds(sources: Sequence[Source], are_annotated: bool) -> None:
    for source in (each for each in sources if are_annotated and not _is_annotated(each)):
        raise InputError(
            f"{source.name} has no pictures with boxes or masks.",
            "Give COCO, YOLO or Pascal VOC, or a folder with images and masks.",
        )


def _is_annotated(source: Source) -> bool:
    return source.has_files and ANNOTATIONS in _columns([source])


def _columns(sources: Sequence[Source]) -> list[str]:
    names = (name for each in sources for name in each.files.column_names)
    return [*dict.fromkeys(names)]
