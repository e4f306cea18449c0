"""Find known pictures among others, though cropped, mirrored, turned or recoloured.

Each feature of a picture votes for the known one that has the nearest. A picture with few features
is looked up by its thumbnail. The leaders are then laid over it.
"""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from freshsplit._rules.copies.match import Likeness
from freshsplit._rules.copies.overlays import Map, compare, map_by_features
from freshsplit._rules.copies.sketches import Grey, Sketch

_TREES, _CHECKS, _NEIGHBOURS, _FARTHEST = 4, 48, 4, 0.12
_FEWEST_VOTES, _TRIED, _MOST_TRIED = 4, 3, 50
_SIDE, _ALIKE = 16, 0.7


class Redrawn:
    def __init__(self, known: Sequence[Sketch]) -> None:
        self._known = known
        self._owner = np.repeat(np.arange(len(known)), [len(each.points) for each in known])
        self._thumbnails = np.array([_thumbnail(each.grey).ravel() for each in known])
        self._index = None
        if len(self._owner) >= _NEIGHBOURS:
            cv2.setRNGSeed(1)  # for the trees
            features = np.concatenate([each.features() for each in known])
            self._index = cv2.flann.Index(features, {"algorithm": 1, "trees": _TREES})

    def find(self, given: Sketch, but: int = -1) -> dict[int, Likeness]:
        """`but` is its own number, if it is one of the known."""
        found: dict[int, Likeness] = {}
        for leaders in (
            *(self._by_votes(given, side) for side in (False, True)),
            self._by_thumbnail(given),
        ):
            failures = 0
            for number, is_mirrored, way in leaders:
                if number == but or (number in found and found[number].is_certain):
                    continue
                known = self._known[number]
                way = map_by_features(known, given, is_mirrored) if way is None else way
                if way is not None and (likeness := compare(known, given, way)):
                    found[number] = max(
                        likeness, found.get(number, likeness), key=lambda each: each.rank
                    )
                elif (failures := failures + 1) == _TRIED:
                    break
        return found

    def _by_votes(self, given: Sketch, is_mirrored: bool) -> Iterator[tuple[int, bool, Map | None]]:
        if self._index is None or not len(given.points):
            return
        features = given.features(is_mirrored)
        nearest, distances = self._index.knnSearch(
            features, _NEIGHBOURS, params={"checks": _CHECKS}
        )
        owners = np.sort(np.where(distances < _FARTHEST, self._owner[nearest.astype(int)], -1))
        is_counted = np.diff(owners, prepend=-1) > 0
        numbers, votes = np.unique(owners[is_counted], return_counts=True)
        for at in np.argsort(-votes, kind="stable")[:_MOST_TRIED]:
            if votes[at] >= _FEWEST_VOTES:
                yield int(numbers[at]), is_mirrored, None

    def _by_thumbnail(self, given: Sketch) -> Iterator[tuple[int, bool, Map | None]]:
        """In each of the eight ways to mirror and turn a frame."""
        small = _thumbnail(given.grey)
        ways = [(swap, x, y) for swap in (False, True) for x in (1, -1) for y in (1, -1)]
        turned = np.array([(small.T if swap else small)[::y, ::x].ravel() for swap, x, y in ways])
        alike = np.abs(self._thumbnails @ turned.T)
        best = alike.max(axis=1)
        near = np.flatnonzero(best >= _ALIKE)
        for number in near[np.argsort(-best[near], kind="stable")[:_MOST_TRIED]].tolist():
            way = ways[alike[number].argmax()]
            yield number, False, _frame_to_frame(self._known[number].grey, given.grey, *way)


def _thumbnail(grey: Grey) -> NDArray[np.float32]:
    """Without the overall light, and at length 1."""
    small = cv2.resize(grey.astype(np.float32), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    small = small - cv2.GaussianBlur(small, (0, 0), _SIDE / 8)
    return (small / max(float(np.linalg.norm(small)), 1)).astype(np.float32)


def _frame_to_frame(known: Grey, given: Grey, swap: bool, x: int, y: int) -> Map:
    centres = [(np.array(each.shape[::-1]) - 1) / 2 for each in (known, given)]
    turn = np.diag([x, y])[:: -1 if swap else 1]
    linear = turn * np.array(given.shape[::-1])[:, None] / np.array(known.shape[::-1])
    return np.column_stack([linear, centres[1] - linear @ centres[0]]).astype(np.float32)
