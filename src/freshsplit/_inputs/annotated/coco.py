"""COCO: a JSON file with the pictures, their annotations and the classes."""

import mmap
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json

from freshsplit._inputs.annotated.dataset import (
    BOX,
    CLASS,
    CROWD,
    OUTLINE,
    Dataset,
    Finder,
    Folder,
    Object,
    Picture,
    Size,
    distinct_names,
    is_split,
    name_of,
    stem_of,
)
from freshsplit._inputs.annotated.outgoing import Catalogue, Item, Written
from freshsplit._inputs.formats import COCO
from freshsplit._model.warnings import warn
from freshsplit._model.words import counted, listed, quoted
from freshsplit.errors import InputError

_SIGNS = (
    (rb'"images"\s*:\s*\[', rb'"(file_name|coco_url)"', rb'"(categories|height)"'),
    (rb'"annotations"\s*:\s*\[', rb'"category_id"', rb'"image_id"'),
)
_NAMED = r"instances_|_annotations\.coco"
_BOM, _UNLABELLED = b"\xef\xbb\xbf", "image_info"
_CURE = "COCO has lists of images, annotations and categories, in which every entry has an id."


def is_coco(path: str) -> bool:
    """Also if it was cut short."""
    with (
        suppress(OSError, ValueError),
        Path(path).open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text,
    ):
        is_one = re.match(rb"(\xef\xbb\xbf)?\s*+\{(?![^\n]*+(?<=[}\r])\n\s*\{)", text) is not None
        return is_one and any(all(re.search(sign, text) for sign in signs) for signs in _SIGNS)
    return False


def find(folder: Folder) -> list[str]:
    """COCO itself has captions and keypoints of the same pictures beside its instances."""
    found = [*filter(is_coco, folder.with_suffix(".json"))]
    named = (path for path in folder.with_suffix(".json") if re.match(_NAMED, name_of(path)))
    found = found and sorted({*found, *named})  # so that a broken one is not passed over
    has_instances = any(name_of(path).startswith("instances") for path in found)
    others = ("captions", "person_keypoints", "panoptic", "stuff") if has_instances else ()
    if skipped := [name_of(path) for path in found if name_of(path).startswith(others)]:
        warn(f"Only the instances are read, and not {listed(skipped)}. To take one, name its file.")
    return [path for path in found if not name_of(path).startswith(others)]


def read(folder: Folder, files: Sequence[str]) -> Dataset:
    finder, found = Finder(folder.pictures), Dataset(COCO, [], [])
    for path in files:
        whole = load(path, folder.shown(path))
        try:
            pictures, classes = _pictures(whole, path, folder, finder)
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            fault = f"an entry lacks {error}" if isinstance(error, KeyError) else "of its shape"
            raise InputError(
                f"{folder.shown(path)} cannot be read as COCO, because {fault}.", _CURE
            ) from error
        found.pictures += pictures
        known = {each["name"] for each in found.classes}
        found.classes += [each for each in classes if each["name"] not in known]
        found.fields = whole | found.fields
    if left := {*folder.pictures} - {each.path for each in found.pictures}:
        homes = {each.path.rpartition("/")[0] for each in found.pictures}
        if left := {path for path in left if folder.is_named or path.rpartition("/")[0] in homes}:
            warn(
                f"Skipped {counted(len(left), 'picture')} that no annotation file lists, such as "
                f"{quoted(folder.shown(min(left)))}."
            )
    return found


def load(path: str, shown: str) -> Any:
    try:
        return from_json(Path(path).read_bytes().removeprefix(_BOM))
    except ValueError as error:
        raise InputError(
            f"{shown} is not valid JSON: {error}.", "Check that it arrived whole."
        ) from error


