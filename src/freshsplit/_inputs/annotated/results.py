"""What a model found in pictures, as COCO's results: a list with an entry for each object.

An entry names its picture by `file_name` or `image_id`. With no more than that, it says that
nothing was found there. A line of YOLO is kept as `yolo`, and a mask's class as `value`.
"""

import re
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic_core import PydanticSerializationError, from_json, to_json

from freshsplit._inputs import folders
from freshsplit._inputs.annotated import coco, masks, yolo
from freshsplit._inputs.annotated.dataset import CLASS, OUTLINE, Folder, Object, name_of
from freshsplit._inputs.formats import YOLO
from freshsplit._inputs.memo import Memo
from freshsplit._model.extras import require
from freshsplit._model.scoring import PREDICTION
from freshsplit.errors import InputError

FILE, NUMBER, CATEGORY, CONFIDENCE, VALUE = "file_name", "image_id", "category_id", "score", "value"
IS_MASK = "is_mask"
_START = 1 << 16
_CURE = f"COCO's results are a list, whose entries have {NUMBER}, {CATEGORY}, bbox and score."


def entries_in(given: object, name: str) -> list[Object] | None:
    """None for a table or a model."""
    if isinstance(given, list | tuple):
        try:
            return _checked(from_json(to_json(given, fallback=lambda each: each.tolist())), name)
        except (PydanticSerializationError, AttributeError) as error:
            raise InputError(f"{name} holds more than numbers and texts.", _CURE) from error
    if not isinstance(given, str | PathLike):
        return None
    if (path := Path(given).expanduser()).is_dir():
        return _in_folder(Folder(path, folders.names_in(path), Memo()))
    return _in_file(path) if path.is_file() and _is_results(path) else None


def _is_results(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(_START)
    if re.match(rb"(\xef\xbb\xbf)?\s*\[\s*(\{|\]\s*$)", start):
        return f'"{PREDICTION}"'.encode() not in start and b'"row_id"' not in start
    return coco.is_coco(str(path))


def _in_file(path: Path) -> list[Object]:
    """A whole dataset has its own numbers for pictures and classes."""
    whole = coco.load(str(path), path.name)
    if not isinstance(whole, dict):
        return _checked(whole, path.name)
    try:
        files = {each["id"]: each.get(FILE) for each in whole.get("images", ())}
        names = {each["id"]: each["name"] for each in whole.get("categories", ())}
        entries = [{NUMBER: number} for number in files] + whole["annotations"]
        for each in entries:
            each[FILE] = files.get(each[NUMBER])
            each |= {CLASS: names[each.pop(CATEGORY)]} if names and CATEGORY in each else {}
    except (LookupError, TypeError, AttributeError) as error:
        raise InputError(f"{path.name} cannot be read as COCO's results.", _CURE) from error
    return _checked(entries, path.name)


def _checked(entries: list[Any], source: str) -> list[Object]:
    for at, each in enumerate(entries, start=1):
        for key in (NUMBER, CATEGORY) if isinstance(each, dict) else ():
            if isinstance(number := each.get(key), float) and number.is_integer():  # from a tensor
                each[key] = int(number)
        if not isinstance(each, dict) or type(each.get(FILE) or each.get(NUMBER)) not in (int, str):
            raise InputError(f"Entry {at:,} of {source} names no picture.", _CURE)
    return entries


def _in_folder(folder: Folder) -> list[Object]:
    """A run of Ultralytics has drawings and tables beside its labels."""
    if texts := [path for path in folder.with_suffix(".txt") if not yolo.is_names(path)]:
        return [
            entry
            for path, text in zip(texts, folder.texts(texts), strict=True)
            for entry in _of_picture(
                path, [{YOLO: [cls, *rest]} for cls, rest in yolo.lines_of(text, name_of(path))]
            )
        ]
    if files := [path for path in map(Path, folder.with_suffix(".json")) if _is_results(path)]:
        return [entry for path in files for entry in _in_file(path)]
    if not folder.pictures:
        raise InputError(
            f"{folder.root.name} has no predictions.",
            "Give a folder with a text file of YOLO, or a mask, for each picture.",
        )
    require("pictures", "Reading masks")
    found = folder.memo.each("mask", folder.pictures, masks.objects_in)
    if None in found:
        raise InputError(
            f"{folder.shown(folder.pictures[found.index(None)])} is no whole mask.",
            "A mask has one value for each class. For YOLO's text files, predict with "
            "save_txt=True save_conf=True.",
        )
    return [
        entry | {IS_MASK: True}
        for path, objects in zip(folder.pictures, found, strict=True)
        for entry in _of_picture(path, [{VALUE: o[CLASS], OUTLINE: o[OUTLINE]} for o in objects])
    ]


def _of_picture(path: str, objects: list[Object]) -> list[Object]:
    return [each | {FILE: name_of(path)} for each in objects or [{}]]
