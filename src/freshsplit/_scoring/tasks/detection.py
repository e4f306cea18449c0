"""Boxes, which pycocotools matches to the true ones."""

import math
from typing import Any

import numpy as np
import pandas as pd

from freshsplit._scoring.classes import Classes
from freshsplit._scoring.matches import RECORD, Pair, Shape, code_of, packed
from freshsplit._scoring.metric import Metric
from freshsplit._scoring.metrics.map import BITS, average_precision
from freshsplit._scoring.predictions import Decoded, Predictions

_ANY_AREA, _MOST_OF_A_CLASS = [0, math.inf], 100


def positive(asked: str | None, classes: Classes) -> str | None:
    return None if asked is None else classes.names[classes.index(asked, "--positive")]


def decode(
    labels: "pd.Series[Any]", given: Predictions, classes: Classes, metric: Metric
) -> Decoded:
    from pycocotools.cocoeval import COCOeval

    matcher = COCOeval(iouType="bbox")
    found = [_of_picture(matcher, pair) for pair in given.pairs]
    return given.of_pictures(labels, [grade for grade, _ in found], [its for _, its in found])


def _of_picture(matcher: Any, pair: Pair) -> tuple[float, bytes]:
    """Its grade is its own mAP; where it has no object, whether none was found."""
    records, precisions = [], []
    for name, (true, found) in pair.by_class().items():
        code, wanted = code_of(name), sum(not each.is_crowd for each in true)
        its = [(code, s, pair.order, *bits) for s, *bits in _matched(matcher, true, found)]
        its += [(code, math.nan, pair.order, 0, 0)] * wanted
        records += its
        if wanted:
            precisions.append(average_precision(np.array(its, RECORD), np.ones(len(its))))
    return float(np.mean(precisions or [not records])), packed(records)


def _matched(matcher: Any, true: list[Shape], found: list[Shape]) -> list[tuple[Any, ...]]:
    """Each detection's score, and its bits. `evaluate` would print, and try every class."""
    if not (true and found):
        scores = sorted((each.score or 0 for each in found), reverse=True)
        return [(score, 0, 0) for score in scores[:_MOST_OF_A_CLASS]]
    matcher._gts[0, 0], matcher._dts[0, 0] = (
        [
            {"id": id, "bbox": each.box, "area": 0, "score": each.score}
            | dict.fromkeys(("iscrowd", "ignore"), each.is_crowd)
            for id, each in enumerate(shapes, start=1)
        ]
        for shapes in (true, found)
    )
    matcher.ious = {(0, 0): matcher.computeIoU(0, 0)}
    told = matcher.evaluateImg(0, 0, _ANY_AREA, _MOST_OF_A_CLASS)
    hit, ignored = (((told[key] > 0) * BITS).sum(axis=0) for key in ("dtMatches", "dtIgnore"))
    return [*zip(told["dtScores"], hit.tolist(), ignored.tolist(), strict=True)]