def _pictures(
    whole: dict[str, Any], origin: str, folder: Folder, finder: Finder
) -> tuple[list[Picture], list[dict[str, Any]]]:
    """Takes the three lists out of `whole`."""
    shown, by_id, missing = folder.shown(origin), dict[Any, Picture](), []
    is_labelled = "annotations" in whole and not name_of(origin).startswith(_UNLABELLED)
    split = stem_of(origin) if is_split(stem_of(origin)) else folder.split_of(origin)
    for fields in whole.pop("images"):
        name = fields.get("file_name") or name_of(fields["coco_url"])
        if not (path := finder.find(name, origin)):
            missing.append((origin, name))
        elif fields["id"] in by_id:
            raise InputError(f"In {shown}, two pictures have the id {fields['id']}.", _CURE)
        else:
            size = int(fields.pop("width", 0) or 0), int(fields.pop("height", 0) or 0)
            by_id[fields["id"]] = Picture(
                *(path, [] if is_labelled else None, origin, split or folder.split_of(path)),
                *(size if all(size) else None, fields, []),
            )
    folder.refuse_missing(missing)
    objects, classes = whole.pop("annotations", None) or (), whole.pop("categories", ())
    if objects and ("caption" in objects[0] or "segments_info" in objects[0]):
        raise InputError(f"{shown} has no boxes or outlines.", "Give the file of instances.")
    names = {each["id"]: str(each["name"]) for each in classes}
    names = distinct_names(names, (each["category_id"] for each in objects))
    for each in objects if is_labelled else ():
        picture, name = by_id.get(each["image_id"]), names.get(each["category_id"])
        if picture is None or name is None:
            key, among = ("category_id", "categories") if picture else ("image_id", "images")
            raise InputError(
                f"In {shown}, annotation {each.get('id')} has the {key} {each[key]!r}, which is "
                f"not among its {among}.",
                "List it there, or take the annotation out.",
            )
        del each["image_id"], each["category_id"]
        each[CLASS] = name
        if not each.get(BOX) and each.get(OUTLINE) and picture.size:
            each[BOX] = box_of(each[OUTLINE], picture.size)
        picture.numbers.append(each.pop("id", None))  # type: ignore[union-attr]
        picture.objects.append(each)  # type: ignore[union-attr]
    return [*by_id.values()], [each | {"name": names[each["id"]]} for each in classes]


def box_of(outline: Any, size: Size) -> list[float]:
    from pycocotools import mask

    from freshsplit._scoring.regions import encoded

    return mask.toBbox(encoded(outline, size)).tolist()  # type: ignore[no-any-return]


def write(splits: Mapping[str, Sequence[Item]], catalogue: Catalogue) -> Written:
    written, numbers = Written(), {each["name"]: each["id"] for each in catalogue.classes}
    for split, items in splits.items():
        is_sealed = any(item.objects is None for item in items)
        pictures, objects = [], list[Object]()
        for item in items:
            fields = dict(item.details.get("fields", {}))
            if item.details.get("format") != COCO:
                written.lost.update(fields.keys())
                fields = {}
            own = {"id": item.name.number, "file_name": item.name.file}
            pictures.append(fields | own | {"width": item.size[0], "height": item.size[1]})
            ids = iter(item.details.get("numbers") or ())
            for each in item.objects or ():
                each |= {"id": next(ids, None), "image_id": item.name.number}
                each["category_id"] = numbers[each.pop(CLASS)]
                each.setdefault("area", each[BOX][2] * each[BOX][3])
                each.setdefault(CROWD, 0)
                each.pop("yolo", None)
                objects.append(each)
            written.lost.update(
                ["masks"] * bool(item.companions and item.details["format"] != COCO)
            )
        _number(objects)
        lists = {"images": pictures, "annotations": objects, "categories": catalogue.classes}
        head = f"annotations/{_UNLABELLED if is_sealed else 'instances'}_{split}.json"
        written.files[head] = to_json({"info": {}} | catalogue.fields.get(COCO, {}) | lists)
        written.heads[split] = head
        written.pictures[split] = [f"{split}/{item.name.file}" for item in items]
    return written


def _number(objects: Sequence[Object]) -> None:
    """An annotation keeps its id, unless it has none, or an earlier one of the file has it."""
    ids = [each["id"] for each in objects]
    if len(taken := {*ids}) < len(ids) or None in taken:
        free, seen = (number for number in count(1) if number not in taken), {None}
        for each in objects:
            each["id"] = next(free) if each["id"] in seen else each["id"]
            seen.add(each["id"])
