"""Check the objects that a model found, and say which class each is of."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

from pydantic_core import from_json

from freshsplit._inputs.annotated import yolo
from freshsplit._inputs.annotated.coco import box_of
from freshsplit._inputs.annotated.dataset import BOX, CLASS, CROWD, OUTLINE, Object, Size, stem_of
from freshsplit._inputs.annotated.outgoing import Catalogue
from freshsplit._inputs.annotated.results import CATEGORY, CONFIDENCE, FILE, NUMBER, VALUE
from freshsplit._inputs.formats import YOLO
from freshsplit._model.words import fold, listed, quoted
from freshsplit._scoring import regions
from freshsplit._scoring.matches import Pair, Shape
from freshsplit._scoring.metric import Metric
from freshsplit.errors import InputError, UsageError

_FIRST, _VOID = "1", "255"
_NO_LOOK = "Correct the predictions; no look was counted."
_FEW_BOXES = 10


def with_class_names(
    entries: Sequence[Object], catalogue: Catalogue, source: str
) -> Sequence[Object]:
    """Ultralytics names a picture by its file, and counts classes from 1, whatever their ids."""
    numbered = [each for each in entries if type(each.get(CATEGORY)) is int and CLASS not in each]
    if not numbered or not all(map(_is_of_ultralytics, numbered)):
        return entries
    used, by_place = {each[CATEGORY] for each in numbered}, dict(enumerate(catalogue.names, 1))
    by_id = {each["id"]: each["name"] for each in catalogue.classes}
    differing = sorted(number for number in used if by_id.get(number) != by_place.get(number))
    if not (differing and used <= {*by_place}):
        return entries
    if used <= {*by_id}:
        raise InputError(
            f"In {source}, the {CATEGORY} {differing[0]} may be {quoted(by_id[differing[0]])}, as "
            f"in COCO, or {quoted(by_place[differing[0]])}, as Ultralytics counts.",
            f"Give the folder of YOLO's text files, or each entry's {CLASS} by name.",
        )
    for each in numbered:
        each[CLASS] = by_place[each.pop(CATEGORY)]
    return entries


def _is_of_ultralytics(entry: Object) -> bool:
    number, file = entry.get(NUMBER), entry.get(FILE)
    if isinstance(file, str):
        return stem_of(file).lstrip("0") == str(number).lstrip("0")
    return isinstance(number, str) and not number.isdecimal()


class ShapeReader:
    """For one model's predictions. No refusal tells of a picture's true objects."""

    def __init__(self, catalogue: Catalogue, metric: Metric, source: str) -> None:
        self._metric, self._source, self._names = metric, source, catalogue.names
        self._by_id = {str(each["id"]): each["name"] for each in catalogue.classes}
        self._by_name = {fold(name): name for name in self._names} | {n: n for n in self._names}
        self._points = catalogue.fields.get(YOLO, {}).get(yolo.SHAPE)
        self._is_binary = len(self._names) == 1 or {*self._names} == {_FIRST, _VOID}
        self._boxes = Counter[str]()

    def pair(self, order: int, name: str, size: Size, true: list[Object], text: str) -> Pair:
        try:
            objects = [self._completed(each, size) for each in from_json(text or "[]")]
            regions.refuse_winding((each.get(OUTLINE) for each in objects), size)
            found = [self._found(each, size) for each in objects]
            is_soft = self._is_binary and len(found) > 1 and VALUE in objects[0] and found[0].runs
            if is_soft and regions.pixels_of([each.runs for each in found]) == math.prod(size):
                raise ValueError("the mask has several values, and no 0 for the background")
        except ValueError as error:
            raise InputError(f"In {self._source}, for {name}, {error}.", _NO_LOOK) from error
        except (LookupError, TypeError, AttributeError, ArithmeticError) as error:
            raise InputError(
                f"In {self._source}, what was found in {name} is no list of objects.",
                f"Each has a {CATEGORY} or a {CLASS}, a {BOX} or a {OUTLINE}, and a {CONFIDENCE}.",
            ) from error
        shapes, void = [self._true(each, size) for each in true], None
        is_alone = self._is_binary and len(shapes) == 1
        if {_FIRST, _VOID} <= {*self._names} and not is_alone:  # as in Pascal VOC and Cityscapes
            void = next((each.runs for each in shapes if each.name == _VOID), None)
            shapes = [each for each in shapes if each.name != _VOID]
            found = [each for each in found if self._is_binary or each.name != _VOID]
        return Pair(order, self._chosen(shapes), self._chosen(found), void)

    def refuse_other_units(self) -> None:
        """Once all have been read. Such boxes would score nearly 0, at the cost of a look."""
        seen, fault = self._boxes, None
        if seen["all"] and seen["small"] == seen["all"]:
            fault = "run from 0 to 1"
        elif seen["corners"] == seen["all"] >= _FEW_BOXES and 10 * seen["over"] > seen["all"]:
            fault = "seem to be two corners"
        if fault:
            raise InputError(
                f"The boxes of {self._source} {fault}.",
                f"A {BOX} is left, top, width and height, in pixels.",
            )

    def _chosen(self, shapes: list[Shape]) -> list[Shape]:
        positive = self._metric.positive
        if self._is_binary:
            return [each._replace(name=self._names[0]) for each in shapes]
        return [each for each in shapes if positive in (None, each.name)]

    def _true(self, each: Object, size: Size) -> Shape:
        if not self._metric.overlap:
            return Shape(each[CLASS], [*map(float, each[BOX])], is_crowd=bool(each.get(CROWD)))
        try:
            return Shape(each[CLASS], None, regions.encoded(each[OUTLINE] or None, size))
        except (ValueError, LookupError, TypeError) as error:
            raise UsageError(
                f"{self._metric.name} needs a sound outline or mask for every true object.",
                "For boxes, give --metric map.",
            ) from error

    def _completed(self, each: Object, size: Size) -> Object:
        """A line of YOLO has one number more than its shape takes: its confidence."""
        if YOLO not in each:
            return each
        number, *values = each[YOLO]
        if not 0 <= number < len(self._names):
            raise ValueError(f"a class is {number}, and data.yaml ends at {len(self._names) - 1}")
        points = self._points if len(values) > 5 else None
        has_score = (len(values) - (math.prod(points) if points else 0)) % 2
        shape = yolo.shape_of(values[: len(values) - has_score], size, points)
        return shape | {CLASS: self._names[number], CONFIDENCE: values[-1] if has_score else None}

    def _found(self, each: Object, size: Size) -> Shape:
        name, outline = self._class_of(each), each.get(OUTLINE)
        if self._metric.overlap:
            if not outline:
                raise ValueError(f"an object has no {OUTLINE}, which {self._metric.name} needs")
            return Shape(name, None, regions.encoded(outline, size))
        box = each.get(BOX) or (outline and box_of(outline, size))
        if not (box and len(box) == 4 and all(map(_is_number, box)) and min(box[2:]) >= 0):
            raise ValueError(f"a {BOX} is {quoted(str(box))}, not left, top, width and height")
        if not _is_number(score := each.get(CONFIDENCE)):
            raise ValueError(
                f"an object has no {CONFIDENCE}, which YOLO writes with save_conf=True"
            )
        (left, top, wide, high), (width, height) = box, size
        self._boxes["all"] += 1
        self._boxes["small"] += max(box) <= 1 < min(size)
        self._boxes["corners"] += left <= wide <= 1.1 * width and top <= high <= 1.1 * height
        self._boxes["over"] += left + wide > 1.1 * width or top + high > 1.1 * height
        return Shape(name, [*map(float, box)], score=score)

    def _class_of(self, each: Object) -> str:
        if (value := each.get(VALUE)) is not None:
            found = self._by_name.get(value) or self._by_id.get(value)
            found = self._names[0] if self._is_binary else found
        elif (value := each.get(CLASS)) is not None:
            found = self._by_name.get(str(value)) or self._by_name.get(fold(str(value)))
        else:
            found = self._by_id.get(str(value := each[CATEGORY]))
        if found is None:
            known = [f"{number} for {quoted(name)}" for number, name in self._by_id.items()]
            raise ValueError(
                f"a class is {quoted(str(value))}; the ledger has {listed(known, most=5)}"
            )
        return found


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and math.isfinite(value)
