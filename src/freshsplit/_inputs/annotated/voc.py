"""Pascal VOC: an XML file for each picture, and lists of the splits.

Corners are taken as they are written, as labelling tools mean them: a box is `xmax - xmin` wide.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any
from unicodedata import normalize
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

from freshsplit._inputs.annotated.dataset import (
    BOX,
    CLASS,
    CROWD,
    Dataset,
    Finder,
    Folder,
    Object,
    Picture,
    by_names,
    is_split,
    name_of,
    stem_of,
)
from freshsplit._inputs.annotated.outgoing import Catalogue, Item, Written
from freshsplit._inputs.formats import VOC
from freshsplit._model.splits import usual_level
from freshsplit.errors import InputError

_CORNERS = ("xmin", "ymin", "xmax", "ymax")
_MASKS = ("SegmentationClass", "SegmentationObject")
_LISTS = ("train", "val", "valid", "validation", "test")
NESTED = "xml"
"""The field for elements that are more than a text, as they were written."""
_TAG, _WHOLE = re.compile(r"[A-Za-z_][\w.-]*", re.ASCII), re.compile(r"0|-?[1-9]\d{0,14}")
_IMPLIED = {"area", "yolo"}
_TRIED = 20


def find(folder: Folder) -> list[str]:
    """Some other XML file may lie beside them."""
    files = folder.with_suffix(".xml")
    step = max(len(files) // _TRIED, 1)
    are_voc = folder.memo.each("is_voc", files[::step], _starts_as_voc)
    return files if folder.pictures and any(are_voc) else []


def _starts_as_voc(path: str) -> bool:
    with Path(path).open("rb") as file:
        return bool(re.search(rb"<annotation[\s>]", file.read(1000).replace(b"\0", b"")))


def read(folder: Folder, files: Sequence[str]) -> Dataset:
    masks = [path for path in folder.pictures if path.split("/")[-2] in _MASKS]
    paths = sorted({*folder.pictures} - {*masks})
    finder, missing = Finder(paths, by_stem=True), []
    found = {path: Picture(path, None) for path in paths}
    for origin, parsed in zip(files, folder.memo.each(VOC, files, _parse), strict=True):
        if parsed is None:
            continue
        name, size, fields, objects = parsed
        path = finder.find(name_of(origin), origin) or (name and finder.find(name, origin))
        if not path:
            missing.append((origin, name or stem_of(origin)))
        elif found[path].origin:
            raise InputError(
                f"{folder.shown(found[path].origin)} and {folder.shown(origin)} are both about "
                f"{folder.shown(path)}.",
                "Keep one.",
            )
        else:
            found[path] = Picture(path, objects, origin, None, size and tuple(size), fields)
    for mask in masks:
        if path := finder.find(name_of(mask), mask):
            found[path].companions = [*found[path].companions, mask]
    listed = dict[str, list[str]]()
    for origin, text in zip(lists := _lists(folder), folder.texts(lists), strict=True):
        for name in filter(None, map(str.strip, text.splitlines())):
            if path := finder.find(f"{name}.", origin) or finder.find(name, origin):
                listed.setdefault(path, []).append(stem_of(origin).replace("trainval", "train"))
            else:
                missing.append((origin, name))
    folder.refuse_missing(missing)
    pictures = [
        Picture(
            path, each.objects, each.origin, split, each.size, each.fields, None, each.companions
        )
        for path, each in found.items()
        for split in dict.fromkeys([*listed.get(path, ())] or [folder.split_of(path)])
    ]
    return Dataset(VOC, pictures, by_names(o[CLASS] for p in pictures for o in p.objects or ()))


def _lists(folder: Folder) -> list[str]:
    """`trainval` stands for train only where that has no list."""
    texts = [path for path in folder.with_suffix(".txt") if "/imagesets/" in path.lower()]
    texts = [path for path in texts if "/main/" in path.lower()] or texts
    has_train = any(stem_of(path).lower() == "train" for path in texts)
    return [p for p in texts if stem_of(p).lower() in (*_LISTS, *["trainval"] * (not has_train))]


def _parse(path: str) -> list[Any] | None:
    """The picture's name, size and fields, and its objects. None for another kind of file."""
    try:
        root = ElementTree.parse(path).getroot()
        if root.tag != "annotation":
            return None
        size = None
        with suppress(ValueError):
            size = [int(float(root.findtext(f"size/{side}", ""))) for side in ("width", "height")]
        fields = _fields(root, ("filename", "size", "object"))
        fields |= {"depth": depth} if (depth := root.findtext("size/depth")) else {}
        objects = [*map(_object, root.iterfind("object"))]
    except (ElementTree.ParseError, LookupError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid XML: {error}.", "Check that it arrived whole."
        ) from error
    except ValueError as error:
        raise InputError(
            f"{path} has an object without a name, or without four numbers in its bndbox.",
            "Correct it, or take the object out.",
        ) from error
    return [
        root.findtext("filename", "").strip(),
        size if size and all(size) else None,
        fields,
        objects,
    ]


