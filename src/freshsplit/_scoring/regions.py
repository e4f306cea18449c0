"""An object's pixels, as the runs that pycocotools works on."""

from collections.abc import Iterable, Sequence
from typing import Any

from pycocotools import mask

_MOST_LENGTH = 10


def encoded(outline: Any, size: tuple[int, int]) -> Any:
    """From polygons or runs. Raises `ValueError` where the library would read past its memory."""
    width, height = size
    if isinstance(outline, list):
        polygons = [[*map(float, each)] for each in outline if len(each) >= 6]
        if any(not abs(number) < 10 * max(size) for each in polygons for number in each):
            raise ValueError("an outline lies far outside its picture")
        refuse_winding([polygons], size)
        if polygons:
            return mask.merge(mask.frPyObjects(polygons, height, width))
        outline = {"size": [height, width], "counts": [height * width]}
    if list(outline["size"]) != [height, width]:
        tall, wide = outline["size"]
        raise ValueError(f"a mask is {wide} by {tall}, and its picture {width} by {height}")
    runs = outline["counts"] if isinstance(outline["counts"], list) else _runs(outline["counts"])
    if sum(runs) != width * height or min(runs) < 0:
        raise ValueError("the runs of a mask do not add up to its picture")
    return mask.frPyObjects({"size": [height, width], "counts": runs}, height, width)


def refuse_winding(outlines: Iterable[Any], size: tuple[int, int]) -> None:
    """Drawing takes time and memory for every pixel along the way."""
    polygons = (each for outline in outlines if isinstance(outline, list) for each in outline)
    steps = (abs(a - b) for each in polygons for a, b in zip(each, each[2:], strict=False))
    if sum(steps) > _MOST_LENGTH * size[0] * size[1]:
        raise ValueError(f"the outlines are over {_MOST_LENGTH} times as long as it has pixels")


def pixels_of(regions: Sequence[Any]) -> int:
    """Those that any of them has."""
    return int(mask.area(mask.merge(regions))) if regions else 0


def _runs(text: str | bytes) -> list[int]:
    """Five bits a character, and from the fourth run on, the difference from the last but one.

    >>> _runs("01:")
    [0, 1, 10]
    """
    runs, number, shift = list[int](), 0, 0
    for code in text.encode() if isinstance(text, str) else text:
        number, shift = number | ((code - 48) & 31) << shift, shift + 5
        if shift > 35:
            raise ValueError("the runs of a mask cannot be read")
        if not (code - 48) & 32:
            number -= bool((code - 48) & 16) << shift
            runs.append(number + (runs[-2] if len(runs) > 2 else 0))
            number = shift = 0
    return runs
