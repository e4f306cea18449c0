"""Pictures beside masks. Each value of a mask but 0 is a class, and its pixels are an object."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from freshsplit._inputs.annotated.dataset import (
    BOX,
    CLASS,
    OUTLINE,
    Dataset,
    Folder,
    Object,
    Picture,
    stem_of,
)
from freshsplit._inputs.companions import find_companions, is_layout
from freshsplit._inputs.formats import LINKS
from freshsplit._model.extras import require
from freshsplit._rules.near.kinds import is_picture
from freshsplit._rules.profile.names import words
from freshsplit.errors import InputError

_FEW_VALUES, _MANY_VALUES, _WHITE, _MANY_FOLDERS = 8, 64, 255, 6
_CITYSCAPES = "_labelIds"
_OTHER_PICTURES = {"depth", "target", "targets"}


def find(folder: Folder, before_classes: bool) -> list[str]:
    """Those of the first picture, if most pictures have some, and those are no photographs."""
    masks, _ = _by_picture(folder)
    found = [each for each in masks.values() if each]
    if not found or (2 * len(found) <= len(masks) and not any(map(folder.split_of, masks))):
        return []
    steps = (folder.shown(path).split("/")[:-1] for path in masks)
    tops = {next((step for step in each if not is_layout(step)), None) for each in steps}
    are_subjects = len(tops) >= _MANY_FOLDERS and all(re.search(r"\d", top or "") for top in tops)
    are_subjects |= stem_of(found[0][0]).endswith(_CITYSCAPES)
    if len(tops) > 1 and not (before_classes or are_subjects):
        return []
    require("pictures", "Reading masks")
    if before_classes:
        return found[0]
    return [] if folder.memo.each("mask", found[0][:1], objects_in) == [None] else found[0]


def read(folder: Folder, files: Sequence[str]) -> Dataset:
    masks, strays = _by_picture(folder)
    pictures = []
    paths = sorted({mask for each in masks.values() for mask in each})
    folder.refuse_missing([(str(path), path.stem) for path in strays])
    sizes = dict(zip(paths, folder.sizes(paths), strict=True))
    objects = dict(zip(paths, folder.memo.each("mask", paths, objects_in), strict=True))
    for (path, its), size in zip(masks.items(), folder.sizes([*masks]), strict=True):
        if len(homes := sorted({folder.shown(mask).rpartition("/")[0] for mask in its})) > 1:
            raise InputError(
                f"{folder.shown(path)} has masks in both {homes[0]} and {homes[1]}.",
                "Keep the masks that are to be predicted, and move the other folder out.",
            )
        for mask in its:
            if objects[mask] is None or sizes[mask] != size:
                fault = "is {} by {}, and its picture {} by {}".format(*sizes[mask], *size)
                fault = (
                    "has too many values, or is blurred by JPEG" if sizes[mask] == size else fault
                )
                raise InputError(
                    f"{folder.shown(mask)} {fault}.",
                    "A mask is as large as its picture, and has one value for each class.",
                )
        found = [each for mask in its for each in objects[mask]] if its else None
        origin = its[0] if its else ""
        pictures.append(Picture(path, found, origin, folder.split_of(path), size, companions=its))
    names = {each[CLASS] for found in objects.values() for each in found}
    ordered = sorted(names, key=lambda name: (len(name), name))
    return Dataset(LINKS, pictures, [{"name": name} for name in ordered])


def _by_picture(folder: Folder) -> tuple[dict[str, list[str]], list[Path]]:
    """Each one's masks, and the masks of no picture."""
    rows, strays = find_companions([Path(folder.shown(path)) for path in folder.pictures])

    def is_mask(path: Path) -> bool:
        return is_picture(path.name) and not words(str(path)) & _OTHER_PICTURES

    def masks_among(others: list[Path]) -> list[Path]:
        """Cityscapes has each in colours, and by instance, too."""
        found = [*filter(is_mask, others)]
        return [path for path in found if path.stem.endswith(_CITYSCAPES)] or found

    masks = {
        str(folder.root / path): [str(folder.root / each) for each in masks_among(others)]
        for path, others in rows.items()
    }
    return masks, strays


def objects_in(path: str) -> list[Object] | None:
    """None unless it is a mask."""
    from pycocotools import mask

    if (values := _values(path)) is None:
        return None
    found = []
    for value in np.unique(values[values > 0]).tolist():
        coded = mask.encode(np.asfortranarray(values == value, np.uint8))
        found.append({
            CLASS: str(value) if value < 2**24 else f"#{value - 2**24:06x}",
            BOX: mask.toBbox(coded).tolist(),
            "area": int(mask.area(coded)),
            OUTLINE: {"size": coded["size"], "counts": coded["counts"].decode()},
        })  # fmt: skip
    return found


def _values(path: str) -> Any:
    """A colour is 2**24 and its code. A mask that JPEG or smoothing has blurred is cut at half."""
    from PIL import Image

    try:
        with Image.open(path) as picture:
            is_lossy, is_indexed = picture.format == "JPEG", picture.mode == "P"
            if picture.mode in ("1", "LA", "RGB", "RGBA", "CMYK", "YCbCr"):
                red, green, blue = np.asarray(picture.convert("RGB"), np.int32).transpose(2, 0, 1)
                is_grey = (red == green) & (green == blue)
                values = np.where(is_grey, red, 2**24 + (red << 16) + (green << 8) + blue)
            else:
                values = np.asarray(picture)
            grey = np.asarray(picture.convert("L"))
            if picture.mode in ("LA", "RGBA") and np.ptp(alpha := np.asarray(picture)[..., -1]):
                is_drawn = alpha > _WHITE // 2  # the shape may be in the transparency alone
                values = is_drawn * (values if values[is_drawn].any() else _WHITE)
                grey = is_drawn * _WHITE
    except Exception:  # Pillow's readers raise errors of many kinds for a damaged file
        return None
    if values.dtype.kind == "f":
        return (values >= 0.5).astype(np.uint8)
    different = len(np.unique(values))
    between = np.count_nonzero((grey > 15) & (grey < _WHITE - 15))
    is_soft = not is_indexed and between <= np.count_nonzero(grey >= _WHITE - 15)
    if is_lossy or different > _MANY_VALUES or (is_soft and different > _FEW_VALUES and between):
        return (grey > _WHITE // 2) * _WHITE if 5 * between < grey.size else None
    return values