def _object(element: Element) -> Object:
    left, top, right, bottom = (_number(element.findtext(f"bndbox/{c}", "")) for c in _CORNERS)
    if not (name := element.findtext("name", "").strip()):
        raise ValueError(name)
    box = [left, top, _rounded(right - left), _rounded(bottom - top)]
    return _fields(element, ("name", "bndbox")) | {CLASS: normalize("NFC", name), BOX: box}


def _fields(element: Element, known: Sequence[str]) -> dict[str, Any]:
    found, times, rest = dict[str, Any](), Counter(each.tag for each in element), ""
    for child in (each for each in element if each.tag not in known):
        is_plain = not (len(child) or child.attrib) and times[child.tag] == 1
        if is_plain and _TAG.fullmatch(child.tag) and child.tag not in (CLASS, BOX, NESTED, "id"):
            text = (child.text or "").strip()
            found[child.tag] = int(text) if _WHOLE.fullmatch(text) else text
        else:
            child.tail = None
            rest += ElementTree.canonicalize(
                ElementTree.tostring(child, "unicode"), strip_text=True
            )
    return found | ({NESTED: rest} if rest else {})


def _number(text: str) -> float:
    return _rounded(float(text))


def _rounded(number: float) -> float:
    """Without what adding and subtracting leaves in the last digits."""
    return int(number) if float(number).is_integer() else round(number, 10)


def write(splits: Mapping[str, Sequence[Item]], catalogue: Catalogue) -> Written:
    written, lists = Written(), dict[str, Sequence[Item]]()
    for split, items in splits.items():
        name = "val" if usual_level(split) == 1 and "val" not in {*splits, *lists} else split
        lists[name], written.heads[split] = items, f"ImageSets/Main/{name}.txt"
        written.pictures[split] = [f"JPEGImages/{item.name.file}" for item in items]
        for item in items:
            stem = stem_of(item.name.file)
            if item.objects is not None:
                written.files[f"Annotations/{stem}.xml"] = _as_xml(item, written)
            for mask in item.companions:
                kind = next(filter(_MASKS.__contains__, mask.split("/")[-2:]), _MASKS[0])
                written.companions[f"{kind}/{stem}{Path(mask).suffix}"] = mask
    if {"train", "val"} <= {*lists}:
        lists.setdefault("trainval", [*lists["train"], *lists["val"]])
    for name, items in lists.items():
        written.files[f"ImageSets/Main/{name}.txt"] = _listing(items)
        if written.companions and is_split(name.replace("trainval", "train")):
            masked = [item for item in items if item.companions or item.objects is None]
            written.files[f"ImageSets/Segmentation/{name}.txt"] = _listing(masked)
    return written


def _listing(items: Sequence[Item]) -> bytes:
    return "".join(f"{stem_of(item.name.file)}\n" for item in items).encode()


def _as_xml(item: Item, written: Written) -> bytes:
    root, is_own = Element("annotation"), item.details.get("format") == VOC
    fields = dict(item.details.get("fields", {}))
    depth = fields.pop("depth", 3)
    SubElement(root, "filename").text = item.name.file
    _fill(root, {k: v for k, v in fields.items() if k not in ("id", "file_name")}, is_own, written)
    sides = dict(zip(("width", "height", "depth"), (*item.size, depth), strict=True))
    _fill(SubElement(root, "size"), sides, is_own, written)
    for each in item.objects or ():
        element, (left, top, width, height) = SubElement(root, "object"), each[BOX]
        fields = {key: value for key, value in each.items() if key not in (CLASS, BOX, "name")}
        if not is_own:  # to VOC's scoring, a difficult object is what a crowd is to COCO's
            usual = {"pose": "Unspecified", "truncated": 0, "difficult": int(each.get(CROWD, 0))}
            fields = usual | {key: fields[key] for key in fields if key not in _IMPLIED}
        _fill(element, {"name": each[CLASS]} | fields, is_own, written)
        corners = map(_rounded, (left, top, left + width, top + height))
        _fill(
            SubElement(element, "bndbox"), dict(zip(_CORNERS, corners, strict=True)), True, written
        )
    ElementTree.indent(root, "\t")
    return bytes(ElementTree.tostring(root, "utf-8")) + b"\n"


def _fill(element: Element, fields: Mapping[str, Any], is_own: bool, written: Written) -> None:
    for key, value in fields.items():
        if key == NESTED and is_own:
            element.extend(ElementTree.fromstring(f"<all>{value}</all>"))
        elif isinstance(value, str | int | float) and _TAG.fullmatch(key):
            SubElement(element, key).text = str(value)
        elif value:
            written.lost[key] += 1
